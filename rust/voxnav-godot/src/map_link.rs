//! An agent's hold on a mapper of either kind.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::World3D;
use godot::prelude::*;
use voxnav_core::query::NavMap;

use crate::height_mapper::{self, NavHeightMapper3D};
use crate::mapper::{self, NavigationMapper3D};
use crate::node_ref::NodeRef;
use crate::path_settings::{NavPathSettings, Options};
use crate::{link, map_data};

/// What a mapper's site was last refreshed for, by an agent: an epoch, and the mapper's global transform.
/// The mapper clears it when it changes in a way that neither shows.
pub type Seen = Rc<Cell<Option<(u64, Transform3D)>>>;

/// How well a mapper suits a request. The least is best.
pub type Rank = (bool, [u64; 2]);

/// A mapper and its site. The site outlives the node, and then answers that it is gone.
#[derive(Clone)]
pub struct MapLink {
    node: NodeRef<Node3D>,
    seen: Seen,
    id: InstanceId,
    nav_map: NavMap,
}

/// A mapper that has a map, or will have, comes first. Then the one that holds the start, and then the target.
pub fn rank(has_map: bool, distances: [f64; 2]) -> Rank {
    // Distances are not negative, so their bits sort as they do.
    (!has_map, distances.map(f64::to_bits))
}

impl MapLink {
    /// `None` for a node that is no mapper.
    pub fn to(node: Gd<Node3D>) -> Option<Self> {
        match node.try_cast::<NavigationMapper3D>() {
            Ok(mapper) => Some(Self::to_voxels(mapper)),
            Err(node) => node.try_cast().ok().map(Self::to_heights),
        }
    }

    fn to_voxels(mut mapper: Gd<NavigationMapper3D>) -> Self {
        let served = mapper.bind_mut().serve();
        Self::new(mapper.upcast(), served)
    }

    fn to_heights(mut mapper: Gd<NavHeightMapper3D>) -> Self {
        let served = mapper.bind_mut().serve();
        Self::new(mapper.upcast(), served)
    }

    fn new(node: Gd<Node3D>, (nav_map, seen): (NavMap, Seen)) -> Self {
        Self {
            id: node.instance_id(),
            node: NodeRef::to(&node),
            seen,
            nav_map,
        }
    }

    /// Each voxel mapper that is in the tree, with its world.
    pub fn all_in_worlds() -> Vec<(InstanceId, Self)> {
        let in_tree = mapper::MAPPERS.nodes().filter(|node| node.is_inside_tree());
        in_tree
            .filter_map(|node| Some((node.get_world_3d()?.instance_id(), Self::to_voxels(node))))
            .collect()
    }

    /// The mapper of a world that ranks best. Voxels win a tie.
    pub fn best_for(world: &Gd<World3D>, from: Vector3, to: Vector3) -> Option<Self> {
        let is_here = |node: &Gd<NavHeightMapper3D>| {
            node.is_inside_tree() && node.get_world_3d().as_ref() == Some(world)
        };
        let heights = height_mapper::MAPPERS
            .nodes()
            .filter(is_here)
            .min_by_key(|node| node.bind().rank(from, to));
        match (NavigationMapper3D::best_for(world, from, to), heights) {
            (Some(voxels), Some(heights))
                if heights.bind().rank(from, to) < voxels.bind().rank(from, to) =>
            {
                Some(Self::to_heights(heights))
            }
            (Some(voxels), _) => Some(Self::to_voxels(voxels)),
            (None, heights) => heights.map(Self::to_heights),
        }
    }

    /// Whether a point is in the mapper's volume, or over its grid.
    pub fn holds(&self, point: Vector3) -> bool {
        let Some(node) = self.valid_node() else {
            return false;
        };
        let (_, [distance, _]) = match_class! { node,
            mapper @ NavigationMapper3D => mapper.bind().rank(point, point),
            mapper @ NavHeightMapper3D => mapper.bind().rank(point, point),
            _ => return false,
        };
        f64::from_bits(distance) < 1e-3
    }

    pub fn id(&self) -> InstanceId {
        self.id
    }

    pub fn valid_node(&self) -> Option<Gd<Node3D>> {
        self.node.get()
    }

    pub fn nav_map(&self) -> &NavMap {
        &self.nav_map
    }

    /// The options of a request with these settings, or with the mapper's default ones.
    pub fn options(map: Option<&Self>, settings: Option<&Gd<NavPathSettings>>) -> Options {
        let default = || {
            map?.valid_node()?
                .get("default_settings")
                .try_to::<Gd<NavPathSettings>>()
                .ok()
        };
        Options::of(settings.cloned().or_else(default).as_ref())
    }

    /// Tells the site of a move or a new map since it was last told.
    pub fn refresh(&self) {
        // Every agent asks several times in a tick, and borrowing the mapper and its data takes far longer than this.
        let epoch = map_data::epoch() + link::revision();
        let now = self
            .node
            .peek()
            .filter(|node| node.is_inside_tree())
            .map(|node| (epoch, node.get_global_transform()));
        if self.seen.replace(now) != now || now.is_none() {
            self.valid_node().and_then(Self::to);
        }
    }
}
