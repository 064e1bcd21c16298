//! Finds a trajectory through a link on which a body touches nothing. Lengths are in voxels.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::trajectory::{Trajectory, natural_peak};
use crate::area::Reach;
use crate::bake::{Link, LinkKind};
use crate::floor::Floors;
use crate::geometry::Geometry;
use crate::voxel::MapPoint;

/// A sphere that stands on a slope of 45° is this share of its radius over the floor, and a little less.
const ON_SLOPE: f32 = 0.45;
/// The peaks that a jump tries, as multiples of its natural one.
const PEAKS: [f32; 6] = [1.0, 1.5, 2.2, 3.2, 4.5, f32::INFINITY];
/// A jump to another height peaks at least this many clearances over the higher end, and may always
/// peak this many over the highest that the walker can jump.
const OVER_LEDGE: (f32, f32) = (0.75, 2.0);
/// A body that walks off a ledge falls from this far beyond where it is clear of a straight edge. The
/// second value is for a jagged edge.
const OFF_LEDGE: [f32; 2] = [0.1, 1.4];
/// A sole is tested by lines of this radius, which are this far over it.
const SOLE: (f32, f32) = (0.01, 0.06);
/// An automatic crossing jumps up or down at most this many times the walker's height.
const HIGHEST_JUMP: f32 = 1.25;
/// The heights over the higher end at which a climb tries to cross, in clearances.
const CLIMB_OVER: [f32; 6] = [0.0, 0.5, 1.5, 3.0, 6.0, 10.0];

/// How a follower crosses a manual link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Traversal {
    /// In a way that passes through no solid.
    #[default]
    Auto,
    Straight,
    Jump,
    Climb,
    Teleport,
}

/// A body among a map's solids.
#[derive(Clone, Copy)]
pub struct Mover<'a> {
    geometry: &'a Geometry,
    /// `None` for a flyer.
    floors: Option<&'a Floors>,
    /// The radius plus a margin.
    clearance: f32,
}

impl<'a> Mover<'a> {
    pub fn walker(floors: &'a Floors, clearance: f32) -> Self {
        Self {
            geometry: floors.map().geometry(),
            floors: Some(floors),
            clearance,
        }
    }

    /// A walker as searches see it: with a little less clearance than the bake gave it, for rounding.
    pub fn searching(floors: &'a Floors) -> Self {
        Self::walker(floors, floors.body().clearance - 0.005)
    }

    pub fn flyer(geometry: &'a Geometry, clearance: f32) -> Self {
        Self {
            geometry,
            floors: None,
            clearance,
        }
    }

    /// The way through a drop or a jump: the lowest arc that is clear, from the natural one up. `None` if there
    /// is none, if an end has no floor, or if the arc enters a closed area.
    pub fn leap(&self, link: &Link) -> Option<Trajectory> {
        let floors = self.floors?;
        floors.cell_at(link.start).and(floors.cell_at(link.end))?;
        let (ends, reach) = (
            [link.start.0, link.end.0],
            Reach::walker(floors.body().height),
        );
        let trajectory = match link.kind {
            LinkKind::Drop => self.fall(ends).or_else(|| self.plummet(ends)),
            _ => self.jump(ends, floors.map().baked().links().rules.jump_height),
        }?;
        let is_closed = floors.map().closure().is_some_and(|closure| {
            let points = trajectory.points(ends[0], ends[1]);
            (points.windows(2)).any(|leg| closure.meets([leg[0], leg[1]], reach))
        });
        (!is_closed).then_some(trajectory)
    }

    /// The way through a link that the body is committed to, and whether it is clear. `traversal` is for a manual link.
    pub fn through(&self, link: &Link, traversal: Traversal) -> (Trajectory, bool) {
        let ends = [link.start.0, link.end.0];
        match link.kind {
            LinkKind::Manual => self.crossing(ends, traversal),
            _ => (self.leap(link))
                .map_or_else(|| self.crossing(ends, Traversal::Jump), |it| (it, true)),
        }
    }

    fn crossing(&self, ends: [Vec3A; 2], traversal: Traversal) -> (Trajectory, bool) {
        let (span, height) = (ends[1] - ends[0], self.height());
        let straight = || Some(Trajectory::Straight).filter(|it| self.is_clear(*it, ends));
        let (found, otherwise) = match traversal {
            Traversal::Teleport => (None, Trajectory::Teleport),
            Traversal::Straight => (straight(), Trajectory::Straight),
            Traversal::Climb => (self.climb(ends), Trajectory::Climb { over: 0.0 }),
            Traversal::Jump => (
                self.jump(ends, span.y.max(0.0) + span.length()),
                Trajectory::jump(span.length()),
            ),
            Traversal::Auto => {
                let most = HIGHEST_JUMP * height;
                let may_jump = self.floors.is_some() && span.y.abs() <= most;
                let jump = || may_jump.then(|| self.jump(ends, most)).flatten();
                let found = straight().or_else(jump).or_else(|| self.climb(ends));
                (found, Trajectory::Teleport)
            }
        };
        (found.unwrap_or(otherwise), found.is_some())
    }

    /// The highest that a jump may peak over its start, for a walker that can jump up by `height`.
    pub fn highest_top(&self, [start, end]: [Vec3A; 2], height: f32) -> f32 {
        let natural = natural_peak(start.xz().distance(end.xz()));
        height.max(end.y - start.y) + natural.max(OVER_LEDGE.1 * self.size())
    }

    /// With a `height` of 0, only the natural arc is tried.
    fn jump(&self, ends @ [start, end]: [Vec3A; 2], height: f32) -> Option<Trajectory> {
        let (length, rise) = (start.xz().distance(end.xz()), end.y - start.y);
        let arc = |peak| {
            Some(Trajectory::Ballistic { run_up: 0.0, peak }).filter(|it| self.is_clear(*it, ends))
        };
        if height <= 0.0 {
            return arc(natural_peak(length));
        }
        let natural = match rise.abs() > 1.0 {
            true => natural_peak(length).max(OVER_LEDGE.0 * self.size()),
            false => natural_peak(length),
        };
        let (most, mut last) = (self.highest_top(ends, height) - rise.max(0.0), -1.0);
        (PEAKS.into_iter().map(|factor| most.min(factor * natural)))
            .take_while(|peak| std::mem::replace(&mut last, *peak) < *peak)
            .find_map(arc)
            .or_else(|| arc(natural / 2.0))
            .or_else(|| (rise < -1.0).then(|| self.fall(ends))?)
    }

    /// A walk off the ledge.
    fn fall(&self, ends @ [start, end]: [Vec3A; 2]) -> Option<Trajectory> {
        let length = start.xz().distance(end.xz());
        (OFF_LEDGE.into_iter())
            .map(|spare| (2.0 * self.size() + spare) / length)
            .filter(|run_up| *run_up < 1.0)
            .map(|run_up| Trajectory::Ballistic { run_up, peak: 0.0 })
            .find(|it| self.is_clear(*it, ends))
    }

    /// Out to over the end, and straight down: past a cliff that leans out under its edge.
    fn plummet(&self, [start, end]: [Vec3A; 2]) -> Option<Trajectory> {
        let over = end.with_y(start.y);
        (self.has_room(start, over) && self.has_room(over, end)).then_some(Trajectory::Ballistic {
            run_up: 1.0,
            peak: 0.0,
        })
    }

    fn climb(&self, ends: [Vec3A; 2]) -> Option<Trajectory> {
        (CLIMB_OVER.into_iter())
            .map(|over| Trajectory::Climb {
                over: over * self.clearance,
            })
            .find(|it| self.is_clear(*it, ends))
    }

    /// The clearance by which arcs are shaped. It is the same for any margin, so an arc that was clear stays so
    /// with a smaller one.
    fn size(&self) -> f32 {
        self.floors.map_or(self.clearance, |it| it.body().clearance)
    }

    fn height(&self) -> f32 {
        self.floors.map_or(0.0, |floors| floors.body().height)
    }

    fn is_clear(&self, trajectory: Trajectory, [start, end]: [Vec3A; 2]) -> bool {
        let points = trajectory.points(start, end);
        // The feet are on the floor in a run-up.
        let first_in_air = usize::from(matches!(trajectory, Trajectory::Ballistic { .. }));
        (points.windows(2)).all(|leg| self.has_room(leg[0], leg[1]))
            && (self.floors)
                .is_none_or(|it| self.is_sole_clear(it, &points[first_in_air..], [start, end]))
    }

    /// A solid that reaches the map's top may go on above it, so a way over the top is tested there.
    fn sweep(&self, from: Vec3A, to: Vec3A, radius: f32) -> bool {
        let top = self.geometry.voxels.dimensions().size().y as f32 + radius - 0.1;
        let [from, to] = [from, to].map(|it| MapPoint(it.with_y(it.y.min(top))));
        self.geometry.is_clear(from, to, radius)
    }

    /// Whether a flyer's sphere touches nothing, or a walker's capsule nothing that is higher than a step.
    fn has_room(&self, from: Vec3A, to: Vec3A) -> bool {
        let sweep = |offset: Vec3A, radius| self.sweep(from + offset, to + offset, radius);
        let Some(floors) = self.floors else {
            return sweep(Vec3A::ZERO, self.clearance);
        };
        // A little less, so that a ceiling at exactly the walker's height is not touched.
        let (height, clearance) = (self.height() - 0.05, self.clearance - 0.01);
        let lift = (floors.step_height().max(ON_SLOPE * clearance)).min(height / 2.0);
        let radius = clearance.min((height - lift) / 2.0);
        let (lowest, axis) = (lift + radius, height - lift - 2.0 * radius);
        let gaps = (axis / (radius / 2.0).max(0.25)).ceil().max(1.0);
        (0..=gaps as u32)
            .all(|index| sweep(Vec3A::Y * (lowest + axis * index as f32 / gaps), radius))
            // A squat body is wider than those spheres.
            && (radius == clearance
                || rim(Vec3A::X * (clearance - radius)).all(|it| sweep(it.with_y(lowest), radius)))
    }

    /// Whether a flat sole, and the round foot over it, touch nothing along some points. Where the floor rises
    /// under the rim at an end of the link, that part of the body is so much higher.
    fn is_sole_clear(&self, floors: &Floors, points: &[Vec3A], ends: [Vec3A; 2]) -> bool {
        let last = (points.len() - 1) as f32;
        let sweep = |offset: Vec3A, rises: Vec2, radius: f32| {
            let at = |index: usize| {
                let rise = rises.x + (rises.y - rises.x) * index as f32 / last;
                points[index] + offset + Vec3A::Y * (rise + SOLE.1)
            };
            (1..points.len()).all(|index| self.sweep(at(index - 1), at(index), radius))
        };
        let ahead = (ends[1] - ends[0]).with_y(0.0).normalize_or(Vec3A::X);
        let (width, mut highest) = ((self.clearance - 3.0 * SOLE.0).max(SOLE.0), Vec2::ZERO);
        let is_rim_clear = rim(ahead * width).all(|offset| {
            let rises = Vec2::from(ends.map(|end| {
                let floor = floors.toward(MapPoint(end), MapPoint(end + offset));
                floor.map_or(0.0, |it| (it.0.y - end.y).max(0.0))
            }));
            highest = highest.max(rises);
            sweep(offset, rises, SOLE.0)
        });
        let radius = width
            .min((self.height() - highest.max_element()) / 2.0 - SOLE.1)
            .max(SOLE.0);
        is_rim_clear
            && sweep(Vec3A::ZERO, Vec2::ZERO, SOLE.0)
            && sweep(Vec3A::Y * radius, highest, radius)
    }
}

/// Eight level offsets round a circle, beginning with `first`.
fn rim(first: Vec3A) -> impl Iterator<Item = Vec3A> {
    let next = |it: &Vec3A| Some(Vec3A::new(it.x - it.z, 0.0, it.x + it.z) * FRAC_1_SQRT_2);
    std::iter::successors(Some(first), next).take(8)
}
