//! What a map knows of the maps round it: which one serves in its place, which others its paths may
//! lead into, and what its searches should wait for.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;

use super::Coverage;
use crate::area::Access;
use crate::bake::Bounds;
use crate::plan::ManualLink;
use crate::request::{BodySize, GridType};

/// `Map` is the handle to a map, which holds its neighbourhood in turn.
pub(super) struct Neighbourhood<Map> {
    pub joint: Option<Map>,
    pub atlas: Option<Arc<Atlas<Map>>>,
    pub awaited: Awaited,
    /// Whether a map that may join this one has yet to be baked.
    pub expects_neighbour: bool,
    /// The voxel maps that stand on a height grid.
    pub voxel_maps: Vec<(Map, Coverage)>,
}

impl<Map> Default for Neighbourhood<Map> {
    fn default() -> Self {
        Self {
            joint: None,
            atlas: None,
            awaited: Awaited::Nothing,
            expects_neighbour: false,
            voxel_maps: Vec::new(),
        }
    }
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
pub struct Atlas<Map> {
    pub charts: Vec<Chart<Map>>,
    /// The links of the scene.
    pub links: Arc<[ManualLink]>,
    /// Whether some chart may lack solids that it will soon have.
    pub is_awaited: bool,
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

impl<Map> Atlas<Map> {
    /// The most lists of portals that are kept.
    const MOST_KEPT: usize = 2048;

    pub fn new(charts: Vec<Chart<Map>>, links: Arc<[ManualLink]>, is_awaited: bool) -> Self {
        Self {
            charts,
            links,
            is_awaited,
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
pub struct Chart<Map> {
    pub nav_map: Map,
    /// Its members, each with the number by which answers name it.
    pub boxes: Vec<(u64, Coverage)>,
    /// Whether a member is a saved map that has yet to be given the solids round its level.
    pub is_unchecked: bool,
}

impl<Map> Chart<Map> {
    /// The member that is nearest to a point, and its distance in metres.
    pub fn nearest(&self, point: Vec3) -> Option<(u64, &Coverage, f64)> {
        let all = self
            .boxes
            .iter()
            .map(|(id, it)| (*id, it, it.distance(point)));
        all.min_by(|a, b| a.2.total_cmp(&b.2))
    }
}
