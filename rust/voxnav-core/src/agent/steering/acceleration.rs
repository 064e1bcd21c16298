//! The velocities that a body can have after one tick.

use glam::Vec3;

use super::Motion;

pub(super) struct Acceleration {
    velocity: Vec3,
    /// The largest change of velocity in one tick.
    change: f32,
    seconds: f32,
}

impl Acceleration {
    pub fn new(acceleration: f32, motion: &Motion) -> Self {
        Self {
            velocity: motion.velocity,
            change: acceleration * motion.seconds,
            seconds: motion.seconds,
        }
    }

    pub fn brake(&self) -> Vec3 {
        self.velocity - self.velocity.clamp_length_max(self.change)
    }

    /// Accelerates toward `wanted` without curving: brakes until the body can take the new
    /// direction within one tick.
    pub fn straight_toward(&self, wanted: Vec3) -> Vec3 {
        let drift = self
            .velocity
            .reject_from_normalized(wanted.normalize_or_zero());
        match drift.length() > self.change {
            true => self.brake(),
            false => self.steer(wanted, 1.0, wanted.length()),
        }
    }

    /// Velocities that approach `wanted`, from the boldest to the most cautious.
    pub fn choices(&self, wanted: Vec3) -> impl Iterator<Item = Vec3> {
        let speed = wanted.length();
        let held = self
            .velocity
            .dot(wanted.normalize_or_zero())
            .clamp(0.0, speed);
        let gently = (held + self.change / 4.0).min(speed);
        let choices = [(0.8, speed), (0.95, gently), (1.0, held), (0.7, 0.0)];
        (choices.into_iter()).map(move |(share, speed)| self.steer(wanted, share, speed))
    }

    /// Spends up to `share` of the change on ending the drift across `direction`, and the rest
    /// on reaching `speed` along it.
    fn steer(&self, direction: Vec3, share: f32, speed: f32) -> Vec3 {
        let Some(direction) = direction.try_normalize() else {
            return self.brake();
        };
        let along = self.velocity.dot(direction);
        let drift = self.velocity - direction * along;
        let left = |spent: f32| (self.change * self.change - spent * spent).max(0.0).sqrt();
        let most = left(drift.length().min(share * self.change));
        let gain = (speed - along).clamp(-most, most);
        let steered = self.velocity + direction * gain - drift.clamp_length_max(left(gain));
        steered.clamp_length_max(speed.max(self.velocity.length()))
    }

    /// The displacement from one tick at `velocity`, followed by braking to a stop.
    pub fn way_to_stop(&self, velocity: Vec3) -> Vec3 {
        let speed = velocity.length();
        let ticks = (speed / self.change).floor();
        let mean_speed = speed - self.change * ticks / 2.0;
        velocity.normalize_or_zero() * (ticks + 1.0) * mean_speed * self.seconds
    }
}
