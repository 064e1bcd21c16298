//! A facet: the part of one flat face that lies in one brick, stored in 16 bytes.
//!
//! Points are in voxels, relative to the brick's centre.

use glam::{I16Vec3, U8Vec3, Vec3A};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FacetKind {
    /// A face of a triangle mesh: there may be open space on both sides.
    Sheet,
    /// A face of a solid, with its normal pointing out.
    Solid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facet {
    /// Points to the front. A point on the facet counts as being in front of it.
    normal: I16Vec3,
    offset: i16,
    low: U8Vec3,
    high: U8Vec3,
    /// How far the faces that were merged into this facet deviate from its plane.
    slack: u8,
    kind: FacetKind,
}

impl Facet {
    pub const BYTES: usize = 16;
    pub const MAX_SLACK: f32 = 0.45;
    /// A point this near a face, in voxels, counts as lying on it.
    pub const CONTACT: f32 = 0.02;

    const NORMAL_STEPS: f32 = 32_767.0;
    const OFFSET_STEPS: f32 = 4096.0;
    const BOX_STEPS: f32 = 16.0;
    const SLACK_STEPS: f32 = 512.0;

    /// The points within `slack` of the plane `normal · p = offset`, from `low` to `high`.
    pub fn new(
        kind: FacetKind,
        normal: Vec3A,
        offset: f32,
        bounds: [Vec3A; 2],
        slack: f32,
    ) -> Self {
        // Rounding noise must not push a face that ends on a voxel's side out by a whole step.
        let [low, high] = bounds.map(|p| p.clamp(Vec3A::splat(-4.0), Vec3A::splat(4.0)) + 4.0);
        let low = (low * Self::BOX_STEPS + 0.125).floor();
        let high = (high * Self::BOX_STEPS - 0.125).ceil().max(low);
        Self {
            normal: (normal * Self::NORMAL_STEPS).round().as_i16vec3(),
            offset: (offset * Self::OFFSET_STEPS).round() as i16,
            low: low.as_u8vec3(),
            high: high.as_u8vec3(),
            slack: (slack.min(Self::MAX_SLACK) * Self::SLACK_STEPS) as u8,
            kind,
        }
    }

    #[inline]
    pub fn kind(&self) -> FacetKind {
        self.kind
    }

    #[inline]
    pub fn normal(&self) -> Vec3A {
        self.normal.as_vec3a() * Self::NORMAL_STEPS.recip()
    }

    /// The signed distance of `point` from the plane, positive in front.
    #[inline]
    pub fn height(&self, point: Vec3A) -> f32 {
        self.normal().dot(point) - f32::from(self.offset) * Self::OFFSET_STEPS.recip()
    }

    /// The greatest absolute [`Self::height`] of a point that counts as lying on the facet.
    #[inline]
    pub fn tolerance(&self) -> f32 {
        Self::CONTACT + f32::from(self.slack) * Self::SLACK_STEPS.recip()
    }

    /// Whether the projection of `point` onto the plane lies within the facet's box.
    #[inline]
    pub fn covers(&self, point: Vec3A) -> bool {
        let projected = (point - self.normal() * self.height(point) + 4.0) * Self::BOX_STEPS;
        let margin = self.tolerance() * Self::BOX_STEPS;
        (projected.cmpge(self.low.as_vec3a() - margin)
            & projected.cmple(self.high.as_vec3a() + margin))
        .all()
    }

    /// A measure for comparing the sizes of facets' boxes. It is at least 1.
    pub(super) fn size(&self) -> u32 {
        (self.high - self.low).as_uvec3().element_sum() + 1
    }

    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        let plane = self.normal.extend(self.offset).to_array();
        bytes[..8].copy_from_slice(plane.map(i16::to_le_bytes).as_flattened());
        bytes[8..11].copy_from_slice(&self.low.to_array());
        bytes[11..14].copy_from_slice(&self.high.to_array());
        bytes[14] = self.slack;
        bytes[15] = u8::from(self.kind == FacetKind::Solid);
        bytes
    }

    /// The inverse of [`Self::to_bytes`], or `None` for invalid bytes.
    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Option<Self> {
        let word = |index: usize| i16::from_le_bytes([bytes[2 * index], bytes[2 * index + 1]]);
        let facet = Self {
            normal: I16Vec3::new(word(0), word(1), word(2)),
            offset: word(3),
            low: U8Vec3::from_slice(&bytes[8..11]),
            high: U8Vec3::from_slice(&bytes[11..14]),
            slack: bytes[14],
            kind: *[FacetKind::Sheet, FacetKind::Solid].get(usize::from(bytes[15]))?,
        };
        let sound = (facet.normal().length() - 1.0).abs() < 1e-3
            && facet.low.cmple(facet.high).all()
            && f32::from(facet.high.max_element()) <= 8.0 * Self::BOX_STEPS
            && f32::from(facet.slack) <= Self::MAX_SLACK * Self::SLACK_STEPS;
        sound.then_some(facet)
    }
}
