//! Turns the nodes that a search has found, from one link to the next, into a path on the floor.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::Walker;
use super::band::Band;
use super::funnel::TautLine;
use super::search::{Node, Via};
use super::walker::SLACK;
use crate::floor::{Cell, Keep, Segment, Spot, last_that};
use crate::path::{self, Sight};
use crate::space::{Profile, zone_of};
use crate::voxel::MapPoint;

/// A point that is nearer than this to the one before, in voxels, is left out.
const SAME_POINT: f32 = 0.004;

/// How often a leg that is too near a wall is halved.
const MOST_HALVINGS: u32 = 4;

/// A path on the floor, which has at least two points.
pub(crate) struct Walk {
    pub path: Vec<MapPoint>,
    /// Whether it has the points that keep its segments on the floor.
    pub is_draped: bool,
}

impl<'a> Walker<'a> {
    /// The path from `start` past some nodes to `end`, as the request wants it. `has_costs` says that
    /// the search chose the nodes' points by their costs.
    pub(super) async fn shape(
        &self,
        start: Spot,
        nodes: &[&Node<'a>],
        end: Spot,
        has_costs: bool,
    ) -> Walk {
        let (settings, sight) = (self.settings, self.sight);
        let has_casts = sight.physics.is_some() || sight.half_extents != Vec3A::ZERO;
        let has_blocking = has_costs && sight.costs.is_some_and(|it| it.blocking.is_some());
        if settings.los_optimization && !has_blocking {
            let is_draped =
                !(has_casts || settings.include_smoothed_path || self.metrics.avoidance > 0.0);

            if let Some(path) = self.taut(start, nodes, end, is_draped)
                && (!has_costs || self.meets_no_cost(&path, nodes))
                && (!has_casts || Box::pin(sight.allows(&path, &path)).await)
            {
                return Walk { path, is_draped };
            }
        }
        let path = Box::pin(async {
            let mut raw = self.past_nodes(start, nodes, end).await;
            let roomy = self.floors.roomy();
            let sight = Sight {
                space: &roomy,
                ..sight
            };
            if has_costs {
                path::take_cheap_sides(sight, &mut raw).await;
            }
            if settings.los_optimization {
                path::straighten(sight, &raw).await
            } else if settings.reduce_directions {
                along_axes(sight, &raw).await
            } else {
                raw
            }
        });
        Walk {
            path: path.await,
            is_draped: false,
        }
    }

    /// Whether neither a path nor the search's own way past some nodes is in an area that has a cost.
    fn meets_no_cost(&self, path: &[MapPoint], nodes: &[&Node<'a>]) -> bool {
        let Some(costs) = self.sight.costs else {
            return true;
        };
        let is_cheap = |node: &&Node| zone_of(self.floors.cell(node.cell), costs).rate < 1.0;
        let is_plain = |leg: &[MapPoint]| (self.sight.mean_rate(leg[0], leg[1]) - 1.0).abs() < 1e-4;
        path.windows(2).all(is_plain) && !(costs.least_rate() < 1.0 && nodes.iter().any(is_cheap))
    }

    /// A point at or near a node at which the body fits.
    fn spot_of(&self, node: &Node<'a>) -> Spot {
        let (cell, at) = (self.floors.cell(node.cell), node.at.xz());
        match node.via {
            Via::Gate(gate) if !self.floors.fits(cell, at, self.floors.roomy_keep()) => {
                let fits = |share| {
                    self.floors
                        .fits(cell, gate.best.lerp(at, share), self.floors.roomy_keep())
                };
                let share = if fits(0.0) {
                    last_that(0.0, 1.0, fits)
                } else {
                    0.0
                };
                self.floors.spot(cell, gate.best.lerp(at, share))
            }
            _ => self.floors.spot(cell, at),
        }
    }

    /// The shortest path through the nodes' cells, if it can be confirmed to be clear.
    fn taut(
        &self,
        start: Spot,
        nodes: &[&Node<'a>],
        end: Spot,
        is_draped: bool,
    ) -> Option<Vec<MapPoint>> {
        let (floors, first) = (self.floors, self.floors.cell(start.cell));
        let (mut cells, mut portals) = (
            Vec::with_capacity(2 * nodes.len() + 8),
            Vec::with_capacity(nodes.len()),
        );
        cells.push(first);
        for node in nodes {
            if let Via::Gate(gate) = node.via {
                cells.push(floors.cell(node.cell));
                portals.push(gate.portal);
            }
        }
        self.taut_through(cells, &portals, [start.point, end.point], is_draped)
    }

    /// As [`Self::taut`], for cells and the portals between them.
    pub(crate) fn taut_through(
        &self,
        cells: Vec<Cell<'a>>,
        portals: &[Segment],
        [start, end]: [MapPoint; 2],
        is_draped: bool,
    ) -> Option<Vec<MapPoint>> {
        let (floors, first) = (self.floors, cells[0]);
        let line = TautLine::new(
            floors,
            cells,
            portals,
            Segment::new(start.0.xz(), end.0.xz()),
        );
        let keep = Keep {
            clearance: self.keep().clearance + SLACK / 2.0,
            ..self.keep()
        };
        [true, false].into_iter().find_map(|is_roomy| {
            let points = Band::new(floors, &line, keep, is_roomy).points();
            self.laid(first, [start, end], &points, is_draped)
        })
    }

    /// Lays a line on the floor, from a cell. `None` unless the body fits all the way to the end.
    fn laid(
        &self,
        mut cell: Cell<'a>,
        [start, end]: [MapPoint; 2],
        points: &[Vec2],
        is_draped: bool,
    ) -> Option<Vec<MapPoint>> {
        let (floors, mut path, mut from) =
            (self.floors, Vec::with_capacity(2 * points.len()), start);
        let keep = Keep {
            clearance: self.keep().clearance - SLACK / 4.0,
            ..self.keep()
        };
        path.push(start);
        for (index, &at) in points.iter().enumerate().skip(1) {
            let (line, is_last) = (Segment::new(from.0.xz(), at), index + 1 == points.len());
            if !is_last && line.delta().length_squared() < SAME_POINT * SAME_POINT {
                continue;
            }
            let mut profile = Profile::new(floors, line, from.0.y);
            cell = floors.walk(cell, line, |cell, first, last| {
                if is_draped {
                    profile.add(cell, first, last);
                }
                floors.keeps_clear(cell, line.part(first, last), keep.most(), |it| {
                    keep.from(it)
                })
            })?;
            let to = if is_last {
                end
            } else {
                floors.spot(cell, at).point
            };
            profile.drape((from.0.y, to.0.y), keep.clearance, &mut path);
            path.push(to);
            from = to;
        }
        floors.is_on(cell, end).then_some(path)
    }

    /// A path through a point of each node.
    async fn past_nodes(&self, start: Spot, nodes: &[&Node<'a>], end: Spot) -> Vec<MapPoint> {
        let (mut path, mut from) = (vec![start.point], start);
        let spots = nodes.iter().map(|node| self.spot_of(node));
        for to in spots.chain([end]) {
            let (floors, line) = (self.floors, Segment::new(from.plan(), to.plan()));
            let last = floors.sweep(floors.cell(from.cell), line, floors.roomy_keep());
            if last.is_some_and(|it| floors.is_on(it, to.point)) {
                path.push(to.point);
            } else if let Some(leg) = self.taut(from, &[], to, false) {
                path.extend(&leg[1..]);
            } else {
                self.push_round(from, to, MOST_HALVINGS, &mut path);
            }
            from = to;
            self.sight.counter.step().await;
        }
        path.dedup();
        path.resize(path.len().max(2), end.point);
        path
    }

    /// Appends a leg across a cell, bent away from the walls that it comes too near.
    fn push_round(&self, from: Spot, to: Spot, halvings: u32, path: &mut Vec<MapPoint>) {
        let (floors, keep) = (self.floors, self.keep());
        let (cell, line) = (floors.cell(from.cell), Segment::new(from.plan(), to.plan()));
        if halvings > 0
            && !floors.keeps_clear(cell, line, keep.most(), |it| keep.from(it))
            && let Some(at) = floors.fit_in(cell, line.at(0.5), keep, |_| true)
        {
            let middle = floors.spot(cell, at);
            self.push_round(from, middle, halvings - 1, path);
            return self.push_round(middle, to, halvings - 1, path);
        }
        path.push(to.point);
    }
}

/// Replaces each leg by steps along the axes, as far as there is room for steps of a voxel or more.
async fn along_axes(sight: Sight<'_>, points: &[MapPoint]) -> Vec<MapPoint> {
    let (mut path, mut ahead): (_, Vec<_>) =
        (vec![points[0]], points[1..].iter().rev().copied().collect());
    'legs: while let Some(to) = ahead.pop() {
        let from = path[path.len() - 1];
        if (to.0 - from.0).xz().abs().min_element() > SAME_POINT {
            for corner in [from.0.with_x(to.0.x), from.0.with_z(to.0.z)] {
                let corner = sight.space.toward(from, MapPoint(corner));
                if sight.fits(from, corner).await && sight.fits(corner, to).await {
                    path.extend([corner, to]);
                    continue 'legs;
                }
            }
            if from.distance(to) > 2.0 {
                ahead.extend([to, sight.space.toward(from, from.lerp(to, 0.5))]);
                continue;
            }
        }
        path.push(to);
    }
    path
}
