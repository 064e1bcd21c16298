//! The best velocity within a ball and some half-spaces.
//!
//! Half-spaces are taken in turn. If the best so far is outside the next, the new best is on that
//! one's plane, which leaves the same problem with a dimension fewer.

use glam::Vec3A;

/// Below this sine, squared, two planes or a line and a plane are parallel.
const PARALLEL: f32 = 1e-8;

/// How far outside a half-space rounding may leave a velocity, in metres a second.
const SLACK: f32 = 1e-4;

/// The velocities whose component along `normal`, a unit vector, is at least `least`.
#[derive(Clone, Copy, Debug)]
pub(super) struct HalfSpace {
    pub normal: Vec3A,
    pub least: f32,
}

impl HalfSpace {
    /// How far outside a velocity is.
    #[inline]
    pub fn shortfall(&self, velocity: Vec3A) -> f32 {
        self.least - self.normal.dot(velocity)
    }
}

#[derive(Clone, Copy)]
enum Objective {
    Nearest(Vec3A),
    /// As far as possible along a unit vector.
    Along(Vec3A),
}

#[derive(Default)]
pub(super) struct LinearProgram {
    max_speed: f32,
    /// The required ones come first.
    limits: Vec<HalfSpace>,
    required: usize,
    scratch: Vec<HalfSpace>,
}

impl LinearProgram {
    pub fn reset(&mut self, max_speed: f32) {
        (self.max_speed, self.required) = (max_speed, 0);
        self.limits.clear();
    }

    pub fn limit_speed(&mut self, speed: f32) {
        self.max_speed = self.max_speed.min(speed);
    }

    /// Adds a limit that is always kept. It must allow standing still.
    pub fn require(&mut self, limit: HalfSpace) {
        self.limits.insert(self.required, limit);
        self.required += 1;
    }

    /// Adds a limit that gives way if not all can be kept.
    pub fn prefer(&mut self, limit: HalfSpace) {
        if limit.least > -self.max_speed {
            self.limits.push(limit);
        }
    }

    pub fn solve(&mut self, wanted: Vec3A) -> Vec3A {
        match in_ball(&self.limits, self.max_speed, Objective::Nearest(wanted)) {
            Ok(velocity) => velocity,
            Err((failed, _)) if failed < self.required => Vec3A::ZERO,
            Err((failed, velocity)) => self.least_bad(failed, velocity),
        }
    }

    /// Makes the largest shortfall as small as it can be. `velocity` keeps the limits before `first`.
    fn least_bad(&mut self, first: usize, mut velocity: Vec3A) -> Vec3A {
        let mut worst = 0.0;
        for (index, limit) in self.limits.iter().enumerate().skip(first) {
            if limit.shortfall(velocity) <= worst {
                continue;
            }
            // Where no earlier limit falls shorter than this one.
            let no_worse = self.limits[self.required..index]
                .iter()
                .filter_map(|other| {
                    let normal = other.normal - limit.normal;
                    let length = normal.length();
                    (length > 1e-3).then(|| HalfSpace {
                        normal: normal / length,
                        least: (other.least - limit.least) / length,
                    })
                });
            self.scratch.clear();
            self.scratch.extend(&self.limits[..self.required]);
            self.scratch.extend(no_worse);
            velocity = in_ball(
                &self.scratch,
                self.max_speed,
                Objective::Along(limit.normal),
            )
            .unwrap_or(velocity);
            worst = limit.shortfall(velocity);
        }
        velocity
    }
}

/// Failing, it gives the first limit that can't be kept, and the best for those before it.
fn in_ball(limits: &[HalfSpace], radius: f32, goal: Objective) -> Result<Vec3A, (usize, Vec3A)> {
    let mut best = match goal {
        Objective::Nearest(point) => point.clamp_length_max(radius),
        Objective::Along(direction) => direction * radius,
    };
    for (index, limit) in limits.iter().enumerate() {
        if limit.shortfall(best) > SLACK {
            best = on_plane(limit, &limits[..index], radius, goal).ok_or((index, best))?;
        }
    }
    Ok(best)
}

fn on_plane(
    plane: &HalfSpace,
    limits: &[HalfSpace],
    radius: f32,
    goal: Objective,
) -> Option<Vec3A> {
    let (centre, disc) = (
        plane.normal * plane.least,
        rest(radius, plane.least.powi(2))?,
    );
    let mut best = centre
        + match goal {
            Objective::Nearest(point) => point
                .reject_from_normalized(plane.normal)
                .clamp_length_max(disc),
            Objective::Along(direction) => {
                let within = direction.reject_from_normalized(plane.normal);
                match within.length_squared() > PARALLEL {
                    true => within.normalize() * disc,
                    false => Vec3A::ZERO,
                }
            }
        };
    for (index, limit) in limits.iter().enumerate() {
        if limit.shortfall(best) > SLACK {
            let across = limit.normal.reject_from_normalized(plane.normal);
            if across.length_squared() <= PARALLEL {
                return None;
            }
            let foot = centre + across * (limit.shortfall(centre) / across.length_squared());
            let along = plane.normal.cross(across).normalize();
            best = on_line(foot, along, &limits[..index], radius, goal)?;
        }
    }
    Some(best)
}

/// `foot` is the line's point nearest the origin.
fn on_line(
    foot: Vec3A,
    along: Vec3A,
    limits: &[HalfSpace],
    radius: f32,
    goal: Objective,
) -> Option<Vec3A> {
    let mut high = rest(radius, foot.length_squared())?;
    let mut low = -high;
    for limit in limits {
        let (rate, shortfall) = (limit.normal.dot(along), limit.shortfall(foot) - SLACK / 2.0);
        if rate * rate <= PARALLEL {
            if shortfall > 0.0 {
                return None;
            }
        } else if rate > 0.0 {
            low = low.max(shortfall / rate);
        } else {
            high = high.min(shortfall / rate);
        }
    }
    let best = match goal {
        Objective::Nearest(point) => point.dot(along),
        // If the whole line is as good, the slowest is best.
        Objective::Along(direction) if direction.dot(along).powi(2) <= PARALLEL => 0.0,
        Objective::Along(direction) => radius.copysign(direction.dot(along)),
    };
    (low <= high).then(|| foot + along * best.max(low).min(high))
}

/// The radius of what a plane or line cuts from a ball, given its squared distance from the centre.
fn rest(radius: f32, distance_squared: f32) -> Option<f32> {
    let squared = radius * radius - distance_squared;
    (squared >= 0.0).then(|| squared.sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_sampled_velocity_is_better_than_the_solution() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let mut vector = || Vec3A::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        for case in 0..400 {
            let mut program = LinearProgram::default();
            program.reset(1.0);
            for index in 0..case % 12 {
                let (normal, least) = (vector().normalize(), vector().x * 0.7 - 0.2);
                match index % 3 == 0 && least <= 0.0 {
                    true => program.require(HalfSpace { normal, least }),
                    false => program.prefer(HalfSpace { normal, least }),
                }
            }
            let wanted = vector();
            let best = program.solve(wanted);
            let (required, preferred) = program.limits.split_at(program.required);
            let worst = |limits: &[HalfSpace], velocity| {
                let shortfalls = limits.iter().map(|limit| limit.shortfall(velocity));
                shortfalls.fold(0.0, f32::max)
            };
            assert!(best.length() < 1.001 && worst(required, best) < 1e-3);
            for other in std::iter::repeat_with(&mut vector).take(2000) {
                if other.length() <= 1.0 && worst(required, other) == 0.0 {
                    assert!(worst(preferred, best) < worst(preferred, other) + 1e-3);
                    let is_nearer = other.distance(wanted) < best.distance(wanted) - 1e-3;
                    assert!(!is_nearer || worst(preferred, other) > 0.0);
                }
            }
        }
    }
}
