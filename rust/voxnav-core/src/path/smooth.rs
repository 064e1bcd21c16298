//! Rounds a path's corners with quadratic Bézier curves.

use super::Sight;
use crate::voxel::MapPoint;

/// How often a curve that doesn't fit is halved before its corner is left sharp.
const HALVINGS: i32 = 7;

/// Decides which curves are acceptable.
pub trait SegmentValidator: Sync {
    /// Whether the polyline `new` may take the place of `old`.
    fn allows(&self, new: &[MapPoint], old: &[MapPoint]) -> impl Future<Output = bool> + Send;

    /// Where the agent is when it has gone straight from one point toward another.
    fn toward(&self, _from: MapPoint, to: MapPoint) -> MapPoint {
        to
    }
}

impl SegmentValidator for Sight<'_> {
    async fn allows(&self, new: &[MapPoint], old: &[MapPoint]) -> bool {
        Sight::allows(self, new, old).await
    }

    fn toward(&self, from: MapPoint, to: MapPoint) -> MapPoint {
        self.space.toward(from, to)
    }
}

/// Replaces each inner point of the path with a curve of `count` points. Each curve is the widest
/// that is clear and costs no more than its corner. It reaches at most to the middles of the two
/// segments.
pub async fn smooth(
    sight: &impl SegmentValidator,
    path: &[MapPoint],
    count: usize,
) -> Vec<MapPoint> {
    let mut smoothed = Vec::with_capacity(path.len() * count);
    smoothed.push(path[0]);
    for corner in path.windows(3) {
        let [before, at, after] = [corner[0], corner[1], corner[2]];
        let first = smoothed.len();
        let mut fits = false;
        // Just short of the middle, so that two curves never share a point.
        for share in (0..=HALVINGS)
            .map(|halvings| 0.49 * 0.5_f32.powi(halvings))
            .filter(|_| count > 1)
        {
            let [from, to] = [before, after].map(|end| sight.toward(at, at.lerp(end, share)));
            let curve = (0..count).map(|index| index as f32 / (count - 1) as f32);
            smoothed.truncate(first);
            smoothed
                .extend(curve.map(|t| sight.toward(at, from.lerp(at, t).lerp(at.lerp(to, t), t))));
            fits = sight.allows(&smoothed[first..], &[from, at, to]).await;
            if fits {
                break;
            }
        }
        if !fits {
            let along =
                (0..count).map(|index| (index as f32 - (count / 2) as f32) / count as f32 * 0.9);
            smoothed.truncate(first);
            smoothed.extend(
                along.map(|t| {
                    sight.toward(at, at.lerp(if t < 0.0 { before } else { after }, t.abs()))
                }),
            );
        }
    }
    smoothed.push(path[path.len() - 1]);
    smoothed
}
