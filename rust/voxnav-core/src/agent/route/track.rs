//! The polyline that a follower moves along, and the follower's projection on to it.

use glam::Vec3;

#[derive(Clone, Copy)]
pub(in crate::agent) struct TrackPoint {
    pub point: Vec3,
    leg: usize,
    pub is_end: bool,
}

/// Segment `n` runs from point `n` to the next point. Segment 0 is the approach to the path's first
/// point.
pub(in crate::agent) struct Track {
    points: Vec<Vec3>,
    /// The distance along the track to each point.
    lengths: Vec<f32>,
    /// For each of the route's waypoints, the segment that ends nearest to it.
    marks: Vec<usize>,
    leg: usize,
    /// The distance along the track to the agent's projection.
    travelled: f32,
    /// The last segment that the agent has aimed at. A later segment may be near, but behind a
    /// wall.
    sighted: usize,
    /// 1 on the axes that count when the agent is projected on to the track.
    freedom: Vec3,
    pub is_smoothed: bool,
}

impl Track {
    /// For an agent that set out from `start`, and is heading for waypoint `index`.
    pub fn new(
        start: Vec3,
        waypoints: &[Vec3],
        smoothed: Option<&[Vec3]>,
        index: usize,
        freedom: Vec3,
    ) -> Self {
        let line = smoothed.unwrap_or(waypoints);
        let mut mark = 0;
        let mut nearest = |waypoint: &Vec3| {
            let distance = |index: usize| line[index].distance_squared(*waypoint);
            while mark + 1 < line.len() && distance(mark + 1) < distance(mark) {
                mark += 1;
            }
            mark
        };
        let marks: Vec<_> = match smoothed {
            Some(_) => waypoints.iter().map(&mut nearest).collect(),
            None => (0..waypoints.len()).collect(),
        };
        let points: Vec<_> = [start].iter().chain(line).copied().collect();
        let lengths = points.iter().scan((start, 0.0), |(last, sum), point| {
            *sum += std::mem::replace(last, *point).distance(*point);
            Some(*sum)
        });
        let leg = index.checked_sub(1).map_or(0, |last| marks[last] + 1);
        Self {
            lengths: lengths.collect(),
            leg: leg.min(marks[index]),
            travelled: 0.0,
            freedom,
            sighted: marks[index],
            is_smoothed: smoothed.is_some(),
            points,
            marks,
        }
    }

    /// Whether the agent has left one of the route's waypoints behind.
    pub fn has_passed(&self, waypoint: usize) -> bool {
        self.leg > self.marks[waypoint]
    }

    pub(in crate::agent) fn advance(&mut self, position: Vec3) {
        let distance =
            |leg| ((self.beside(leg, position) - position) * self.freedom).length_squared();
        let last = (self.sighted + 1).min(self.points.len() - 2);
        // The segment after `sighted` counts only if the agent is past the end of `sighted`.
        let is_open = |leg: &usize| {
            let (from, to) = (self.points[leg.saturating_sub(1)], self.points[*leg]);
            *leg <= self.sighted || (position - to).dot((to - from) * self.freedom) >= 0.0
        };
        // Of two equally near segments, the later wins.
        let legs = (self.leg..=last).rev().filter(is_open);
        let nearest = legs.min_by(|a, b| distance(*a).total_cmp(&distance(*b)));
        self.settle(nearest.unwrap_or(self.leg), position);
    }

    pub(in crate::agent) fn step_back(&mut self, position: Vec3) {
        self.settle(self.leg.saturating_sub(1), position);
    }

    fn settle(&mut self, leg: usize, position: Vec3) {
        self.leg = leg;
        self.travelled = self.lengths[leg] + self.points[leg].distance(self.beside(leg, position));
    }

    fn beside(&self, leg: usize, position: Vec3) -> Vec3 {
        let (from, way) = (self.points[leg], self.points[leg + 1] - self.points[leg]);
        let seen = way * self.freedom;
        from + way
            * ((position - from).dot(seen) / seen.length_squared().max(1e-12)).clamp(0.0, 1.0)
    }

    /// The distance from `position` to the agent's projection on the track.
    pub(in crate::agent) fn distance(&self, position: Vec3) -> f32 {
        ((self.ahead(0.0).point - position) * self.freedom).length()
    }

    pub(in crate::agent) fn head_for(&mut self, place: TrackPoint) {
        self.sighted = place.leg;
    }

    pub(in crate::agent) fn is_on_approach(&self) -> bool {
        self.leg == 0
    }

    pub(in crate::agent) fn left(&self) -> f32 {
        (self.lengths[self.lengths.len() - 1] - self.travelled).max(0.0)
    }

    /// The unit direction of the last segment, or zero.
    pub(in crate::agent) fn last_direction(&self) -> Vec3 {
        let last = self.points.len() - 1;
        (self.points[last] - self.points[last - 1]).normalize_or_zero()
    }

    pub(in crate::agent) fn left_of_leg(&self) -> f32 {
        self.lengths[self.leg + 1] - self.travelled
    }

    pub(in crate::agent) fn ahead(&self, distance: f32) -> TrackPoint {
        let (length, last) = (self.travelled + distance, self.points.len() - 2);
        let later = self.lengths[self.leg + 1..=last].partition_point(|end| *end < length);
        let leg = self.leg + later;
        let (from, to) = (self.points[leg], self.points[leg + 1]);
        TrackPoint {
            point: from.move_towards(to, (length - self.lengths[leg]).max(0.0)),
            leg,
            is_end: length >= self.lengths[last + 1],
        }
    }

    /// How far ahead each corner is, and by how much the direction changes within `window`
    /// after it: from 0 for straight on to 2 for straight back.
    pub(in crate::agent) fn corners(&self, window: f32) -> impl Iterator<Item = (f32, f32)> {
        (self.leg + 1..self.points.len() - 1).filter_map(move |index| {
            let (corner, distance) = (self.points[index], self.lengths[index] - self.travelled);
            let into = (corner - self.points[index - 1]).try_normalize()?;
            let out = (self.ahead(distance + window).point - corner).try_normalize()?;
            Some((distance.max(0.0), into.distance(out)))
        })
    }
}
