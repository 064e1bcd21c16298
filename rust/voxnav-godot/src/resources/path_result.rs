//! NavPathResult: the answer to a request.

use glam::Vec3;
use godot::classes::Curve3D;
use godot::prelude::*;
use voxnav_core::bake::LinkKind;
use voxnav_core::exec::Usage;
use voxnav_core::request::{
    AgentType, Answer, Clamp, Code, End, Options, Outcome, PathLink, Waypoint,
};
use voxnav_core::voxel::WorldPoint;

use crate::resources::path_settings::grid_constant;
use crate::support::convert;
use crate::support::log::{Level, Once, log_once};
use voxnav_core::area::AreaName;

/// The result of a search for a path.
///
/// If [member code] is [constant FOUND], the path begins exactly at the start and ends exactly at the target, unless
/// [member start_adjusted] or [member target_adjusted] is [code]true[/code].
#[derive(GodotClass)]
#[class(base = RefCounted)]
pub struct NavPathResult {
    /// The outcome of the search: [constant FOUND], or another result constant of this class.
    #[var(no_set)]
    pub(crate) code: i64,

    /// If [code]true[/code], there is a path to follow: [member code] is [constant FOUND] or [constant INCOMPLETE]. To
    /// know whether the path reaches the target, check [member code].
    #[var(no_set)]
    path_found: bool,

    /// A text that explains what happened and, if something went wrong, what you can do.
    #[var(get, no_set)]
    description: PhantomVar<GString>,

    /// The [member NavPathSettings.id] of the request.
    #[var(no_set)]
    id: GString,

    /// The [member NavPathSettings.grid_type] that was searched.
    #[var(no_set)]
    grid_type: i64,

    /// The waypoints, as global positions of a flyer's centre or a walker's feet. The array is empty if there is no
    /// path.
    #[var(no_set)]
    path: PackedVector3Array,

    /// The path with curved corners. This is filled only if [member NavPathSettings.include_smoothed_path] is on.
    #[var(no_set)]
    smoothed_path: PackedVector3Array,

    /// The links that [member path] uses, in order. In each dictionary, [code]index[/code] is the index of the link's
    /// start in the path, and the next waypoint is the link's end. [code]start[/code] and [code]end[/code] are those
    /// two positions. [code]type[/code] is a [code]LINK_[/code] constant. [code]owner[/code] is the [NavLink3D], or
    /// [code]null[/code] for a drop or a jump.
    #[var(get, no_set)]
    links: PhantomVar<Array<VarDictionary>>,

    /// The name of each [NavArea3D] that [member path] passes through, in order. Each name is listed once.
    #[var(get, no_set)]
    areas: PhantomVar<Array<StringName>>,
    /// The index of the target that the path leads to, for a result of
    /// [method NavigationMapper3D.find_path_to_nearest]. The index is -1 for other searches, and if there is no path.
    #[var(no_set)]
    target_index: i64,
    /// The cost of [member path]. The cost equals [member length], unless the path crosses an area with a cost, a
    /// blocking value between 0 and 1, or a [NavLink3D] with a cost.
    #[var(no_set)]
    pub(crate) cost: f64,

    /// The length of [member path], in metres.
    #[var(no_set)]
    pub(crate) length: f64,

    /// If [code]true[/code], the start was moved to a point where the agent fits, for example out of a wall or into the
    /// map.
    #[var(no_set)]
    start_adjusted: bool,

    /// If [code]true[/code], the target was moved to a point where the agent fits, for example out of a wall or into
    /// the map.
    #[var(no_set)]
    target_adjusted: bool,

    /// The number of steps that the search took, as counted for [member NavPathSettings.batch_size]. Steps include
    /// expanding a search node, testing a line of sight, and looking for a free voxel.
    #[var(no_set)]
    pub(crate) iterations: i64,

    /// The number of A* search nodes that were reached but never expanded.
    #[var(no_set)]
    open_count: i64,

    /// The number of A* search nodes that were expanded. This is 0 if the straight line to the target was clear.
    #[var(no_set)]
    closed_count: i64,

    /// The number of frames from the request to the result. This is 0 for an immediate query.
    #[var(no_set)]
    pub(crate) frames: i64,

    /// The time from the request to the result, in microseconds.
    #[var(no_set)]
    elapsed_usec: i64,

    /// The part of [member elapsed_usec] that was spent working on this request, in microseconds.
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

    /// The target can't be reached. The path leads to the closest point that the agent can reach.
    #[constant]
    const INCOMPLETE: i64 = Code::Incomplete as i64;

    /// The target can't be reached, and [member NavPathSettings.accept_incomplete_path] is off.
    #[constant]
    const UNREACHABLE: i64 = Code::Unreachable as i64;

    /// The agent doesn't fit at the start, or anywhere near the start. See [member NavPathSettings.max_snap_distance].
    #[constant]
    const START_BLOCKED: i64 = Code::StartBlocked as i64;

    /// The agent doesn't fit at or near the target, and [member NavPathSettings.accept_incomplete_path] is off.
    #[constant]
    const TARGET_BLOCKED: i64 = Code::TargetBlocked as i64;

    /// The start or the target is outside the map, and [member NavPathSettings.clamp_out_of_bounds] is off. This code
    /// is also used if the start is outside the map, and the way into the map is blocked or can't be checked.
    #[constant]
    const OUT_OF_BOUNDS: i64 = Code::OutOfBounds as i64;

    /// The search stopped at a limit, such as [member NavPathSettings.search_depth]. [member description] names the
    /// limit.
    #[constant]
    const SEARCH_LIMIT: i64 = Code::SearchLimit as i64;

    /// There is no baked map to search.
    #[constant]
    pub const NO_MAP: i64 = Code::NoMap as i64;

    /// The request is not valid. For example, a position is not finite, or two settings conflict. [member description]
    /// explains the problem.
    #[constant]
    const INVALID_REQUEST: i64 = Code::InvalidRequest as i64;

    /// The request was cancelled.
    #[constant]
    const CANCELLED: i64 = Code::Cancelled as i64;

    /// The link is a [NavLink3D] node. The [code]LINK_[/code] constants are used in [member links].
    #[constant]
    const LINK_MANUAL: i64 = LinkKind::Manual as i64;

    /// The link is a drop from a ledge, made by the bake.
    #[constant]
    const LINK_DROP: i64 = LinkKind::Drop as i64;

    /// The link is a jump across a gap, or a hop up onto a ledge or down from a ledge, made by the bake.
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

    /// Returns a dictionary for each waypoint of [member path], for debugging a search.
    ///
    /// [code]position[/code] and [code]voxel[/code] locate the waypoint. [code]coarse[/code] is [code]true[/code] if
    /// the search treated the space around the waypoint as one completely free cell. [code]g[/code] is the cost up to
    /// the waypoint, [code]h[/code] is the straight distance to the path's end, and [code]cost[/code] is their sum.
    /// [code]parent[/code] is the index of the previous waypoint, or -1 for the first.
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

    /// Returns a curve through [member smoothed_path], or through [member path] if there is no smoothed path. The
    /// curve's segments are straight, so the curve keeps the same clearance as the path. The points are global, so use
    /// the curve in a [Path3D] at the world's origin.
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
            remarks: remarks(answer, options.search.agent_type, other_map),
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
fn remarks(
    answer: &Answer,
    agent_type: AgentType,
    other_map: impl Fn(Vec3) -> Option<[StringName; 2]>,
) -> String {
    let grids = match agent_type {
        AgentType::Walker => " A walker can't use a height grid: it needs voxel maps all the way.",
        AgentType::Flyer => "",
    };
    let crossing = |end: End, at| {
        let [own, other] = other_map(at)?;
        Some(format!(
            " The {end} is in the map of \"{}\", which is not joined to the map of \"{}\". The two maps must \
             touch, or be connected by other maps or a NavLink3D, and all their mappers need join_maps on.{grids}",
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
