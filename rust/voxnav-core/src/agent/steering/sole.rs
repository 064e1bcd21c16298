//! How high a body of real width stands on steps and slopes. Lengths are in metres.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec3};

use crate::agent::Surroundings;

/// The floor is read this many radii out, so that no corner of a step hides between two readings.
const RIM: f32 = 1.12;
/// The shares of its radius at which the floor under a round foot is read, and the foot's height there.
const ROUND_FOOT: [(f32, f32); 5] = [
    (0.2, 0.02),
    (0.45, 0.1),
    (0.7, 0.28),
    (0.9, 0.56),
    (RIM, 1.0),
];
/// A floor that is steeper than this between two readings has a step there.
const STEEPEST: f32 = 1.1;

/// The underside of a colliding body. One that dragged over a step's edge would stick there, so it rides
/// on the highest floor under it.
pub(super) struct Sole<'a> {
    around: &'a Surroundings,
    feet: Vec3,
    /// From its centre to its front.
    rim: Vec3,
    is_round: bool,
    /// The body's own up.
    up: Vec3,
}

impl<'a> Sole<'a> {
    /// `heading` is level, and of unit length.
    pub fn new(
        around: &'a Surroundings,
        feet: Vec3,
        heading: Vec3,
        rotation: Option<Quat>,
        is_round: bool,
    ) -> Self {
        Self {
            around,
            feet,
            rim: heading * RIM * around.size.radius,
            is_round,
            up: (rotation.map(|it| it * Vec3::Y))
                .filter(|it| it.y > 0.7)
                .unwrap_or(Vec3::Y),
        }
    }

    /// How far a step or a slope holds the feet over the floor that is under them.
    pub fn lift(&self) -> f32 {
        let lift = self.height(Vec3::ZERO) - self.floor(Vec3::ZERO);
        if lift.is_finite() { lift } else { 0.0 }
    }

    /// The floor at an offset from the feet. If that is past a wall or a ledge, it is read as far out as it goes.
    fn floor(&self, offset: Vec3) -> f32 {
        let mut shares = [1.0, 0.88, 0.75, 0.6, 0.4, 0.0].into_iter();
        (shares.find_map(|it| self.around.floor_ahead(self.feet, offset * it)))
            .unwrap_or(f32::NEG_INFINITY)
    }

    /// The least height of the feet after a move.
    pub fn height(&self, moved: Vec3) -> f32 {
        let centre = self.floor(moved);
        (0..16)
            .map(|index| {
                self.over(
                    moved,
                    centre,
                    self.rim.rotate_y(index as f32 * FRAC_PI_4 / 2.0),
                )
            })
            .fold(centre, f32::max)
    }

    /// The same, as far as the front half of the rim decides it.
    pub fn at_front(&self, moved: Vec3) -> f32 {
        let centre = self.floor(moved);
        ([-FRAC_PI_4, 0.0, FRAC_PI_4].into_iter())
            .map(|angle| self.over(moved, centre, self.rim.rotate_y(angle)))
            .fold(centre, f32::max)
    }

    /// The least height of the feet for one point of the rim. `centre` is the floor under the middle.
    fn over(&self, moved: Vec3, centre: f32, rim: Vec3) -> f32 {
        let outer = self.floor(moved + rim);
        if !self.is_round {
            // The rim of a body that leans is higher on one side.
            return outer + rim.dot(self.up) / self.up.y;
        } else if outer <= centre {
            return outer;
        }
        let (radius, mut inner, mut least) = (rim.length() / RIM, (0.0, 0.0, centre), centre);
        for (share, height) in ROUND_FOOT {
            let floor = self.floor(moved + rim * (share / RIM));
            // A step's edge may be anywhere between two readings.
            let is_step = floor - inner.2 > STEEPEST * (share - inner.0) * radius;
            least = least.max(floor - radius * if is_step { inner.1 } else { height });
            inner = (share, height, floor);
        }
        least
    }
}
