//! Finds bodies by shape queries that work round how those fail silently.
//!
//! - A box that wholly contains a one-sided mesh misses it if the box's centre is behind the faces.
//!   So each tile is asked for with eight large boxes, centred beyond its corners.
//! - GodotPhysics looks at no more than 2,048 shapes, before it applies the mask and the
//!   exclusions. So a crowded tile is split.
//! - Jolt gives a hit for each triangle, so one mesh can fill the results. So a query is repeated,
//!   without the bodies that are known, until it finds nothing.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DVec3};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{BoxShape3D, PhysicsServer3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;
use voxnav_core::bake::Bounds;

use super::filter::is_never_baked;
use super::findings::Findings;
use super::terrain3d;
use super::tree_walk::TreeWalk;
use crate::support::convert;

/// A tile is split if one query's box holds this many shapes. The limit is well under 2,048,
/// because each shape is counted at only one point.
const CROWDED: usize = 1400;

/// A tile whose longest side is under this, in metres, is never split.
const SMALLEST_TILE: f64 = 0.5;

const MOST_RESULTS: i32 = 512;

/// A box in the region's space, where a unit is a metre.
#[derive(Clone)]
struct Tile {
    bounds: Bounds,
    /// The number of corners that have been queried.
    corners_done: usize,
    /// The nearby points among the first `crowd_seen` of the findings' `crowd`.
    crowd: Vec<DVec3>,
    crowd_seen: usize,
}

impl Tile {
    fn query_box(&self, corner: usize) -> Bounds {
        let centre = self.bounds.centre().lerp(self.bounds.corner(corner), 1.05);
        let half = self.bounds.size() * 1.05;
        Bounds::new(centre - half, centre + half)
    }

    fn is_crowded(&self) -> bool {
        let count = |bounds: Bounds| {
            self.crowd
                .iter()
                .filter(|at| bounds.overlaps(Bounds::new(**at, **at)))
                .count()
        };
        self.bounds.size().max_element() > SMALLEST_TILE
            && (0..8).any(|corner| count(self.query_box(corner)) >= CROWDED)
    }

    /// The tile's two halves along its longest side.
    fn halves(mut self) -> [Self; 2] {
        let axis = self.bounds.size().max_position();
        let middle = self.bounds.centre()[axis];
        self.corners_done = 0;
        let mut halves = [self.clone(), self];
        (halves[0].bounds.high[axis], halves[1].bounds.low[axis]) = (middle, middle);
        halves
    }
}

pub(super) struct SpaceScan {
    world_from_region: DAffine3,
    tiles: Vec<Tile>,
    query: Gd<PhysicsShapeQueryParameters3D>,
    probe: Gd<BoxShape3D>,
    /// How many of the known bodies the query excludes.
    excluded: usize,
    /// Whether to read bodies that have nodes too, because no tree walk has found them.
    wants_nodes: bool,
    most_results: i32,
}

impl SpaceScan {
    pub fn new(region: DAffine3) -> Self {
        let DMat3 {
            x_axis,
            y_axis,
            z_axis,
        } = region.matrix3;
        let half = DVec3::new(x_axis.length(), y_axis.length(), z_axis.length());
        let (x, y) = (x_axis / half.x, y_axis / half.y);
        let (mut query, probe) = (
            PhysicsShapeQueryParameters3D::new_gd(),
            BoxShape3D::new_gd(),
        );
        query.set_shape(&probe);
        Self {
            // A box is its own mirror image, and a query must not be mirrored.
            world_from_region: DAffine3::from_mat3_translation(
                DMat3::from_cols(x, y, x.cross(y)),
                region.translation,
            ),
            tiles: vec![Tile {
                bounds: Bounds::new(-half, half),
                corners_done: 0,
                crowd: Vec::new(),
                crowd_seen: 0,
            }],
            query,
            probe,
            excluded: 0,
            wants_nodes: false,
            most_results: MOST_RESULTS,
        }
    }

    pub fn with_nodes(self) -> Self {
        Self {
            wants_nodes: true,
            ..self
        }
    }

    pub fn with_results(self, most_results: i32) -> Self {
        Self {
            most_results,
            ..self
        }
    }

    /// Returns false once there is nothing left to do.
    pub fn step(&mut self, findings: &mut Findings) -> bool {
        let wants_nodes = self.wants_nodes;
        self.step_with(findings, |body, owner, findings| {
            add_body(body, owner, wants_nodes, findings)
        })
    }

    /// As [`Self::step`]. `on_body` gets each body that is new to `findings`, with its owner, and must have it met.
    pub fn step_with(
        &mut self,
        findings: &mut Findings,
        on_body: impl FnMut(Rid, Option<Gd<Node>>, &mut Findings),
    ) -> bool {
        let Some(mut tile) = self.tiles.pop() else {
            return false;
        };
        let region_from_world = self.world_from_region.inverse();
        let news = findings.crowd[tile.crowd_seen..].iter();
        tile.crowd
            .extend(news.map(|at| region_from_world.transform_point3(*at)));
        tile.crowd_seen = findings.crowd.len();
        if tile.corners_done % 8 == 0 {
            let reach = tile.query_box(0).union(tile.query_box(7));
            tile.crowd
                .retain(|at| reach.overlaps(Bounds::new(*at, *at)));
            if tile.is_crowded() {
                self.tiles.extend(tile.halves());
                return true;
            }
        }
        if tile.corners_done < 8 {
            let found_more = self.ask(tile.query_box(tile.corners_done), findings, on_body);
            tile.corners_done += usize::from(!found_more);
            self.tiles.push(tile);
        }
        true
    }

    /// Queries one box, and returns whether it found a new body.
    fn ask(
        &mut self,
        bounds: Bounds,
        findings: &mut Findings,
        mut on_body: impl FnMut(Rid, Option<Gd<Node>>, &mut Findings),
    ) -> bool {
        let Some(mut state) = findings.world.get_direct_space_state() else {
            return false;
        };
        let size = convert::vector(bounds.size().as_vec3());
        if self.probe.get_size() != size {
            self.probe.set_size(size);
            // With physics on its own thread the new size is only queued, until a getter flushes it.
            PhysicsServer3D::singleton().shape_get_data(self.probe.get_rid());
        }
        if std::mem::replace(&mut self.excluded, findings.known.len()) != findings.known.len() {
            self.query.set_exclude(&findings.known);
        }
        let now_from_region = findings.then_from_now.inverse() * self.world_from_region;
        let transform =
            convert::transform(now_from_region * DAffine3::from_translation(bounds.centre()));
        self.query.set_transform(transform.orthonormalized());
        let hits = state
            .intersect_shape_ex(&self.query)
            .max_results(self.most_results)
            .done();
        for hit in hits.iter_shared() {
            if let Some(body) = hit.get("rid").and_then(|rid| rid.try_to().ok())
                && !findings.knows(body)
            {
                let owner = hit.get("collider").and_then(|owner| owner.try_to().ok());
                on_body(body, owner, findings);
            }
        }
        findings.known.len() > self.excluded
    }
}

/// `owner` is the node that the body names as its own, as a terrain plugin's bodies do.
fn add_body(body: Rid, owner: Option<Gd<Node>>, wants_nodes: bool, findings: &mut Findings) {
    let is_a = |class| owner.as_ref().is_some_and(|owner| owner.is_class(class));
    let is_excluded = findings.filter.excludes_under(owner.clone());
    let is_node = is_a("CollisionObject3D") || is_a("CSGShape3D");
    if wants_nodes
        && is_node
        && let Some(node) = owner.clone().and_then(|owner| owner.try_cast().ok())
    {
        TreeWalk::default().visit(node, is_excluded, findings);
    }
    // After a tree walk, an unknown node was added too late, and a GridMap was already read
    // from its cells, as a Terrain3D is from its heights. A soft body has no shapes.
    if !findings.meet(body)
        || is_node
        || is_a("SoftBody3D")
        || is_a("GridMap") && !wants_nodes
        || owner.as_ref().is_some_and(|it| terrain3d::is_terrain(it))
    {
        return;
    }
    let is_baked =
        findings.accepts(body) && !is_excluded && !owner.as_ref().is_some_and(is_never_baked);
    if let Ok(transform) = PhysicsServer3D::singleton()
        .body_get_state(body, BodyState::TRANSFORM)
        .try_to()
    {
        let colliders = findings.read_body(body, transform, &HashMap::new(), |_| is_baked);
        findings.found.colliders.extend(colliders);
    }
}
