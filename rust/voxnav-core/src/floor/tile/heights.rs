//! The heights of one sheet: a plane for each brick that has one, and otherwise one for each column.

use glam::{I8Vec2, IVec2, Vec2};

use super::columns::SIDE;
use super::faces::Plane;
use super::nodes::Node;
use super::span::Relief;
use super::stack::column_index;
use crate::voxel::{Brick, box_coords};

const HEIGHT_STEPS: f32 = 128.0;
const DROP_STEPS: f32 = 64.0;
const GRADIENT_STEPS: f32 = 64.0;

/// The floor at one point.
#[derive(Clone, Copy, Debug)]
pub struct Ground {
    pub height: f32,
    /// The rise for each voxel along x and z.
    pub gradient: Vec2,
    /// Unless it is planar, the height may not be that of the true surface.
    pub relief: Relief,
    /// For a riser, how far under that height its foot is. Otherwise 0.
    pub drop: f32,
    /// Whether the plane is the same all over the brick.
    pub is_even: bool,
}

#[derive(Clone, Copy)]
struct PackedColumn {
    centre: i16,
    gradient: I8Vec2,
    relief: Relief,
    drop: u8,
}

#[derive(Default)]
enum Patch {
    #[default]
    Empty,
    Plane(Plane),
    Columns {
        low: f32,
        high: f32,
        columns: Box<[Option<PackedColumn>; 64]>,
    },
}

/// A patch for each brick of the tile.
pub struct Heights([Patch; 16]);

#[inline]
fn column_of(at: Vec2) -> IVec2 {
    at.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(SIDE - 1))
}

#[inline]
fn patch_index(column: IVec2) -> usize {
    ((column.y >> Brick::SHIFT) * 4 + (column.x >> Brick::SHIFT)) as usize
}

impl Heights {
    pub fn new<'a>(nodes: impl Iterator<Item = &'a Node<'a>> + Clone) -> Self {
        let centre = |node: &Node| node.span.plane.at(node.column.as_vec2() + 0.5);
        let mut patches: [Patch; 16] = Default::default();
        let mut ranges = [(f32::INFINITY, f32::NEG_INFINITY, true); 16];
        for node in nodes.clone() {
            let (index, span) = (patch_index(node.column), node.span);
            if let Patch::Empty = patches[index] {
                patches[index] = Patch::Plane(span.plane);
            }
            let (low, high, is_planar) = &mut ranges[index];
            (*low, *high) = (low.min(span.low), high.max(span.top));
            *is_planar &= span.relief == Relief::Planar
                && matches!(patches[index], Patch::Plane(plane) if plane == span.plane
                    || (plane.at(node.column.as_vec2() + 0.5) - centre(node)).abs() < 0.015);
        }
        for (patch, (low, high, is_planar)) in patches.iter_mut().zip(ranges) {
            if !is_planar {
                let columns = Box::new([None; 64]);
                *patch = Patch::Columns { low, high, columns };
            }
        }
        for node in nodes.filter(|_| ranges.iter().any(|it| !it.2)) {
            if let Patch::Columns { low, columns, .. } = &mut patches[patch_index(node.column)] {
                let gradient = node.span.plane.gradient * GRADIENT_STEPS;
                columns[column_index(node.column)] = Some(PackedColumn {
                    centre: ((centre(node) - *low) * HEIGHT_STEPS + 0.5) as i16,
                    gradient: (gradient + Vec2::splat(0.5).copysign(gradient)).as_i8vec2(),
                    relief: match gradient.abs().max_element() < 127.0 {
                        true => node.span.relief,
                        false => node.span.relief.max(Relief::Stepped),
                    },
                    drop: match node.span.relief {
                        Relief::Riser => ((node.span.top - node.span.low) * DROP_STEPS) as u8,
                        _ => 0,
                    },
                });
            }
        }
        Self(patches)
    }

    #[inline(always)]
    fn in_column(&self, column: IVec2, at: Vec2) -> Option<Ground> {
        match &self.0[patch_index(column)] {
            Patch::Empty => None,
            Patch::Plane(plane) => Some(Ground {
                height: plane.at(at),
                gradient: plane.gradient,
                relief: Relief::Planar,
                drop: 0.0,
                is_even: true,
            }),
            Patch::Columns { low, columns, .. } => {
                let packed = columns[column_index(column)]?;
                let gradient = packed.gradient.as_vec2() / GRADIENT_STEPS;
                let rise = gradient.dot(at - column.as_vec2() - 0.5);
                Some(Ground {
                    height: low + f32::from(packed.centre) / HEIGHT_STEPS + rise,
                    gradient,
                    relief: packed.relief,
                    drop: f32::from(packed.drop) / DROP_STEPS,
                    is_even: false,
                })
            }
        }
    }

    /// The floor at a point of the sheet. On its outline, the point may be just in the next column.
    #[inline(always)]
    pub fn at(&self, at: Vec2) -> Option<Ground> {
        self.in_column(column_of(at), at)
            .or_else(|| self.beside(at))
    }

    #[cold]
    fn beside(&self, at: Vec2) -> Option<Ground> {
        let mut nudges = [(-0.4, -0.4), (0.4, -0.4), (-0.4, 0.4), (0.4, 0.4)].into_iter();
        let near = nudges.find_map(|by| self.in_column(column_of(at + Vec2::from(by)), at));
        near.map(|ground| Ground {
            is_even: false,
            ..ground
        })
    }

    /// Bounds for the heights in a rectangle. They are equal if the floor there is level.
    pub fn range(&self, low: Vec2, high: Vec2) -> (f32, f32) {
        let brick =
            |at: Vec2| (at.as_ivec2().min(IVec2::splat(SIDE - 1)) >> Brick::SHIFT).extend(0);
        let (first, last) = (brick(low + 0.01), brick(high - 0.01));
        let bricks = box_coords(first.min(last), first.max(last));
        let ranges = bricks.filter_map(|at| match &self.0[patch_index(at.truncate() * 8)] {
            Patch::Empty => None,
            Patch::Columns { low, high, .. } => Some((*low, high + f32::EPSILON * high)),
            Patch::Plane(plane) => {
                let middle = plane.at(at.truncate().as_vec2() * 8.0 + 4.0);
                let rise = plane.gradient.abs().element_sum() * 4.0;
                Some((middle - rise, middle + rise))
            }
        });
        ranges.fold((f32::INFINITY, f32::NEG_INFINITY), |all, it| {
            (all.0.min(it.0), all.1.max(it.1))
        })
    }

    pub fn memory_bytes(&self) -> usize {
        let columns = self.0.iter().map(|patch| match patch {
            Patch::Columns { columns, .. } => size_of_val(&**columns),
            _ => 0,
        });
        size_of::<Self>() + columns.sum::<usize>()
    }
}
