//! Moves a path up or down to a preferred height over the ground, wherever it stays clear there.

use glam::{Vec3A, Vec3Swizzles};

use super::{Airway, Limits};
use crate::exec::StepCounter;

/// The path is sampled at this share of the height, in at least this many of the map's units, and at most
/// this many times.
const SPACING: (f32, f32, f32) = (0.5, 2.0, 512.0);
/// The steepest change of height, in radians. A flyer that is limited takes this share of its steepest.
const STEEPEST: (f32, f32) = (std::f32::consts::FRAC_PI_4, 0.8);
/// A sample may be dropped if the path then stays within this share of the height of it.
const TOLERANCE: f32 = 0.08;
/// A sample that has been moved less than this is put back.
const NEGLIGIBLE: f32 = 0.2;

/// A point of the plain path.
struct Sample {
    at: Vec3A,
    /// How far it is moved up.
    lift: f32,
    /// The cost of a unit of length of the leg that leads to it.
    rate: f32,
}

impl Sample {
    fn lifted(&self) -> Vec3A {
        self.at + Vec3A::Y * self.lift
    }
}

/// `ground` gives the height of the ground under a point. The path's ends stay where they are.
pub async fn at_height(
    airway: &Airway<'_>,
    plain: &[Vec3A],
    (height, ground): (f32, &(dyn Fn(Vec3A) -> Option<f32> + Sync)),
    limits: Limits,
    counter: &StepCounter,
) -> Vec<Vec3A> {
    let mut samples = sampled(airway, plain, height);
    let last = samples.len() - 1;
    for sample in &mut samples[1..last] {
        let wanted = ground(sample.at).map_or(0.0, |it| it + height - sample.at.y);
        // Under a ceiling, it goes as far as it can.
        let mut shares = [1.0, 0.8, 0.6, 0.4, 0.2].into_iter();
        let is_clear =
            |share: &f32| airway.is_clear(sample.at, sample.at + Vec3A::Y * wanted * share, 0.0);
        sample.lift = wanted * shares.find(is_clear).unwrap_or(0.0);
        counter.step().await;
    }
    limit_slopes(
        &mut samples,
        STEEPEST.0.min(STEEPEST.1 * limits.max_climb).tan(),
    );
    let allows = |from: Vec3A, to: Vec3A, rate: f32| {
        airway.is_clear(from, to, 0.0) && airway.rate(from, to) <= 1.01 * rate
    };
    // The plain path is clear, so the ends of a blocked leg go back toward it.
    let mut index = 1;
    while index <= last {
        let [from, to] = [&samples[index - 1], &samples[index]];
        if from.lift == 0.0 && to.lift == 0.0 || allows(from.lifted(), to.lifted(), to.rate) {
            index += 1;
        } else {
            let moved = if from.lift.abs() > to.lift.abs() {
                index - 1
            } else {
                index
            };
            let lift = &mut samples[moved].lift;
            *lift *= if lift.abs() < NEGLIGIBLE { 0.0 } else { 0.75 };
            index = moved.max(1);
        }
        counter.step().await;
    }
    let (mut path, mut parts) = (vec![samples[0].at], vec![(0, last)]);
    // Douglas and Peucker's simplification.
    while let Some((first, last)) = parts.pop() {
        let (from, to) = (samples[first].lifted(), samples[last].lifted());
        let way = (to - from).normalize_or_zero();
        let offset = |index: &usize| {
            (samples[*index].lifted() - from)
                .reject_from_normalized(way)
                .length()
        };
        let rate = samples[first + 1..=last]
            .iter()
            .fold(f32::INFINITY, |least, it| least.min(it.rate));
        match (first + 1..last).max_by_key(|it| offset(it).to_bits()) {
            Some(worst) if offset(&worst) > TOLERANCE * height || !allows(from, to, rate) => {
                parts.extend([(worst, last), (first, worst)]);
            }
            _ => path.push(to),
        }
        counter.step().await;
    }
    path
}

fn sampled(airway: &Airway, plain: &[Vec3A], height: f32) -> Vec<Sample> {
    let length: f32 = plain.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    let spacing = (SPACING.0 * height)
        .min(length / 16.0)
        .max(SPACING.1)
        .max(length / SPACING.2);
    let sample = |from, at| Sample {
        at,
        lift: 0.0,
        rate: airway.rate(from, at),
    };
    let mut samples = vec![sample(plain[0], plain[0])];
    for leg in plain.windows(2) {
        let count = (leg[0].xz().distance(leg[1].xz()) / spacing)
            .ceil()
            .max(1.0);
        for index in 1..=count as u32 {
            let at = leg[0].lerp(leg[1], index as f32 / count);
            samples.push(sample(samples[samples.len() - 1].at, at));
        }
    }
    let last = samples.len() - 1;
    samples[last].at = plain[plain.len() - 1];
    samples
}

/// Begins each climb early and ends each descent late, and leads from and to the path's ends at that slope.
fn limit_slopes(samples: &mut [Sample], slope: f32) {
    let last = samples.len() - 1;
    let pairs = || {
        (1..last)
            .rev()
            .map(|it| (it, it + 1))
            .chain((1..last).map(|it| (it, it - 1)))
    };
    let reach = |own: &Sample, other: &Sample| slope * own.at.xz().distance(other.at.xz());
    for (own, other) in pairs() {
        let lowest = samples[other].lifted().y - reach(&samples[own], &samples[other]);
        samples[own].lift = samples[own].lift.max(lowest - samples[own].at.y);
    }
    for (own, other) in pairs() {
        let highest = samples[other].lifted().y + reach(&samples[own], &samples[other]);
        // It is not pressed under the plain path for this, as that may be clearing a ridge.
        samples[own].lift = samples[own]
            .lift
            .min((highest - samples[own].at.y).max(0.0));
    }
}
