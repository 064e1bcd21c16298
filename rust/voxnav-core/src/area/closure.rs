//! The part of a map that is closed to one kind of agent.

use std::sync::Arc;

use glam::{DVec3, Vec3A, Vec4};
use smallvec::{SmallVec, smallvec};

use super::convex::height;
use super::{Access, Areas, Convex, Reach};
use crate::bake::Outline;

/// A polygon that reaches less far than this through a plane, in voxels, is not cut by it.
const GRAZE: f64 = 0.002;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Role {
    pub is_closed: bool,
    /// Whether it is one of those that the agent stays in.
    pub confines: bool,
}

/// Identifies a closure while its areas move. Agents with equal keys share their floor or their views.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClosureKey {
    closed: Vec<u64>,
    confining: Option<Vec<u64>>,
}

impl ClosureKey {
    /// Whether some areas include all that it names.
    pub fn is_of(&self, areas: &Areas) -> bool {
        let mut ids = self.closed.iter().chain(self.confining.iter().flatten());
        ids.all(|id| areas.get(*id).is_some())
    }
}

pub struct Closure {
    pub(super) areas: Arc<Areas>,
    pub(super) roles: Box<[Role]>,
    /// An open area changes nothing unless its priority is above this.
    lowest_closed: i32,
    pub key: ClosureKey,
}

type Planes = SmallVec<[Vec4; 6]>;

/// A closure within one box.
pub struct Local<'a> {
    pub(super) closure: &'a Closure,
    /// The solids that matter, each with its area and those of its planes that cut the box.
    pub(super) solids: SmallVec<[(u32, &'a Convex, Planes); 2]>,
}

impl Closure {
    /// `None` if nothing is closed.
    pub fn new(areas: &Arc<Areas>, access: &Access) -> Option<Self> {
        let roles = areas.iter().map(|area| Role {
            is_closed: access.rate(&area.params).is_none(),
            confines: access.stays_in(&area.params),
        });
        let roles: Box<[_]> = roles.collect();
        let those = |is_so: fn(&Role) -> bool| {
            let all = areas.iter().zip(&roles);
            all.filter(move |it| is_so(it.1)).map(|it| it.0)
        };
        let closed = || those(|role| role.is_closed);
        let key = ClosureKey {
            closed: closed().map(|it| it.id).collect(),
            confining: (access.is_confined())
                .then(|| those(|role| role.confines).map(|it| it.id).collect()),
        };
        let lowest_closed = closed().map(|it| it.params.priority).min();
        (lowest_closed.is_some() || access.is_confined()).then(|| Self {
            areas: areas.clone(),
            lowest_closed: lowest_closed.unwrap_or(i32::MAX),
            roles,
            key,
        })
    }

    pub fn is_confined(&self) -> bool {
        self.key.confining.is_some()
    }

    /// Whether the agent must stay in areas of which the map has none.
    pub fn leaves_nothing(&self) -> bool {
        self.key.confining.as_ref().is_some_and(Vec::is_empty)
    }

    /// Whether a point that these areas hold is closed.
    fn closes(&self, holding: impl Iterator<Item = u32> + Clone) -> bool {
        let role = |index: u32| self.roles[index as usize];
        self.is_confined() && !holding.clone().any(|it| role(it).confines)
            || (self.areas.counting(holding).iter()).any(|it| role(*it).is_closed)
    }

    pub fn holds(&self, at: Vec3A, reach: Reach) -> bool {
        self.closes(self.areas.holding(at, reach).iter().copied())
    }

    /// Whether any of a segment is closed.
    pub fn meets(&self, [from, to]: [Vec3A; 2], reach: Reach) -> bool {
        let line = Outline([from, to].map(Vec3A::as_dvec3)[..].into());
        let local = self.within((from.min(to), from.max(to)), reach);
        local.closed_parts(line).next().is_some()
    }

    pub fn within(&self, (low, high): (Vec3A, Vec3A), reach: Reach) -> Local<'_> {
        let (middle, half, mut solids) = (low.midpoint(high), (high - low) / 2.0, smallvec![]);
        self.areas.for_each_near((low, high), reach, |area, solid| {
            let matters = self.roles[area as usize] != Role::default()
                || self.areas.list[area as usize].params.priority > self.lowest_closed;
            let mut cutting = SmallVec::new();
            for plane in solid.planes.iter().map(|it| reach.widen(*it)) {
                let (centre, extent) = (height(plane, middle), Vec3A::from_vec4(plane).abs());
                if !matters || centre >= extent.dot(half) {
                    return;
                }
                cutting.extend((centre >= -extent.dot(half)).then_some(plane));
            }
            SmallVec::push(&mut solids, (area, solid, cutting));
        });
        Local {
            closure: self,
            solids,
        }
    }

    /// Boxes that hold every point at which two maps differ in their areas' shapes or in what is closed.
    pub fn differences(sides: [(&Areas, Option<&Self>); 2]) -> Vec<(Vec3A, Vec3A)> {
        let [own, its] = sides.map(|it| it.1.is_some_and(Self::is_confined));
        if own != its {
            return vec![(Vec3A::MIN, Vec3A::MAX)];
        }
        let mut boxes = Vec::new();
        for [own, its] in [sides, [sides[1], sides[0]]] {
            let role = |side: (&Areas, Option<&Self>), index: usize| {
                let priority = side.0.list[index].params.priority;
                side.1.map_or((Role::default(), priority), |it| {
                    (it.roles[index], priority)
                })
            };
            for (index, area) in own.0.iter().enumerate() {
                let is_same = its.0.index_of(area.id).is_some_and(|other| {
                    Arc::ptr_eq(&area.solids, &its.0.list[other].solids)
                        && role(own, index) == role(its, other)
                });
                let solids = area.solids.iter().filter(|_| !is_same);
                boxes.extend(solids.map(|it| (it.low, it.high)));
            }
        }
        boxes
    }
}

impl Local<'_> {
    /// Whether all of the box is closed, unless it may be only in part.
    pub fn all(&self) -> Option<bool> {
        let is_even = self.solids.iter().all(|it| it.2.is_empty());
        is_even.then(|| self.closure.closes(self.solids.iter().map(|it| it.0)))
    }

    pub(super) fn holds(&self, at: DVec3) -> bool {
        let is_behind = |plane: &Vec4| plane.as_dvec4().dot(at.extend(-1.0)) < 0.0;
        let holding = self.solids.iter().filter(|it| it.2.iter().all(is_behind));
        self.closure.closes(holding.map(|it| it.0))
    }

    /// The closed parts of a convex polygon in the box.
    pub fn closed_parts(&self, polygon: Outline) -> impl Iterator<Item = Outline> {
        let parts = self.split(polygon, usize::MAX).into_iter();
        parts.filter(|part| self.holds(middle(part)))
    }

    /// Divides a convex polygon into parts that are in or out of each solid but the one at `except`.
    pub(super) fn split(&self, polygon: Outline, except: usize) -> SmallVec<[Outline; 2]> {
        let mut parts: SmallVec<[Outline; 2]> = smallvec![polygon];
        let solids = self.solids.iter().enumerate();
        for (_, (.., planes)) in solids.filter(|it| it.0 != except && !it.1.2.is_empty()) {
            'parts: for whole in std::mem::take(&mut parts) {
                let (first, mut inside) = (parts.len(), whole.clone());
                for plane in planes.iter().map(|it| it.as_dvec4()) {
                    let height = |at: DVec3| plane.dot(at.extend(-1.0));
                    if inside.0.iter().all(|at| height(*at) <= GRAZE) {
                        continue;
                    } else if inside.0.iter().all(|at| height(*at) >= -GRAZE) {
                        parts.truncate(first);
                        parts.push(whole);
                        continue 'parts;
                    }
                    parts.push(inside.under(|at| -height(at)));
                    inside = inside.under(height);
                }
                parts.push(inside);
            }
        }
        parts
    }
}

pub(super) fn middle(polygon: &Outline) -> DVec3 {
    polygon.0.iter().sum::<DVec3>() / polygon.0.len() as f64
}
