//! A map with no box: tiles are baked round some anchors, dropped behind them, and baked again where
//! the level changes.
//!
//! The host tells a [`Stream`] of each body that comes, changes or goes. One round of work runs at a time,
//! and has the colliders to itself meanwhile. Anchors that are far apart have a window each.

mod baking;
mod level;
mod range;
mod served_window;

use glam::{DAffine3, DVec3, IVec3};
use rustc_hash::FxHashMap;

use self::baking::{Baked, Round};
pub use self::level::BodyId;
use self::level::Level;
use self::range::{Cluster, MARGIN, MOST_RADIUS, Range};
use self::served_window::{Frame, ServedWindow};
use super::job::Job;
use super::window::Window;
use crate::bake::{Bounds, Climb, Collider, LinkRules, RasteriseError};
use crate::map::{Edit, Journal};
use crate::navmap::{Awaited, Coverage, NavMap};
use crate::request::NoMap;
use crate::view::Layout;
use crate::voxel::Chunk;

/// A window begins to move when it has fewer tiles than this to spare.
const EARLY: IVec3 = IVec3::new(4, 1, 4);

/// Lengths are in voxels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StreamSettings {
    pub probe: f64,
    pub climb: Climb,
    pub rules: LinkRules,
}

/// In the world, and in metres.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub position: DVec3,
    pub radius: f64,
}

/// What [`Stream::advance`] waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    Nothing,
    /// The tiles that changes have made stale.
    Changes,
    /// Every tile that is wanted.
    All,
}

pub struct Stream {
    settings: StreamSettings,
    world_from_grid: DAffine3,
    layout: Layout,
    /// It serves the first window.
    main: NavMap,
    windows: Vec<ServedWindow>,
    ranges: Vec<Range>,
    /// Whether the windows have yet to follow `ranges`.
    have_anchors_moved: bool,
    /// It is empty while a round has it.
    level: Level,
    round: Option<Job<Baked>>,
    /// The changes that no round has taken yet.
    bodies: FxHashMap<BodyId, Vec<Collider>>,
    stale: Vec<Bounds>,
    /// Whether the running round has changes.
    is_mending: bool,
    /// The calls of `advance` for which a change has waited behind the running round.
    late: u32,
    edits: Journal,
    /// Whether some of the geometry has no collider.
    pub has_sources: bool,
    measured: Vec<(BodyId, Bounds)>,
    refusal: Option<RasteriseError>,
    /// After a refusal, no tile is tried until the level or the anchors change.
    is_stuck: bool,
}

impl Stream {
    /// The largest radius of an anchor, in voxels.
    pub const MAX_RADIUS: f64 = MOST_RADIUS * Chunk::SIDE as f64;

    /// A unit of the grid is a voxel.
    pub fn new(main: NavMap, settings: StreamSettings, world_from_grid: DAffine3) -> Self {
        main.update(Err(NoMap::Baking));
        Self {
            settings,
            world_from_grid,
            layout: Layout::default(),
            main,
            windows: Vec::new(),
            ranges: Vec::new(),
            have_anchors_moved: true,
            level: Level::default(),
            round: None,
            bodies: FxHashMap::default(),
            stale: Vec::new(),
            is_mending: false,
            late: 0,
            edits: Journal::default(),
            has_sources: false,
            measured: Vec::new(),
            refusal: None,
            is_stuck: false,
        }
    }

    /// Tells the requests that hold one of its maps that no more tiles will come.
    pub fn end(&mut self) {
        self.assign_windows(Vec::new());
    }

    pub fn world_from_grid(&self) -> DAffine3 {
        self.world_from_grid
    }

    /// Moves the level as a whole, or groups its voxels into other cells.
    pub fn place(&mut self, world_from_grid: DAffine3, layout: Layout) {
        if (self.world_from_grid, self.layout) != (world_from_grid, layout) {
            (self.world_from_grid, self.layout) = (world_from_grid, layout);
            for served in self.windows.iter().filter(|it| it.is_served) {
                served
                    .nav_map
                    .update(Ok(served.window.placed(world_from_grid, layout)));
            }
        }
    }

    pub fn set_anchors(&mut self, anchors: impl Iterator<Item = Anchor>) {
        let (grid_from_world, voxel) = (
            self.world_from_grid.inverse(),
            self.world_from_grid.x_axis.length(),
        );
        let placed = anchors.map(|it| {
            (
                grid_from_world.transform_point3(it.position),
                it.radius / voxel,
            )
        });
        // A voxel of the grid has `i32` coordinates.
        let ranges = placed
            .filter(|it| it.0.abs().cmplt(DVec3::splat(1e9)).all())
            .map(|it| Range::new(it.0, it.1));
        let ranges: Vec<_> = ranges.collect();
        if ranges != self.ranges {
            (self.ranges, self.have_anchors_moved, self.is_stuck) = (ranges, true, false);
        }
    }

    /// Replaces a body's colliders, which are in the grid's space. With none, the body is gone.
    pub fn set_body(&mut self, id: BodyId, colliders: Vec<Collider>) {
        self.bodies.insert(id, colliders);
        self.is_stuck = false;
    }

    /// Bakes a box of the grid again.
    pub fn rebake(&mut self, bounds: Bounds) {
        self.stale.push(bounds);
    }

    /// Edits voxels of the grid, whether they are baked or not.
    pub fn edit(&mut self, edit: Edit) {
        self.windows.iter().for_each(|it| it.edit(&edit));
        self.edits.add(edit);
    }

    /// Each window's map, with the box round its anchors' tiles. The first is the map that the stream was made with.
    pub fn maps(&self) -> impl Iterator<Item = (&NavMap, Coverage)> {
        self.windows
            .iter()
            .map(|it| (&it.nav_map, it.coverage(self.world_from_grid)))
    }

    /// Whether a change has yet to reach the maps.
    pub fn has_changes(&self) -> bool {
        self.is_mending || !self.bodies.is_empty() || !self.stale.is_empty()
    }

    /// Whether a change is still on its way in the frame after the one in which it was told.
    pub fn is_overdue(&self) -> bool {
        self.late > 1
    }

    /// Whether a tile is missing or stale.
    pub fn is_baking(&self) -> bool {
        self.has_changes()
            || self.have_anchors_moved
            || self.windows.iter().any(|it| it.missing > 0)
    }

    /// How many of the wanted tiles are missing.
    pub fn missing(&self) -> usize {
        self.windows.iter().map(|it| it.missing).sum()
    }

    /// The boxes on the grid round the bodies that rounds have taken since the last call.
    pub fn take_measured(&mut self) -> Vec<(BodyId, Bounds)> {
        std::mem::take(&mut self.measured)
    }

    /// Why some tiles were left unknown, if any were since the last call.
    pub fn take_refusal(&mut self) -> Option<RasteriseError> {
        self.refusal.take()
    }

    /// Takes the tiles that are ready, and begins the next round. Call it in each frame.
    pub fn advance(&mut self, wait: Wait) {
        loop {
            let waits = wait == Wait::All || wait == Wait::Changes && self.has_changes();
            match Job::collect(&mut self.round, waits) {
                Some(Ok(baked)) => self.install(baked),
                Some(Err(_)) => (self.is_mending, self.is_stuck) = (false, true),
                None => {}
            }
            if self.round.is_none() {
                self.follow_anchors(wait == Wait::All);
                self.begin_round(wait == Wait::All);
            }
            if self.round.is_none()
                || !(wait == Wait::All || wait == Wait::Changes && self.has_changes())
            {
                self.late = if self.has_changes() { self.late + 1 } else { 0 };
                return;
            }
        }
    }

    fn install(&mut self, baked: Baked) {
        self.late *= u32::from(!self.is_mending);
        (self.level, self.is_mending) = (baked.level, false);
        self.measured.extend(baked.bodies);
        self.is_stuck = baked.refusal.is_some();
        self.refusal = baked.refusal.or(self.refusal);
        let frame = Frame {
            world_from_grid: self.world_from_grid,
            layout: self.layout,
            edits: &self.edits,
        };
        for (served, window) in self.windows.iter_mut().zip(baked.windows) {
            served.take_tiles(window, frame);
            served.note_missing(!self.is_stuck);
        }
    }

    fn begin_round(&mut self, is_thorough: bool) {
        let has_work = |it: &ServedWindow| it.has_moved || it.missing > 0 && !it.lacks(IVec3::ZERO);
        if !self.has_changes() && !self.windows.iter().any(has_work) {
            return;
        }
        self.is_mending = self.has_changes();
        self.windows.iter_mut().for_each(|it| it.has_moved = false);
        let round = Round {
            level: std::mem::take(&mut self.level),
            bodies: self.bodies.drain().collect(),
            stale: std::mem::take(&mut self.stale),
            windows: self
                .windows
                .iter()
                .map(|it| (it.window.clone(), it.cluster.clone()))
                .collect(),
            probe: self.settings.probe,
            has_sources: self.has_sources,
            is_thorough,
        };
        self.bodies.shrink_to(1024);
        self.round = Some(Job::spawn(self.main.workers(), move |progress| {
            round.run(progress)
        }));
    }

    /// An empty window with room to spare round a cluster.
    fn window_for(&self, cluster: &Cluster) -> Option<Window> {
        Window::new(
            cluster.tiles.with_room(MARGIN)?,
            self.settings.climb,
            self.settings.rules,
            true,
        )
    }

    /// Gives each cluster of anchors a window, and moves the windows that have too little room left.
    fn follow_anchors(&mut self, waits: bool) {
        if std::mem::take(&mut self.have_anchors_moved) {
            self.assign_windows(Cluster::all(&self.ranges));
        }
        for index in 0..self.windows.len() {
            let served = &self.windows[index];
            let is_outside = served.lacks(IVec3::ZERO);
            let is_aimed = served
                .next
                .as_ref()
                .is_some_and(|it| it.0.tiles.holds(served.cluster.tiles));
            // The largest clusters leave less room than `EARLY` in any window.
            let is_cramped = || {
                served.lacks(EARLY) && served.cluster.tiles.grown(EARLY + 1).dimensions().is_some()
            };
            if !is_aimed && (is_outside || is_cramped()) {
                let next = self.window_for(&served.cluster).map(|empty| {
                    let (mut window, before) = (empty.clone(), served.window.clone());
                    let build = served
                        .nav_map
                        .prebuilder(before.tiles.low - window.tiles.low);
                    let prebuild = move |progress: &_| {
                        window.take_tiles_of(&before);
                        build(window.baked, progress)
                    };
                    (
                        empty,
                        (!is_outside).then(|| Job::spawn(self.main.workers(), prebuild)),
                    )
                });
                self.windows[index].next = next;
            }
            let frame = Frame {
                world_from_grid: self.world_from_grid,
                layout: self.layout,
                edits: &self.edits,
            };
            let served = &mut self.windows[index];
            let prebuilt = served
                .next
                .as_mut()
                .and_then(|it| Job::collect(&mut it.1, waits));
            if let Some((mut window, _)) = served.next.take_if(|_| prebuilt.is_some() || is_outside)
            {
                window.take_tiles_of(&served.window);
                served.move_to(window, prebuilt.and_then(Result::ok), frame);
                served.note_missing(!self.is_stuck);
            }
        }
    }

    fn assign_windows(&mut self, clusters: Vec<Cluster>) {
        let mut before: Vec<_> = std::mem::take(&mut self.windows)
            .into_iter()
            .map(Some)
            .collect();
        let sources: Vec<_> = before
            .iter()
            .flatten()
            .map(|it| it.window.clone())
            .collect();
        let mut left = Vec::new();
        let mut windows = Vec::new();
        for cluster in clusters {
            let is_near =
                |it: &mut ServedWindow| it.cluster.tiles.intersection(cluster.tiles).is_some();
            match before.iter_mut().find_map(|it| it.take_if(is_near)) {
                Some(served) => windows.push(ServedWindow {
                    has_moved: served.cluster != cluster,
                    cluster,
                    ..served
                }),
                None => left.push(cluster),
            }
        }
        // The anchors that have jumped take the windows that are left, so that their agents keep their maps.
        for cluster in left {
            if let Some(served) = before.iter_mut().find_map(Option::take) {
                windows.push(ServedWindow {
                    has_moved: true,
                    cluster,
                    ..served
                });
            } else if let Some(mut window) = self.window_for(&cluster) {
                sources.iter().for_each(|it| window.take_tiles_of(it));
                let nav_map = match windows.is_empty() {
                    true => self.main.clone(),
                    false => NavMap::new(self.main.workers().clone(), self.main.caster()),
                };
                windows.push(ServedWindow::new(nav_map, window, cluster));
            }
        }
        for gone in before.into_iter().flatten() {
            gone.nav_map.set_awaited(Awaited::Nothing);
            gone.nav_map.update(Err(NoMap::Gone));
        }
        match windows.iter().position(|it| it.nav_map.is(&self.main)) {
            Some(index) => windows.swap(0, index),
            None if windows.is_empty() => self.main.update(Err(NoMap::NoAnchor)),
            None => {
                let ServedWindow {
                    nav_map,
                    window,
                    cluster,
                    ..
                } = windows.remove(0);
                nav_map.set_awaited(Awaited::Nothing);
                nav_map.update(Err(NoMap::Gone));
                windows.insert(0, ServedWindow::new(self.main.clone(), window, cluster));
            }
        }
        windows
            .iter_mut()
            .filter(|it| it.has_moved)
            .for_each(|it| it.note_missing(true));
        self.windows = windows;
    }
}
