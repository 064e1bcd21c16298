//! A walker's size, and the range of sizes that a piece of derived floor is right for.

use crate::air::MARGIN;

/// Heights are rounded up to this many steps in a voxel, after `HEAD_MARGIN` voxels are added.
const HEIGHT_STEPS: f32 = 6.0;
const HEAD_MARGIN: f32 = 0.06;
/// The share of its clearance that a walker with no ledge margin of its own always keeps from a ledge.
const LEAST_LEDGE_SHARE: f32 = 0.5;
const LEDGE_SHARE_STEPS: f32 = 32.0;
/// The least [`Body::reach`], in voxels. It covers people at the default voxel size.
const LEAST_REACH: f32 = 3.0;

/// What is higher over a floor than the body and this many voxels can't matter. On steps and slopes, a
/// body is under the ceilings of lower floors.
const OVERHEAD: f32 = 6.0;
/// Faces are looked at for a body of at least this height, in voxels, so that people share their tiles.
const LEAST_TALLEST: f32 = 9.0;

/// An upright capsule. Lengths are in voxels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// The distance that paths keep from walls: the radius and a margin.
    pub clearance: f32,
    pub height: f32,
    /// The distance that paths always keep from ledges, as a share of `clearance`.
    pub ledge_share: f32,
    /// The share that they keep where there is room.
    pub roomy_ledge_share: f32,
    /// The radius of the capsule's ends, in [`Self::DOME_STEP`]s, rounded up.
    pub(super) dome: u32,
    /// Clearance is measured up to this distance. It is a little more than the body ever keeps.
    pub(super) reach: f32,
    /// Identifies `reach` and `ledge_share`.
    grade: u32,
}

impl Body {
    pub(super) const DOME_STEP: f32 = 5.0 / 32.0;
    /// The largest radius for which a capsule's round ends count. It is under 4 voxels.
    pub(super) const MOST_DOME: u32 = 25;

    /// Up to what height over a floor faces are looked at.
    #[inline]
    pub(super) fn overhead(&self) -> f32 {
        self.height.max(LEAST_TALLEST) + OVERHEAD
    }

    /// A negative `ledge_margin` asks for the radius where there is room, and less elsewhere.
    pub fn new(radius: f32, height: f32, ledge_margin: f32) -> Self {
        let clearance = radius + MARGIN;
        let (least, roomy) = match ledge_margin < 0.0 {
            true => (LEAST_LEDGE_SHARE, 1.0),
            false => ((ledge_margin + MARGIN) / clearance, 0.0),
        };
        let steps = (least * LEDGE_SHARE_STEPS - 0.01).ceil().max(1.0);
        let ledge_share = steps / LEDGE_SHARE_STEPS;
        let (mut reach, mut doublings) = (LEAST_REACH, 1);
        while reach < (clearance + 0.15) * ledge_share.max(1.0) {
            (reach, doublings) = (2.0 * reach, doublings + 1);
        }
        Self {
            clearance,
            height: ((height.max(1.0) + HEAD_MARGIN) * HEIGHT_STEPS).ceil() / HEIGHT_STEPS,
            ledge_share,
            roomy_ledge_share: ledge_share.max(roomy),
            dome: ((radius.min(height / 2.0) / Self::DOME_STEP).ceil() as u32)
                .clamp(1, Self::MOST_DOME),
            reach,
            grade: (steps as u32) << 8 | doublings,
        }
    }
}

/// The bodies for which some derived data is right. Building the data narrows the range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sizes {
    /// Each range is from above its first value up to its second.
    heights: (f32, f32),
    domes: (u32, u32),
    /// 0 for any.
    grade: u32,
}

impl Sizes {
    pub const ALL: Self = Self {
        heights: (0.0, f32::INFINITY),
        domes: (0, u32::MAX),
        grade: 0,
    };

    /// The bodies that have the same reach and ledge share as this one.
    pub fn graded_like(body: &Body) -> Self {
        Self {
            grade: body.grade,
            ..Self::ALL
        }
    }

    #[inline]
    pub fn holds(&self, body: &Body) -> bool {
        (self.heights.0 < body.height)
            & (body.height <= self.heights.1)
            & (self.domes.0 < body.dome)
            & (body.dome <= self.domes.1)
            & ((self.grade == 0) | (self.grade == body.grade))
    }

    /// Whether a body fits under a ceiling. Keeps only the sizes that get the same answer.
    pub fn fits_under(&mut self, body: &Body, headroom: f32) -> bool {
        match body.height <= headroom {
            true => self.heights.1 = self.heights.1.min(headroom),
            false => self.heights.0 = self.heights.0.max(headroom),
        }
        body.height <= headroom
    }

    /// Keeps only the bodies for which nothing above this one's [`Body::overhead`] matters.
    pub fn keep_overhead(&mut self, body: &Body) {
        self.keep_heights(0.0, body.height.max(LEAST_TALLEST));
    }

    pub fn keep_height_of(&mut self, body: &Body) {
        self.keep_heights(body.height - 0.5 / HEIGHT_STEPS, body.height);
    }

    pub fn keep_heights(&mut self, above: f32, up_to: f32) {
        self.heights = (self.heights.0.max(above), self.heights.1.min(up_to));
    }

    pub fn keep_domes(&mut self, above: u32, up_to: u32) {
        self.domes = (self.domes.0.max(above), self.domes.1.min(up_to));
    }

    #[inline]
    pub fn keep(&mut self, other: &Self) {
        self.keep_heights(other.heights.0, other.heights.1);
        self.keep_domes(other.domes.0, other.domes.1);
        self.grade = self.grade.max(other.grade);
    }
}
