//! Finds the portals between two maps that touch, by trying points on the sides of their boxes.

use std::sync::Arc;

use glam::{DVec3, IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::crossing::{Crossing, Point};
use super::probe::Probe;
use crate::bake::Bounds;
use crate::navmap::{Coverage, PortalKey};
use crate::request::BodySize;
use crate::voxel::box_coords;

/// About how many points are tried between two boxes: at first, and if that gave no way.
const SAMPLES: [f64; 2] = [64.0, 4096.0];

/// A portal leads straight through an overlap of up to this many steps of [`STEP`] metres.
const SPAN_STEPS: u8 = 32;
const STEP: f32 = 0.125;

/// The part of one side of a box that is near another box, in the first one's own space.
struct Side<'a> {
    own: &'a Coverage,
    other: &'a Coverage,
    rectangle: Bounds,
    /// The axis across it.
    axis: usize,
}

/// How far apart two boxes that touch may be, in metres.
fn gap(a: &Coverage, b: &Coverage) -> f64 {
    a.unit().min(b.unit())
}

fn sides<'a>(own: &'a Coverage, other: &'a Coverage) -> impl Iterator<Item = Side<'a>> {
    let (bounds, margin) = (own.own_bounds(), gap(own, other) / own.unit());
    let near = other
        .own_bounds()
        .transformed(own.world_from_box.inverse() * other.world_from_box)
        .grown(margin);
    let levels = (0..3).flat_map(move |axis| {
        [
            (axis, bounds.low[axis], 0.05),
            (axis, bounds.high[axis], -0.05),
        ]
    });
    levels.filter_map(move |(axis, level, inward)| {
        let (mut low, mut high) = (bounds.low.max(near.low), bounds.high.min(near.high));
        let is_near = low.cmple(high).all() && (near.low[axis]..=near.high[axis]).contains(&level);
        (low[axis], high[axis]) = (level + inward, level + inward);
        is_near.then_some(Side {
            own,
            other,
            rectangle: Bounds::new(low, high),
            axis,
        })
    })
}

impl Side<'_> {
    /// In square metres.
    fn area(&self) -> f64 {
        let size = self.rectangle.size() * self.own.unit();
        size[(self.axis + 1) % 3] * size[(self.axis + 2) % 3]
    }

    fn in_world(&self, at: DVec3) -> Option<Vec3> {
        let at = self.own.world_from_box.transform_point3(at).as_vec3();
        (self.other.distance(at) <= 1.1 * gap(self.own, self.other)).then_some(at)
    }

    fn samples(&self, spacing: f64) -> impl Iterator<Item = Vec3> {
        let size = self.rectangle.size();
        let counts = (size * self.own.unit() / spacing).ceil().max(DVec3::ONE);
        let all = box_coords(IVec3::ZERO, counts.as_ivec3() - 1);
        all.filter_map(move |at| {
            self.in_world(self.rectangle.low + size * (at.as_dvec3() + 0.5) / counts)
        })
    }

    /// Its point that is nearest to where a line passes its plane.
    fn on_line(&self, ends: [Vec3; 2]) -> Option<Vec3> {
        let [from, to] = ends.map(|it| {
            self.own
                .world_from_box
                .inverse()
                .transform_point3(it.as_dvec3())
        });
        let share =
            (self.rectangle.low[self.axis] - from[self.axis]) / (to[self.axis] - from[self.axis]);
        let at = (0.0..=1.0).contains(&share).then(|| from.lerp(to, share))?;
        self.in_world(at.clamp(self.rectangle.low, self.rectangle.high))
    }
}

impl Probe<'_> {
    /// The portals from one chart to another. `line` is where the path would like to go. If it is
    /// `thorough`, the points that are tried are near enough to find any door of a usual map.
    pub async fn portals(
        &self,
        charts @ [own, other]: [usize; 2],
        line: [Vec3; 2],
        thorough: bool,
    ) -> Vec<Crossing> {
        let ordered = [own.min(other), own.max(other)];
        let boxes = ordered.map(|it| &self.atlas.charts[it].boxes);
        let pairs = boxes[0]
            .iter()
            .flat_map(|(_, a)| boxes[1].iter().map(move |(_, b)| (a, b)));
        let mut all = Vec::new();
        for (a, b) in pairs.filter(|(a, b)| a.touches(b, gap(a, b))) {
            // A height grid has no top, so only another grid's sides are of use.
            let has_sides = |index: usize| {
                !self.is_terrain(ordered[index]) || self.is_terrain(ordered[1 - index])
            };
            all.extend(
                sides(a, b)
                    .filter(|_| has_sides(0))
                    .chain(sides(b, a).filter(|_| has_sides(1))),
            );
        }
        if self.is_terrain(own) && self.is_terrain(other) {
            all.retain(|it| it.axis != 1);
            let height = f64::from(line[0].y.midpoint(line[1].y));
            for side in &mut all {
                let level = height - side.own.world_from_box.translation.y;
                (side.rectangle.low.y, side.rectangle.high.y) = (level, level + 1.0);
            }
        }
        if all.is_empty() {
            return Vec::new();
        }
        let key = PortalKey {
            charts: ordered,
            thorough,
            size: BodySize::of(self.settings()),
            grid_type: self.settings().grid_type,
            access: self.settings().access(),
        };
        let is_kept = !self.is_terrain(own) || !self.is_terrain(other);
        let known = match self.atlas.known_portals(&key).filter(|_| is_kept) {
            Some(known) => known,
            None => {
                let area: f64 = all.iter().map(Side::area).sum();
                let least = f64::from(self.settings().agent_radius).max(0.25)
                    * if thorough { 1.5 } else { 3.0 };
                let spacing = (area / SAMPLES[usize::from(thorough)]).sqrt().max(least);
                let samples = all.iter().flat_map(|it| it.samples(spacing)).collect();
                let found: Arc<[_]> = self.portals_at(ordered, samples, thorough).await.into();
                self.atlas.remember_portals(key, found.clone());
                found
            }
        };
        let on_line = self
            .portals_at(
                ordered,
                all.iter().filter_map(|it| it.on_line(line)).collect(),
                false,
            )
            .await;
        let crossing = |points: &[Vec3; 2]| {
            let [from, to] = charts.map(|chart| Point {
                chart,
                at: points[usize::from(chart != ordered[0])],
            });
            Crossing {
                from,
                to,
                link: None,
            }
        };
        on_line.iter().chain(&*known).map(crossing).collect()
    }

    /// The portals near some points, each as its point on either chart.
    async fn portals_at(
        &self,
        charts: [usize; 2],
        samples: Vec<Vec3>,
        thorough: bool,
    ) -> Vec<[Vec3; 2]> {
        let (mut seen, mut portals) = (FxHashSet::default(), Vec::new());
        // A voxel map moves a point least, so it is asked first.
        let is_swapped = self.is_terrain(charts[0]);
        let ordered = if is_swapped {
            [charts[1], charts[0]]
        } else {
            charts
        };
        let mut tight = Vec::new();
        for sample in samples {
            if let Some(points) = self.portal_at(ordered, sample).await {
                match self.spanned(ordered, points).await {
                    Some(spanned) => portals.push(spanned),
                    None => tight.extend(thorough.then_some(points)),
                }
            }
        }
        // A door with no straight way through is a last resort.
        tight.retain(|[at, _]| {
            portals
                .iter()
                .all(|[a, b]| at.distance(a.midpoint(*b)) > a.distance(*b) + 1.0)
        });
        portals.append(&mut tight);
        portals.retain(|it| seen.insert((it[0] * 2.0).round().as_ivec3()));
        portals
            .iter_mut()
            .filter(|_| is_swapped)
            .for_each(|it| it.reverse());
        portals
    }

    /// Draws a portal's ends apart until each is out of the other map's reach, since a leg knows only
    /// the solids of its own map. `None` if something then lies between them.
    async fn spanned(&self, charts: [usize; 2], points: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let radius = self.settings().agent_radius;
        let stand_back = |end: usize| {
            let axes = self.atlas.charts[charts[1 - end]]
                .nearest(points[end])?
                .1
                .world_from_box
                .matrix3;
            let ways = [0, 2, 1].map(|axis| axes.col(axis).normalize().as_vec3() * STEP);
            let steps = (0..=SPAN_STEPS).flat_map(|count| ways.map(|it| it * f32::from(count)));
            steps
                .flat_map(|it| [points[end] + it, points[end] - it])
                .find(|at| {
                    self.distance(charts[end], *at) == 0.0
                        && self.distance(charts[1 - end], *at) > radius
                })
        };
        let are_voxels = !charts.into_iter().any(|it| self.is_terrain(it));
        let Some((before, beyond)) = are_voxels
            .then(|| stand_back(0).zip(stand_back(1)))
            .flatten()
        else {
            return Some(points);
        };
        let ends = self
            .snap(charts[0], before)
            .await
            .zip(self.snap(charts[1], beyond).await);
        let is_clear =
            |(from, to): &(Vec3, Vec3)| charts.into_iter().all(|it| self.is_clear(it, *from, *to));
        ends.filter(is_clear).map(Into::into)
    }

    async fn portal_at(&self, [own, other]: [usize; 2], sample: Vec3) -> Option<[Vec3; 2]> {
        let beyond = self.snap(other, self.snap(own, sample).await?).await?;
        let voxel = [own, other].map(|it| {
            self.map(it)
                .status()
                .map_or(0.0, |it| it.placement.to_metres(1.0))
        });
        let reach = 2.0 * (self.settings().agent_radius + voxel[0].max(voxel[1]));
        let points = match (self.is_terrain(own), self.is_terrain(other)) {
            (false, true) => {
                let under = self.snap(own, sample).await?;
                (under.xz().distance(beyond.xz()) <= reach
                    && self.may_descend(other, beyond, under).await)
                    .then_some([under, beyond])?
            }
            _ => {
                let before = self.snap(own, beyond).await?;
                (before.distance(beyond) <= reach).then_some([before, beyond])?
            }
        };
        [own, other]
            .into_iter()
            .all(|it| self.is_clear(it, points[0], points[1]))
            .then_some(points)
    }
}
