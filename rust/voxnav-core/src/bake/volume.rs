//! The box of voxels to bake, and where it lies in the world.

use glam::{DAffine3, DMat3, DVec3};

use super::{Bounds, Climb, Collider, TOUCH};
use crate::exec::parallel::{IntoParallelRefIterator, ParallelIterator};
use crate::voxel::{Dimensions, DimensionsError};

/// How finely to bake, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    pub voxel_size: f64,
    /// The side of the box that is tested at each voxel's centre, or 0 for the voxel itself.
    pub probe_size: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum VolumeError {
    #[error(transparent)]
    Dimensions(#[from] DimensionsError),
    #[error("voxel_size is {0}: it must be a finite number above 0")]
    VoxelSize(f64),
    #[error(
        "probe_size is {0:.1} voxels, and the limits are 0 and {max}: lower probe_size, and give agents a \
         larger radius instead",
        max = Resolution::MAX_PROBE
    )]
    Probe(f64),
    #[error("the mapper's transform is not finite or has a scale of 0: correct the transform")]
    Degenerate,
    #[error(
        "there is no collider of finite size to fit the volume to: add a collider, check collision_mask and \
         exclusion_groups, or set the size by hand"
    )]
    NothingToFit,
}

impl Resolution {
    /// The largest probe, in voxels. Each triangle takes time at least in proportion to the probe's
    /// square.
    pub const MAX_PROBE: f64 = 32.0;

    /// The probe's side in voxels.
    pub fn probe(self) -> Result<f64, VolumeError> {
        if !(self.voxel_size.is_finite() && self.voxel_size > 0.0) {
            return Err(VolumeError::VoxelSize(self.voxel_size));
        }
        match self.probe_size / self.voxel_size {
            0.0 => Ok(1.0),
            probe if (0.0..=Self::MAX_PROBE).contains(&probe) => Ok(probe.max(4.0 * TOUCH)),
            probe => Err(VolumeError::Probe(probe)),
        }
    }

    /// How many whole voxels it takes to cover `size` metres, which may be beyond the limits.
    pub fn voxels_in(self, size: DVec3) -> DVec3 {
        // 40 m of 0.1 m voxels must give 400, however the two numbers were rounded.
        (size / self.voxel_size * (1.0 - 1e-6)).ceil()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    dimensions: Dimensions,
    world_from_map: DAffine3,
    voxel_size: f64,
    probe: f64,
    climb: Climb,
}

impl Volume {
    /// The margin that [`Self::fitted`] leaves round the colliders is the greater of these two.
    const MARGIN_METRES: f64 = 1.0;
    const MARGIN_VOXELS: f64 = 4.0;

    /// Geometry up to this many metres outside the border still counts. That is more than the
    /// radius of a typical agent, whose body reaches over the border.
    const BORDER_METRES: f64 = 0.75;

    /// The most voxels that [`Self::covering`] grows a volume to.
    pub const MAX_COVERING: u64 = 1 << 30;

    /// A box of at least `size` metres, centred on `frame` and rotated with it. The frame's scale
    /// is ignored, so that voxels are cubes.
    pub fn new(frame: DAffine3, size: DVec3, resolution: Resolution) -> Result<Self, VolumeError> {
        let probe = resolution.probe()?;
        let dimensions = Dimensions::new(resolution.voxels_in(size).as_i64vec3())?;
        let basis = unscaled(frame)? * resolution.voxel_size;
        let corner = frame.translation - basis * (dimensions.size().as_dvec3() / 2.0);
        Ok(Self {
            dimensions,
            world_from_map: DAffine3::from_mat3_translation(basis, corner),
            voxel_size: resolution.voxel_size,
            probe,
            climb: Climb::new(
                Climb::DEFAULT_STEP,
                Climb::DEFAULT_SLOPE,
                resolution.voxel_size,
                probe,
            ),
        })
    }

    /// The volume of an existing map. `probe` is in voxels.
    pub fn of_map(dimensions: Dimensions, world_from_map: DAffine3, probe: f64) -> Self {
        let voxel_size = world_from_map.matrix3.x_axis.length();
        Self {
            dimensions,
            world_from_map,
            voxel_size,
            probe,
            climb: Climb::default_for(voxel_size),
        }
    }

    /// The same volume, with other step and slope limits.
    pub fn with_climb(self, climb: Climb) -> Self {
        Self { climb, ..self }
    }

    pub fn climb(&self) -> Climb {
        self.climb
    }

    /// The smallest volume that contains this one and whose y axis is the world's, as walkers
    /// require.
    pub fn upright(&self) -> Result<Self, VolumeError> {
        let frame = upright_frame(self.world_from_map).matrix3;
        let size = (frame.transpose() * self.world_from_map.matrix3).abs()
            * self.dimensions.size().as_dvec3();
        let resolution = Resolution {
            voxel_size: self.voxel_size,
            probe_size: self.probe * self.voxel_size,
        };
        Self::new(
            DAffine3::from_mat3_translation(frame, self.centre()),
            size,
            resolution,
        )
    }

    /// The box that contains `colliders` with a margin, rotated with `frame`. The frame's origin
    /// lies on a voxel's corner, so a level built on a grid from that origin fills whole voxels.
    pub fn fitted(
        frame: DAffine3,
        colliders: &[Collider],
        resolution: Resolution,
    ) -> Result<Self, VolumeError> {
        resolution.probe()?;
        let voxel_size = resolution.voxel_size;
        let basis = unscaled(frame)? * voxel_size;
        let world_from_grid = DAffine3::from_mat3_translation(basis, frame.translation);
        let grid_from_world = world_from_grid.inverse();
        let bounds = colliders
            .par_iter()
            .filter_map(|collider| collider.bounds(grid_from_world))
            .reduce_with(Bounds::union)
            .ok_or(VolumeError::NothingToFit)?;
        let margin = Self::margin(voxel_size);
        let (low, high) = ((bounds.low - margin).floor(), (bounds.high + margin).ceil());
        let centre = world_from_grid * DAffine3::from_translation(low.midpoint(high));
        Self::new(centre, (high - low) * voxel_size, resolution)
    }

    /// The margin round fitted colliders, in voxels.
    fn margin(voxel_size: f64) -> f64 {
        (Self::MARGIN_METRES / voxel_size).max(Self::MARGIN_VOXELS) - TOUCH
    }

    /// Grows this volume on each side that `colliders` extend beyond. Also returns whether the
    /// result contains them all.
    ///
    /// If that needs more than [`Self::MAX_COVERING`] voxels, the largest colliders are left out,
    /// since they are usually huge ground planes. If that is not enough, the farthest are left out
    /// too.
    pub fn covering(&self, colliders: &[Collider]) -> (Self, bool) {
        let (map_from_world, own) = (self.world_from_map.inverse(), self.bounds());
        let margin = Self::margin(self.voxel_size);
        let holding = |bounds: Bounds| {
            let side = |is_beyond, grown: DVec3, own| DVec3::select(is_beyond, grown, own);
            Bounds::new(
                side(
                    bounds.low.cmplt(own.low - TOUCH),
                    (bounds.low - margin).floor(),
                    own.low,
                ),
                side(
                    bounds.high.cmpgt(own.high + TOUCH),
                    (bounds.high + margin).ceil(),
                    own.high,
                ),
            )
        };
        let volume = |bounds: Bounds| {
            let is_allowed = bounds.size().element_product() <= Self::MAX_COVERING as f64;
            self.part(bounds).ok().filter(|_| is_allowed)
        };
        let mut boxes: Vec<_> = colliders
            .par_iter()
            .filter(|collider| collider.is_in_level)
            .filter_map(|collider| collider.bounds(map_from_world).map(holding))
            .collect();
        if let Some(all) = volume(boxes.iter().copied().fold(own, Bounds::union)) {
            return (all, true);
        }
        boxes.sort_by(|a, b| {
            a.size()
                .element_product()
                .total_cmp(&b.size().element_product())
        });
        let most = boxes.into_iter().fold(own, |all, next| {
            Some(all.union(next))
                .filter(|more| volume(*more).is_some())
                .unwrap_or(all)
        });
        (volume(most).unwrap_or(*self), false)
    }

    /// The volume of a box of whole voxels on this volume's grid. The box may extend beyond this
    /// volume.
    pub(super) fn part(&self, bounds: Bounds) -> Result<Self, VolumeError> {
        Ok(Self {
            dimensions: Dimensions::new(bounds.size().as_i64vec3())?,
            world_from_map: self.world_from_map * DAffine3::from_translation(bounds.low),
            ..*self
        })
    }

    /// The box, in map space.
    pub fn bounds(&self) -> Bounds {
        Bounds::new(DVec3::ZERO, self.dimensions.size().as_dvec3())
    }

    /// Whether all of another volume lies in this one, to within half a voxel.
    pub fn holds(&self, other: &Self) -> bool {
        let other = other
            .bounds()
            .transformed(self.world_from_map.inverse() * other.world_from_map);
        let own = self.bounds().grown(0.5);
        own.union(other) == own
    }

    /// How many voxels beyond the border geometry still counts.
    pub fn border(&self) -> f64 {
        (Self::BORDER_METRES / self.voxel_size - 1e-3)
            .ceil()
            .clamp(1.0, 16.0)
    }

    /// [`Self::reach`], grown by [`Self::border`].
    pub fn outer_reach(&self) -> Bounds {
        self.reach().grown(self.border())
    }

    pub fn dimensions(&self) -> Dimensions {
        self.dimensions
    }

    pub fn world_from_map(&self) -> DAffine3 {
        self.world_from_map
    }

    /// The probe's side in voxels.
    pub fn probe(&self) -> f64 {
        self.probe
    }

    /// The box's sides in metres.
    pub fn size(&self) -> DVec3 {
        self.dimensions.size().as_dvec3() * self.voxel_size
    }

    /// The box's centre in the world.
    pub fn centre(&self) -> DVec3 {
        let middle = self.dimensions.size().as_dvec3() / 2.0;
        self.world_from_map.transform_point3(middle)
    }

    /// The box, in map space, that a shape must enter to block a voxel.
    pub fn reach(&self) -> Bounds {
        self.bounds()
            .grown((self.probe / 2.0 - 0.5).max(0.0) + 2.0 * TOUCH)
    }
}

/// A frame with the same origin, the world's y axis, and about the same heading.
pub fn upright_frame(frame: DAffine3) -> DAffine3 {
    let x = frame.matrix3.x_axis.with_y(0.0).normalize_or(DVec3::X);
    DAffine3::from_mat3_translation(
        DMat3::from_cols(x, DVec3::Y, x.cross(DVec3::Y)),
        frame.translation,
    )
}

/// The frame's axes made orthonormal, keeping its y axis and its handedness.
fn unscaled(frame: DAffine3) -> Result<DMat3, VolumeError> {
    let axes = || {
        let y = frame.matrix3.y_axis.try_normalize()?;
        let x = frame.matrix3.x_axis.reject_from(y).try_normalize()?;
        let z = frame.matrix3.z_axis.project_onto(x.cross(y));
        Some(DMat3::from_cols(x, y, z.try_normalize()?))
    };
    axes()
        .filter(|_| frame.is_finite())
        .ok_or(VolumeError::Degenerate)
}
