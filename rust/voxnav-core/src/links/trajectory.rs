//! The shape of a body's way through a link. Lengths are in the unit of the link's ends, and Y is up.

use arrayvec::ArrayVec;
use glam::Vec3A;

/// The number of line segments that approximate a parabola.
const ARC_PIECES: usize = 8;

pub type Polyline = ArrayVec<Vec3A, { ARC_PIECES + 2 }>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trajectory {
    Straight,
    /// Straight up to `over` above the higher end, across, and straight down.
    Climb {
        over: f32,
    },
    /// Level for the share `run_up` of the way. Then a parabola, whose top is `peak` above the higher end.
    Ballistic {
        run_up: f32,
        peak: f32,
    },
    Teleport,
}

impl Trajectory {
    /// The jump that a body makes when nothing is in the way.
    pub fn jump(length: f32) -> Self {
        Self::Ballistic {
            run_up: 0.0,
            peak: natural_peak(length),
        }
    }

    pub fn scaled(self, by: f32) -> Self {
        match self {
            Self::Climb { over } => Self::Climb { over: over * by },
            Self::Ballistic { run_up, peak } => Self::Ballistic {
                run_up,
                peak: peak * by,
            },
            other => other,
        }
    }

    /// From the start to the end. A parabola begins at the second point.
    pub fn points(self, start: Vec3A, end: Vec3A) -> Polyline {
        let mut points = Polyline::from_iter([start]);
        match self {
            Self::Straight | Self::Teleport => points.push(end),
            Self::Climb { over } => {
                let top = start.y.max(end.y) + over;
                points.extend([start.with_y(top), end.with_y(top), end]);
            }
            Self::Ballistic { run_up, peak } => {
                let take_off = start.lerp(end.with_y(start.y), run_up);
                let parabola = Parabola::new(end - take_off, peak);
                let shares = (0..=ARC_PIECES).map(|piece| piece as f32 / ARC_PIECES as f32);
                points.extend(shares.map(|share| take_off + parabola.at(share)));
            }
        }
        points
    }
}

/// How far over the higher end a jump of this level length rises, when nothing is in the way.
pub(super) fn natural_peak(length: f32) -> f32 {
    length / 6.0
}

/// A free flight from the origin. Its shape is the same under any gravity.
#[derive(Clone, Copy, Debug)]
pub struct Parabola {
    pub span: Vec3A,
    /// The square roots of the rise to the top, and of the fall from it.
    roots: (f32, f32),
}

impl Parabola {
    pub fn new(span: Vec3A, peak: f32) -> Self {
        let top = span.y.max(0.0) + peak;
        Self {
            span,
            roots: (top.sqrt(), (top - span.y).max(0.0).sqrt()),
        }
    }

    /// The position after a share of the flight's time.
    pub fn at(&self, share: f32) -> Vec3A {
        let (up, down) = self.roots;
        let from_top = share * (up + down) - up;
        (self.span * share).with_y(up * up - from_top * from_top)
    }

    /// The height of the top over the start.
    pub fn height(&self) -> f32 {
        self.roots.0 * self.roots.0
    }

    pub fn duration(&self, gravity: f32) -> f32 {
        ((self.roots.0 + self.roots.1) * (2.0 / gravity).sqrt()).max(1e-4)
    }

    /// The velocity at take-off.
    pub fn velocity(&self, gravity: f32) -> Vec3A {
        (self.span / self.duration(gravity)).with_y(self.roots.0 * (2.0 * gravity).sqrt())
    }
}
