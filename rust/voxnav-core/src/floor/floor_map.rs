//! The tiles of one snapshot of a map. A later snapshot shares those that its changes don't reach.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use glam::{IVec2, Vec2, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::cell::CellCache;
use super::segment::Segment;
use super::tile::{SHIFT, SIDE, Tile, stack_bit};
use super::variants::{Variant, Variants};
use crate::map::Snapshot;
use crate::voxel::{Brick, box_coords};

/// A tile, with what its cells derive from the tiles round it.
pub(super) struct LinkedTile {
    pub tile: Arc<Tile>,
    pub caches: Box<[CellCache]>,
    /// The body that it was built for.
    body: Body,
    /// Whether a job has measured all its cells.
    pub is_measured: AtomicBool,
}

impl LinkedTile {
    fn new(tile: Arc<Tile>, body: Body) -> Self {
        Self {
            caches: tile.polygons.iter().map(|_| CellCache::default()).collect(),
            tile,
            body,
            is_measured: AtomicBool::new(false),
        }
    }
}

/// The slots of 8 × 8 tiles.
type Page = [OnceLock<Arc<Variants<LinkedTile>>>; 64];

/// About the work of measuring one cell.
const WORK_PER_CELL: usize = 200;

/// The work that is assumed for a tile of land that has only now been baked: too much for the main thread.
const WORK_OF_NEW_LAND: usize = 50_000;

/// A tile that is to be built.
#[derive(Clone, Copy)]
pub struct TileJob {
    pub(super) tile: u32,
    pub(super) body: Body,
    /// Whether its cells are to be measured too.
    pub measures: bool,
    /// The work that it took the last time, in units of about 100 ns.
    pub work: usize,
}

impl TileJob {
    /// For a tile that has never been built.
    pub fn first(tile: u32, body: Body) -> Self {
        Self {
            tile,
            body,
            measures: false,
            work: 0,
        }
    }
}

pub struct FloorMap {
    pub(super) map: Snapshot,
    /// In tiles.
    size: IVec2,
    pages: Vec<Arc<Page>>,
    /// How many tiles away a cell's clearance may depend on.
    ring: i32,
}

fn square(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    box_coords(low.extend(0), high.extend(0)).map(|at| at.truncate())
}

fn ring_for(body: &Body) -> i32 {
    (2.0 * body.reach / SIDE as f32) as i32 + 1
}

impl FloorMap {
    /// It [serves](Self::serves) this body and all that are no wider.
    pub fn new(map: Snapshot, widest: &Body) -> Self {
        Self::with_ring(map, ring_for(widest))
    }

    fn with_ring(map: Snapshot, ring: i32) -> Self {
        let size = ((map.dimensions().size().xz() - 1) >> SHIFT) + 1;
        let pages = ((size + 7) / 8).element_product();
        Self {
            map,
            size,
            pages: (0..pages)
                .map(|_| Arc::new([const { OnceLock::new() }; 64]))
                .collect(),
            ring,
        }
    }

    pub fn serves(&self, body: &Body) -> bool {
        ring_for(body) <= self.ring
    }

    pub fn map(&self) -> &Snapshot {
        &self.map
    }

    /// A tile's number is its page's times 64, plus its place in that page.
    #[inline]
    pub(super) fn number(&self, at: IVec2) -> Option<u32> {
        let page = (at.y >> 3) * ((self.size.x + 7) >> 3) + (at.x >> 3);
        (at.as_uvec2().cmplt(self.size.as_uvec2()).all())
            .then_some((page << 6 | (at.y & 7) << 3 | at.x & 7) as u32)
    }

    pub(super) fn coords(&self, number: u32) -> IVec2 {
        let (page, row) = (number as i32 >> 6, (self.size.x + 7) >> 3);
        IVec2::new(page % row, page / row) * 8 + (IVec2::new(1, 8).map(|by| number as i32 / by) & 7)
    }

    /// The tiles that a rectangle of the ground plan enters.
    pub fn tiles_in(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = u32> {
        let [low, high] =
            [low, high].map(|at| (at.as_ivec2() >> SHIFT).clamp(IVec2::ZERO, self.size - 1));
        square(low, high).filter_map(|at| self.number(at))
    }

    pub fn tiles(&self) -> impl Iterator<Item = u32> {
        self.tiles_in(Vec2::ZERO, Vec2::INFINITY)
    }

    /// The corners of a tile's square.
    pub fn bounds(&self, tile: u32) -> (Vec2, Vec2) {
        let low = (self.coords(tile) * SIDE).as_vec2();
        (low, low + SIDE as f32)
    }

    #[inline]
    fn slot(&self, tile: u32) -> &OnceLock<Arc<Variants<LinkedTile>>> {
        &self.pages[tile as usize >> 6][tile as usize & 63]
    }

    #[inline]
    pub fn has_tile(&self, tile: u32, body: &Body) -> bool {
        self.slot(tile)
            .get()
            .is_some_and(|slot| slot.get(body).is_some())
    }

    #[inline]
    pub(super) fn tile(&self, tile: u32, body: &Body) -> &Variant<LinkedTile> {
        let slot = self.slot(tile).get_or_init(Arc::default);
        slot.get_or_make(body, || {
            let (sizes, built) = Tile::build(&self.map, self.coords(tile), body);
            (sizes, LinkedTile::new(Arc::new(built), *body))
        })
    }

    pub fn is_done(&self, job: &TileJob) -> bool {
        let variant = self.slot(job.tile).get().and_then(|it| it.get(&job.body));
        variant.is_some_and(|it| !job.measures || it.value.is_measured.load(Relaxed))
    }

    /// The jobs that measure the tiles along a line, from its end to its start.
    pub fn jobs_along(&self, line: Segment, body: Body) -> Vec<TileJob> {
        let (count, half) = ((line.length() / SIDE as f32) as u32 + 1, SIDE as f32 / 2.0);
        let points = (0..=count)
            .rev()
            .map(|index| line.at(index as f32 / count as f32));
        let mut seen = FxHashSet::default();
        let tiles = points.flat_map(|at| self.tiles_in(at - half, at + half));
        let tiles = tiles.filter(|tile| seen.insert(*tile));
        let jobs = tiles.map(|tile| TileJob {
            measures: true,
            ..TileJob::first(tile, body)
        });
        jobs.filter(|job| !self.is_done(job)).collect()
    }

    /// The jobs that build the tiles of a rectangle, from its middle outward.
    pub fn jobs_in(&self, low: Vec2, high: Vec2, body: Body) -> Vec<TileJob> {
        let jobs = self
            .tiles_in(low, high)
            .map(|tile| TileJob::first(tile, body));
        let mut jobs: Vec<_> = jobs.filter(|job| !self.is_done(job)).collect();
        let middle = low.midpoint(high).as_ivec2() >> SHIFT;
        jobs.sort_by_key(|job| (self.coords(job.tile) - middle).length_squared());
        jobs
    }

    /// The floor of a later snapshot of the same bake.
    pub fn updated_for(&self, map: Snapshot) -> Self {
        // For each tile that may be affected, the bricks that have changed in it and its halo.
        let mut changed = FxHashMap::<IVec2, u64>::default();
        for (low, high) in map.floor_differences(&self.map) {
            let [low, high]: [IVec2; 2] = [low, high].map(|at| at.xz() >> Brick::SHIFT);
            let first = IVec2::max(((low - 1) >> 2) - self.ring, IVec2::ZERO);
            let last = IVec2::min(((high + 1) >> 2) + self.ring, self.size - 1);
            for at in square(first, last) {
                let bricks = square(
                    (low - at * 4).max(IVec2::NEG_ONE),
                    (high - at * 4).min(IVec2::splat(4)),
                );
                *changed.entry(at).or_default() |=
                    (bricks.filter_map(stack_bit)).fold(0_u64, |bits, bit| bits | 1 << bit);
            }
        }
        let mut pages: Vec<Arc<Page>> = self.pages.clone();
        for (tile, bricks) in changed
            .into_iter()
            .filter_map(|(at, it)| Some((self.number(at)?, it)))
        {
            let variants = self
                .slot(tile)
                .get()
                .into_iter()
                .flat_map(|slot| slot.iter());
            let kept = variants
                .filter(|it| it.value.tile.stacks_read & bricks == 0)
                .map(|it| {
                    (
                        it.sizes,
                        LinkedTile::new(it.value.tile.clone(), it.value.body),
                    )
                });
            Arc::make_mut(&mut pages[tile as usize >> 6])[tile as usize & 63] =
                Arc::new(kept.collect::<Variants<_>>()).into();
        }
        Self {
            map,
            pages,
            ..*self
        }
    }

    /// What an earlier floor of the same bake has, and this one lacks. The jobs that measure come last.
    pub fn jobs_to_match(&self, earlier: &Self) -> Vec<TileJob> {
        let has_new_land = self.map.baked().unknown().is_some()
            && !Arc::ptr_eq(self.map.baked(), earlier.map.baked());
        let pages = (0_u32..).zip(&earlier.pages).zip(&self.pages);
        let differing = pages.filter(|((_, its), own)| !Arc::ptr_eq(its, own));
        let tiles = differing.flat_map(|((page, _), _)| page << 6..(page + 1) << 6);
        let jobs = tiles.flat_map(|tile| {
            let (its, own) = (earlier.slot(tile).get(), self.slot(tile).get());
            let changed = its.filter(|its| own.is_none_or(|own| !Arc::ptr_eq(its, own)));
            let variants = changed.into_iter().flat_map(|slot| slot.iter());
            variants.flat_map(move |Variant { value, .. }| {
                let job = |measures, work| TileJob {
                    tile,
                    body: value.body,
                    measures,
                    work,
                };
                let is_used = value
                    .caches
                    .iter()
                    .any(|it| it.clearance.iter().next().is_some());
                let measuring = is_used.then(|| job(true, WORK_PER_CELL * value.caches.len()));
                let may_be_new = has_new_land && value.caches.is_empty();
                let work = if may_be_new {
                    WORK_OF_NEW_LAND
                } else {
                    value.tile.work
                };
                [job(false, work)].into_iter().chain(measuring)
            })
        });
        let mut jobs: Vec<_> = jobs.filter(|job| !self.is_done(job)).collect();
        jobs.sort_by_key(|job| job.measures);
        jobs
    }

    /// An empty floor that serves the same bodies on another map.
    pub fn empty_on(&self, map: Snapshot) -> Self {
        Self::with_ring(map, self.ring)
    }

    /// The jobs that build the tiles that are in use on a floor whose columns are `shift` voxels away here.
    pub fn jobs_to_follow(&self, earlier: &Self, shift: IVec2) -> Vec<TileJob> {
        let jobs = earlier
            .empty_on(earlier.map.clone())
            .jobs_to_match(earlier)
            .into_iter();
        jobs.filter_map(|job| {
            let tile = self.number(earlier.coords(job.tile) + (shift >> SHIFT))?;
            Some(TileJob { tile, ..job }).filter(|job| !self.is_done(job))
        })
        .collect()
    }

    /// The memory of all that has been derived so far, in bytes.
    pub fn memory_bytes(&self) -> usize {
        let of_cell = |cache: &CellCache| {
            cache.sides.memory_bytes(|sides| size_of_val(&**sides))
                + cache.clearance.memory_bytes(|it| it.memory_bytes())
        };
        let of_tile =
            |it: &LinkedTile| it.tile.memory_bytes() + it.caches.iter().map(of_cell).sum::<usize>();
        let slots = self
            .pages
            .iter()
            .flat_map(|page| page.iter().filter_map(OnceLock::get));
        self.pages.len() * size_of::<Page>()
            + slots.map(|it| it.memory_bytes(of_tile)).sum::<usize>()
    }
}
