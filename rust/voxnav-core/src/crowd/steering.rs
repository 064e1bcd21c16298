//! How a crowd's agent steers among its neighbours. It is cheaper than a navigator's look-ahead.

use glam::Vec3A;

use super::CrowdParams;
use super::walls::{Limit, Walls};
use crate::agent::{Near, Peer, ProximityGrid, RIGHT_OF_WAY_RANGE, right_of};

/// The share of its speed at which an agent under way moves apart from one that touches it, and how much
/// more it does so when it is crowded. That spreads a queue over the width of its street.
const ELBOW_ROOM: (f32, f32) = (0.3, 1.5);
/// Agents that cross plan to pass this much wider than they must.
const BERTH: f32 = 1.15;
/// The least time over which a sidestep is spread, in seconds.
const QUICKEST_SIDESTEP: f32 = 0.12;

/// An agent flocks with others whose gap is within this many radii, and with at most this many.
const FLOCK_RANGE: f32 = 6.0;
const MOST_FLOCKMATES: u32 = 24;
/// The strongest pull of a flock, as a share of the speed. It is under 1, so the way wins.
const MOST_PULL: f32 = 0.8;

/// The speed by which rounding may break a limit, in metres a second.
const SLACK: f32 = 1e-4;
const ROUNDS: usize = 5;

/// Turns a velocity past those who will cross its line, and a little away from all who are near.
#[inline]
pub(super) fn sidestep(
    agent: &Peer,
    wanted: Vec3A,
    near: &[Near],
    ease: f32,
    crowding: f32,
) -> Vec3A {
    let (speed, mut turn) = (wanted.length(), Vec3A::ZERO);
    if speed == 0.0 {
        return wanted;
    }
    let elbow = speed * (ELBOW_ROOM.0 + ELBOW_ROOM.1 * crowding);
    for it in near {
        let (other, reach) = (it.peer, agent.radius + it.peer.radius);
        let nearness = (1.0 - it.gap / (RIGHT_OF_WAY_RANGE * reach)).clamp(0.0, 1.0);
        turn -= it.toward * (elbow * nearness);
        if agent.heading.dot(other.heading) > 0.7
            || agent.shares_goal_with(other)
            || other.is_reserved_place()
        {
            continue;
        }
        let closing = (wanted - other.velocity) * agent.freedom();
        let (line, rate) = closing.normalize_and_length();
        let offset = it.toward * (it.gap + reach);
        let along = offset.dot(line);
        // Each takes the other to be a little more to its left, so both keep right.
        let miss = offset - line * along - right_of(line) * (0.15 * reach);
        let shortfall = BERTH * reach - miss.length();
        if along > 0.0 && shortfall > 0.0 {
            let share = if it.is_mutual && other.heading != Vec3A::ZERO {
                0.6
            } else {
                1.0
            };
            let time = (along / rate).max(QUICKEST_SIDESTEP);
            turn -= miss.normalize_or_zero() * (shortfall * share * ease / time);
        }
    }
    (wanted
        + turn
            .reject_from_normalized(agent.heading)
            .clamp_length_max(speed))
    .clamp_length_max(speed)
}

/// The pull toward the middle of an agent's neighbours and along their direction, as a share of its speed.
pub(super) fn flock(agent: &Peer, grid: &ProximityGrid, params: &CrowdParams, speed: f32) -> Vec3A {
    let (mut offsets, mut velocities, mut count) = (Vec3A::ZERO, Vec3A::ZERO, 0);
    let range = FLOCK_RANGE * agent.radius.max(0.1);
    // In a dense flock a short range finds enough. The first found in a long one would all be on one side.
    for range in [range / 4.0, range] {
        (offsets, velocities, count) = (Vec3A::ZERO, Vec3A::ZERO, 0);
        grid.for_each_within(agent, range, |other| {
            if other.id != agent.id && agent.is_level_with(other) {
                offsets += (other.centre - agent.centre) / range;
                velocities += other.velocity;
                count += 1;
            }
            count < 8 * MOST_FLOCKMATES
        });
        if count >= MOST_FLOCKMATES / 3 {
            break;
        }
    }
    let pull = (2.0 * offsets * params.cohesion + velocities * params.alignment / speed.max(0.1))
        / count.max(1) as f32;
    (pull * agent.freedom()).clamp_length_max(MOST_PULL)
}

/// About the nearest velocity that hits no wall, and uses no more than the agent's share of any gap.
#[inline]
pub(super) fn keep_apart(
    agent: &Peer,
    mut velocity: Vec3A,
    near: &[Near],
    walls: &Walls,
    seconds: f32,
) -> Vec3A {
    let contacts = near.iter().map(|it| Limit {
        toward: it.toward,
        speed: it.gap_speed(seconds).min(it.queueing_speed(agent)),
    });
    let limits = contacts.chain(walls.limits.iter().copied());
    let (speed, mut last) = (velocity.length(), None::<Limit>);
    for _ in 0..ROUNDS {
        let excess = |it: &Limit| velocity.dot(it.toward) - it.speed;
        let worst = limits
            .clone()
            .fold((SLACK, None), |worst, it| match excess(&it) > worst.0 {
                true => (excess(&it), Some(it)),
                false => worst,
            });
        let Some(worst) = worst.1 else {
            return velocity;
        };
        let before = velocity;
        velocity = worst.apply(before);
        // Between two limits, go along the crease where they meet.
        if let Some(last) = last
            .replace(worst)
            .filter(|it| velocity.dot(it.toward) > it.speed)
        {
            let across = worst.toward.reject_from_normalized(last.toward);
            if across.length_squared() > 1e-3 {
                velocity = before
                    - across * ((before.dot(worst.toward) - worst.speed) / across.length_squared());
                velocity = velocity.clamp_length_max(speed);
            }
        }
    }
    // Standing still keeps every limit, so some lower speed does.
    let share = |it: Limit| (it.speed + SLACK) / velocity.dot(it.toward).max(SLACK);
    velocity * limits.map(share).fold(1.0, f32::min)
}
