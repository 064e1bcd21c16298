//! Builds a tile: finds the spans of a brick, and which of them a walker can step between.

use std::sync::OnceLock;

use glam::{IVec2, IVec3, Vec2, Vec3Swizzles};

use super::Floors;
use super::spot::Spot;
use super::tile::{CLOSED, Node, OUTSIDE, SIDES, Tile};
use crate::bake::{Tread, Treads};
use crate::voxel::{Brick, Voxel};

/// For the rounding of stored heights, in voxels.
const ROUNDING: f32 = 0.01;

impl Floors {
    /// Finds the spans of a brick and connects them. `None` if it has none.
    pub(super) fn survey(&self, brick: IVec3) -> Option<Tile> {
        let (solid, origin, gait) = (self.map.solid(), brick * Brick::SIDE, self.gait);
        let over_solid = |brick: IVec3| {
            let own = *solid.brick(brick);
            (own.shifted_yz(1, 0) | solid.brick(brick - IVec3::Y).shifted_yz(-7, 0)) & !own
        };
        let candidates = over_solid(brick);
        if candidates.is_empty() {
            return None;
        }
        // The spots of the brick's columns and of the ring round them, as far up and down as a join goes.
        let (mut spots, mut first) = (Vec::with_capacity(128), [0; 101]);
        let (lowest, highest) = candidates.bounds().map(|(low, high)| {
            (
                origin.y + low.y - gait.layers,
                origin.y + high.y + gait.layers,
            )
        })?;
        let stack = (lowest >> Brick::SHIFT)..=(highest >> Brick::SHIFT);
        let stacks = [IVec2::ZERO, SIDES[0], SIDES[1], SIDES[2], SIDES[3]].map(|by| {
            stack
                .clone()
                .map(|y| (y, over_solid(IVec3::new(brick.x + by.x, y, brick.z + by.y))))
                .filter(|(_, air)| !air.is_empty())
                .collect::<Vec<_>>()
        });
        for (index, end) in first[1..].iter_mut().enumerate() {
            let local = IVec2::new(index as i32 % 10, index as i32 / 10) - 1;
            let beside = [IVec2::ZERO]
                .iter()
                .chain(&SIDES)
                .position(|by| *by == local >> Brick::SHIFT);
            for (y, air) in beside.map_or(&[][..], |beside| &stacks[beside]) {
                let mut bits =
                    air.0[local.y as usize & 7] >> (local.x & 7) & Brick::rectangle(0, 0, 0, 7);
                while bits != 0 {
                    let at = IVec3::new(
                        origin.x + local.x,
                        y * 8 + bits.trailing_zeros() as i32 / 8,
                        origin.z + local.y,
                    );
                    bits &= bits - 1;
                    if (lowest..=highest).contains(&at.y) && solid.dimensions().contains(at) {
                        spots.extend(self.spot(at).map(|spot| (spot, at.y)));
                    }
                }
            }
            *end = spots.len();
        }
        let column = |local: IVec2| {
            let index = ((local.y + 1) * 10 + local.x + 1) as usize;
            &spots[first[index]..first[index + 1]]
        };
        let mut tile = Tile {
            first: [0; 65],
            nodes: Box::default(),
            edges: 0,
            uneven: 0,
            low: 0,
            rim: OnceLock::new(),
        };
        let mut nodes = Vec::with_capacity(64);
        for index in 0..64 {
            let local = IVec2::new(index as i32 & 7, index as i32 >> 3);
            for &(spot, layer) in column(local)
                .iter()
                .filter(|(_, layer)| layer >> Brick::SHIFT == brick.y)
            {
                let joins = SIDES.map(|side| {
                    let beside = origin.xz() + local + side;
                    if !solid
                        .dimensions()
                        .contains(IVec3::new(beside.x, 0, beside.y))
                    {
                        return OUTSIDE;
                    }
                    let joined = column(local + side)
                        .iter()
                        .find(|(other, at)| self.joins(&spot, layer, other, *at, side.as_vec2()));
                    tile.uneven |=
                        u64::from(joined.is_some_and(|(other, _)| other.top != spot.top)) << index;
                    joined.map_or(CLOSED, |(_, at)| (at - layer) as i8)
                });
                tile.edges |= u64::from(joins.contains(&CLOSED)) << index;
                tile.low |= u64::from(
                    f32::from(spot.ceiling) < spot.top + gait.height + 2.0 * gait.sway as f32,
                ) << index;
                nodes.push(Node {
                    spot,
                    layer: layer as i16,
                    joins,
                });
            }
            tile.first[index + 1] = nodes.len() as u16;
        }
        tile.nodes = nodes.into();
        (!tile.nodes.is_empty()).then_some(tile)
    }

    /// For a voxel that is not solid, over one that is.
    fn spot(&self, air: IVec3) -> Option<Spot> {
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
    fn joins(&self, a: &Spot, a_layer: i32, b: &Spot, b_layer: i32, toward: Vec2) -> bool {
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
