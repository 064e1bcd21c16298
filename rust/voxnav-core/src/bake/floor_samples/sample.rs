//! A floor sample: a summary of the upward faces in one voxel, stored in 8 bytes.

use glam::{I8Vec2, Vec2};

/// Heights are in voxels, measured from the bottom of the voxel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloorSample {
    top: u8,
    /// The top of the highest walkable face. `centre` and `gradient` describe that face's plane.
    walk_top: u8,
    centre: i16,
    gradient: I8Vec2,
    /// Two masks with a bit for each corner of the column. The low four bits mark corners over any
    /// walkable face, and the high four mark corners over faces in the stored plane.
    corners: u8,
    flags: u8,
}

/// The plane of a walkable face, within one column.
#[derive(Clone, Copy)]
pub struct WalkablePlane {
    /// The plane's height at the column's centre.
    pub centre: f32,
    /// The rise per voxel along x and z.
    pub gradient: Vec2,
    /// One bit for each corner of the column that the face covers.
    pub corners: u8,
    pub starts_links: bool,
}

impl FloorSample {
    pub const BYTES: usize = 8;
    pub const ALL_CORNERS: u8 = 15;

    const HEIGHT_STEPS: f32 = 240.0;
    const GRADIENT_STEPS: f32 = 32.0;
    const WALKABLE: u8 = 1;
    const STARTS_LINKS: u8 = 2;

    /// The sample of one face that reaches up to `top`. `walkable_plane` is `None` if the face is
    /// too steep.
    #[inline]
    pub fn new(top: f32, walkable_plane: Option<WalkablePlane>) -> Self {
        let top = (top * Self::HEIGHT_STEPS + 0.5) as u8;
        let Some(plane) = walkable_plane else {
            return Self {
                top,
                ..Self::default()
            };
        };
        let round = |value: f32| (value + 0.5_f32.copysign(value)) as i16;
        let gradient = plane
            .gradient
            .to_array()
            .map(|rise| round(rise * Self::GRADIENT_STEPS).clamp(-127, 127) as i8);
        Self {
            top,
            walk_top: top,
            centre: round(plane.centre * Self::HEIGHT_STEPS),
            gradient: gradient.into(),
            corners: plane.corners * 0x11,
            flags: Self::WALKABLE
                | if plane.starts_links {
                    Self::STARTS_LINKS
                } else {
                    0
                },
        }
    }

    #[inline]
    pub fn merged(self, other: Self) -> Self {
        let rank = |sample: Self| (sample.flags & Self::WALKABLE, sample.walk_top, sample.flags);
        let (mut best, rest) = if rank(other) > rank(self) {
            (other, self)
        } else {
            (self, other)
        };
        let is_coplanar = best.gradient == rest.gradient && best.centre.abs_diff(rest.centre) <= 2;
        best.corners |= rest.corners
            & if is_coplanar {
                u8::MAX
            } else {
                Self::ALL_CORNERS
            };
        best.top = best.top.max(rest.top);
        best
    }

    /// The highest point of any upward face.
    #[inline]
    pub fn top(self) -> f32 {
        f32::from(self.top) / Self::HEIGHT_STEPS
    }

    /// The highest walkable point and its plane. The plane's `corners` are those over any walkable
    /// face.
    #[inline]
    pub fn walkable_plane(self) -> Option<(f32, WalkablePlane)> {
        (self.flags & Self::WALKABLE != 0).then(|| {
            let plane = WalkablePlane {
                centre: f32::from(self.centre) / Self::HEIGHT_STEPS,
                gradient: self.gradient.as_vec2() / Self::GRADIENT_STEPS,
                corners: self.corners & Self::ALL_CORNERS,
                starts_links: self.flags & Self::STARTS_LINKS != 0,
            };
            (f32::from(self.walk_top) / Self::HEIGHT_STEPS, plane)
        })
    }

    /// Whether the walkable plane is the surface over the whole column.
    #[inline]
    pub fn is_planar(self) -> bool {
        self.corners >> 4 == Self::ALL_CORNERS && self.top == self.walk_top
    }

    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let ([low, high], gradient) = (self.centre.to_le_bytes(), self.gradient.as_u8vec2());
        [
            self.top,
            self.walk_top,
            low,
            high,
            gradient.x,
            gradient.y,
            self.corners,
            self.flags,
        ]
    }

    /// The inverse of [`Self::to_bytes`], or `None` for invalid bytes.
    pub fn from_bytes(
        [top, walk_top, low, high, x, z, corners, flags]: [u8; Self::BYTES],
    ) -> Option<Self> {
        (walk_top <= top && flags <= Self::WALKABLE | Self::STARTS_LINKS).then_some(Self {
            top,
            walk_top,
            centre: i16::from_le_bytes([low, high]),
            gradient: I8Vec2::new(x as i8, z as i8),
            corners,
            flags,
        })
    }
}
