//! Reads the whole of a Terrain3D node through its scripting API, as of its version 1.0. By default it has
//! colliders only round the camera.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec2, Vec3Swizzles};
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use voxnav_core::bake::{Bounds, Collider, HeightMap, Shape};

use super::findings::Findings;
use crate::support::node_ref::NodeRef;

/// The signals of its data that tell of other heights, holes or regions.
pub(super) const SIGNALS: [&str; 3] = [
    "height_maps_changed",
    "control_maps_changed",
    "region_map_changed",
];
/// `Terrain3DRegion.TYPE_HEIGHT` and `TYPE_CONTROL`.
const MAP_TYPES: [i64; 2] = [0, 1];
/// The bit of a control map's pixel that marks a hole.
const HOLE: u32 = 1 << 2;
/// The most cells along the side of the patch that one step reads.
const PATCH: i32 = 256;

/// A script that extends the class counts too, and so does one that has its methods.
pub fn is_terrain(node: &Node) -> bool {
    ["get_vertex_spacing", "get_region_size", "get_data"]
        .into_iter()
        .all(|it| node.has_method(it))
}

pub(super) fn data_of(terrain: &Gd<Node>) -> Option<Gd<Object>> {
    let data: Gd<Object> = terrain.clone().call("get_data", &[]).try_to().ok()?;
    ["get_region_locations", "get_region"]
        .into_iter()
        .all(|it| data.has_method(it))
        .then_some(data)
}

/// The bytes of a region's heights and of its control map.
struct Region([PackedByteArray; 2]);

impl Region {
    /// `None` if there is no region there, or it has no heights.
    fn read(data: &mut Gd<Object>, at: IVec2, side: i32) -> Option<Self> {
        let region = data.call("get_region", vslice![Vector2i::from_array(at.into())]);
        let mut region = region
            .try_to::<Gd<Object>>()
            .ok()
            .filter(|it| it.has_method("get_map"))?;
        let maps = MAP_TYPES.map(|kind| {
            let image = region
                .call("get_map", vslice![kind])
                .try_to::<Gd<Image>>()
                .ok();
            let image = image.filter(|it| {
                it.get_format() == Format::RF && it.get_size() == Vector2i::splat(side)
            });
            image.map(|it| it.get_data()).unwrap_or_default()
        });
        (!maps[0].is_empty()).then_some(Self(maps))
    }
}

pub(super) struct TerrainPatches {
    terrain: NodeRef<Node>,
    /// The vertices along a region's side, and the metres between two.
    side: i32,
    spacing: f64,
    regions: Vec<IVec2>,
    /// The first vertex of each patch that has yet to be read.
    patches: Vec<IVec2>,
}

impl TerrainPatches {
    /// `None` if the terrain is not to be baked, or can't be read.
    pub fn of(terrain: &Gd<Node>, findings: &mut Findings) -> Option<Self> {
        let layers = terrain
            .get("collision_layer")
            .try_to::<i64>()
            .map_or(1, |it| it as u32);
        if layers & findings.filter.mask == 0 {
            return None;
        }
        let patches = Self::new(terrain);
        findings
            .found
            .warnings
            .extend(patches.is_none().then(|| unreadable(terrain)));
        patches
    }

    fn new(terrain: &Gd<Node>) -> Option<Self> {
        let number = |method: &str| {
            terrain
                .clone()
                .call(method, &[])
                .try_to_relaxed::<f64>()
                .ok()
        };
        let side = number("get_region_size").filter(|it| (1.0..=8192.0).contains(it))? as i32;
        let locations = data_of(terrain)?.call("get_region_locations", &[]);
        let locations = locations.try_to::<AnyArray>().ok()?;
        let mut regions: Vec<IVec2> = (locations.iter_shared())
            .filter_map(|it| Some(it.try_to::<Vector2i>().ok()?.to_array().into()))
            .filter(|it: &IVec2| it.abs().max_element() < 1 << 16)
            .collect();
        regions.sort_unstable_by_key(IVec2::to_array);
        let starts = || (0..side).step_by(PATCH as usize);
        let within = || starts().flat_map(|x| starts().map(move |z| IVec2::new(x, z)));
        Some(Self {
            terrain: NodeRef::to(terrain),
            side,
            spacing: number("get_vertex_spacing").filter(|it| *it > 0.0)?,
            patches: regions
                .iter()
                .flat_map(|at| within().map(move |it| *at * side + it))
                .collect(),
            regions,
        })
    }

    /// Returns false once there is nothing left to do.
    pub fn step(&mut self, findings: &mut Findings) -> bool {
        let Some((first, terrain)) = self.patches.pop().zip(self.terrain.get()) else {
            return false;
        };
        let cells = (self.side - first.rem_euclid(IVec2::splat(self.side)))
            .min_element()
            .min(PATCH);
        let corners =
            [first, first + cells].map(|it| (it.as_dvec2() * self.spacing).extend(0.0).xzy());
        let own = Bounds::new(corners[0].with_y(-1e6), corners[1].with_y(1e6))
            .transformed(findings.then_from_now);
        if findings.terrain_bounds.is_some_and(|it| !it.overlaps(own)) {
            return true;
        }
        match data_of(&terrain).and_then(|data| self.heights(data, first, cells)) {
            Some(heights) => {
                // Terrain3D stays at the world's origin, wherever its node is. The turn gives the
                // cells the same diagonals as its mesh.
                let centre = (first.as_dvec2() + f64::from(cells) / 2.0) * self.spacing;
                let pose = DAffine3::from_translation(centre.extend(0.0).xzy())
                    * DAffine3::from_rotation_y(FRAC_PI_2)
                    * DAffine3::from_scale(DVec3::splat(self.spacing).with_y(1.0));
                let collider = Collider::new(Arc::new(Shape::HeightMap(heights)), pose);
                let placed = findings.placed(Some(terrain), DAffine3::IDENTITY, vec![collider]);
                findings.found.colliders.extend(placed);
            }
            None => findings.found.warnings.push(unreadable(&terrain)),
        }
        true
    }

    /// A patch's last vertices are the next region's first. With no region there, they repeat the edge.
    fn heights(&self, mut data: Gd<Object>, first: IVec2, cells: i32) -> Option<HeightMap> {
        let side = IVec2::splat(self.side);
        let (own, start) = (first.div_euclid(side), first.rem_euclid(side));
        let regions = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| {
            let exists = self
                .regions
                .binary_search_by_key(&(own + step).to_array(), IVec2::to_array)
                .is_ok();
            exists
                .then(|| Region::read(&mut data, own + step, self.side))
                .flatten()
        });
        let maps = regions.each_ref().map(|it| {
            Some(
                it.as_ref()?
                    .0
                    .each_ref()
                    .map(|it| it.as_slice().as_chunks::<4>().0),
            )
        });
        let own_maps = maps[0]?;
        let height = |at: IVec2| {
            let beyond = at / side;
            let ([heights, control], at) = match maps[(beyond.x + 2 * beyond.y) as usize] {
                Some(maps) => (maps, at % side),
                None => (own_maps, at.min(side - 1)),
            };
            let index = (at.x + at.y * self.side) as usize;
            match control
                .get(index)
                .is_some_and(|it| u32::from_le_bytes(*it) & HOLE != 0)
            {
                true => f32::NAN,
                false => f32::from_le_bytes(heights[index]),
            }
        };
        let turned =
            (0..=cells).flat_map(|x| (0..=cells).rev().map(move |z| start + IVec2::new(x, z)));
        HeightMap::new(
            cells as usize + 1,
            cells as usize + 1,
            turned.map(height).collect(),
        )
    }
}

fn unreadable(terrain: &Gd<Node>) -> String {
    format!(
        "The heights of \"{}\" can't be read with the API of Terrain3D 1.0. Update Terrain3D, or add the \
         heights with add_source_heights().",
        terrain.get_name()
    )
}
