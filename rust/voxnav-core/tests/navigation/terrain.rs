//! Targets that lie on curved ground, which the bake's facets only approximate.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};
use voxnav_core::bake::{
    Collider, HeightMap, Mesh, Progress, Resolution, Shape, Volume, rasterise,
};
use voxnav_core::exec::WorkersHandle;
use voxnav_core::map::Placement;
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::Outcome;
use voxnav_core::view::Layout;

use crate::support::*;

const SIDE: f32 = 40.0;

/// Ground of `cells` × `cells` squares as a height map and as a mesh, and its triangles.
fn grounds(cells: usize, height: impl Fn(f32, f32) -> f32) -> ([Collider; 2], Vec<[Vec3; 3]>) {
    let step = SIDE / cells as f32;
    let corner = |x: usize, z: usize| {
        let (x, z) = (x as f32 * step - SIDE / 2.0, z as f32 * step - SIDE / 2.0);
        Vec3::new(x, height(x, z), z)
    };
    let squares = (0..cells * cells).map(|index| (index % cells, index / cells));
    let triangles: Vec<_> = squares
        .flat_map(|(x, z)| {
            [
                [corner(x, z), corner(x + 1, z), corner(x, z + 1)],
                [corner(x + 1, z), corner(x + 1, z + 1), corner(x, z + 1)],
            ]
        })
        .collect();
    let samples = cells + 1;
    let heights = (0..samples * samples).map(|index| corner(index % samples, index / samples).y);
    let height_map = Shape::HeightMap(HeightMap::new(samples, samples, heights.collect()).unwrap());
    let colliders = [
        Collider::new(
            height_map,
            DAffine3::from_scale(DVec3::new(step.into(), 1.0, step.into())),
        ),
        Collider::new(
            Shape::Mesh(Mesh::new(triangles.clone(), false)),
            DAffine3::IDENTITY,
        ),
    ];
    (colliders, triangles)
}

#[test]
fn a_target_on_curved_ground_is_lifted_to_just_above_it() {
    let resolution = Resolution {
        voxel_size: 1.0,
        probe_size: 0.0,
    };
    let volume = Volume::new(DAffine3::IDENTITY, DVec3::splat(32.0), resolution).unwrap();
    let rng = &mut Rng::with_seed(1);
    let mut targets = 0;
    for (cells, wave, amplitude) in [
        (10, 5.0, 2.0),
        (40, 3.0, 1.5),
        (320, 3.0, 0.4),
        (160, 1.0, 0.5),
    ] {
        let (colliders, triangles) = grounds(cells, |x, z| {
            ((x / wave).sin() + (z / wave / 1.3).cos()) * amplitude
        });
        for (kind, collider) in colliders.into_iter().enumerate() {
            let nav_map = NavMap::new(WorkersHandle::default(), None);
            nav_map.update(Ok(PlacedBake {
                baked: Arc::new(rasterise(&[collider], &volume, &Progress::default()).unwrap()),
                layout: Layout::default(),
                placement: Placement::new(volume.world_from_map()),
            }));
            for _ in 0..1500 {
                let [a, b, c] = triangles[rng.usize(0..triangles.len())];
                let hover = Vec3::Y * [0.0, 0.004, 0.1][rng.usize(0..3)];
                let target = a.lerp(b, rng.f32()).lerp(c, rng.f32()) + hover;
                if target.abs().max_element() < 15.0 {
                    targets += 1;
                    let answer = request(Vec3::Y * 14.0, target, radius(1.0)).answer_now(&nav_map);
                    let label = format!("{cells} cells, kind {kind}, {target}");
                    assert_eq!(answer.outcome, Outcome::Found, "{label}");
                    assert!(
                        points(&answer).last().unwrap().distance(target) < 3.5,
                        "{label}"
                    );
                }
            }
        }
    }
    assert!(targets > 6000, "only {targets} targets were in the volume");
}
