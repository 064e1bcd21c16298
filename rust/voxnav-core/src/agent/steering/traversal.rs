//! Where a follower is at each moment on its way through a link.

use glam::Vec3;

use crate::agent::RouteLink;
use crate::bake::LinkKind;
use crate::links::jump_apex;

/// A body's progress through a link. The body first moves to the link's exact start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkTraversal {
    /// The offset from the link's start to the body's position when it entered the link.
    offset: Vec3,
    seconds: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TraversalSpeed {
    pub speed: f32,
    /// Above 0.
    pub gravity: f32,
    /// The time that a manual link takes, as a multiple of the time to fly or walk its length.
    pub travel_cost: f32,
}

impl LinkTraversal {
    pub fn begin(link: &RouteLink, position: Vec3) -> Self {
        Self {
            offset: position - link.start,
            seconds: 0.0,
        }
    }

    /// Whether the link itself takes less than a tick, so that the body is put at the exit and not moved there.
    pub fn is_teleport(link: &RouteLink, pace: TraversalSpeed, seconds: f32) -> bool {
        let length = link.start.distance(link.end);
        link.kind == LinkKind::Manual && length * pace.travel_cost < pace.speed * seconds
    }

    /// The body's position after a tick, and whether that is the link's end.
    pub fn advance(
        &mut self,
        &RouteLink {
            kind, start, end, ..
        }: &RouteLink,
        pace: TraversalSpeed,
        seconds: f32,
    ) -> (Vec3, bool) {
        self.seconds += seconds;
        let speed = pace.speed.max(1e-6);
        let time = self.seconds - self.offset.length() / speed;
        if time < 0.0 {
            return (
                (start + self.offset).move_towards(start, self.seconds * speed),
                false,
            );
        }
        let level = (end - start).with_y(0.0).length();
        let on_the_way = match kind {
            LinkKind::Manual => {
                let duration = start.distance(end) * pace.travel_cost / speed;
                (time < duration).then(|| start.lerp(end, time / duration))
            }
            LinkKind::Drop => {
                let height = start.y - pace.gravity * (time - level / speed).max(0.0).powi(2) / 2.0;
                (height > end.y).then(|| {
                    start
                        .move_towards(end.with_y(start.y), time * speed)
                        .with_y(height)
                })
            }
            LinkKind::Jump => {
                let apex = jump_apex(level);
                let share = time / (8.0 * apex / pace.gravity).sqrt();
                (share < 1.0)
                    .then(|| start.lerp(end, share) + Vec3::Y * 4.0 * apex * share * (1.0 - share))
            }
        };
        (on_the_way.unwrap_or(end), on_the_way.is_none())
    }
}
