//! The spots of one brick, each with the spots that it is joined to.

use std::sync::OnceLock;

use glam::{IVec2, IVec3, Vec2, Vec3Swizzles};

use super::Floors;
use super::rim::Rim;
use super::spot::Spot;
use crate::voxel::{Brick, Voxel};

/// The ways out of a column, as x and z. Side `s ^ 1` faces side `s`.
pub const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

/// In place of a neighbour's layer: there is none, or its column is outside the map.
const CLOSED: i8 = i8::MIN;
const OUTSIDE: i8 = i8::MAX;

pub(super) struct Node {
    pub spot: Spot,
    layer: i16,
    /// How many layers higher the neighbour on each side is.
    joins: [i8; 4],
}

pub(super) struct Tile {
    /// Where each column's nodes begin, and where the last one's end. The lowest comes first.
    first: [u16; 65],
    pub nodes: Box<[Node]>,
    /// A bit for each column: with a closed side, with a neighbour at another height, and with a
    /// ceiling that could be in the way from such a neighbour.
    pub edges: u64,
    pub uneven: u64,
    pub low: u64,
    pub rim: OnceLock<Rim>,
}

/// A spot, at its voxel of air.
#[derive(Clone, Copy)]
pub struct Foot<'a> {
    pub(super) tile: &'a Tile,
    pub(super) index: usize,
    pub at: IVec3,
}

impl<'a> Foot<'a> {
    #[inline]
    pub fn spot(self) -> &'a Spot {
        &self.tile.nodes[self.index].spot
    }

    /// The layer of the spot that it is joined to on a side.
    #[inline]
    pub(super) fn layer_beside(self, side: usize) -> Option<i32> {
        let by = self.tile.nodes[self.index].joins[side];
        (by != CLOSED && by != OUTSIDE).then(|| self.at.y + i32::from(by))
    }

    /// The volume's border closes no side.
    #[inline]
    pub fn is_closed(self, side: usize) -> bool {
        self.tile.nodes[self.index].joins[side] == CLOSED
    }

    /// Whether the floor ends within its column.
    #[inline]
    pub(super) fn is_brink(self) -> bool {
        !self.spot().is_whole && self.tile.nodes[self.index].joins.contains(&CLOSED)
    }
}

/// The index, 0 to 63, of a column within its tile.
#[inline]
fn column_of(at: IVec2) -> usize {
    (at.y as usize & 7) * 8 + (at.x as usize & 7)
}

/// A column's bit in a tile's masks.
#[inline]
pub(super) fn column_bit(at: IVec2) -> u64 {
    1 << column_of(at)
}

impl Tile {
    pub fn survey(floors: &Floors, brick: IVec3) -> Option<Self> {
        let (solid, origin, gait) = (floors.map.solid(), brick * Brick::SIDE, floors.gait);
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
                        spots.extend(floors.spot(at).map(|spot| (spot, at.y)));
                    }
                }
            }
            *end = spots.len();
        }
        let column = |local: IVec2| {
            let index = ((local.y + 1) * 10 + local.x + 1) as usize;
            &spots[first[index]..first[index + 1]]
        };
        let mut tile = Self {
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
                    let joined = column(local + side).iter().find(|(other, at)| {
                        floors.joins((&spot, layer), (other, *at), side.as_vec2())
                    });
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

    /// The spots of the column that a voxel of its brick is in, from the lowest.
    #[inline]
    fn column(&self, at: IVec3) -> impl DoubleEndedIterator<Item = Foot<'_>> {
        let column = column_of(at.xz());
        (usize::from(self.first[column])..usize::from(self.first[column + 1])).map(move |index| {
            Foot {
                tile: self,
                index,
                at: at.with_y(self.nodes[index].layer.into()),
            }
        })
    }

    /// Whether no column has two spots, and no step between two of its columns leaves the brick.
    pub fn is_sheet(&self, brick: IVec3) -> bool {
        let stays = |foot: Foot, side: usize| {
            (foot.at.xz() + SIDES[side]) >> Brick::SHIFT != brick.xz()
                || (foot.layer_beside(side)).is_none_or(|layer| layer >> Brick::SHIFT == brick.y)
        };
        self.first.windows(2).all(|ends| ends[1] - ends[0] <= 1)
            && (self.feet(brick)).all(|foot| (0..4).all(|side| stays(foot, side)))
    }

    /// The lowest spot of a column that has one.
    #[inline]
    pub fn foot_in(&self, column: IVec2) -> Foot<'_> {
        let at = IVec3::new(column.x, 0, column.y);
        let index = usize::from(self.first[column_of(column)]);
        Foot {
            tile: self,
            index,
            at: at.with_y(self.nodes[index].layer.into()),
        }
    }

    /// All its spots, in the order of its nodes.
    pub fn feet(&self, brick: IVec3) -> impl Iterator<Item = Foot<'_>> {
        (0..64).flat_map(move |column| {
            self.column(brick * Brick::SIDE + IVec3::new(column & 7, 0, column >> 3))
        })
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.nodes) + self.rim.get().map_or(0, Rim::memory_bytes)
    }
}

impl Floors {
    /// The spot that a walker steps on to, on one of the [`SIDES`].
    #[inline]
    pub fn step<'a>(&'a self, from: Foot<'a>, side: usize) -> Option<Foot<'a>> {
        let at = IVec3::new(
            from.at.x + SIDES[side].x,
            from.layer_beside(side)?,
            from.at.z + SIDES[side].y,
        );
        let moved = at ^ from.at;
        let tile = if (moved.x | moved.y | moved.z) >> Brick::SHIFT == 0 {
            from.tile
        } else {
            self.tile(at >> Brick::SHIFT)?
        };
        tile.column(at).find(|foot| foot.at.y == at.y)
    }

    /// The spots of a voxel's column, from its layer down to `lowest`.
    #[inline]
    pub fn column_down(&self, Voxel(at): Voxel, lowest: i32) -> impl Iterator<Item = Foot<'_>> {
        let highest = at.y.min(self.map.dimensions().size().y - 1);
        let bricks = (lowest.max(0) >> Brick::SHIFT..=highest >> Brick::SHIFT).rev();
        bricks
            .filter_map(move |y| self.tile((at >> Brick::SHIFT).with_y(y)))
            .flat_map(move |tile| tile.column(at).rev())
            .filter(move |foot| (lowest..=highest).contains(&foot.at.y))
    }

    /// The spots of the brick at these brick coordinates.
    pub fn feet_in(&self, brick: IVec3) -> impl Iterator<Item = Foot<'_>> {
        self.tile(brick)
            .into_iter()
            .flat_map(move |tile| tile.feet(brick))
    }
}

impl Foot<'_> {
    /// The centre of its column, as x and z.
    #[inline]
    pub fn middle(self) -> Vec2 {
        self.at.xz().as_vec2() + 0.5
    }
}
