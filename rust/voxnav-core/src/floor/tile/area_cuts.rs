//! Cuts a sheet's polygons along the borders of areas, so that each has one cost.

use glam::{DVec3, Vec2, Vec3A, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::heights::Heights;
use crate::area::{Convex, Reach};
use crate::bake::Outline;
use crate::floor::segment::Segment;

/// Areas up to this many voxels over a floor cut it, whatever the walker's height.
const OVERHEAD: f32 = 16.0;
/// No cut takes off less than this, in voxels, and a cut goes through a corner that is half as near.
const SLIVER: f32 = 0.05;
/// A round border may be this far from its cuts, in voxels.
const ROUGHNESS: f32 = 0.4;

/// A polygon's corners, each with the polygon beyond the edge that starts there.
pub type Ring = Vec<(Vec2, Option<u32>)>;

/// Cuts convex polygons, whose points are measured from `origin`. Returns whether any was cut.
pub fn cut(polygons: &mut Vec<Ring>, solids: &[&Convex], heights: &Heights, origin: Vec2) -> bool {
    let before = polygons.len();
    for solid in solids {
        for index in 0..polygons.len() {
            let part = section(&polygons[index], solid, heights, origin);
            for (from, to) in part.iter().zip(part.iter().cycle().skip(1)) {
                if from.distance(*to) > SLIVER {
                    split(polygons, index, Segment::new(*from, *to));
                }
            }
        }
    }
    if polygons.len() > before {
        link(polygons);
    }
    polygons.len() > before
}

/// The part of a polygon on which a walker is in a solid.
fn section(polygon: &Ring, solid: &Convex, heights: &Heights, origin: Vec2) -> Vec<Vec2> {
    let middle = polygon.iter().map(|it| it.0).sum::<Vec2>() / polygon.len() as f32;
    let lifted = polygon.iter().map(|&(at, _)| {
        let ground = heights
            .at(at.move_towards(middle, SLIVER))
            .or_else(|| heights.at(middle));
        let at = at + origin;
        Some(Vec3A::new(at.x, ground?.height, at.y).as_dvec3())
    });
    let whole = Outline(lifted.collect::<Option<_>>().unwrap_or_default());
    let inside = solid.planes.iter().fold(whole, |part, plane| {
        let plane = Reach::walker(OVERHEAD).widen(*plane).as_dvec4();
        part.under(|at: DVec3| plane.dot(at.extend(-1.0)))
    });
    let local = |at: &DVec3| (at.xz() - origin.as_dvec2()).as_vec2();
    let mut corners: Vec<_> = inside.0.iter().map(local).collect();
    while corners.len() > polygon.len() + 4 {
        let at = |index: usize| corners[index % corners.len()];
        let bulge = |it: usize| Segment::new(at(it), at(it + 2)).distance_squared(at(it + 1));
        let flattest = (0..corners.len()).min_by_key(|it| bulge(*it).to_bits());
        match flattest.filter(|it| bulge(*it) < ROUGHNESS * ROUGHNESS) {
            Some(index) => corners.remove((index + 1) % corners.len()),
            None => break,
        };
    }
    corners
}

/// Moves the part of a polygon that is on the right of a line into a new polygon.
fn split(polygons: &mut Vec<Ring>, index: usize, line: Segment) {
    let ring: Vec<Vec2> = polygons[index].iter().map(|it| it.0).collect();
    let sides: Vec<f32> = (ring.iter().map(|at| line.side(*at) / line.length())).collect();
    let (count, next) = (ring.len(), |it: usize| (it + 1) % ring.len());
    let sides = &sides;
    let changes = |to_left: bool| {
        let is_change = move |it: &usize| (sides[*it] > 0.0, sides[next(*it)] > 0.0);
        let mut all = (0..count).filter(move |it| is_change(it) == (!to_left, to_left));
        all.next().filter(|_| all.next().is_none())
    };
    let is_deep = sides.iter().any(|it| *it > SLIVER) && sides.iter().any(|it| *it < -SLIVER);
    let (true, Some(enter), Some(leave)) = (is_deep, changes(true), changes(false)) else {
        return;
    };
    let [first, last] = [enter, leave].map(|edge| {
        let ([a, b], [from, to]) = (
            [sides[edge], sides[next(edge)]],
            [ring[edge], ring[next(edge)]],
        );
        if a.abs().min(b.abs()) < SLIVER / 2.0 {
            return if a.abs() < b.abs() { from } else { to };
        }
        let corner = from + (to - from) * (a / (a - b));
        for polygon in polygons.iter_mut() {
            let ends = |it: usize| [polygon[it].0, polygon[(it + 1) % polygon.len()].0];
            let is_edge = |it: &usize| ends(*it) == [from, to] || ends(*it) == [to, from];
            if let Some(edge) = (0..polygon.len()).find(is_edge) {
                polygon.insert(edge + 1, (corner, None));
            }
        }
        corner
    });
    let own = &mut polygons[index];
    let place = |ring: &Ring, at: Vec2| ring.iter().position(|it| it.0 == at).unwrap_or(0);
    let start = place(own, first);
    own.rotate_left(start);
    let end = place(own, last);
    if (2..own.len() - 1).contains(&end) {
        let right = own[end..].iter().chain(&own[..1]).copied().collect();
        own.truncate(end + 1);
        polygons.push(right);
    }
}

/// Finds the polygon beyond each edge again.
fn link(polygons: &mut [Ring]) {
    let key = |ring: &Ring, [from, to]: [usize; 2]| {
        [from, to].map(|it| ring[it % ring.len()].0.to_array().map(f32::to_bits))
    };
    let mut owners = FxHashMap::default();
    for (index, ring) in (0..).zip(&*polygons) {
        owners.extend((0..ring.len()).map(|it| (key(ring, [it, it + 1]), index)));
    }
    for ring in polygons {
        for edge in 0..ring.len() {
            ring[edge].1 = owners.get(&key(ring, [edge + 1, edge])).copied();
        }
    }
}
