//! Where a body is at each moment on its way through a link.

use glam::{Vec3, Vec3A};

use crate::agent::RouteLink;
use crate::links::{Parabola, Trajectory};

/// A body's progress through a link. The body first moves to the link's exact start.
///
/// The link's ends may move meanwhile. A body in the air keeps its parabola as seen from the end, so it
/// lands on a platform that moves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkTraversal {
    /// The offset from the link's start to the body's position when it entered the link.
    offset: Vec3,
    seconds: f32,
    trajectory: Trajectory,
    /// Once the body is in the air: its flight, and the time at which that began.
    flight: Option<(Parabola, f32)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TraversalSpeed {
    pub speed: f32,
    /// Above 0.
    pub gravity: f32,
    /// The time that a line or a climb takes, as a multiple of the time to fly or walk its length.
    pub travel_cost: f32,
}

impl LinkTraversal {
    pub fn begin(link: &RouteLink, position: Vec3, trajectory: Trajectory) -> Self {
        Self {
            offset: position - link.start,
            seconds: 0.0,
            trajectory,
            flight: None,
        }
    }

    pub fn flight(&self) -> Option<Parabola> {
        self.flight.map(|(parabola, _)| parabola)
    }

    /// Whether the link itself takes less than a tick, so that the body is put at the exit and not moved there.
    pub fn is_teleport(&self, link: &RouteLink, pace: TraversalSpeed, seconds: f32) -> bool {
        match self.trajectory {
            Trajectory::Teleport => true,
            Trajectory::Ballistic { .. } => false,
            _ => link.start.distance(link.end) * pace.travel_cost < pace.speed * seconds,
        }
    }

    /// The body's position after a tick, and whether that is the link's end.
    pub fn advance(
        &mut self,
        &RouteLink { start, end, .. }: &RouteLink,
        pace: TraversalSpeed,
        seconds: f32,
    ) -> (Vec3, bool) {
        self.seconds += seconds;
        let speed = pace.speed.max(1e-6);
        let time = self.seconds - self.offset.length() / speed;
        let on_the_way = match self.trajectory {
            _ if time < 0.0 && self.flight.is_none() => {
                Some((start + self.offset).move_towards(start, self.seconds * speed))
            }
            Trajectory::Teleport => None,
            Trajectory::Straight | Trajectory::Climb { .. } => {
                let points = self.trajectory.points(start.into(), end.into());
                along(&points, time * speed / pace.travel_cost)
            }
            Trajectory::Ballistic { run_up, peak } => {
                let take_off = start.lerp(end.with_y(start.y), run_up);
                let in_air = time - start.distance(take_off) / speed;
                if in_air <= 0.0 && self.flight.is_none() {
                    return (start.move_towards(take_off, time * speed), false);
                }
                let first = (
                    Parabola::new((end - take_off).into(), peak),
                    self.seconds - in_air,
                );
                let (parabola, began) = *self.flight.get_or_insert(first);
                let share = (self.seconds - began) / parabola.duration(pace.gravity);
                (share < 1.0).then(|| end + Vec3::from(parabola.at(share) - parabola.span))
            }
        };
        (on_the_way.unwrap_or(end), on_the_way.is_none())
    }
}

/// The point at some distance along a polyline, unless that is past its end.
fn along(points: &[Vec3A], mut distance: f32) -> Option<Vec3> {
    points.windows(2).find_map(|leg| {
        let left = distance;
        distance -= leg[0].distance(leg[1]);
        (distance < 0.0).then(|| leg[0].move_towards(leg[1], left).into())
    })
}
