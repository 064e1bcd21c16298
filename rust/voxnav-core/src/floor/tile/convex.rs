//! Divides a shape into convex polygons: a Delaunay triangulation, less the edges that are not needed
//! (Hertel and Mehlhorn).

use glam::IVec2;
use i_triangle::int::triangulatable::IntTriangulatable;

use super::outline::Shape;

/// A corner of a polygon, and the polygon beyond the edge that starts there.
pub type Corner = (IVec2, Option<u32>);

#[derive(Clone, Copy)]
struct HalfEdge {
    from: IVec2,
    next: usize,
    previous: usize,
    twin: Option<usize>,
    polygon: Option<u32>,
    is_removed: bool,
}

/// The polygons, each with its inside on the left of its edges.
pub fn polygons(shape: &Shape) -> Vec<Vec<Corner>> {
    let triangles = shape.triangulate().into_delaunay().triangles;
    let half_edge = |index: usize| {
        let (own, corner) = (index / 3, index % 3);
        let (triangle, from) = (&triangles[own], triangles[own].vertices[corner].point);
        let beyond = triangle.neighbors[(corner + 2) % 3];
        let to = triangle.vertices[(corner + 1) % 3].point;
        let twin = triangles.get(beyond).and_then(|other| {
            let position = other.vertices.iter().position(|it| it.point == to)?;
            Some(3 * beyond + position)
        });
        HalfEdge {
            from: IVec2::new(from.x, from.y),
            next: 3 * own + (corner + 1) % 3,
            previous: 3 * own + (corner + 2) % 3,
            twin,
            polygon: None,
            is_removed: false,
        }
    };
    let mut edges: Vec<_> = (0..3 * triangles.len()).map(half_edge).collect();
    remove_inessential(&mut edges);

    let mut firsts = Vec::new();
    for first in 0..edges.len() {
        if !edges[first].is_removed && edges[first].polygon.is_none() {
            let mut at = first;
            while edges[at].polygon.replace(firsts.len() as u32).is_none() {
                at = edges[at].next;
            }
            firsts.push(first);
        }
    }
    let polygon = |first: usize| {
        let next = |at: &usize| Some(edges[*at].next).filter(|next| *next != first);
        let corner = |at: usize| {
            (
                edges[at].from,
                edges[at].twin.and_then(|it| edges[it].polygon),
            )
        };
        std::iter::successors(Some(first), next)
            .map(corner)
            .collect()
    };
    firsts.into_iter().map(polygon).collect()
}

/// Removes inner edges, longest first, wherever the merged polygon is convex.
fn remove_inessential(edges: &mut [HalfEdge]) {
    let mut inner: Vec<_> = (0..edges.len())
        .filter_map(|own| Some((own, edges[own].twin.filter(|twin| *twin > own)?)))
        .collect();
    inner.sort_by_key(|(own, twin)| -edges[*own].from.distance_squared(edges[*twin].from));
    for (own, twin) in inner {
        let ends = [(own, twin), (twin, own)].map(|(a, b)| (edges[a].previous, edges[b].next));
        let is_convex = |&(before, after): &(usize, usize)| {
            let (at, next) = (edges[after].from, edges[edges[after].next].from);
            (at - edges[before].from).perp_dot(next - at) >= 0
        };
        if ends.iter().all(is_convex) {
            for (before, after) in ends {
                (edges[before].next, edges[after].previous) = (after, before);
            }
            (edges[own].is_removed, edges[twin].is_removed) = (true, true);
        }
    }
}
