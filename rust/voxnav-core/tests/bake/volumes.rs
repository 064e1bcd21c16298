//! Where a volume lies, how it is fitted, and which values it refuses.

use fastrand::Rng;
use glam::{DAffine3, DVec3, IVec3};
use voxnav_core::bake::{Collider, Shape, Volume, VolumeError};
use voxnav_core::voxel::DimensionsError;

use crate::support::*;

#[test]
fn a_volume_is_centred_and_made_of_cubes_under_any_frame() {
    let rng = &mut Rng::with_seed(0);
    for _ in 0..50 {
        let frame = DAffine3::from_mat3_translation(any_basis(rng), vector(rng, -50.0, 50.0));
        let size = DVec3::new(40.0, 1.05, 0.01);
        let volume = Volume::new(frame, size, resolution(f64::from(0.1_f32), 0.0)).unwrap();
        assert_eq!(volume.dimensions().size(), IVec3::new(400, 11, 1));
        assert!(volume.centre().abs_diff_eq(frame.translation, 1e-9));
        let axes = volume.world_from_map().matrix3 * 10.0;
        assert!((axes.transpose() * axes).abs_diff_eq(glam::DMat3::IDENTITY, 1e-6));
        assert!(axes.determinant() * frame.matrix3.determinant() > 0.0);
    }
}

#[test]
fn bad_values_are_refused() {
    let refusal = |size: f64, voxel, probe| {
        Volume::new(
            DAffine3::IDENTITY,
            DVec3::splat(size),
            resolution(voxel, probe),
        )
        .unwrap_err()
    };
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(refusal(4.0, bad, 0.0), VolumeError::VoxelSize(_)));
        assert!(matches!(refusal(bad, 1.0, 0.0), VolumeError::Dimensions(_)));
    }
    for bad in [-1.0, 33.0, f64::NAN] {
        assert!(matches!(refusal(4.0, 1.0, bad), VolumeError::Probe(_)));
    }
    let too_long = refusal(1e5, 0.25, 0.0).to_string();
    assert!(too_long.contains("400000") && too_long.contains("32768"));
    let too_many = DimensionsError::TooMany(27_000_000_000);
    assert_eq!(refusal(3000.0, 1.0, 0.0), too_many.into());
    for frame in [
        at([f64::NAN; 3]),
        DAffine3::from_scale(DVec3::new(1.0, 1.0, 0.0)),
    ] {
        let volume = Volume::new(frame, DVec3::ONE, resolution(1.0, 0.0));
        assert_eq!(volume, Err(VolumeError::Degenerate));
    }
}

#[test]
fn a_fitted_volume_has_a_metre_to_spare_and_keeps_the_grid() {
    let floor = Shape::HalfSpace {
        normal: DVec3::Y,
        distance: -90.0,
    };
    let floor = Collider::new(floor, DAffine3::IDENTITY);
    let colliders = [cuboid([3.0, 0.0, -2.0], [5.25, 1.0, 2.0]), floor];
    let fit = |colliders| Volume::fitted(DAffine3::IDENTITY, colliders, resolution(0.25, 0.0));
    let volume = fit(&colliders).unwrap();
    assert_eq!(volume.size(), DVec3::new(4.25, 3.0, 6.0));
    assert_eq!(volume.centre(), DVec3::new(4.125, 0.5, 0.0));
    assert_eq!(bake_in(&volume, &colliders).solid().count(), 9 * 4 * 16);
    assert_eq!(fit(&colliders[1..]), Err(VolumeError::NothingToFit));
}

#[test]
fn a_fitted_volume_is_tight_round_any_shape() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let [frame, place] = [(); 2]
            .map(|()| DAffine3::from_mat3_translation(any_basis(rng), vector(rng, 0.0, 9.0)));
        let colliders = [Collider::new(any_shape(rng, 1 + seed as u8 % 7), place)];
        let volume = Volume::fitted(frame, &colliders, resolution(1.0, 0.0)).unwrap();
        let blocked = blocked(&bake_in(&volume, &colliders)).into_iter();
        let low = blocked.clone().reduce(IVec3::min).unwrap();
        let high = volume.dimensions().size() - 1 - blocked.reduce(IVec3::max).unwrap();
        for spare in [low, high].iter().flat_map(IVec3::to_array) {
            assert!((3..=5).contains(&spare), "seed {seed}: {low}, {high}");
        }
    }
}
