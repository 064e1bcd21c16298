//! Finds a flyable path, and for a flyer that can't stop, one after which it has room to fly on.
//!
//! Such a flyer can pass a target near a wall or the ground only along it. So if a plain search finds no
//! safe pass, the guide gets a straight run-in, and failing that an end over the target.

use std::f32::consts::TAU;

use glam::Vec3A;

use super::search::search;
use super::{Airway, Attitude, Errand, Escape, Pose, TRACKING_MARGIN};
use crate::exec::StepCounter;
use crate::search::Effort;

/// The level directions in which a pass is tested, and the most that are searched.
const DIRECTIONS: (u32, usize) = (24, 3);
/// The least and the most legs of a run-in, and the length of each in radii.
const RUN_IN: (usize, usize, f32) = (1, 5, 0.8);
/// The heights over the target at which a pass is tried next, in radii.
const OVERFLIGHTS: [f32; 3] = [0.12, 0.35, 1.0];
/// The share of the effort that each later search gets.
const LATER_EFFORT: f32 = 0.15;

/// A path from the guide's start to its end. If there is none, it ends as near as the search came, and may
/// have only one point.
pub async fn find(
    airway: &Airway<'_>,
    errand: &Errand<'_>,
    effort: &mut Effort,
    counter: &StepCounter,
) -> Vec<Vec3A> {
    let (before, end) = (
        &errand.guide[..errand.guide.len() - 1],
        errand.guide[errand.guide.len() - 1],
    );
    if errand.guide[0].distance(end) < 1e-3 && errand.flies_on.is_none() {
        return vec![errand.guide[0], end];
    }
    let (nearest, risky_pass) = {
        let first = search(airway, errand, effort, counter).await;
        if let Some(path) = first.pass(Escape::MISSES_SOLIDS) {
            return path;
        }
        (first.nearest().await, first.pass(0.0))
    };
    if errand.flies_on.is_none() {
        return nearest;
    }
    let gap = nearest[nearest.len() - 1].distance(end);
    let heights = OVERFLIGHTS.map(|it| it * errand.limits.radius).into_iter();
    let over = heights.map(|height| vec![end + Vec3A::Y * height]);
    let over = over.take_while(|it| it[0].distance(end) < gap && airway.is_clear(end, it[0], 0.0));
    let endings: Vec<_> = run_ins(airway, errand).into_iter().chain(over).collect();
    for ending in endings {
        let later = Errand {
            guide: &[before, &ending].concat(),
            run_in: ending.len() - 1,
            effort: errand.effort * LATER_EFFORT,
            ..*errand
        };
        let found = search(airway, &later, effort, counter).await;
        if let Some(path) = found.pass(Escape::MISSES_SOLIDS) {
            return path;
        }
    }
    // With no safe pose anywhere, a pass that leaves some room is the best there is.
    risky_pass.filter(|_| nearest.len() < 2).unwrap_or(nearest)
}

/// The corners of the best straight lines that lead safely through the guide's end.
fn run_ins(airway: &Airway, errand: &Errand) -> Vec<Vec<Vec3A>> {
    let &[.., before, end] = errand.guide else {
        return Vec::new();
    };
    let (leg, margin) = (
        RUN_IN.2 * errand.limits.radius,
        TRACKING_MARGIN * errand.limits.radius,
    );
    let line = |index: u32| {
        let attitude = Attitude {
            yaw: TAU * index as f32 / DIRECTIONS.0 as f32,
            pitch: 0.0,
        };
        let back = |legs: usize| end - attitude.direction() * leg * legs as f32;
        let is_clear = |legs: &usize| {
            airway.is_clear(
                back(legs - 1),
                back(*legs),
                if *legs > 1 { margin } else { 0.0 },
            )
        };
        let legs = (1..=RUN_IN.1).take_while(is_clear).count();
        (legs >= RUN_IN.0
            && errand.safety(airway, &Pose::new(end, attitude)) >= Escape::MISSES_SOLIDS)
            .then(|| (0..=legs).rev().map(back).collect::<Vec<_>>())
    };
    let mut lines: Vec<_> = (0..DIRECTIONS.0).filter_map(line).collect();
    lines.sort_by_key(|it| {
        (
            !airway.misses(before, it[0], 0.0),
            std::cmp::Reverse(it.len()),
            before.distance(it[0]).to_bits(),
        )
    });
    lines.truncate(DIRECTIONS.1);
    lines
}
