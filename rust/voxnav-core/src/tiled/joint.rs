//! One map for several that touch. Each keeps its own bake and edits, and the joint follows them.

use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec3};

use super::job::Job;
use super::window::{TileBox, Window};
use crate::bake::{
    self, BakedMap, Bounds, Cancelled, Climb, LinkRules, PlacedSource, Progress, voxels_of_tile,
};
use crate::exec::WorkersHandle;
use crate::links;
use crate::map::{Edit, Revision, Selection};
use crate::navmap::{MapStatus, NavMap, Prebuilt};

/// The most that a map's voxels are divided along an axis. Its corners are stored to 1/120 of a voxel.
const FINEST: f64 = 8.01;

/// The most memory that one map may gain by being drawn with smaller voxels, in bytes.
const MOST_GROWTH: f64 = (64 << 20) as f64;

/// A map that may be joined, as it is now.
#[derive(Clone)]
pub struct Member {
    pub nav_map: NavMap,
    pub status: MapStatus,
    pub baked: Arc<BakedMap>,
}

impl Member {
    pub fn of(nav_map: &NavMap) -> Option<Self> {
        let (status, baked) = nav_map.status().zip(nav_map.baked())?;
        PlacedSource::suits(&baked).then(|| Self {
            nav_map: nav_map.clone(),
            status,
            baked,
        })
    }

    pub fn voxel_size(&self) -> f64 {
        self.status.placement.voxel_size()
    }

    fn source(&self, grid_from_world: DAffine3) -> PlacedSource {
        let grid_from_member = grid_from_world * self.status.placement.world_from_map();
        PlacedSource::new(self.baked.clone(), grid_from_member, self.voxel_size())
    }
}

/// The grid and the walkers' rules that some maps share.
#[derive(Clone, Copy)]
pub struct JointGrid {
    world_from_grid: DAffine3,
    climb: Climb,
    rules: LinkRules,
    tiles: TileBox,
}

fn is_close(a: f32, b: f32) -> bool {
    (a - b).abs() <= 1e-3 * a.abs().max(b.abs())
}

fn rules_agree(a: LinkRules, b: LinkRules) -> bool {
    let numbers = |it: LinkRules| {
        [
            it.drop_height,
            it.jump_distance,
            it.jump_height,
            it.radius,
            it.height,
        ]
    };
    numbers(a)
        .into_iter()
        .zip(numbers(b))
        .all(|(a, b)| is_close(a, b))
}

impl JointGrid {
    /// The grid of the map with the smallest voxels. Unless it `keeps_tilt`, it is upright, as walkers need.
    pub fn of(finest: &Member, keeps_tilt: bool) -> Self {
        let own = finest.status.placement.world_from_map();
        let world_from_grid = match keeps_tilt || own.y_axis.normalize().y > 1.0 - 1e-9 {
            true => own,
            false => {
                bake::upright_frame(own) * DAffine3::from_scale(DVec3::splat(finest.voxel_size()))
            }
        };
        Self {
            tiles: TileBox::round(finest.source(world_from_grid.inverse()).reach()),
            climb: Climb {
                padding: 0,
                ..finest.baked.climb()
            },
            rules: finest.baked.links().rules,
            world_from_grid,
        }
    }

    fn voxel_size(&self) -> f64 {
        self.world_from_grid.x_axis.length()
    }

    /// The grid with one more map. `None` if walkers have other rules there, or the joint would be too large.
    pub fn with(self, member: &Member) -> Option<Self> {
        let ratio = member.voxel_size() / self.voxel_size();
        let (climb, own) = (member.baked.climb(), member.baked.links().rules);
        let scaled = |length: f32| length * ratio as f32;
        let rules = LinkRules {
            drop_height: scaled(own.drop_height),
            jump_distance: scaled(own.jump_distance),
            jump_height: scaled(own.jump_height),
            radius: scaled(own.radius),
            height: scaled(own.height),
        };
        let tiles = self.tiles.union(TileBox::round(
            member.source(self.world_from_grid.inverse()).reach(),
        ));
        let fits = (0.999..FINEST).contains(&ratio)
            && tiles.dimensions().is_some()
            && (ratio < 1.001
                || member.baked.memory_bytes() as f64 * (ratio * ratio - 1.0) <= MOST_GROWTH);
        let agrees = is_close(scaled(climb.step).min(Climb::MAX_STEP), self.climb.step)
            && is_close(climb.max_slope, self.climb.max_slope)
            && (!rules.makes_any()
                || rules.check().is_ok()
                    && (!self.rules.makes_any() || rules_agree(rules, self.rules)));
        let rules = if self.rules.makes_any() || !rules.makes_any() {
            self.rules
        } else {
            rules
        };
        (fits && agrees).then_some(Self {
            rules,
            tiles,
            ..self
        })
    }
}

struct Part {
    member: Member,
    source: PlacedSource,
    /// Whether the map that serves has it.
    is_drawn: bool,
    /// Whether the running job draws it.
    is_in_job: bool,
    /// The member's revision up to which its edits were made on the joint, if it has had any.
    edited: Option<Revision>,
}

impl Part {
    /// Whether its map is where it was drawn, to within the rounding of an engine's `f32` transforms.
    fn is_at(&self, member: &Member, world_from_grid: DAffine3) -> bool {
        let (drawn, now) = (
            world_from_grid * self.source.map_from_source(),
            member.status.placement.world_from_map(),
        );
        let most = (0.1 * member.voxel_size())
            .max(16.0 * f64::from(f32::EPSILON) * now.translation.abs().max_element());
        let size = member.baked.solid().dimensions().size().as_dvec3();
        [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]
            .into_iter()
            .all(|axis| {
                drawn
                    .transform_point3(axis * size)
                    .distance(now.transform_point3(axis * size))
                    <= most
            })
    }
}

type Drawn = Result<(Window, Option<Prebuilt>), Cancelled>;

pub struct Joint {
    nav_map: NavMap,
    workers: WorkersHandle,
    grid: JointGrid,
    parts: Vec<Part>,
    window: Option<Window>,
    /// The boxes of the grid that must be drawn again.
    stale: Vec<Bounds>,
    job: Option<Job<Drawn>>,
    has_failed: bool,
}

impl Joint {
    pub fn new(grid: JointGrid, first: &Member) -> Self {
        let workers = first.nav_map.workers().clone();
        Self {
            nav_map: NavMap::new(workers.clone(), first.nav_map.caster()),
            workers,
            grid,
            parts: Vec::new(),
            window: None,
            stale: Vec::new(),
            job: None,
            has_failed: false,
        }
    }

    pub fn nav_map(&self) -> &NavMap {
        &self.nav_map
    }

    /// Whether the joint's map has a member's bake.
    pub fn serves(&self, member: &NavMap) -> bool {
        !self.has_failed
            && self
                .parts
                .iter()
                .any(|it| it.is_drawn && it.member.nav_map.is(member))
    }

    /// Whether it has yet to catch up with its members.
    pub fn is_behind(&self) -> bool {
        self.job.is_some() || !self.stale.is_empty() && !self.has_failed
    }

    /// Whether it has fallen behind since it last advanced.
    pub fn is_due(&self) -> bool {
        self.job.is_none() && self.is_behind()
    }

    /// Whether it can be the joint of these maps, which agree on `grid`.
    pub fn suits(&self, grid: &JointGrid, members: &[&Member]) -> bool {
        let Some(world_from_grid) = self.frame_of(members) else {
            return false;
        };
        let own = JointGrid {
            world_from_grid,
            ..self.grid
        };
        let reaches = members
            .iter()
            .map(|it| it.source(world_from_grid.inverse()).reach());
        is_close(own.voxel_size() as f32, grid.voxel_size() as f32)
            && is_close(own.climb.step, grid.climb.step)
            && is_close(own.climb.max_slope, grid.climb.max_slope)
            && (own.rules.makes_any() || !grid.rules.makes_any())
            && (!grid.rules.makes_any() || rules_agree(own.rules, grid.rules))
            && reaches
                .reduce(Bounds::union)
                .is_some_and(|it| TileBox::round(it).dimensions().is_some())
    }

    fn part_of(&self, member: &Member) -> Option<usize> {
        self.parts
            .iter()
            .position(|it| it.member.status.bake == member.status.bake)
    }

    /// Where the grid is, judging by a map that is a part of the joint.
    fn frame_by(&self, member: &Member) -> Option<DAffine3> {
        let part = &self.parts[self.part_of(member)?];
        Some(member.status.placement.world_from_map() * part.source.map_from_source().inverse())
    }

    /// The same, judging by most of some maps. The others have been moved to another place in it.
    fn frame_of(&self, members: &[&Member]) -> Option<DAffine3> {
        let known: Vec<_> = members
            .iter()
            .filter_map(|it| Some((*it, &self.parts[self.part_of(it)?])))
            .collect();
        let frames = known.iter().take(3).filter_map(|it| self.frame_by(it.0));
        frames.min_by_key(|frame| {
            known
                .iter()
                .filter(|(member, part)| !part.is_at(member, *frame))
                .count()
        })
    }

    /// Makes these maps its members.
    pub fn set_members(&mut self, members: &[&Member]) {
        let frame = self.frame_of(members);
        let is_there = |part: &Part| {
            members.iter().any(|it| {
                it.status.bake == part.member.status.bake
                    && frame.is_some_and(|frame| part.is_at(it, frame))
            })
        };
        let gone: Vec<_> = self.parts.extract_if(.., |it| !is_there(it)).collect();
        self.grid.world_from_grid = frame.unwrap_or(self.grid.world_from_grid);
        for part in gone {
            self.stale.push(part.source.reach());
            if part.edited.is_some() {
                self.edit_anew(
                    &Edit::new(part.source.reach(), DAffine3::IDENTITY, None),
                    DAffine3::IDENTITY,
                );
            }
        }
        for member in members {
            if self.part_of(member).is_none() {
                let source = member.source(self.grid.world_from_grid.inverse());
                self.stale.push(source.reach());
                let member = Member::clone(member);
                self.parts.push(Part {
                    member,
                    source,
                    is_drawn: false,
                    is_in_job: false,
                    edited: None,
                });
            }
        }
        let first = self.parts.first().and_then(|part| {
            members
                .iter()
                .find(|it| it.status.bake == part.member.status.bake)
        });
        if let Some(first) = first {
            self.nav_map.set_caster(first.nav_map.caster());
            self.update(first);
        }
    }

    /// Takes the changes of one member. The joint moves with its first.
    pub fn update(&mut self, member: &Member) {
        let Some(index) = self.part_of(member) else {
            return;
        };
        if let Some(frame) = self.frame_by(member).filter(|_| index == 0) {
            self.grid.world_from_grid = frame;
            if let Some(placed) = self
                .window
                .as_ref()
                .map(|it| it.placed(frame, member.nav_map.layout()))
                && (self.nav_map.status().map(|it| it.placement) != placed.placement.ok()
                    || self.nav_map.layout() != placed.layout)
            {
                self.nav_map.update(Ok(placed));
            }
        }
        let part = &mut self.parts[index];
        let before = std::mem::replace(&mut part.member, member.clone());
        if !Arc::ptr_eq(&before.baked, &member.baked) {
            part.source.baked = member.baked.clone();
            let tiles = member.baked.unshared_tiles(&before.baked).into_iter();
            self.stale
                .extend(tiles.map(|at| part.source.reach_of(voxels_of_tile(at))));
        }
        if part.is_drawn && before.status.revision != member.status.revision {
            self.forward_edits(index);
        }
    }

    /// An edit's voxels on the joint's map.
    fn select(&self, edit: &Edit, own_from_grid: DAffine3) -> Option<Selection> {
        let window = self.window.as_ref()?;
        edit.selection(
            own_from_grid * window.grid_from_map(),
            window.baked.solid().dimensions(),
        )
    }

    fn forward_edits(&mut self, index: usize) {
        let Part {
            member,
            source,
            edited,
            ..
        } = &self.parts[index];
        let (edits, member_from_grid) = (
            member.nav_map.edits_since(*edited),
            source.map_from_source().inverse(),
        );
        if let Some((revision, _)) = edits.last() {
            self.parts[index].edited = Some(*revision);
        }
        for (_, edit) in edits {
            match (edit.value, self.select(&edit, member_from_grid)) {
                (None, _) => self.edit_anew(&edit, member_from_grid),
                (value, Some(selection)) => drop(self.nav_map.edit(&selection, value)),
                _ => {}
            }
        }
    }

    /// Clears the edits in a box, and makes again those that the members still have there.
    fn edit_anew(&self, cleared: &Edit, own_from_grid: DAffine3) {
        let Some(cleared) = self.select(cleared, own_from_grid) else {
            return;
        };
        self.nav_map.edit(&cleared, None);
        for part in self.parts.iter().filter(|it| it.edited.is_some()) {
            let member_from_grid = part.source.map_from_source().inverse();
            for (_, edit) in part.member.nav_map.edits_since(None) {
                if let Some(selection) = self
                    .select(&edit, member_from_grid)
                    .and_then(|it| it.within(&cleared))
                {
                    self.nav_map.edit(&selection, edit.value);
                }
            }
        }
    }

    /// Takes the tiles that are ready, and begins on those that are stale. If it `waits`, it ends up to
    /// date. Returns whether its map has taken anything.
    pub fn advance(&mut self, waits: bool) -> bool {
        let mut has_changed = false;
        loop {
            match Job::collect(&mut self.job, waits) {
                Some(Ok(Ok((window, prebuilt)))) => self.install(window, prebuilt),
                Some(_) => self.has_failed = true,
                None if self.job.is_none() && self.is_behind() => {
                    self.begin_job();
                    continue;
                }
                None => return has_changed,
            }
            has_changed = true;
        }
    }

    fn begin_job(&mut self) {
        let stale = std::mem::take(&mut self.stale);
        let needed = self
            .parts
            .iter()
            .map(|it| it.source.reach())
            .reduce(Bounds::union)
            .map(TileBox::round);
        let Some(tiles) = needed.and_then(|needed| {
            let own = self
                .window
                .as_ref()
                .map(|it| it.tiles)
                .filter(|it| it.holds(needed));
            own.or_else(|| needed.with_room((needed.size() / 4).max(IVec3::new(2, 0, 2))))
        }) else {
            return self.has_failed = true;
        };
        self.parts.iter_mut().for_each(|it| it.is_in_job = true);
        let map_from_grid = DAffine3::from_translation(-tiles.bounds().low);
        let sources: Vec<_> = self
            .parts
            .iter()
            .map(|it| it.source.moved(map_from_grid))
            .collect();
        let (before, JointGrid { climb, rules, .. }) = (self.window.clone(), self.grid);
        let prebuilder = (before.as_ref().filter(|it| it.tiles != tiles))
            .map(|it| self.nav_map.prebuilder(it.tiles.low - tiles.low));
        self.job = Some(Job::spawn(&self.workers, move |progress: &Progress| {
            let window = match before {
                Some(before) if before.tiles == tiles => before,
                before => {
                    let mut window = Window::new(tiles, climb, rules, false).ok_or(Cancelled)?;
                    before.iter().for_each(|it| window.take_tiles_of(it));
                    window
                }
            };
            let boxes = stale
                .into_iter()
                .filter_map(|it| TileBox::round(it).intersection(tiles));
            let mut stale: Vec<_> = boxes
                .flat_map(TileBox::tiles)
                .map(|at| at - tiles.low)
                .collect();
            stale.sort_unstable_by_key(IVec3::to_array);
            stale.dedup();
            let mut baked = BakedMap::clone(&window.baked)
                .with_sources(sources.iter().any(|it| it.baked.has_sources()));
            bake::resample(&mut baked, &sources, &stale, progress)?;
            let baked = Arc::new(links::renew_tiles(baked, &window.baked, progress)?);
            let prebuilt = prebuilder.map(|build| build(baked.clone(), progress));
            Ok((Window { tiles, baked }, prebuilt))
        }));
    }

    fn install(&mut self, window: Window, prebuilt: Option<Prebuilt>) {
        if self
            .window
            .as_ref()
            .is_some_and(|it| it.tiles == window.tiles)
        {
            self.nav_map.replace_tiles(window.baked.clone());
        } else {
            let layout = self.parts.first().map(|it| it.member.nav_map.layout());
            let placed = window.placed(self.grid.world_from_grid, layout.unwrap_or_default());
            self.nav_map.move_window(placed, window.origin(), prebuilt);
            self.parts
                .iter_mut()
                .for_each(|it| (it.is_drawn, it.edited) = (false, None));
        }
        self.window = Some(window);
        for index in 0..self.parts.len() {
            let part = &mut self.parts[index];
            if part.is_in_job && !std::mem::replace(&mut part.is_drawn, true) {
                self.forward_edits(index);
            }
        }
    }
}
