//! Lays a walker's path on the floor, with more points where a straight line would leave it.

use glam::{Vec2, Vec3Swizzles};

use crate::floor::Floors;
use crate::voxel::MapPoint;

/// How far a segment may be above or below a floor that has no steps, in voxels.
const TOLERANCE: f32 = 0.2;

/// The floor under the path in one column.
#[derive(Clone, Copy)]
struct Sample {
    along: f32,
    point: MapPoint,
    /// The change of height since the previous sample, beyond what the slope explains.
    step: f32,
    slack: f32,
}

/// Adds the points after `from` up to `to`, which are both on the floor. Within `radius` of a step,
/// a segment may leave the floor by that step's height: it runs straight up a flight of stairs.
pub fn drape(
    floors: &Floors,
    (from, to): (MapPoint, MapPoint),
    radius: f32,
    path: &mut Vec<MapPoint>,
) {
    let (ends, mut samples) = ((from.0.xz(), to.0.xz()), Vec::<Sample>::new());
    let length = ends.0.distance(ends.1);
    let mut last = (from, Vec2::ZERO);
    let walked = floors.span_at(from).and_then(|span_ref| {
        floors.walk(span_ref, ends, |span_ref, entered, left| {
            let (share, span) = (entered.midpoint(left), span_ref.span());

            let point = floors.surface(span_ref, ends.0.lerp(ends.1, share));
            let moved = point.0 - last.0.0;
            let slope = last
                .1
                .dot(moved.xz())
                .abs()
                .max(span.gradient.dot(moved.xz()).abs());
            samples.push(Sample {
                along: share * length,
                point,
                step: (moved.y.abs() - slope).max(0.0),
                slack: TOLERANCE,
            });
            last = (point, span.gradient);
            true
        })
    });
    if walked.is_some() {
        for index in 0..samples.len() {
            let Sample { along, step, .. } = samples[index];
            if step > TOLERANCE {
                let reach = radius.max(1.5);
                let near = samples.partition_point(|it| it.along < along - reach)
                    ..samples.partition_point(|it| it.along < along + reach);
                samples[near]
                    .iter_mut()
                    .for_each(|it| it.slack = it.slack.max(step));
            }
        }
        simplify(&samples, (0.0, from.0.y), (length, to.0.y), path);
    }
    path.push(to);
}

/// Douglas-Peucker simplification: keeps the sample that most exceeds its tolerance from the line
/// between two ends, and recurses on both sides. Each end is a distance and a height.
fn simplify(
    mut samples: &[Sample],
    mut first: (f32, f32),
    last: (f32, f32),
    path: &mut Vec<MapPoint>,
) {
    loop {
        let rise = (last.1 - first.1) / (last.0 - first.0).max(1e-6);
        let excess =
            |it: &Sample| (it.point.0.y - first.1 - (it.along - first.0) * rise).abs() - it.slack;
        let worst = samples
            .iter()
            .map(excess)
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, _)) = worst.filter(|(_, excess)| *excess > 0.0) else {
            return;
        };
        let kept = (samples[index].along, samples[index].point.0.y);
        simplify(&samples[..index], first, kept, path);
        path.push(samples[index].point);
        (samples, first) = (&samples[index + 1..], kept);
    }
}
