//! A walker's flow field, whose nodes are the parts of the floor's cells.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::graph::{Exit, FieldLink, Graph, Guidance, Key, Way};
use crate::floor::{Cell, CellId, Floors, Gate, Segment};
use crate::plan::{LinkEnd, Walker};
use crate::space::rate_in;

/// A walker looks past an exit that is nearer than this, in voxels.
const NEAR: f32 = 1.0;
/// The most exits that it looks past.
const MOST_SKIPPED: usize = 6;

#[inline]
pub(super) fn key_at(floors: &Floors, cell: Cell, at: Vec2) -> Key {
    let part = floors.clearance(cell).part_of(at, floors.needed());
    (u64::from(cell.id.tile) << 32 | u64::from(cell.id.polygon), part)
}

fn cell_of(floors: &Floors, (id, _): Key) -> Cell<'_> {
    floors.cell(CellId {
        tile: (id >> 32) as u32,
        polygon: id as u32,
    })
}

/// The ends of the part of a gate in which the body fits.
fn usable(floors: &Floors, cell: Cell, gate: &Gate) -> [Vec3A; 2] {
    let (near, keep) = (floors.clearance(cell), floors.roomy_keep());
    [gate.extent.0, gate.extent.1].map(|end| {
        let room = near.room(gate.best + gate.way * end, keep.clearance, keep.ledge_share);
        let place = (end.abs() - (keep.clearance - room)).max(0.0).copysign(end);
        let at = gate.best + gate.way * place;
        Vec3A::new(at.x, gate.height + gate.rise * place, at.y)
    })
}

impl Graph {
    pub(super) fn expand_on_floor(&mut self, walker: &Walker, node: u32) {
        let (floors, key) = (walker.floors, self.nodes[node as usize].key);
        let cell = cell_of(floors, key);
        if let Some(costs) = walker.sight.costs {
            let spokes = cell.outline().flat_map(|side| [side.from, side.at(0.5)]);
            let rates = spokes.map(|end| rate_in(cell, costs, Segment::new(cell.middle(), end)));
            let (sum, count) = rates.fold((0.0, 0.0), |all, rate| (all.0 + rate, all.1 + 1.0));
            self.nodes[node as usize].rate = sum / count;
        }
        for gate in &floors.clearance(cell).gates {
            if gate.clearance < floors.needed() || key_at(floors, cell, gate.best) != key {
                continue;
            }
            let before = key_at(floors, floors.cell(gate.to), gate.best);
            if !self.is_closed(before) {
                let [low, high] = usable(floors, cell, gate);
                let exit = Exit {
                    low,
                    high,
                    beyond: self.beyond(node, low.midpoint(high)),
                    way: Way::Gate(gate.portal.reversed()),
                    next: node,
                };
                self.offer(before, exit);
            }
        }
        let Some(links) = walker.links else {
            return;
        };
        for link in links.on_tile(cell.id.tile, LinkEnd::End).iter() {
            if link.end.cell == cell.id
                && key_at(floors, cell, link.end.plan()) == key
                && link.is_open(floors, walker.metrics.layers)
            {
                let (start, end) = (link.start.point.0, link.end.point.0);
                let way = FieldLink {
                    kind: link.kind,
                    owner: link.owner,
                    start,
                    end,
                    rate: link.cost / start.distance(end).max(1e-3),
                };
                let before = key_at(floors, floors.cell(link.start.cell), link.start.plan());
                self.offer_link(before, way, walker.price(link), node);
            }
        }
    }

    #[inline]
    pub(super) fn guide_on_floor(&self, node: u32, from: Vec3A) -> Guidance {
        let (mut left, mut last) = (None, (from, None));
        for crossing in self.crossings(node, from).take(MOST_SKIPPED) {
            left.get_or_insert(crossing.cost);
            last = (crossing.at, Some(crossing.exit));
            if crossing.at.xz().distance_squared(from.xz()) > NEAR * NEAR {
                if crossing.is_straight(from) {
                    last.0 = crossing.exit.beyond.corner;
                }
                break;
            }
        }
        self.guidance(node, last.0, left.unwrap_or_default(), last.1)
    }

    /// The cells and portals on the way from a point to the sink. `None` if the way takes a link.
    pub(super) fn corridor_on_floor<'a>(
        &self,
        floors: &'a Floors,
        node: u32,
        from: Vec3A,
    ) -> Option<(Vec<Cell<'a>>, Vec<Segment>)> {
        let cell = |node: u32| cell_of(floors, self.nodes[node as usize].key);
        let (mut cells, mut portals) = (vec![cell(node)], Vec::new());
        for crossing in self.crossings(node, from) {
            match crossing.exit.way {
                Way::Gate(portal) => portals.push(portal),
                Way::Sink => break,
                _ => return None,
            }
            cells.push(cell(crossing.exit.next));
        }
        Some((cells, portals))
    }
}
