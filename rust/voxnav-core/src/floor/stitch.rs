//! Finds what lies beyond each part of a cell's border: another cell, a wall or a ledge.

use glam::{IVec2, Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::body::Sizes;
use super::cell::{Beyond, Cell, CellId, HazardKind, Side};
use super::floors::Floors;
use super::segment::Segment;
use super::tile::{Relief, SHIFT, SIDE, joins};
use crate::area::Reach;
use crate::voxel::MapPoint;

/// The longest part of an outline that is judged as a whole to be a wall or a ledge, in voxels.
const STRIDE: f32 = 2.0;
/// The air beyond a ledge is tested up to a multiple of this height, in voxels, so that many bodies
/// share the answer.
const TALL: f32 = 4.0;
/// The radius of the test for a thin wall on an outline, in voxels.
const THIN: f32 = 0.15;
/// Heights on the two sides of a seam are compared this far from it, in voxels.
const BESIDE: f32 = 0.03;

/// A stretch of a grid line that is open to a cell.
type Opening = (f32, f32, CellId);

impl Floors {
    /// The whole border of a cell, in order.
    #[inline]
    pub fn sides<'a>(&'a self, cell: Cell<'a>) -> &'a [Side] {
        self.sides_and_sizes(cell).0
    }

    #[inline]
    pub(super) fn sides_and_sizes<'a>(&'a self, cell: Cell<'a>) -> (&'a [Side], &'a Sizes) {
        let variant = cell.cache.sides.get_or_make(&self.body, || {
            let mut stitcher = Stitcher {
                floors: self,
                cell,
                sizes: *cell.sizes,
                sides: SmallVec::new(),
            };
            for edge in cell.edges() {
                match edge.beyond {
                    Some(polygon) => {
                        stitcher.push(edge.segment, Beyond::Cell(CellId { polygon, ..cell.id }))
                    }
                    None => stitcher.add_outline(edge.segment),
                }
            }
            (stitcher.sizes, stitcher.sides[..].into())
        });
        (&variant.value, &variant.sizes)
    }
}

fn is_on_grid_line(edge: Segment, axis: usize) -> bool {
    edge.delta()[axis] == 0.0 && edge.from[axis].fract() == 0.0
}

struct Stitcher<'a> {
    floors: &'a Floors,
    cell: Cell<'a>,
    sizes: Sizes,
    sides: SmallVec<[Side; 16]>,
}

impl Stitcher<'_> {
    fn push(&mut self, segment: Segment, beyond: Beyond) {
        self.sides.push(Side { segment, beyond });
    }

    /// Adds an edge of a sheet's outline. Other sheets can touch it only along a grid line.
    fn add_outline(&mut self, edge: Segment) {
        let Some(axis) = (0..2).find(|axis| is_on_grid_line(edge, *axis)) else {
            return self.add_hazard(edge);
        };
        if edge.from[axis] == 0.0 || edge.from[axis] == self.floors.extent[axis] {
            return self.push(edge, Beyond::Hazard(HazardKind::Border));
        }
        // Places along the line are signed so that they grow along the edge.
        let along = Vec2::AXES[1 - axis] * edge.delta()[1 - axis].signum();
        let point = |place: f32| Vec2::AXES[axis] * edge.from[axis] + along * place;
        let mut openings = self.openings(edge, axis, along);
        openings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut reached = edge.from.dot(along);
        for (first, last, cell) in openings {
            if first > reached {
                self.add_hazard(Segment::new(point(reached), point(first)));
            }
            if last > reached {
                self.push(
                    Segment::new(point(first.max(reached)), point(last)),
                    Beyond::Cell(cell),
                );
                reached = last;
            }
        }
        if reached < edge.to.dot(along) {
            self.add_hazard(Segment::new(point(reached), edge.to));
        }
    }

    /// Where cells on the other side of an edge are within a step of this one.
    fn openings(&mut self, edge: Segment, axis: usize, along: Vec2) -> SmallVec<[Opening; 4]> {
        let (floors, line, outward) = (self.floors, edge.from[axis], -along.perp());
        let map = &floors.floor_map;
        let shift = if line as i32 % SIDE == 0 {
            outward.as_ivec2()
        } else {
            IVec2::ZERO
        };
        let tile = map.number((self.cell.bounds().0.as_ivec2() >> SHIFT) + shift);
        let mut openings = SmallVec::<[Opening; 4]>::new();
        let Some(tile) = tile else {
            return openings;
        };
        self.sizes.keep(&map.tile(tile, &floors.body).sizes);
        let step = floors.step_height() + 1.0;
        let is_opposite = |other: &Cell| {
            let (low, high) = other.bounds();
            (if outward[axis] > 0.0 { low } else { high })[axis] == line
                && other.heights().0 - step <= self.cell.heights().1
                && other.heights().1 + step >= self.cell.heights().0
        };
        for other in floors.cells_of(tile).filter(is_opposite) {
            let touching = other.edges().iter().filter(|it| {
                it.beyond.is_none() && it.segment.from[axis] == line && it.segment.to[axis] == line
            });
            for its in touching.map(|it| it.segment) {
                let mut first = edge.from.dot(along).max(its.to.dot(along));
                let end = edge.to.dot(along).min(its.from.dot(along));
                let is_level = self.cell.level().and(other.level()).is_some();
                while first < end {
                    let last = if is_level {
                        end
                    } else {
                        (first.floor() + 1.0).min(end)
                    };
                    let at = Vec2::AXES[axis] * line + along * first.midpoint(last);
                    if self.joins(other, at, outward) {
                        match openings.last_mut() {
                            Some(open) if (open.1, open.2) == (first, other.id) => open.1 = last,
                            _ => openings.push((first, last, other.id)),
                        }
                    }
                    first = last;
                }
            }
        }
        openings
    }

    /// Whether a walker can step to another cell at a point of their seam.
    fn joins(&self, other: Cell, at: Vec2, outward: Vec2) -> bool {
        let sides = [(self.cell, -outward), (other, outward)].map(|(cell, inward)| {
            let (beside, ground) = (at + inward * BESIDE, cell.ground(at + inward * BESIDE));
            let height = match ground.relief {
                Relief::Stepped | Relief::Winding => self.floors.height(cell, beside),
                _ => ground.height - ground.gradient.dot(inward) * BESIDE,
            };
            ((height - ground.drop, height), ground.relief)
        });
        joins(
            sides.map(|it| it.0),
            sides[0].1.max(sides[1].1),
            self.floors.step_height(),
        )
    }

    /// Adds a closed edge, in parts that are walls and parts that are ledges.
    fn add_hazard(&mut self, edge: Segment) {
        if self.cell.polygon.is_winding && (0..2).any(|axis| is_on_grid_line(edge, axis)) {
            return self.push(edge, Beyond::Hazard(HazardKind::Border));
        }
        let (count, outward) = (
            (edge.length() / STRIDE).ceil().max(1.0),
            -edge.delta().perp().normalize_or_zero(),
        );
        let first = self.sides.len();
        for index in 0..count as u32 {
            let part = edge.part(index as f32 / count, (index + 1) as f32 / count);
            let beyond = Beyond::Hazard(self.kind_at(part.at(0.5), outward));
            match self.sides[first..].last_mut() {
                Some(last) if last.beyond == beyond => last.segment.to = part.to,
                _ => self.push(part, beyond),
            }
        }
    }

    /// An outline is a ledge only if nothing beyond it is in the way of a body that reaches over.
    fn kind_at(&mut self, at: Vec2, outward: Vec2) -> HazardKind {
        let (floors, body) = (self.floors, &self.floors.body);
        let floor = self.cell.ground(at - outward * BESIDE).height;
        let is_free = |radius: f32, offset: f32, low: f32, high: f32| {
            let at = at + outward * offset;
            let [low, high] = [low, high.max(low)].map(|y| MapPoint::new(at.x, floor + y, at.y));
            floors.map().geometry().is_clear(low, high, radius)
        };
        let across = [-BESIDE, THIN].map(|by| (at + outward * by).extend(floor).xzy().into());
        if (floors.map().closure()).is_some_and(|it| it.meets(across, Reach::walker(body.height))) {
            self.sizes.keep_height_of(body);
            return HazardKind::Wall;
        }
        let step = floors.step_height().max(2.0 * THIN);
        if !is_free(THIN, 0.05, step, step) {
            return HazardKind::Wall;
        }
        let tall = (body.height / TALL).ceil() * TALL;
        self.sizes.keep_heights(tall - TALL, tall);
        self.sizes.keep(&Sizes::graded_like(body));
        let wide = body.reach * (1.0 - body.ledge_share).max(0.5) / 2.0;
        match is_free(wide, wide + 0.1, wide + 0.3, tall - wide)
            && is_free(THIN, 0.05, step, tall - THIN)
        {
            true => HazardKind::Ledge,
            false => HazardKind::Wall,
        }
    }
}
