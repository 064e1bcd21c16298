//! Pulls a safe path taut: drops a corner, else slides it toward its chord, then cuts it.

use smallvec::SmallVec;

use super::{Sight, length};
use crate::voxel::MapPoint;

const ROUNDS: usize = 2;

/// A corner is left alone when straightening it would save less than this share of the path.
const NEGLIGIBLE_SHARE: f32 = 0.003;

/// The same threshold in voxels, for short paths.
const NEGLIGIBLE_LENGTH: f32 = 0.1;

pub async fn tighten(sight: Sight<'_>, path: &mut Vec<MapPoint>) {
    sight.settle(path);
    let mut total = sight.cost(path);
    let negligible = (length(path) * NEGLIGIBLE_SHARE).max(NEGLIGIBLE_LENGTH);
    // The corners that the last round could do nothing with.
    let mut taut = SmallVec::<[[MapPoint; 3]; 16]>::new();
    for round in 1..=ROUNDS {
        let mut index = 1;
        while index + 1 < path.len() {
            let mut corner = Corner {
                before: path[index - 1],
                at: path[index],
                after: path[index + 1],
            };
            let points = corner.points();
            if round > 1 && taut.contains(&points) {
                index += 1;
                continue;
            }
            if sight
                .allows(&[corner.before, corner.after], &corner.points())
                .await
            {
                path.remove(index);
                continue;
            }
            if corner.excess() > negligible {
                corner.slide(sight).await;
                path[index] = corner.at;
            }
            // A cut adds a corner, which only helps if another round follows to slide both corners.
            if round < ROUNDS
                && let Some([first, second]) = corner.cut(sight, negligible).await
            {
                path[index] = first;
                index += 1;
                path.insert(index, second);
            } else if corner.at == points[1] {
                taut.push(points);
            }
            index += 1;
        }
        let before = std::mem::replace(&mut total, sight.cost(path));
        if before - total < negligible {
            break;
        }
    }
}

struct Corner {
    before: MapPoint,
    at: MapPoint,
    after: MapPoint,
}

impl Corner {
    fn points(&self) -> [MapPoint; 3] {
        [self.before, self.at, self.after]
    }

    /// How much longer the path round the corner is than its chord.
    fn excess(&self) -> f32 {
        length(&self.points()) - self.before.distance(self.after)
    }

    async fn slide(&mut self, sight: Sight<'_>) {
        let (arriving, leaving) = (self.before.distance(self.at), self.at.distance(self.after));
        let on_chord = self
            .before
            .lerp(self.after, arriving / (arriving + leaving));
        for share in [0.5, 0.2] {
            let at = sight.space.toward(self.at, self.at.lerp(on_chord, share));
            if sight
                .allows(&[self.before, at, self.after], &self.points())
                .await
            {
                self.at = at;
                return;
            }
        }
    }

    /// A point on each segment, in sight of each other.
    async fn cut(&self, sight: Sight<'_>, negligible: f32) -> Option<[MapPoint; 2]> {
        for share in [0.5, 0.2] {
            if self.excess() * share < negligible {
                break;
            }
            let ends = [self.before, self.after]
                .map(|end| sight.space.toward(self.at, self.at.lerp(end, share)));
            if sight.allows(&ends, &[ends[0], self.at, ends[1]]).await {
                return Some(ends);
            }
        }
        None
    }
}
