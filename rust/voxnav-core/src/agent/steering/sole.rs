//! How high a body of real width stands on steps and slopes. Lengths are in metres.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec3, Vec3Swizzles};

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
/// An edge counts from this far beyond the radius.
const EDGE_MARGIN: f32 = 0.02;
/// Edges are gathered for a move of at most this length, so that a body that was flung costs no more.
const FARTHEST_EDGE: f32 = 3.0;
/// An edge is a part of the floor if that is within this height of it.
const ON_FLOOR: f32 = 0.05;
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
    /// The surfaces' edges, from the feet. A ridge or a thin kerb can lie between two readings of the floor.
    edges: Vec<[Vec3; 2]>,
}

impl<'a> Sole<'a> {
    /// `way` is the longest move that will be asked about. It is level, and the front is on its side.
    pub fn new(
        around: &'a Surroundings,
        feet: Vec3,
        way: Vec3,
        rotation: Option<Quat>,
        is_round: bool,
    ) -> Self {
        Self {
            around,
            feet,
            rim: way.normalize_or(Vec3::X) * RIM * around.size.radius,
            edges: around.edges_near(
                feet,
                way.length().min(FARTHEST_EDGE) + RIM * around.size.radius + around.step_height(),
            ),
            is_round,
            up: (rotation.map(|it| it * Vec3::Y))
                .filter(|it| it.y > 0.7)
                .unwrap_or(Vec3::Y),
        }
    }

    /// How far a step or a slope holds the feet over the floor that is under them now, at the most, during a
    /// level move.
    pub fn lift(&self, way: Vec3) -> f32 {
        let count = (2.0 * way.length() / self.around.size.radius)
            .ceil()
            .min(8.0);
        let heights = (0..=count as u32).map(|it| self.height(way * it as f32 / count.max(1.0)));
        let lift = heights.fold(f32::NEG_INFINITY, f32::max) - self.floor(Vec3::ZERO);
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
            .fold(self.over_edges(moved, centre), f32::max)
    }

    /// The same, as far as the front half of the rim decides it.
    pub fn at_front(&self, moved: Vec3) -> f32 {
        let centre = self.floor(moved);
        ([-FRAC_PI_4, 0.0, FRAC_PI_4].into_iter())
            .map(|angle| self.over(moved, centre, self.rim.rotate_y(angle)))
            .fold(self.over_edges(moved, centre), f32::max)
    }

    /// The least height of the feet for the edges under the sole, or `centre`, which is the floor under its middle.
    fn over_edges(&self, moved: Vec3, centre: f32) -> f32 {
        let highest_step = centre + self.around.step_height();
        let rests = self
            .edges
            .iter()
            .filter_map(|it| self.rest_on(it.map(|end| end - moved)));
        rests.fold(centre, |least, (height, contact)| {
            let (height, level) = (self.feet.y + height, moved + contact.with_y(0.0));
            let top = self.feet.y + contact.y;
            let is_floor = |floor: f32| (floor - top).abs() < ON_FLOOR;
            // What is too high to step on is a wall, which steering keeps the body from.
            let counts = height > least
                && (top <= highest_step
                    || self
                        .around
                        .floor_ahead(self.feet, level)
                        .is_some_and(is_floor));
            if counts { height } else { least }
        })
    }

    /// Lowers the sole on to an edge, which is given from the feet. Returns the feet's height then, and the point
    /// that holds them. `None` if the edge is not under the sole.
    fn rest_on(&self, [from, to]: [Vec3; 2]) -> Option<(f32, Vec3)> {
        let radius = self.around.size.radius + EDGE_MARGIN;
        let middle = if self.is_round {
            self.up * radius
        } else {
            Vec3::ZERO
        };
        let (along, length) = (to - from).xz().normalize_and_length();
        let start = (from - middle).xz();
        // The upright plane through the edge cuts a chord from the sole. Places are measured from its middle.
        let (first, half_squared) = (
            start.dot(along),
            radius * radius - start.perp_dot(along).powi(2),
        );
        let half = half_squared.max(0.0).sqrt();
        let (low, high) = (first.max(-half), (first + length).min(half));
        if low >= high {
            return None;
        }
        let point = |place: f32| from.lerp(to, (place - first) / length);
        if self.is_round {
            let place = (half * (to - from).normalize().y).clamp(low, high);
            let over = (half_squared - place * place).max(0.0).sqrt();
            return Some((point(place).y + over - middle.y, point(place)));
        }
        let ends = [low, high].map(|it| (point(it).dot(self.up) / self.up.y, point(it)));
        ends.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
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
