//! The stages of a view's build, and the pieces of work that each begins with.

use std::sync::{Arc, Mutex, OnceLock};

use glam::IVec3;

use super::data::BuildStage;
use super::labels::ComponentLabels;
use super::landmarks::Survey;
use super::passages::{JoinedLabels, PassageBuild, Source};
use super::{Passages, Regions, View, ViewBuild, ViewKind};
use crate::bake::voxels_of_tile;
use crate::voxel::{BitGrid, Brick, Chunk, Masks, box_coords};

impl ViewBuild {
    /// The stage after a finished one, with its pieces.
    pub(super) fn next_stage(&self, finished: BuildStage) -> (BuildStage, Vec<(IVec3, Brick)>) {
        let (solid, dimensions) = (&self.snapshot.geometry().voxels, self.snapshot.dimensions());
        let empty = || BitGrid::empty(dimensions);
        match finished {
            BuildStage::Planning(base) => {
                let earlier = base.and_then(|base| base.view().cloned());
                let mut blocked = earlier
                    .as_ref()
                    .map_or_else(empty, |view| view.blocked.clone());
                let near = |boxes: &mut dyn Iterator<Item = _>, reach| {
                    Masks::near(boxes, reach, dimensions, Brick::SHIFT)
                };
                let stale = match (&earlier, self.kind) {
                    (Some(view), ViewKind::Sieve) => near(
                        &mut self
                            .snapshot
                            .geometry()
                            .differences(view.snapshot.geometry()),
                        0,
                    ),
                    (Some(view), kind) => near(
                        &mut solid.differences(&view.snapshot.geometry().voxels),
                        kind.reach(),
                    ),
                    (None, ViewKind::Open(_) | ViewKind::Flight(_) | ViewKind::Sieve) => {
                        near(&mut solid.differences(&blocked), self.kind.reach())
                    }
                    // An empty map has no free voxels for a crawler, so every chunk
                    // must be computed.
                    (None, ..) => near(
                        &mut std::iter::once((IVec3::ZERO, dimensions.size() - 1)),
                        0,
                    ),
                };
                let (geometry, before) = (
                    self.snapshot.geometry(),
                    earlier.as_ref().map(|it| it.snapshot.geometry()),
                );
                let mut stale = match before {
                    Some(before) => stale.or(&near(
                        &mut geometry.unknown_differences(before),
                        self.kind.reach(),
                    )),
                    None => stale,
                };
                if let Some(unknown) = geometry.unknown.as_ref().filter(|_| before.is_none()) {
                    // Most of such a map is unknown, and needs no work.
                    blocked = unknown.voxels.clone();
                    let tiles = box_coords(IVec3::ZERO, blocked.chunk_dimensions().size() - 1);
                    stale = near(
                        &mut tiles
                            .filter(|it| self.snapshot.baked().has_tile(*it))
                            .map(voxels_of_tile),
                        0,
                    );
                }
                (
                    BuildStage::Dilating { earlier, blocked },
                    stale.into_groups(),
                )
            }
            BuildStage::Dilating { earlier, blocked } => {
                let (before, regions) = match &earlier {
                    Some(view) => (&view.blocked, view.regions.clone()),
                    None if self.snapshot.geometry().unknown.is_some() => (
                        &BitGrid::full(dimensions),
                        Regions::solid(dimensions, self.layout),
                    ),
                    None => (&empty(), Regions::open(dimensions, self.layout)),
                };
                // A cell's crossings refer to its neighbours' regions, so a changed cell's
                // neighbours are stale too.
                let changed = Masks::near(
                    blocked.differences(before),
                    0,
                    dimensions,
                    self.layout.shift(),
                );
                let stale = changed.widened(regions.cell_dimensions());
                let blocked = Arc::new(blocked);
                (
                    BuildStage::Partitioning {
                        earlier,
                        blocked,
                        regions,
                    },
                    stale.into_groups(),
                )
            }
            BuildStage::Partitioning {
                earlier,
                blocked,
                regions,
            } => {
                let passages = earlier.as_ref().map_or_else(
                    || Passages::none(dimensions, self.layout),
                    |view| view.passages.clone(),
                );
                let ViewKind::Flight(size) = self.kind else {
                    return self.complete(
                        earlier,
                        Arc::unwrap_or_clone(blocked),
                        regions,
                        passages,
                    );
                };
                let before = earlier.as_ref().map(|view| view.snapshot.geometry());
                let source = Source {
                    map: self.snapshot.clone(),
                    size,
                    blocked,
                    regions,
                    barren: Mutex::default(),
                };
                let (build, pieces) = PassageBuild::new(source, passages, before);
                let build = Box::new(build);
                (BuildStage::FindingPassages { earlier, build }, pieces)
            }
            BuildStage::FindingPassages { earlier, mut build } => match build.next_stage() {
                Some(pieces) => (BuildStage::FindingPassages { earlier, build }, pieces),
                None => {
                    let (source, passages) = build.finish();
                    let (blocked, regions) =
                        (BitGrid::clone(&source.blocked), source.regions.clone());
                    self.complete(earlier, blocked, regions, passages)
                }
            },
            BuildStage::Surveying(view, mut survey) => {
                if !survey.advance(&view.passages, |region| view.label_of(region)) {
                    return (BuildStage::Surveying(view, survey), Vec::new());
                }
                self.publish(View {
                    landmarks: Some(Arc::new(survey.finish())),
                    landmarks_hold: true,
                    ..*view
                })
            }
            BuildStage::Between | BuildStage::Over => (BuildStage::Over, Vec::new()),
        }
    }

    /// Labels the components, and publishes the view unless it is to get landmarks first.
    fn complete(
        &self,
        earlier: Option<Arc<View>>,
        blocked: BitGrid,
        regions: Regions,
        passages: Passages,
    ) -> (BuildStage, Vec<(IVec3, Brick)>) {
        let labels = ComponentLabels::new(
            &regions,
            earlier.as_deref().map(|view| (&view.regions, &view.labels)),
        );
        let block_shift = self.layout.shift() + 3;
        let chunks_of = |block: IVec3| {
            box_coords(
                (block << block_shift) >> Chunk::SHIFT,
                (((block + 1) << block_shift) - 1) >> Chunk::SHIFT,
            )
        };
        // A map that joins others gets new landmarks when a map comes or goes.
        let geometry = self.snapshot.geometry();
        let is_as_known = |view: &Arc<View>| {
            geometry
                .unknown_differences(view.snapshot.geometry())
                .next()
                .is_none()
        };
        let (is_first, landmarks) = (
            !earlier.as_ref().is_some_and(is_as_known),
            earlier
                .as_ref()
                .filter(|it| is_as_known(it))
                .and_then(|view| view.landmarks.clone()),
        );
        let kept = earlier.filter(|view| {
            labels.is_shared_with(&view.labels)
                && passages.joins_like(
                    &view.passages,
                    regions
                        .blocks
                        .unshared(&view.regions.blocks)
                        .flat_map(chunks_of),
                    |region| labels.of(&regions, region) == view.labels.of(&view.regions, region),
                )
        });
        let joined = kept.map_or_else(
            || JoinedLabels::new(&passages, |region| labels.of(&regions, region)),
            |view| view.joined.clone(),
        );
        let view = View {
            snapshot: self.snapshot.clone(),

            blocked,
            regions,
            labels,
            passages,
            joined,
            cells: OnceLock::new(),
            landmarks_hold: (landmarks.as_ref())
                .is_some_and(|it| it.hold_for(&self.snapshot.geometry().voxels)),
            landmarks,
            gaps: Mutex::default(),
        };
        match is_first
            && matches!(self.kind, ViewKind::Flight(_))
            && Survey::is_wanted(&view.regions, geometry.unknown.as_ref())
        {
            true => {
                let survey = Survey::new(
                    &view.snapshot.geometry().voxels,
                    &view.blocked,
                    &view.regions,
                );
                (
                    BuildStage::Surveying(Box::new(view), Box::new(survey)),
                    Vec::new(),
                )
            }
            false => self.publish(view),
        }
    }

    fn publish(&self, view: View) -> (BuildStage, Vec<(IVec3, Brick)>) {
        self.view.get_or_init(|| Arc::new(view));
        (BuildStage::Over, Vec::new())
    }
}
