//! A flyer's flow field, whose nodes are the regions of a view and the nodes of its passages.

use arrayvec::ArrayVec;
use glam::{IVec3, Vec3A};

use super::graph::{Exit, FieldLink, Graph, Guidance, Key, Way};
use crate::bake::LinkKind;
use crate::geometry::Geometry;
use crate::plan::QueryContext;
use crate::search::{Corridor, PASSAGE_TOLL};
use crate::view::{CostField, Place, RegionId, View};
use crate::voxel::{MapPoint, Voxel, box_coords};

/// The most points of its way that a flyer looks ahead.
const LOOK_AHEAD: usize = 8;
/// A flyer looks past a point that is nearer than this, in voxels.
const NEAR: f32 = 0.3;
/// How much less than its clearance a flyer needs on the line to its aim, in voxels. It slides along
/// what it grazes.
pub(super) const GRAZE: f32 = 0.08;
/// The clearance of a line that need only not pass through anything.
const THREAD: f32 = 0.02;

#[inline]
pub(super) fn key_of(region: RegionId) -> Key {
    (region.key(), 0)
}

/// The place of the nearest free voxel among the eight round a point.
#[inline]
pub(super) fn place_near(view: &View, geometry: &Geometry, at: MapPoint) -> Option<Place> {
    let own = view.dimensions().voxel_of(at);
    if view.is_free(own) {
        return Some(view.place(own));
    }
    let low = (at.0 - 0.5).floor().as_ivec3();
    // The second ring is for a flyer that slides along a wall, nearer to it than any free voxel.
    (0..2).find_map(|ring| {
        let free = box_coords(low - ring, low + 1 + ring)
            .map(Voxel)
            .filter(|it| view.is_free(*it));
        free.min_by_key(|it| it.centre().distance(at).to_bits())
            .filter(|it| geometry.is_clear(at, it.centre(), THREAD))
            .map(|it| view.place(it))
    })
}

impl Graph {
    pub(super) fn expand_in_air(&mut self, context: &QueryContext, node: u32) {
        let (view, costs) = (context.view, context.sight.costs);
        let region = RegionId::from_key(self.nodes[node as usize].key.0);
        if let Some(costs) = costs.filter(|_| !region.is_node()) {
            let (Voxel(low), Voxel(high)) = view.regions().cell_bounds(region.cell);
            let ends = [
                low,
                low.with_x(high.x),
                low.with_y(high.y),
                low.with_z(high.z),
            ];
            let rate =
                |end: IVec3| costs.mean_rate(Voxel(end).centre(), Voxel(low + high - end).centre());
            self.nodes[node as usize].rate = ends.map(rate).iter().sum::<f32>() / 4.0;
        }
        for passage in view.passages().from(region) {
            let (near, far) = (passage.from(), passage.to());
            if !self.is_closed(key_of(far.region)) {
                let rate = costs.map_or(1.0, |it| it.mean_rate(near.point, far.point));
                let toll = if far.region.is_node() {
                    0.0
                } else {
                    PASSAGE_TOLL
                };
                let cost = self.best_exit(node, near.point.0).cost + passage.length() * rate + toll;
                let way = Way::Passage(self.passages.len() as u32);
                self.passages.push(passage.clone());
                self.offer(
                    key_of(far.region),
                    Exit::at_point(far.point.0, cost, way, node),
                );
            }
        }
        for edge in context.graph.iter().flat_map(|graph| &graph.edges) {
            let (far, near) = if self.is_outward {
                (edge.end, edge.start)
            } else {
                (edge.start, edge.end)
            };
            if near.place.region == region && edge.layers & context.metrics.layers != 0 {
                let (start, end) = (far.point.0, near.point.0);
                let link = FieldLink {
                    kind: LinkKind::Manual,
                    owner: Some(edge.owner),
                    start,
                    end,
                    rate: edge.cost / start.distance(end).max(1e-3),
                };
                self.offer_link(key_of(far.place.region), link, edge.cost, node);
            }
        }
        if region.is_node() {
            return;
        }
        view.regions().for_each_portal(region, |portal| {
            if !self.is_closed(key_of(portal.into)) {
                // The portal's voxels are in the other region. The exit is their twins in this one.
                let back = (region.cell.0 - portal.into.cell.0).as_vec3a();
                let [low, high] = [portal.low, portal.high].map(|it| it.centre().0 + back);
                let exit = Exit {
                    posts: [None; 2],
                    low,
                    high,
                    beyond: self.beyond(node, low.midpoint(high)),
                    way: Way::Portal,
                    next: node,
                };
                self.offer(key_of(portal.into), exit);
            }
        });
    }

    /// Aims at the farthest visible point among the next few of the way.
    pub(super) fn guide_in_air(
        &self,
        (view, geometry, clearance): (&View, &Geometry, f32),
        costs: Option<&CostField>,
        (node, place): (u32, Place),
        from: MapPoint,
    ) -> Guidance {
        let first = self.best_exit(node, from.0);
        let mut ahead = ArrayVec::<(Vec3A, Option<&Exit>), LOOK_AHEAD>::new();
        for crossing in self.crossings(node, from.0) {
            let room = LOOK_AHEAD - ahead.len();
            match crossing.exit.way {
                _ if room == 0 => break,
                Way::Passage(index) => {
                    let points = self.passages[index as usize].points().rev();
                    ahead.extend(points.take(room).map(|it| (it.0, None)));
                }
                _ => ahead.push((crossing.at, Some(crossing.exit))),
            }
        }
        let clearance = (clearance - GRAZE).max(THREAD);
        let sees = |point: Vec3A| {
            geometry.is_clear(from, MapPoint(point), clearance)
                && geometry.is_known(from, MapPoint(point), 0.0)
        };
        let is_far = |point: Vec3A| point.distance_squared(from.0) > NEAR * NEAR;
        let is_cheap = |last: usize| {
            costs.is_none_or(|costs| {
                let cost =
                    |a: Vec3A, b: Vec3A| a.distance(b) * costs.mean_rate(MapPoint(a), MapPoint(b));
                let points = ahead[..=last].iter().map(|it| it.0);
                let by_way = points.fold((from.0, 0.0), |(at, sum), next| {
                    (next, sum + cost(at, next))
                });
                cost(from.0, ahead[last].0) <= by_way.1 * 1.001
            })
        };
        let last = ahead.len() - 1;
        let visible = (0..=last).rev().find(|index| {
            (*index == last || is_far(ahead[*index].0)) && is_cheap(*index) && sees(ahead[*index].0)
        });
        let (aim, exit) = visible.map(|index| ahead[index]).unwrap_or_else(|| {
            // The region bends round something, so go by its voxels.
            let chain = match place.region.is_node() {
                true => None,
                false => {
                    let (low, high) = view.regions().cell_bounds(place.region.cell);
                    let end = Voxel(MapPoint(first.at).voxel().0.clamp(low.0, high.0));
                    (view.is_free(end) && view.place(end).region == place.region)
                        .then(|| view.walk_in_cell(place.voxel, end, false))
                }
            };
            let own = view.point_of(place).0;
            let mut points = chain
                .into_iter()
                .flatten()
                .map(|voxel| voxel.centre().0)
                .filter(|it| is_far(*it));
            let next = (points.clone().rev().find(|it| sees(*it)))
                .or(Some(own).filter(|it| is_far(*it)))
                .or_else(|| points.next())
                .or_else(|| ahead.iter().map(|it| it.0).find(|it| is_far(*it)));
            next.map_or(ahead[last], |point| (point, None))
        });
        self.guidance(node, aim, first.cost, exit)
    }

    /// Whether the first sink is in a region.
    pub(super) fn ends_in(&self, region: RegionId) -> bool {
        self.find(key_of(region)) == Some(0)
    }

    /// The voxels and passages on the way from a place to the sink's. `None` if the way takes a link.
    pub(super) fn corridor_in_air(&self, node: u32, [from, to]: [MapPoint; 2]) -> Option<Corridor> {
        let (mut points, mut passage_legs) = (vec![from], Vec::new());
        let mut add = |point: MapPoint, is_passage: bool| {
            if points.last() != Some(&point) {
                passage_legs.extend(is_passage.then_some(points.len() - 1));
                points.push(point);
            }
        };
        for crossing in self.crossings(node, from.0) {
            match crossing.exit.way {
                Way::Passage(index) => {
                    let points = self.passages[index as usize].points().rev().enumerate();
                    points.for_each(|(index, it)| add(it, index > 0));
                }
                Way::Sink => add(to, false),
                Way::Link(_) => return None,
                _ => add(MapPoint(crossing.at).voxel().centre(), false),
            }
        }
        Some(Corridor {
            points,
            passage_legs,
        })
    }
}
