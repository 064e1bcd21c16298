//! The floor under one voxel of air, and whether a walker can step from one such to the next.

use glam::{IVec3, Vec2};

use super::{Floors, SIDES};
use crate::bake::{Tread, Treads};
use crate::voxel::Voxel;

/// For the rounding of stored heights, in voxels.
const ROUNDING: f32 = 0.01;

/// Heights are in map space.
#[derive(Clone, Copy)]
pub struct Spot {
    /// The highest point of the floor in the column.
    pub top: f32,
    /// The floor's plane: its height at the column's centre, and its rise along x and z.
    pub(super) centre: f32,
    pub gradient: Vec2,
    /// The first solid layer above, or a height beyond which that doesn't matter.
    pub(super) ceiling: u16,
    /// Whether the plane is the surface all over the column.
    pub(super) is_plain: bool,
    /// Whether there is floor under all of the column.
    pub(super) is_whole: bool,
    /// It is too steep, but within a step of a floor beside it, whose height is its `centre`.
    is_riser: bool,
    pub starts_links: bool,
}

impl Spot {
    fn level(top: f32) -> Self {
        Self {
            top,
            centre: top,
            gradient: Vec2::ZERO,
            ceiling: 0,
            is_plain: true,
            is_whole: true,
            is_riser: false,
            starts_links: true,
        }
    }
}

impl Floors {
    /// For a voxel that is not solid, over one that is.
    pub(super) fn spot(&self, air: IVec3) -> Option<Spot> {
        let (baked, floor) = (self.map.baked(), Voxel(air - IVec3::Y));
        let is_added = self.map.added().is_some_and(|added| added.get(floor));
        let spot = match baked.treads().filter(|_| !is_added) {
            Some(treads) => self.by_treads(treads, air)?,
            None => Spot::level(air.y as f32),
        };
        let limit = air.y + self.gait.height as i32 + 2 * self.gait.sway + 3;
        let ceiling = self
            .map
            .solid()
            .first_above(Voxel(air), limit)
            .unwrap_or(limit)
            .min(u16::MAX.into());
        (ceiling as f32 + ROUNDING >= spot.top + self.gait.height).then_some(Spot {
            ceiling: ceiling as u16,
            ..spot
        })
    }

    /// What lies on a floor and is lower than a step belongs to it, however steep its own faces are.
    fn by_treads(&self, treads: &Treads, air: IVec3) -> Option<Spot> {
        let baked = self.map.baked();
        let tread_at = |y| treads.get(Voxel(air.with_y(y)));
        let is_cut = baked.solid().get(Voxel(air));
        if is_cut && tread_at(air.y - 1).and_then(Tread::foothold).is_none() {
            return Some(Spot::level(air.y as f32));
        }
        // A small probe can leave the voxel of a face free, and a large one buries it.
        let first = air.y - i32::from(is_cut || tread_at(air.y).is_none());
        let unpadded = first - baked.climb().padding as i32;
        let (mut top, mut spot, mut corners) = (None, None, 0);
        for y in (unpadded - self.gait.step.ceil() as i32..=first).rev() {
            let (Some(tread), base) = (tread_at(y), y as f32) else {
                top = top.or((y <= unpadded).then_some(y as f32 + 1.0));
                continue;
            };
            let top = *top.get_or_insert(base + tread.top());
            if let Some((height, hold)) = tread.foothold()
                && top - (base + height)
                    <= self.gait.step + hold.gradient.abs().element_sum() + ROUNDING
            {
                spot = spot.or(Some(Spot {
                    centre: base + hold.centre,
                    gradient: hold.gradient,
                    is_plain: tread.is_plain() && top == base + height,
                    starts_links: hold.starts_links,
                    ..Spot::level(top)
                })
                .filter(|_| top - (base + height) <= self.gait.step + ROUNDING));
                corners |= hold.corners;
                if corners == Tread::ALL_CORNERS && spot.is_some() {
                    break;
                }
            }
        }
        spot.map(|spot| Spot {
            is_whole: corners == Tread::ALL_CORNERS,
            ..spot
        })
        .or_else(|| self.riser(treads, air, top?))
    }

    /// The slanted face of a step, or the foot of a heap, in a column that has no floor of its own.
    fn riser(&self, treads: &Treads, air: IVec3, top: f32) -> Option<Spot> {
        treads.get(Voxel(air.with_y((top - ROUNDING) as i32)))?;
        let lowest = top - self.gait.step - ROUNDING;
        let beside = SIDES.into_iter().flat_map(|side| {
            (lowest as i32 - 1..=top as i32)
                .map(move |y| IVec3::new(air.x + side.x, y, air.z + side.y))
        });
        let heights =
            beside.filter_map(|at| Some(at.y as f32 + treads.get(Voxel(at))?.foothold()?.0));
        let centre = heights
            .filter(|height| (lowest..top - ROUNDING).contains(height))
            .reduce(f32::min)?;
        Some(Spot {
            centre,
            is_plain: false,
            is_riser: true,
            starts_links: false,
            ..Spot::level(top)
        })
    }

    /// Whether a walker can go between two spots, each given with its layer. `toward` leads from
    /// the first one's column to the second's.
    #[inline]
    pub(super) fn joins(
        &self,
        (a, a_layer): (&Spot, i32),
        (b, b_layer): (&Spot, i32),
        toward: Vec2,
    ) -> bool {
        let (low, high, toward) = if a.top <= b.top {
            (a, b, toward)
        } else {
            (b, a, -toward)
        };
        // Tops are at a column's higher end, so a slope adds its rise to the step before it.
        let slope = high.gradient.dot(toward).max(if high.is_plain {
            0.0
        } else {
            low.gradient.dot(toward)
        });
        let across = |spot: &Spot| spot.gradient.perp_dot(toward).abs();
        let leeway = slope.max(0.0) + (across(high) - across(low)).abs() / 2.0;
        let most = self.gait.step
            + leeway
            + if leeway > 0.0 {
                4.0 * ROUNDING
            } else {
                ROUNDING
            };
        let ceiling = a.ceiling.min(b.ceiling);
        high.top - if low.is_riser { low.centre } else { low.top } <= most.min(self.gait.rise)
            && f32::from(ceiling) + ROUNDING >= high.top + self.gait.height
            && i32::from(ceiling) > a_layer.max(b_layer)
            && (a_layer - b_layer).abs() <= self.gait.layers
    }
}
