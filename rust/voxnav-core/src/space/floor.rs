//! The space of a walker: the floor, whose walls and ledges stand for the solids.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use super::drape::Profile;
use super::{Purpose, Space, Sweep, WALL_TOLERANCE, Wall, WallProbe};
use crate::area::Zone;
use crate::floor::{Cell, Floors, Hazard, HazardKind, Keep, Segment};
use crate::view::CostField;
use crate::voxel::{Dimensions, MapPoint};

impl Space for Floors {
    fn is_clear(&self, sweep: Sweep) -> bool {
        let Sweep {
            from,
            to,
            clearance,
            purpose,
            ..
        } = sweep;
        let Some(cell) = self.cell_at(from) else {
            return matches!(purpose, Purpose::Aim | Purpose::Shortcut | Purpose::Brake);
        };
        let ledge_share = match purpose {
            Purpose::Shortcut => self.body().roomy_ledge_share,
            _ => self.ledge_share,
        };
        let (line, keep) = (
            self.line(from, to),
            Keep {
                clearance,
                ledge_share,
            },
        );
        let end = match purpose {
            // Physics doesn't keep a body from a ledge, or a margin from a wall.
            Purpose::Move => self.sweep_away(cell, line, keep),
            _ => self.sweep(cell, line, keep),
        };
        end.is_some_and(|end| purpose == Purpose::Brake || self.is_on(end, to))
    }

    fn wall_ahead(&self, probe: &mut WallProbe, step: Vec3A) -> Option<Wall> {
        let (cell, line) = (
            self.cell_at(probe.at)?,
            self.line(probe.at, MapPoint(probe.at.0 + step)),
        );
        let keep = Keep {
            clearance: probe.clearance,
            ledge_share: self.ledge_share_at(cell, line.from, probe.clearance),
        };
        let tolerant = Keep {
            clearance: keep.clearance - WALL_TOLERANCE,
            ..keep
        };
        if self.sweep_away(cell, line, tolerant).is_some() {
            return None;
        }
        // Each hazard is convex, so a body that stays behind the plane through its nearest point
        // can't touch it.
        let mut nearest = None::<Wall>;
        let mut look_round = |cell, range| {
            let hazards = self.clearance(cell).hazards_within(range);
            for hazard in hazards.filter(|it| it.kind != HazardKind::Border) {
                let (away, kept) = (
                    line.from - hazard.segment.nearest(line.from),
                    keep.from(hazard),
                );
                let (distance, gap) = (away.length(), away.length() - kept);
                if nearest.is_none_or(|least| gap < least.gap)
                    && -line.delta().dot(away) > (gap.max(0.0) + 1e-3) * distance
                    && hazard.segment.gap_squared(line) < kept * kept
                {
                    let away = level(away);
                    nearest = Some(Wall { away, gap });
                }
            }
        };
        // A walk doesn't visit the cell in which the floor ends.
        look_round(cell, keep.most() + line.length());
        let end = self.walk(cell, line, |cell, first, _| {
            if first > 0.0 {
                look_round(cell, keep.most() + line.length() * (1.0 - first));
            }
            true
        });
        // Where the floor ends beyond all that these cells know of, half the step is tried.
        nearest.or(end.is_none().then(|| Wall {
            away: level(-line.delta()),
            gap: line.length() / 2.0,
        }))
    }

    fn volume(&self) -> Option<Dimensions> {
        Some(self.map().dimensions())
    }

    /// A ledge counts as so much farther away as the body may come nearer to it.
    fn nearest_obstacle(&self, point: MapPoint, reach: f32) -> Option<Vec3A> {
        let (cell, at, share) = (
            self.cell_at(point)?,
            self.inside(point.0.xz()),
            self.ledge_share,
        );
        let offset = |it: &Hazard| (at - it.segment.nearest(at)) / it.kind.share(share);
        (self.clearance(cell).hazards_within(reach * share.max(1.0)))
            .filter(|it| it.kind != HazardKind::Border)
            .map(offset)
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .filter(|away| away.length() < reach)
            .map(level)
    }

    fn settle(&self, point: MapPoint) -> Option<MapPoint> {
        self.settled(point)
    }

    fn toward(&self, from: MapPoint, to: MapPoint) -> MapPoint {
        Floors::toward(self, from, to).unwrap_or(to)
    }

    fn shape_leg(&self, from: MapPoint, to: MapPoint, radius: f32, path: &mut Vec<MapPoint>) {
        let line = self.line(from, to);
        let mut profile = Profile::new(self, line, from.0.y);
        let end = self.cell_at(from).and_then(|cell| {
            self.walk(cell, line, |cell, first, last| {
                profile.add(cell, first, last);
                true
            })
        });
        if end.is_some() {
            profile.drape((from.0.y, to.0.y), radius, path);
        }
        path.push(to);
    }

    fn mean_rate(&self, costs: &CostField, from: MapPoint, to: MapPoint) -> f32 {
        if costs.blocking.is_none()
            && (costs.areas.as_ref()).is_some_and(|it| !it.may_cost_under([from.0, to.0]))
        {
            return 1.0;
        }
        let (line, mut surcharge) = (self.line(from, to), 0.0);
        // The cells of one level are priced together: this is where those so far begin, and their height.
        let mut run = None::<(f32, f32)>;
        let price = |(first, height): (f32, f32), last: f32| {
            let [from, to] = [first, last]
                .map(|it| line.at(it))
                .map(|at| MapPoint::new(at.x, height, at.y));
            (costs.mean_rate(from, to) - 1.0) * (last - first)
        };
        let end = self.cell_at(from).and_then(|cell| {
            self.walk(cell, line, |cell, first, last| {
                if let Some(ended) = run.take_if(|it| cell.level() != Some(it.1)) {
                    surcharge += price(ended, first);
                }
                match cell.level() {
                    Some(height) => _ = run.get_or_insert((first, height)),
                    None => {
                        surcharge +=
                            (rate_in(cell, costs, line.part(first, last)) - 1.0) * (last - first)
                    }
                }
                true
            })
        });
        let surcharge = surcharge + run.map_or(0.0, |it| price(it, 1.0));
        end.map_or_else(|| costs.mean_rate(from, to), |_| 1.0 + surcharge)
    }

    fn is_level(&self, from: MapPoint, to: MapPoint) -> bool {
        let is_level = |cell: Cell, _, _| cell.level().is_some_and(|y| (y - from.0.y).abs() < 1e-3);
        (self.cell_at(from))
            .and_then(|cell| self.walk(cell, self.line(from, to), is_level))
            .is_some()
    }

    fn floors(&self) -> Option<&Floors> {
        Some(self)
    }
}

impl Floors {
    /// The share of its clearance that a body at a point keeps from ledges: the roomy one, unless it
    /// is at a narrow place or already nearer.
    fn ledge_share_at(&self, cell: Cell, at: Vec2, clearance: f32) -> f32 {
        let (body, near) = (self.body(), self.clearance(cell));
        let mut berth = clearance * body.roomy_ledge_share;
        if body.roomy_ledge_share > body.ledge_share {
            let corners = near
                .corners
                .iter()
                .filter(|it| it.kind == HazardKind::Ledge);
            for corner in corners.filter(|it| it.at.distance(at) < 4.0 * clearance) {
                berth = berth.min(near.berth(corner, clearance, body));
            }
            for ledge in near
                .hazards_within(clearance)
                .filter(|it| it.kind == HazardKind::Ledge)
            {
                berth = berth.min(ledge.segment.distance_squared(at).sqrt());
            }
        }
        (berth / clearance).max(body.ledge_share)
    }
}

/// The costs of the areas on a cell.
pub(crate) fn zone_of(cell: Cell, costs: &CostField) -> Zone {
    let areas = costs.areas.as_ref().filter(|_| cell.is_by_area());
    areas.map_or(Zone::PLAIN, |areas| {
        let at = cell.middle();
        areas.zone_at(Vec3A::new(at.x, cell.ground(at).height, at.y))
    })
}

/// The mean cost of a unit of length, along a line in a cell.
pub(crate) fn rate_in(cell: Cell, costs: &CostField, line: Segment) -> f32 {
    if costs.blocking.is_none() && !cell.is_by_area() {
        return 1.0;
    }
    let point = |share: f32| {
        let at = line.at(share);
        MapPoint::new(at.x, cell.ground(at).height, at.y)
    };
    let count = cell
        .level()
        .map_or((line.length() / 4.0).ceil().max(1.0), |_| 1.0);
    let parts = (0..count as u32).map(|index| index as f32);
    parts
        .map(|it| costs.mean_rate(point(it / count), point((it + 1.0) / count)))
        .sum::<f32>()
        / count
}

fn level(offset: Vec2) -> Vec3A {
    Vec3A::new(offset.x, 0.0, offset.y)
}
