//! A finished view, and the state of an unfinished one.
//!
//! The two types share a file because each holds the other: a view owns the build of its cell grid.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::labels::ComponentLabels;
use super::landmarks::{Landmarks, Survey};
use super::passages::{JoinedLabels, PassageBuild};
use super::{ComponentId, Layout, PassageEnd, Passages, RegionId, Regions, ViewKind};
use crate::air::Dilation;
use crate::bake::BakedMap;
use crate::exec::WorkersHandle;

use crate::geometry::Bottleneck;
use crate::map::Snapshot;
use crate::voxel::{BitGrid, Brick, Dimensions, MapPoint, Voxel};

pub struct View {
    /// The map that this view was derived from.
    pub(super) snapshot: Snapshot,

    pub(super) blocked: BitGrid,
    pub(super) regions: Regions,
    /// The components of the free voxels alone.
    pub(super) labels: ComponentLabels,
    pub(super) passages: Passages,
    pub(super) joined: Arc<JoinedLabels>,
    pub(super) cells: OnceLock<Arc<ViewBuild>>,
    pub(super) landmarks: Option<Arc<Landmarks>>,
    pub(super) landmarks_hold: bool,
    pub(super) gaps: Mutex<KnownGaps>,
}

/// The gap, if any was found, that parts one component from another.
type KnownGaps = FxHashMap<[ComponentId; 2], Option<Bottleneck>>;

impl View {
    /// The voxels at whose centres the agent does not fit.
    #[inline]
    pub fn blocked(&self) -> &BitGrid {
        &self.blocked
    }

    #[inline]
    pub fn regions(&self) -> &Regions {
        &self.regions
    }

    #[inline]
    pub fn dimensions(&self) -> Dimensions {
        self.blocked.dimensions()
    }

    #[inline]
    pub fn is_free(&self, voxel: Voxel) -> bool {
        self.dimensions().contains(voxel.0) && !self.blocked.get(voxel)
    }

    /// A coarser view with one voxel for each cell of this view. The voxel is free if the whole
    /// cell is free.
    pub fn cells(&self) -> &ViewBuild {
        self.cells.get_or_init(|| {
            let map = Snapshot::new(Arc::new(BakedMap::from_solid(
                self.regions.cells_not_whole(),
            )));
            ViewBuild::new(map, ViewKind::Open(Dilation::NONE), Layout::default())
        })
    }

    /// The region and component of a free voxel.
    pub fn place(&self, voxel: Voxel) -> Place {
        let region = self.regions.region_of(&self.blocked, voxel);
        Place {
            voxel,
            region,
            label: self.joined.of_voxels(self.labels.of(&self.regions, region)),
        }
    }

    #[inline]
    pub fn passages(&self) -> &Passages {
        &self.passages
    }

    pub fn known_gaps(&self) -> MutexGuard<'_, KnownGaps> {
        self.gaps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The component of a region. `None` for a node that no open passage leads to.
    pub(super) fn label_of(&self, region: RegionId) -> Option<ComponentId> {
        match region.is_node() {
            true => self.joined.of_node(&self.passages, region),
            false => Some(self.joined.of_voxels(self.labels.of(&self.regions, region))),
        }
    }

    /// The landmarks, if the view has any that are of use.
    #[inline]
    pub fn landmarks(&self) -> Option<&Landmarks> {
        self.landmarks.as_deref().filter(|_| self.landmarks_hold)
    }

    /// About the length of the shortest path between two places of one component, by the landmarks.
    pub fn estimate(&self, a: Place, b: Place) -> Option<f32> {
        let landmarks = self.landmarks()?;
        let [a, b] = [a, b].map(|it| landmarks.distances(&self.regions, it.region, it.voxel));
        Some(landmarks.estimate(a?, b?))
    }

    /// The place of a passage's end. `None` for a node that no open passage leads to.
    pub fn place_of(&self, &PassageEnd { region, voxel, .. }: &PassageEnd) -> Option<Place> {
        let label = self.label_of(region)?;
        Some(Place {
            voxel,
            region,
            label,
        })
    }

    /// The point of a place at which the agent fits: a free voxel's centre, or a node's own point.
    #[inline]
    pub fn point_of(&self, place: Place) -> MapPoint {
        let passage = place
            .region
            .is_node()
            .then(|| self.passages.from(place.region).first());
        passage
            .flatten()
            .map_or(place.voxel.centre(), |it| it.from().point)
    }

    /// Whether a chain of free voxels leads from one place to the other, with no passage.
    pub fn is_joined_by_voxels(&self, a: Place, b: Place) -> bool {
        !(a.region.is_node() || b.region.is_node())
            && self.labels.of(&self.regions, a.region) == self.labels.of(&self.regions, b.region)
    }

    /// A chain of voxels from `from` to `to`, both included, that stays in the cell of `from`. Both
    /// ends must be in one region. The bounding box of consecutive voxels is free, and with
    /// `is_axial` they share a face.
    pub fn walk_in_cell(
        &self,
        from: Voxel,
        to: Voxel,
        is_axial: bool,
    ) -> impl DoubleEndedIterator<Item = Voxel> + Clone + use<> {
        self.regions.walk(&self.blocked, from, to, is_axial)
    }

    /// The memory that the view uses beyond the map's own, in bytes.
    pub fn memory_bytes(&self) -> usize {
        let own = self.blocked.memory_beyond(self.snapshot.solid())
            + self.passages.memory_beyond(self.snapshot.solid());
        own + self.regions.memory_bytes()
            + self.labels.memory_bytes()
            + self.landmarks.as_deref().map_or(0, Landmarks::memory_bytes)
    }

    /// Whether one of the two views was updated from the other without relabelling its components.
    pub fn shares_labels_with(&self, other: &Self) -> bool {
        self.labels.is_shared_with(&other.labels)
    }

    /// Whether both views have the same free voxels, regions, crossings, passages and components.
    pub fn has_same_content(&self, other: &Self) -> bool {
        self.blocked == other.blocked
            && self.regions == other.regions
            && self.labels == other.labels
            && self.passages == other.passages
            && self.joined == other.joined
    }
}

/// A free voxel or a passage's node, with its region and its component. A path exists between places with equal
/// components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub voxel: Voxel,
    pub region: RegionId,
    pub label: ComponentId,
}

/// A view that may still be under construction.
pub struct ViewBuild {
    pub(super) snapshot: Snapshot,
    pub(super) kind: ViewKind,

    pub(super) layout: Layout,
    pub(super) state: Mutex<BuildState>,
    pub(super) piece_done: Condvar,
    pub(super) view: OnceLock<Arc<View>>,
    pub(super) workers: OnceLock<(WorkersHandle, Weak<ViewBuild>)>,
    pub(super) is_left_to_workers: AtomicBool,
}

#[derive(Default)]
pub(super) struct BuildState {
    pub stage: BuildStage,
    /// The chunks or blocks of this stage that no thread has started, each with its stale bricks or
    /// cells.
    pub waiting: Vec<(IVec3, Brick)>,
    pub running: usize,
}

#[derive(Default)]
pub(super) enum BuildStage {
    /// Holds the build of the view to update, if any. That build may not have finished.
    Planning(Option<Arc<ViewBuild>>),
    Dilating {
        earlier: Option<Arc<View>>,
        blocked: BitGrid,
    },
    Partitioning {
        earlier: Option<Arc<View>>,
        blocked: Arc<BitGrid>,
        regions: Regions,
    },
    FindingPassages {
        earlier: Option<Arc<View>>,
        build: Box<PassageBuild>,
    },
    Surveying(Box<View>, Box<Survey>),
    /// One thread has taken the stage's data, and is preparing the next stage.
    #[default]
    Between,
    /// The build has finished, or a piece has panicked.
    Over,
}
