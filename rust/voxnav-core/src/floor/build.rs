//! Builds a tile: finds the spans of a brick, and which of them a walker can step between.

use std::sync::OnceLock;

use glam::{IVec2, IVec3, Vec2, Vec3Swizzles};

use super::Floors;
use super::span::Span;
use super::tile::{CLOSED, FloorTile, OUTSIDE, SIDES, SpanNode};
use crate::bake::{FloorSample, FloorSamples};
use crate::voxel::{Brick, Voxel};

/// The tolerance for the rounding of stored heights, in voxels.
const ROUNDING: f32 = 0.01;

impl Floors {
    /// Finds the spans of a brick and connects them. `None` if it has none.
    pub(super) fn build_tile(&self, brick: IVec3) -> Option<FloorTile> {
        let (solid, origin, metrics) = (self.map.solid(), brick * Brick::SIDE, self.metrics);
        let over_solid = |brick: IVec3| {
            let own = *solid.brick(brick);
            (own.shifted_yz(1, 0) | solid.brick(brick - IVec3::Y).shifted_yz(-7, 0)) & !own
        };
        let candidates = over_solid(brick);
        if candidates.is_empty() {
            return None;
        }
        // The spans of the brick's columns and of the ring of columns round them, as far up and
        // down as a connection can reach.
        let (mut spots, mut first) = (Vec::with_capacity(128), [0; 101]);
        let (lowest, highest) = candidates.bounds().map(|(low, high)| {
            (
                origin.y + low.y - metrics.layers,
                origin.y + high.y + metrics.layers,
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
                        spots.extend(self.span(at).map(|span| (span, at.y)));
                    }
                }
            }
            *end = spots.len();
        }
        let column = |local: IVec2| {
            let index = ((local.y + 1) * 10 + local.x + 1) as usize;
            &spots[first[index]..first[index + 1]]
        };
        let mut tile = FloorTile {
            first: [0; 65],
            nodes: Box::default(),
            edges: 0,
            uneven: 0,
            low: 0,
            hazard_table: OnceLock::new(),
        };
        let mut nodes = Vec::with_capacity(64);
        for index in 0..64 {
            let local = IVec2::new(index as i32 & 7, index as i32 >> 3);
            for &(span, layer) in column(local)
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
                        .find(|(other, at)| self.joins(&span, layer, other, *at, side.as_vec2()));
                    tile.uneven |=
                        u64::from(joined.is_some_and(|(other, _)| other.top != span.top)) << index;
                    joined.map_or(CLOSED, |(_, at)| (at - layer) as i8)
                });
                tile.edges |= u64::from(joins.contains(&CLOSED)) << index;
                tile.low |= u64::from(
                    f32::from(span.ceiling)
                        < span.top + metrics.height + 2.0 * metrics.vertical_reach as f32,
                ) << index;
                nodes.push(SpanNode {
                    span,
                    layer: layer as i16,
                    joins,
                });
            }
            tile.first[index + 1] = nodes.len() as u16;
        }
        tile.nodes = nodes.into();
        (!tile.nodes.is_empty()).then_some(tile)
    }

    /// The span at `air`, which must be a free voxel above a solid one. `None` if the walker can't
    /// stand there.
    fn span(&self, air: IVec3) -> Option<Span> {
        let (baked, floor) = (self.map.baked(), Voxel(air - IVec3::Y));
        let is_added = self.map.added().is_some_and(|added| added.get(floor));
        let span = match baked.floor_samples().filter(|_| !is_added) {
            Some(floor_samples) => self.span_from_samples(floor_samples, air)?,
            None => Span::level(air.y as f32),
        };
        let limit = air.y + self.metrics.height as i32 + 2 * self.metrics.vertical_reach + 3;
        let ceiling = self
            .map
            .solid()
            .first_above(Voxel(air), limit)
            .unwrap_or(limit)
            .min(u16::MAX.into());
        (ceiling as f32 + ROUNDING >= span.top + self.metrics.height).then_some(Span {
            ceiling: ceiling as u16,
            ..span
        })
    }

    /// Geometry that lies on a floor and is lower than a step counts as part of that floor, however
    /// steep its own faces are.
    fn span_from_samples(&self, floor_samples: &FloorSamples, air: IVec3) -> Option<Span> {
        let baked = self.map.baked();
        let sample_at = |y| floor_samples.get(Voxel(air.with_y(y)));
        let is_cut = baked.solid().get(Voxel(air));
        if is_cut
            && sample_at(air.y - 1)
                .and_then(FloorSample::walkable_plane)
                .is_none()
        {
            return Some(Span::level(air.y as f32));
        }
        // A small probe can leave a face's voxel free, and a large probe blocks voxels above the
        // face.
        let first = air.y - i32::from(is_cut || sample_at(air.y).is_none());
        let unpadded = first - baked.climb().padding as i32;
        let (mut top, mut span, mut corners) = (None, None, 0);
        for y in (unpadded - self.metrics.step.ceil() as i32..=first).rev() {
            let (Some(sample), base) = (sample_at(y), y as f32) else {
                top = top.or((y <= unpadded).then_some(y as f32 + 1.0));
                continue;
            };
            let top = *top.get_or_insert(base + sample.top());
            if let Some((height, plane)) = sample.walkable_plane()
                && top - (base + height)
                    <= self.metrics.step + plane.gradient.abs().element_sum() + ROUNDING
            {
                span = span.or(Some(Span {
                    centre: base + plane.centre,
                    gradient: plane.gradient,
                    is_planar: sample.is_planar() && top == base + height,
                    starts_links: plane.starts_links,
                    ..Span::level(top)
                })
                .filter(|_| top - (base + height) <= self.metrics.step + ROUNDING));
                corners |= plane.corners;
                if corners == FloorSample::ALL_CORNERS && span.is_some() {
                    break;
                }
            }
        }
        span.map(|span| Span {
            is_whole: corners == FloorSample::ALL_CORNERS,
            ..span
        })
        .or_else(|| self.riser(floor_samples, air, top?))
    }

    /// The span for the slanted face of a step, or the base of a mound, in a column that has no
    /// walkable face of its own.
    fn riser(&self, floor_samples: &FloorSamples, air: IVec3, top: f32) -> Option<Span> {
        floor_samples.get(Voxel(air.with_y((top - ROUNDING) as i32)))?;
        let lowest = top - self.metrics.step - ROUNDING;
        let beside = SIDES.into_iter().flat_map(|side| {
            (lowest as i32 - 1..=top as i32)
                .map(move |y| IVec3::new(air.x + side.x, y, air.z + side.y))
        });
        let heights = beside
            .filter_map(|at| Some(at.y as f32 + floor_samples.get(Voxel(at))?.walkable_plane()?.0));
        let centre = heights
            .filter(|height| (lowest..top - ROUNDING).contains(height))
            .reduce(f32::min)?;
        Some(Span {
            centre,
            is_planar: false,
            is_riser: true,
            starts_links: false,
            ..Span::level(top)
        })
    }

    /// Whether a walker can step between two spans. `toward` points from the column of `a` to the
    /// column of `b`.
    #[inline]
    fn joins(&self, a: &Span, a_layer: i32, b: &Span, b_layer: i32, toward: Vec2) -> bool {
        let (low, high, toward) = if a.top <= b.top {
            (a, b, toward)
        } else {
            (b, a, -toward)
        };
        // A span's top is at the higher end of its column, so a slope adds its rise to the step
        // before it.
        let slope = high.gradient.dot(toward).max(if high.is_planar {
            0.0
        } else {
            low.gradient.dot(toward)
        });
        let across = |span: &Span| span.gradient.perp_dot(toward).abs();
        let leeway = slope.max(0.0) + (across(high) - across(low)).abs() / 2.0;
        let most = self.metrics.step
            + leeway
            + if leeway > 0.0 {
                4.0 * ROUNDING
            } else {
                ROUNDING
            };
        let ceiling = a.ceiling.min(b.ceiling);
        high.top - if low.is_riser { low.centre } else { low.top } <= most.min(self.metrics.rise)
            && f32::from(ceiling) + ROUNDING >= high.top + self.metrics.height
            && i32::from(ceiling) > a_layer.max(b_layer)
            && (a_layer - b_layer).abs() <= self.metrics.layers
    }
}
