//! Lays a walker's path on the floor, with more points where a straight line would leave it.

use glam::{IVec2, Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use crate::floor::{Cell, Floors, Ground, Segment};
use crate::voxel::{Brick, MapPoint};

/// How far a segment may be above or below a floor that has no steps, in voxels.
const TOLERANCE: f32 = 0.2;
/// How far from the side of a level cell its height is sampled, in voxels.
const INSET: f32 = 0.02;

const BRICK: f32 = Brick::SIDE as f32;

/// The floor at one point of a leg.
#[derive(Clone, Copy)]
struct Sample<'a> {
    along: f32,
    height: f32,
    slack: f32,
    cell: Cell<'a>,
}

/// The heights of the floor along one straight leg.
pub struct Profile<'a> {
    floors: &'a Floors,
    line: Segment,
    length: f32,
    samples: SmallVec<[Sample<'a>; 24]>,
    /// Where the floor changes its height by more than its slope explains, and by how much.
    steps: SmallVec<[(f32, f32); 8]>,
    /// The last sample's place and height, and the floor's rise along the leg there.
    last: (f32, f32, f32),
    is_level: bool,
}

impl<'a> Profile<'a> {
    /// `height` is that of the leg's start.
    #[inline]
    pub fn new(floors: &'a Floors, line: Segment, height: f32) -> Self {
        Self {
            floors,
            line,
            length: line.length().max(1e-6),
            samples: SmallVec::new(),
            steps: SmallVec::new(),
            last: (0.0, height, 0.0),
            is_level: true,
        }
    }

    /// Adds the part of the leg that is in a cell, as [`Floors::walk`] gives it.
    #[inline]
    pub fn add(&mut self, cell: Cell<'a>, first: f32, last: f32) {
        let (first, last) = (first * self.length, last * self.length);
        let (inset, way) = (
            INSET.min((last - first) / 2.0),
            self.line.delta() / self.length,
        );
        let (mut along, end) = (first + inset, last - inset);
        if let Some(height) = cell.level() {
            self.sample(cell, along, height, 0.0);
            return self.sample(cell, end, height, 0.0);
        }
        loop {
            let at = self.line.from + way * along;
            let Ground {
                height,
                gradient,
                is_even,
                ..
            } = cell.ground(at);
            let slope = gradient.dot(way);
            self.sample(cell, along, height, slope);
            if along >= end {
                return;
            }
            let mut stride = 1.0;
            if is_even {
                let corner = ((at / BRICK).as_ivec2() + IVec2::from(way.cmpgt(Vec2::ZERO)))
                    .as_vec2()
                    * BRICK;
                let run = ((corner - at).abs() / way.abs().max(Vec2::splat(1e-9)))
                    .min_element()
                    .min(end - along)
                    - INSET;
                if run > 0.0 {
                    self.sample(cell, along + run, height + slope * run, slope);
                    stride = run + 2.0 * INSET;
                }
            }
            along = (along + stride).min(end);
        }
    }

    #[inline]
    fn sample(&mut self, cell: Cell<'a>, along: f32, height: f32, slope: f32) {
        let (before, its_height, its_slope) =
            std::mem::replace(&mut self.last, (along, height, slope));
        let step =
            (height - its_height).abs() - slope.abs().max(its_slope.abs()) * (along - before);
        if step > TOLERANCE {
            self.steps.push((along, step));
        }
        self.is_level &= height == its_height;
        // Of a level run, only the ends matter.
        if let [.., earlier, last] = &self.samples[..]
            && earlier.height == height
            && last.height == height
        {
            self.samples.pop();
        }
        self.samples.push(Sample {
            along,
            height,
            slack: TOLERANCE,
            cell,
        });
    }

    /// Appends the points between the two ends. Within `radius` of a step, a segment may leave the
    /// floor by that step's height: it runs straight up a flight of stairs.
    #[inline]
    pub fn drape(&mut self, (from, to): (f32, f32), radius: f32, path: &mut Vec<MapPoint>) {
        if self.is_level {
            return;
        }
        for &(along, step) in &self.steps {
            let reach = radius.max(1.5);
            let near = self.samples.partition_point(|it| it.along < along - reach)
                ..self.samples.partition_point(|it| it.along < along + reach);
            (self.samples[near.clone()].iter_mut())
                .for_each(|it| it.slack = it.slack.max(step + 0.01));
            // The allowance ends on the level runs before and after the step.
            for (index, along) in [(near.end, along + reach), (near.start, along - reach)] {
                if let Some(&[a, b]) = index
                    .checked_sub(1)
                    .and_then(|before| self.samples.get(before..=index))
                    && b.along - a.along > 1.5
                {
                    let height =
                        a.height + (b.height - a.height) * (along - a.along) / (b.along - a.along);
                    let cell = self.floors.cell_at(MapPoint(
                        self.line
                            .at(along / self.length)
                            .extend(height)
                            .xzy()
                            .into(),
                    ));
                    self.samples.insert(
                        index,
                        Sample {
                            along,
                            height,
                            slack: TOLERANCE,
                            cell: cell.unwrap_or(a.cell),
                        },
                    );
                }
            }
        }
        self.simplify(
            &self.samples,
            Vec2::new(0.0, from),
            Vec2::new(self.length, to),
            path,
        );
    }

    /// Douglas-Peucker simplification: keeps the sample that most exceeds its tolerance from the line
    /// between two ends, and recurses on both sides. Each end is a distance and a height.
    fn simplify(
        &self,
        mut samples: &[Sample],
        mut first: Vec2,
        last: Vec2,
        path: &mut Vec<MapPoint>,
    ) {
        loop {
            let rise = (last.y - first.y) / (last.x - first.x).max(1e-6);
            let mut worst = (0.0, None);
            for (index, it) in samples.iter().enumerate() {
                let excess = (it.height - first.y - (it.along - first.x) * rise).abs() - it.slack;
                if excess > worst.0 {
                    worst = (excess, Some(index));
                }
            }
            let Some(index) = worst.1 else {
                return;
            };
            let Sample {
                along,
                height,
                cell,
                ..
            } = samples[index];
            self.simplify(&samples[..index], first, Vec2::new(along, height), path);
            path.push(
                self.floors
                    .spot(cell, self.line.at(along / self.length))
                    .point,
            );
            (samples, first) = (&samples[index + 1..], Vec2::new(along, height));
        }
    }
}
