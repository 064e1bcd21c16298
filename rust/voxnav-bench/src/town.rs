//! A generated town on 1,000 × 128 × 1,000 m, at 0.5 m a voxel.

use fastrand::Rng;
use glam::{DAffine3, DVec3};
use voxnav_core::bake::{self, BakedMap, Collider, Progress, Resolution, Shape, Volume};

pub const HEIGHT: f64 = 128.0;
pub const SIDE: f64 = 1000.0;
const PLOT: f64 = 40.0;

/// Ground, and on each plot a building of up to 100 m.
pub fn colliders(side: f64) -> Vec<Collider> {
    let block = |size: DVec3, at: DVec3| {
        Collider::new(
            Shape::Box {
                half_extents: size / 2.0,
            },
            DAffine3::from_translation(at + DVec3::Y * (size.y - HEIGHT) / 2.0),
        )
    };
    let (mut rng, plots) = (Rng::with_seed(1), (side / PLOT) as i32);
    let buildings = (0..plots * plots).map(|plot| {
        let size = DVec3::new(
            15.0 + 15.0 * rng.f64(),
            8.0 + 92.0 * rng.f64().powi(3),
            15.0 + 15.0 * rng.f64(),
        );
        let [x, z] = [plot % plots, plot / plots]
            .map(|index| (f64::from(index) + 0.3 + 0.4 * rng.f64()) * PLOT - side / 2.0);
        block(size, DVec3::new(x, 0.0, z))
    });
    buildings
        .chain([block(DVec3::new(side, 1.0, side), DVec3::ZERO)])
        .collect()
}

/// Bakes the town on the current thread pool.
pub fn bake(side: f64) -> anyhow::Result<BakedMap> {
    let volume = Volume::new(
        DAffine3::IDENTITY,
        DVec3::new(side, HEIGHT, side),
        Resolution {
            voxel_size: 0.5,
            probe_size: 0.0,
        },
    )?;
    Ok(bake::rasterise(
        &colliders(side),
        &volume,
        &Progress::default(),
    )?)
}
