//! Puts the pieces of a flat face together again. They were cut along their own map's bricks, and
//! maps that overlap have the same faces twice.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::bake::{FacetKind, Outline, outline};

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
        let [own, its] =
            [self, other].map(|it| it.outline.0.iter().map(flat).collect::<SmallVec<[_; 10]>>());
        let corners: SmallVec<[DVec3; 20]> = self
            .outline
            .0
            .iter()
            .chain(&other.outline.0)
            .copied()
            .collect();
        // Whole numbers keep the hull's tests of turns exact.
        let mut hull = outline(&corners, |at| (flat(&at) * 65_536.0).round().into());
        drop_flat_corners(&mut hull, tolerance / 2.0);
        let is_covered = |from: DVec2, to: DVec2| {
            let mut parts =
                [&own, &its].map(|polygon| part_inside(polygon, from, to, 2.0 * tolerance));
            parts.sort_by(|a, b| a.0.total_cmp(&b.0));
            let reached = |end: f64, (first, last): (f64, f64)| {
                if first <= end { end.max(last) } else { end }
            };
            parts.into_iter().fold(0.0, reached) >= 1.0
        };
        let mut edges = hull.iter().zip(hull.iter().cycle().skip(1));
        (hull.len() >= 3 && edges.all(|(from, to)| is_covered(flat(from), flat(to))))
            .then(|| Self::new(Outline(hull[..].into()), self.kind))
    }
}

/// Drops the corners of a convex polygon that stand out by less than `tolerance`.
fn drop_flat_corners(corners: &mut Vec<DVec3>, tolerance: f64) {
    let mut index = 0;
    while index < corners.len() && corners.len() > 3 {
        let [before, own, after] =
            [corners.len() - 1, 0, 1].map(|by| corners[(index + by) % corners.len()]);
        let (offset, chord) = (own - before, after - before);
        let share = (offset.dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
        match offset.distance(chord * share) < tolerance {
            true => _ = corners.remove(index),
            false => index += 1,
        }
    }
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
