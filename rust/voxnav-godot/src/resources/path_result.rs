//! NavPathResult: the answer to a request.

use glam::Vec3;
use godot::classes::Curve3D;
use godot::prelude::*;
use voxnav_core::bake::LinkKind;
use voxnav_core::exec::Usage;
use voxnav_core::request::{Answer, Clamp, Code, End, Options, Outcome, PathLink, Waypoint};
use voxnav_core::voxel::WorldPoint;

use crate::resources::path_settings::grid_constant;
use crate::support::convert;
use crate::support::log::{Level, Once, log_once};
use voxnav_core::area::AreaName;

/// The answer to a request for a path.
///
/// A path that was [constant FOUND] begins at the start and ends at the target exactly, unless
/// [member start_adjusted] or [member target_adjusted] is set.
#[derive(GodotClass)]
#[class(base = RefCounted)]
pub struct NavPathResult {
    /// How the request ended: [constant FOUND], or another of this class's constants.
    #[var(no_set)]
    pub(crate) code: i64,

    /// Whether there is a path to follow: true for [constant FOUND] and [constant INCOMPLETE].
    #[var(no_set)]
    path_found: bool,

    /// A sentence that says what happened and, if something went wrong, what to do about it.
    #[var(get, no_set)]
    description: PhantomVar<GString>,

    /// The [member NavPathSettings.id] of the request.
    #[var(no_set)]
    id: GString,

    /// The [member NavPathSettings.grid_type] that was searched.
    #[var(no_set)]
    grid_type: i64,

    /// The waypoints, as global positions of a flyer's centre or a walker's feet. Empty if there is no path.
    #[var(no_set)]
    path: PackedVector3Array,

    /// The path with its corners rounded, if [member NavPathSettings.include_smoothed_path] is on.
    #[var(no_set)]
    smoothed_path: PackedVector3Array,

    /// The links that [member path] takes, in order. Each has the [code]index[/code] of its start in the path,
    /// whose next point is its end; those points as [code]start[/code] and [code]end[/code]; its
    /// [code]type[/code], a [code]LINK_[/code] constant; and its [NavLink3D], or null, as [code]owner[/code].
    #[var(get, no_set)]
    links: PhantomVar<Array<VarDictionary>>,

    /// The names of the [NavArea3D]s that [member path] is in, in order. Each comes once.
    #[var(get, no_set)]
    areas: PhantomVar<Array<StringName>>,
    /// For [method NavigationMapper3D.find_path_to_nearest], the index of the target that the path leads to. Otherwise,
    /// and with no path, -1.
    #[var(no_set)]
    target_index: i64,
    /// What [member path] costs. It equals [member length], unless it runs through areas that have costs or blocking
    /// values between 0 and 1, or takes a [NavLink3D] that has costs.
    #[var(no_set)]
    pub(crate) cost: f64,

    /// The length of [member path], in metres.
    #[var(no_set)]
    pub(crate) length: f64,

    /// Whether the start was moved: out of a wall, or into the map.
    #[var(no_set)]
    start_adjusted: bool,

    /// Whether the target was moved: out of a wall, or into the map.
    #[var(no_set)]
    target_adjusted: bool,

    /// The steps that the search took, as [member NavPathSettings.batch_size] counts them: expansions,
    /// tests of sight, and searches for a free voxel.
    #[var(no_set)]
    pub(crate) iterations: i64,

    /// The nodes that were reached but never expanded.
    #[var(no_set)]
    open_count: i64,

    /// The nodes that were expanded. It is 0 if the straight line was clear.
    #[var(no_set)]
    closed_count: i64,

    /// The frames from the request to its answer. 0 for an immediate query.
    #[var(no_set)]
    pub(crate) frames: i64,

    /// The time from the request to its answer, in microseconds.
    #[var(no_set)]
    elapsed_usec: i64,

    /// The part of [member elapsed_usec] that was spent working on this request.
    #[var(no_set)]
    pub(crate) cpu_usec: i64,

    outcome: Outcome,
    /// Sentences on the ends that were outside the map.
    remarks: String,
    nodes: Vec<Waypoint>,
    passages: Vec<PathLink>,
    area_names: Vec<AreaName>,
    pushes: Vec<[WorldPoint; 2]>,
}

#[godot_api]
impl IRefCounted for NavPathResult {
    fn init(_: Base<RefCounted>) -> Self {
        Self::of(
            &Outcome::Cancelled.into(),
            &Options::default(),
            Usage::default(),
        )
    }

    fn to_string(&self) -> GString {
        format!(
            "<NavPathResult: {} points, {:.2} m. {}>",
            self.path.len(),
            self.length,
            self.outcome
        )
        .to_godot()
    }
}

#[godot_api]
impl NavPathResult {
    /// The path leads to the target.
    #[constant]
    const FOUND: i64 = Code::Found as i64;

    /// The target can't be reached. The path leads to the closest point that can.
    #[constant]
    const INCOMPLETE: i64 = Code::Incomplete as i64;

    /// The target can't be reached, and [member NavPathSettings.accept_incomplete_path] is off.
    #[constant]
    const UNREACHABLE: i64 = Code::Unreachable as i64;

    /// The agent fits nowhere near the start.
    #[constant]
    const START_BLOCKED: i64 = Code::StartBlocked as i64;

    /// The agent fits nowhere near the target, and [member NavPathSettings.accept_incomplete_path] is off.
    #[constant]
    const TARGET_BLOCKED: i64 = Code::TargetBlocked as i64;

    /// An end is outside the map, and [member NavPathSettings.clamp_out_of_bounds] is off. Or the start is outside,
    /// and the way in is blocked or can't be checked.
    #[constant]
    const OUT_OF_BOUNDS: i64 = Code::OutOfBounds as i64;

    /// The search gave up at one of its limits.
    #[constant]
    const SEARCH_LIMIT: i64 = Code::SearchLimit as i64;

    /// There is no baked map to search.
    #[constant]
    pub const NO_MAP: i64 = Code::NoMap as i64;

    /// The request makes no sense: a position is not finite, for one.
    #[constant]
    const INVALID_REQUEST: i64 = Code::InvalidRequest as i64;

    /// The request was cancelled.
    #[constant]
    const CANCELLED: i64 = Code::Cancelled as i64;

    /// In [member links]: a [NavLink3D].
    #[constant]
    const LINK_MANUAL: i64 = LinkKind::Manual as i64;

    /// In [member links]: a drop from a ledge.
    #[constant]
    const LINK_DROP: i64 = LinkKind::Drop as i64;

    /// In [member links]: a jump across a gap.
    #[constant]
    const LINK_JUMP: i64 = LinkKind::Jump as i64;

    #[func]
    fn get_areas(&self) -> Array<StringName> {
        self.area_names
            .iter()
            .map(|it| StringName::from(it.as_str()))
            .collect()
    }

    #[func]
    fn get_links(&self) -> Array<VarDictionary> {
        let point = |index: usize| convert::vector(self.nodes[index].position.0);
        let describe = |link: &PathLink| {
            vdict! {
                "index" => link.index as i64,
                "type" => link.kind as i64,
                "start" => point(link.index),
                "end" => point(link.index + 1),
                "owner" => &convert::owner_variant(link.owner),
            }
        };
        self.passages.iter().map(describe).collect()
    }

    #[func]
    pub(crate) fn get_description(&self) -> GString {
        format!("{}{}", self.outcome, self.remarks).to_godot()
    }

    /// A dictionary for each point of [member path]: its [code]position[/code] and [code]voxel[/code];
    /// [code]coarse[/code], true if the search took the space round it as one wholly free cell;
    /// [code]g[/code], the cost up to it; [code]h[/code], the straight distance to the path's end;
    /// [code]cost[/code], their sum; and [code]parent[/code], the index of the point before, or -1.
    #[func]
    fn get_nodes(&self) -> Array<VarDictionary> {
        let end = self
            .nodes
            .last()
            .map(|node| node.position.0)
            .unwrap_or_default();
        let describe = |(parent, node): (i64, &Waypoint)| {
            let (g, h) = (
                f64::from(node.cost),
                f64::from(node.position.0.distance(end)),
            );
            vdict! {
                "position" => convert::vector(node.position.0),
                "voxel" => convert::vector_i(node.voxel.0),
                "coarse" => node.is_coarse,
                "g" => g,
                "h" => h,
                "cost" => g + h,
                "parent" => parent,
            }
        };
        (-1..).zip(&self.nodes).map(describe).collect()
    }

    /// A curve through [member smoothed_path], or through [member path] if there is none. Its segments
    /// are straight, so it is as clear as they are. Its points are global: use it in a [Path3D] at the origin.
    #[func]
    fn to_curve(&self) -> Gd<Curve3D> {
        let points = if self.smoothed_path.is_empty() {
            &self.path
        } else {
            &self.smoothed_path
        };
        let mut curve = Curve3D::new_gd();
        points
            .as_slice()
            .iter()
            .for_each(|point| curve.add_point(*point));
        curve
    }
}

impl NavPathResult {
    fn of(answer: &Answer, options: &Options, usage: Usage) -> Self {
        // Rounded up, so that work that was done never reads as none.
        let micros = |time: std::time::Duration| time.as_nanos().div_ceil(1000) as i64;
        Self {
            code: answer.outcome.code() as i64,
            path_found: answer.outcome.has_path(),
            description: PhantomVar::default(),
            id: options.id.to_godot(),
            grid_type: grid_constant(options.search.grid_type),
            path: answer
                .points()
                .map(|point| convert::vector(point.0))
                .collect(),
            smoothed_path: answer
                .smoothed
                .iter()
                .map(|point| convert::vector(point.0))
                .collect(),
            cost: answer.cost().into(),
            iterations: answer.steps as i64,
            open_count: answer.effort.open as i64,
            closed_count: answer.effort.closed as i64,
            remarks: String::new(),
            links: PhantomVar::default(),
            passages: answer.links.clone(),
            areas: PhantomVar::default(),
            area_names: answer.areas.clone(),
            target_index: answer.target_index.map_or(-1, |it| it as i64),
            pushes: answer.pushes.clone(),
            nodes: answer.path.clone(),
            length: answer.length.into(),
            start_adjusted: answer.start_adjusted,
            target_adjusted: answer.target_adjusted,
            frames: usage.frames as i64,
            elapsed_usec: micros(usage.elapsed),
            cpu_usec: micros(usage.cpu),
            outcome: answer.outcome.clone(),
        }
    }

    /// Makes the result of a request, and prints what its options ask for.
    ///
    /// If another map holds a point, `other_map` gives the names of the searched mapper and of the
    /// other mapper.
    pub(crate) fn report(
        answer: &Answer,
        options: &Options,
        usage: Usage,
        other_map: impl Fn(Vec3) -> Option<[StringName; 2]>,
    ) -> Gd<Self> {
        for clamp in answer.clamps.iter().filter(|_| options.clamp_warnings) {
            let text = format!(
                "VoxNav: {} is outside the map, and was clamped to {}. Make the mapper's volume larger, \
                 or turn off clamp_warnings.",
                convert::vector(clamp.original.0),
                convert::vector(clamp.clamped.0),
            );
            log_once(Level::Warning, Once::Streak, text);
        }
        let result = Self {
            remarks: remarks(answer, other_map),
            ..Self::of(answer, options, usage)
        };
        if options.debug {
            result.print_statistics();
        }
        Gd::from_object(result)
    }

    pub(crate) fn is_found(&self) -> bool {
        self.code == Self::FOUND
    }

    pub(crate) fn points(&self) -> Vec<Vec3> {
        self.nodes.iter().map(|node| node.position.0).collect()
    }

    pub(crate) fn smoothed_points(&self) -> Vec<Vec3> {
        self.smoothed_path
            .as_slice()
            .iter()
            .copied()
            .map(convert::vec3)
            .collect()
    }

    /// Where corners were before they were pushed from the walls, and after.
    pub(crate) fn pushes(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.pushes.iter().map(|push| push.map(|point| point.0))
    }

    fn print_statistics(&self) {
        let Self {
            id,
            length,
            cost,
            iterations,
            closed_count,
            open_count,
            cpu_usec,
            elapsed_usec,
            frames,
            ..
        } = self;
        godot_print!(
            "VoxNav search \"{id}\": {} points, length {length:.2}, cost {cost:.2}; {iterations} iterations, \
             {closed_count} closed, {open_count} open; {cpu_usec} µs of {elapsed_usec} µs, in {frames} frames. {}",
            self.path.len(),
            self.get_description(),
        );
    }
}

/// Says which ends were outside the map, and names the other map that holds one.
fn remarks(answer: &Answer, other_map: impl Fn(Vec3) -> Option<[StringName; 2]>) -> String {
    let crossing = |end: End, at| {
        let [own, other] = other_map(at)?;
        Some(format!(
            " The {end} is in the map of \"{}\", which is not joined to the map of \"{}\": \
             they must touch, or have maps or a NavLink3D between them, and all need join_maps.",
            other, own
        ))
    };
    if let Outcome::OutOfBounds { end, at } = answer.outcome {
        return crossing(end, at).unwrap_or_default();
    }
    let remark = |&Clamp { end, original, .. }: &Clamp| {
        let crossing = crossing(end, original.0).unwrap_or_default();
        if answer.outcome.code() == Code::OutOfBounds {
            return crossing;
        }
        format!(" The {end} was outside the map, and was moved to its border.{crossing}")
    };
    answer.clamps.iter().map(remark).collect()
}
