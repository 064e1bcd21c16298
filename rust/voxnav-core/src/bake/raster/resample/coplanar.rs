//! Puts the pieces of a flat face together again. They were cut along their own map's bricks, and
//! maps that overlap have the same faces twice.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::bake::{FacetKind, Outline};

/// A brick with more polygons than this is left as it is: each is compared with all the others.
const MOST_POLYGONS: usize = 512;

/// The rounding of this map's own corners, in voxels.
const ROUNDING: f64 = 0.004;

struct Piece {
    outline: Outline,
    kind: FacetKind,
    normal: DVec3,
    area: f64,
}

impl Piece {
    fn new(outline: Outline, kind: FacetKind) -> Self {
        let area = outline.area_vector();
        Self {
            normal: area.normalize_or_zero(),
            area: area.length(),
            outline,
            kind,
        }
    }

    /// The union with a smaller piece, if that is flat and convex to within `tolerance`.
    fn united(&self, other: &Self, tolerance: f64) -> Option<Self> {
        let (origin, normal) = (self.outline.0[0], self.normal);
        let is_in_plane = |at: &DVec3| normal.dot(*at - origin).abs() <= tolerance;
        if self.kind != other.kind
            || normal.dot(other.normal) < 0.9
            || !other.outline.0.iter().all(is_in_plane)
        {
            return None;
        }
        // Seen along these axes, the corners run anticlockwise.
        let (v, u) = normal.any_orthonormal_pair();
        let flat = |at: &DVec3| DVec2::new(u.dot(*at - origin), v.dot(*at - origin));
        let corners: SmallVec<[DVec3; 20]> = self
            .outline
            .0
            .iter()
            .chain(&other.outline.0)
            .copied()
            .collect();
        let points: SmallVec<[DVec2; 20]> = corners.iter().map(flat).collect();
        let (own, its) = points.split_at(self.outline.0.len());
        let hull = hull(&points, tolerance)?;
        let is_covered = |from: DVec2, to: DVec2| {
            let mut parts =
                [own, its].map(|polygon| part_inside(polygon, from, to, 2.0 * tolerance));
            parts.sort_by(|a, b| a.0.total_cmp(&b.0));
            let reached = |end: f64, (first, last): (f64, f64)| {
                if first <= end { end.max(last) } else { end }
            };
            parts.into_iter().fold(0.0, reached) >= 1.0
        };
        let mut edges = hull.iter().zip(hull.iter().cycle().skip(1));
        (edges.all(|(from, to)| is_covered(points[*from], points[*to]))).then(|| {
            Self::new(
                Outline(hull.iter().map(|it| corners[*it]).collect()),
                self.kind,
            )
        })
    }
}

/// The indices of the convex hull's corners, anticlockwise, without those that stand out by less than
/// `tolerance`. `None` if it has no area.
fn hull(points: &[DVec2], tolerance: f64) -> Option<SmallVec<[usize; 12]>> {
    let mut order: SmallVec<[usize; 20]> = (0..points.len()).collect();
    order.sort_by(|a, b| {
        (points[*a].x.total_cmp(&points[*b].x)).then(points[*a].y.total_cmp(&points[*b].y))
    });
    let bulge = |a: usize, b: usize, c: usize| {
        (points[b] - points[a]).perp_dot((points[c] - points[a]).normalize_or_zero())
    };
    let mut hull = SmallVec::<[usize; 12]>::new();
    for _ in 0..2 {
        let first = hull.len();
        for &next in &order {
            while let [.., a, b] = hull[first..]
                && bulge(a, b, next) <= 0.0
            {
                hull.pop();
            }
            hull.push(next);
        }
        hull.pop();
        order.reverse();
    }
    let mut index = 0;
    while index < hull.len() && hull.len() > 3 {
        let [before, own, after] = [hull.len() - 1, 0, 1].map(|by| hull[(index + by) % hull.len()]);
        let is_between = (points[own] - points[before]).dot(points[after] - points[own]) >= 0.0;
        match is_between && bulge(before, own, after) < tolerance / 2.0 {
            true => drop(hull.remove(index)),
            false => index += 1,
        }
    }
    (hull.len() >= 3).then_some(hull)
}

/// The shares of a segment between which it is in a convex polygon, or within `tolerance` of that.
fn part_inside(polygon: &[DVec2], from: DVec2, to: DVec2, tolerance: f64) -> (f64, f64) {
    let (mut first, mut last) = (0.0_f64, 1.0_f64);
    let (low, high) = (polygon.iter()).fold((DVec2::MAX, DVec2::MIN), |all, at| {
        (all.0.min(*at), all.1.max(*at))
    });
    // Rounding may turn a short edge so far that it cuts the polygon, so each side is moved out to the
    // farthest corner. The box cuts off the tips that the tolerance adds to sharp corners.
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let sides = edges.map(|(a, b)| (*a, (*b - *a).perp().normalize_or_zero()));
    let of_box = [
        (low, DVec2::X),
        (low, DVec2::Y),
        (high, DVec2::NEG_X),
        (high, DVec2::NEG_Y),
    ];
    for (point, inward) in sides.chain(of_box) {
        let dent = polygon
            .iter()
            .fold(0.0_f64, |least, at| least.min(inward.dot(*at - point)));
        let [start, end] = [from, to].map(|at| inward.dot(at - point) + tolerance - dent);
        match (start < 0.0, end < 0.0) {
            (true, true) => return (f64::INFINITY, f64::NEG_INFINITY),
            (true, false) => first = first.max(start / (start - end)),
            (false, true) => last = last.min(start / (start - end)),
            (false, false) => {}
        }
    }
    (first, last)
}

/// Fewer polygons with the same surface. `rounding` is how far their corners may be from it, in voxels.
pub(super) fn merged(
    polygons: Vec<(Outline, FacetKind)>,
    rounding: f64,
) -> Vec<(Outline, FacetKind)> {
    if !(2..=MOST_POLYGONS).contains(&polygons.len()) {
        return polygons;
    }
    let mut open: Vec<_> = polygons
        .into_iter()
        .map(|(outline, kind)| Piece::new(outline, kind))
        .collect();
    open.sort_by(|a, b| a.area.total_cmp(&b.area));
    let mut done = Vec::<Piece>::new();
    while let Some(piece) = open.pop() {
        let united = done.iter().enumerate().find_map(|(index, other)| {
            let (large, small) = if other.area >= piece.area {
                (other, &piece)
            } else {
                (&piece, other)
            };
            Some((index, large.united(small, rounding + ROUNDING)?))
        });
        match united {
            Some((index, united)) => {
                done.remove(index);
                open.push(united);
            }
            None => done.push(piece),
        }
    }
    done.into_iter().map(|it| (it.outline, it.kind)).collect()
}
