//! Seeded scenarios on a level: pairs of voxels near its surfaces, which the peer can solve.

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::Vec3;
use voxnav_core::map::Placement;
use voxnav_core::voxel::{BitGrid, Voxel, WorldPoint};

use crate::components::Components;
use crate::levels::Level;

/// A level is refused if fewer than one pair in this many will do.
const TRIES: usize = 1000;

/// Starts and goals that are 1 to 2 m in front of the level's surfaces, and are free and connected
/// in `blocked`. A larger `count` gives the same pairs first.
pub fn draw(
    level: &Level,
    placement: Placement,
    blocked: &BitGrid,
    count: usize,
) -> Result<Vec<[Voxel; 2]>> {
    let (surface, components) = (Surface::new(&level.triangles), Components::new(blocked));
    let mut rng = Rng::with_seed(1);
    let mut voxel = || Some(placement.to_map(surface.point_in_front(&mut rng)?).voxel());
    let pairs: Vec<_> = (0..count.saturating_mul(TRIES))
        .filter_map(|_| Some([voxel()?, voxel()?]))
        .filter(|&[start, goal]| start != goal && components.connect(start, goal))
        .take(count)
        .collect();
    ensure!(
        pairs.len() == count,
        "only {} of {count} pairs of points have a path: check the level's scale and winding",
        pairs.len()
    );
    Ok(pairs)
}

/// The triangles that have an area, each with the sum of the areas up to and including its own.
struct Surface(Vec<([Vec3; 3], f64)>);

impl Surface {
    fn new(triangles: &[[Vec3; 3]]) -> Self {
        let mut sum = 0.0;
        let summed = triangles.iter().filter_map(|&corners| {
            let area = f64::from(front(corners).length()) / 2.0;
            area.is_normal().then(|| {
                sum += area;
                (corners, sum)
            })
        });
        Self(summed.collect())
    }

    /// A point 1 to 2 m in front of a place that is spread evenly over the area, if there is any.
    fn point_in_front(&self, rng: &mut Rng) -> Option<WorldPoint> {
        let share = rng.f64() * self.0.last()?.1;
        let (corners @ [a, b, c], _) = self.0[self.0.partition_point(|it| it.1 < share)];
        let place = a.lerp(b.lerp(c, rng.f32()), rng.f32().sqrt());
        Some(WorldPoint(
            place + front(corners).normalize() * (1.0 + rng.f32()),
        ))
    }
}

/// Points out of a triangle's front, and is twice its area long.
fn front([a, b, c]: [Vec3; 3]) -> Vec3 {
    (c - a).cross(b - a)
}
