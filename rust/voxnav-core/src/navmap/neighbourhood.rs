//! What a map knows of the maps round it: which one serves in its place, which others its paths may
//! lead into, and what its searches should wait for.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;

use super::{Coverage, NavMap};
use crate::area::Access;
use crate::bake::Bounds;
use crate::plan::ManualLink;
use crate::request::{BodySize, GridType};
use crate::voxel::WorldPoint;

#[derive(Clone, Default)]
pub(super) struct Neighbourhood {
    joint: Option<NavMap>,
    atlas: Option<Arc<Atlas>>,
    awaited: Awaited,
    /// Whether a map that may join this one has yet to be baked.
    expects_neighbour: bool,
}

/// What searches that can wait do wait for.
#[derive(Clone, Default)]
pub(crate) enum Awaited {
    #[default]
    Nothing,
    /// The map's joint is being made.
    Joint,
    /// Those that begin or end in these boxes of map space, which are about to be baked.
    Boxes(Arc<[Bounds]>),
}

/// Maps that touch or are linked, but are no parts of one joint.
pub struct Atlas {
    pub charts: Vec<Chart>,
    /// The links of the scene.
    pub links: Arc<[ManualLink]>,
    portals: Mutex<Vec<(PortalKey, Portals)>>,
}

/// Each portal's point on the two charts.
type Portals = Arc<[[Vec3; 2]]>;

/// All that the portals between two charts depend on.
#[derive(PartialEq)]
pub struct PortalKey {
    pub charts: [usize; 2],
    pub thorough: bool,
    pub size: BodySize,
    pub grid_type: GridType,
    pub access: Access,
}

impl Atlas {
    /// The most lists of portals that are kept.
    const MOST_KEPT: usize = 2048;

    pub fn new(charts: Vec<Chart>, links: Arc<[ManualLink]>) -> Self {
        Self {
            charts,
            links,
            portals: Mutex::default(),
        }
    }

    pub fn known_portals(&self, key: &PortalKey) -> Option<Portals> {
        let all = self.portals.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().find(|it| it.0 == *key).map(|it| it.1.clone())
    }

    pub fn remember_portals(&self, key: PortalKey, portals: Portals) {
        let all = &mut *self.portals.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|it| it.0 != key);
        all.drain(..all.len().saturating_sub(Self::MOST_KEPT));
        all.push((key, portals));
    }
}

/// One map of an atlas. It may be a joint.
pub struct Chart {
    pub nav_map: NavMap,
    /// Its members, each with the number by which answers name it.
    pub boxes: Vec<(u64, Coverage)>,
}

impl Chart {
    /// The member that is nearest to a point, and its distance in metres.
    pub fn nearest(&self, point: Vec3) -> Option<(u64, &Coverage, f64)> {
        let all = self
            .boxes
            .iter()
            .map(|(id, it)| (*id, it, it.distance(point)));
        all.min_by(|a, b| a.2.total_cmp(&b.2))
    }
}

impl NavMap {
    /// The map that answers for this one: its joint, or else itself.
    pub fn serving(&self) -> Self {
        self.neighbourhood().joint.as_ref().unwrap_or(self).clone()
    }

    /// As [`Self::serving`], but for a point that lies outside that map, the voxel map of its atlas that holds the point.
    pub fn serving_at(&self, point: WorldPoint) -> Self {
        let own = self.serving();
        let Some(atlas) = self.atlas() else {
            return own;
        };
        let holders = atlas.charts.iter().filter(|it| {
            it.nav_map.kind() == own.kind() && it.nearest(point.0).is_some_and(|it| it.2 == 0.0)
        });
        holders
            .min_by_key(|it| !it.nav_map.is(&own))
            .map_or(own, |it| it.nav_map.clone())
    }

    pub(crate) fn atlas(&self) -> Option<Arc<Atlas>> {
        self.neighbourhood().atlas.clone()
    }

    /// Whether other maps have, or may soon have, a part in its answers.
    pub fn has_neighbours(&self) -> bool {
        let own = self.neighbourhood();
        own.joint.is_some()
            || own.atlas.is_some()
            || own.expects_neighbour
            || matches!(own.awaited, Awaited::Joint)
    }

    /// Whether a search between some points should wait.
    pub(crate) fn awaits(&self, points: &[WorldPoint]) -> bool {
        let awaited = self.neighbourhood().awaited.clone();
        match awaited {
            Awaited::Nothing => false,
            Awaited::Joint => true,
            Awaited::Boxes(boxes) => {
                (self.status().filter(|_| !boxes.is_empty())).is_some_and(|status| {
                    let mut points = points
                        .iter()
                        .map(|it| status.placement.to_map(*it).0.as_dvec3());
                    points.any(|at| boxes.iter().any(|it| it.overlaps(Bounds::new(at, at))))
                })
            }
        }
    }

    pub(crate) fn expects_neighbour(&self) -> bool {
        self.neighbourhood().expects_neighbour
    }

    pub(crate) fn set_awaited(&self, awaited: Awaited) {
        self.neighbourhood_mut().awaited = awaited;
    }

    /// Whoever holds something of the map that served until now finds that out of date.
    pub(crate) fn set_joint(&self, joint: Option<&NavMap>, is_awaited: bool) {
        let before = self.serving();
        let own = &mut *self.neighbourhood_mut();
        own.joint = joint.cloned();
        if is_awaited || matches!(own.awaited, Awaited::Joint) {
            own.awaited = if is_awaited {
                Awaited::Joint
            } else {
                Awaited::Nothing
            };
        }
        if !before.is(joint.unwrap_or(self)) {
            before.outdate();
        }
    }

    pub(crate) fn set_atlas(&self, atlas: Option<Arc<Atlas>>, expects_neighbour: bool) {
        let own = &mut *self.neighbourhood_mut();
        (own.atlas, own.expects_neighbour) = (atlas, expects_neighbour);
    }

    /// Lets go of all other maps, some of which may hold this one.
    pub(crate) fn leave_neighbours(&self) {
        self.set_joint(None, false);
        self.set_atlas(None, false);
        self.set_voxel_neighbours(Vec::new());
    }
}
