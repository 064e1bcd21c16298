//! A path in map space: stretches that are flown or walked, with a link between each and the next.

use smallvec::SmallVec;

use crate::bake::{Link, LinkKind};
use crate::links::Mover;
use crate::map::Owner;
use crate::path::{self, Sight};
use crate::request::{Outcome, Settings};
use crate::voxel::MapPoint;

/// A link, with the index of its start in the path and in the smoothed path.
type IndexedLink = (TakenLink, usize, usize);

pub(crate) struct Stretch {
    /// At least two points.
    pub path: Vec<MapPoint>,
    /// Empty unless it was asked for.
    pub smoothed: Vec<MapPoint>,
    /// Where corners were before they were pushed from the walls, and after.
    pub pushes: Vec<[MapPoint; 2]>,
    /// The link that leads to the next stretch.
    pub exit: Option<TakenLink>,
    /// How many of its first segments lead out of a closed area.
    pub trespassed: usize,
}

impl Stretch {
    pub fn new(path: Vec<MapPoint>, exit: Option<TakenLink>) -> Self {
        Self {
            path,
            smoothed: Vec::new(),
            pushes: Vec::new(),
            exit,
            trespassed: 0,
        }
    }

    /// Pushes the path `avoidance` voxels from the walls and smooths it, as far as the settings ask.
    pub async fn refine(&mut self, sight: Sight<'_>, settings: &Settings, avoidance: f32) {
        if avoidance > 0.0 {
            let before = self.path.clone();
            path::push_from_walls(sight, &mut self.path, avoidance).await;
            let pushes = before
                .into_iter()
                .zip(&self.path)
                .map(|(from, to)| [from, *to]);
            self.pushes.extend(pushes.filter(|[from, to]| from != to));
        }
        if settings.include_smoothed_path {
            self.smoothed = path::smooth(&sight, &self.path, settings.smoothness as usize).await;
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TakenLink {
    pub link: Link,
    pub owner: Option<Owner>,
    /// In voxels.
    pub cost: f32,
}

/// Empty if there is no path.
#[derive(Default)]
pub(crate) struct ShapedPath(pub SmallVec<[Stretch; 1]>);

/// A stretch's index, and the index of the last point in its path that is still reachable.
pub(crate) type Break = (usize, usize);

impl ShapedPath {
    /// The first point after which the path is blocked. If only a smoothed path is blocked, this is
    /// the start of that stretch's last segment.
    pub fn first_break(
        &self,
        sight: &Sight,
        is_gone: impl Fn(&TakenLink) -> bool,
    ) -> Option<Break> {
        let blocked = |points: &[MapPoint], first: usize| {
            (first..points.len().saturating_sub(1))
                .find(|it| !sight.is_still_clear(points[*it], points[it + 1]))
        };
        let is_shut = |exit @ TakenLink { link, .. }| {
            is_gone(&exit)
                || link.kind != LinkKind::Manual
                    && sight
                        .space
                        .floors()
                        .is_some_and(|floors| Mover::searching(floors).leap(&link).is_none())
        };
        self.0.iter().enumerate().find_map(
            |(
                index,
                Stretch {
                    path,
                    smoothed,
                    exit,
                    trespassed,
                    ..
                },
            )| {
                let point = blocked(path, *trespassed)
                    .or_else(|| blocked(smoothed, *trespassed).map(|_| path.len() - 2))
                    .or_else(|| exit.is_some_and(is_shut).then_some(path.len() - 1));
                Some((index, point?))
            },
        )
    }

    /// Keeps the part before a break, if `is_wanted` and there is such a part. Otherwise drops the
    /// path.
    pub fn cut_short(&mut self, (mut stretch, mut point): Break, is_wanted: bool) -> Outcome {
        if point == 0 && stretch > 0 {
            (stretch, point) = (stretch - 1, self.0[stretch - 1].path.len() - 1);
        }
        let has_path = is_wanted && point > 0;
        self.0.truncate(if has_path { stretch + 1 } else { 0 });
        if let Some(last) = self.0.last_mut() {
            last.path.truncate(point + 1);
            last.exit = None;
            if !last.smoothed.is_empty() {
                last.smoothed.clone_from(&last.path);
            }
        }
        Outcome::Overtaken { has_path }
    }

    /// Joins the stretches into one path and one smoothed path, and gives each link's start index
    /// in both.
    pub fn joined(self) -> (Vec<MapPoint>, Vec<MapPoint>, Vec<IndexedLink>) {
        let (mut path, mut smoothed, mut exits) = (Vec::new(), Vec::new(), Vec::new());
        for stretch in self.0 {
            for (all, mut part) in [(&mut path, stretch.path), (&mut smoothed, stretch.smoothed)] {
                // The first stretch keeps both of its ends, as the start may be left out.
                if all.is_empty() {
                    *all = part;
                } else {
                    part.dedup();
                    all.append(&mut part);
                }
            }
            exits.extend(
                stretch
                    .exit
                    .map(|exit| (exit, path.len() - 1, smoothed.len().saturating_sub(1))),
            );
        }
        (path, smoothed, exits)
    }
}
