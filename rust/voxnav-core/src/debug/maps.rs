//! Debug meshes of voxels, cells and height grids. Each is in its own map's space.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glam::{DAffine3, IVec2, IVec3, Vec2, Vec3, Vec3Swizzles, Vec4};
use rustc_hash::FxHashMap;

use super::faces::FaceMesher;
use super::{DebugColor, DebugMesh, Face};
use crate::bake::{Bounds, Cancelled, Progress};
use crate::places::CellInfo;
use crate::request::GridType;
use crate::terrain::Terrain;
use crate::view::{ComponentId, View};
use crate::voxel::{BitGrid, Brick, Dimensions, Voxel, box_coords};

/// The most tiles along a side of a height grid. On a larger grid, each tile covers several cells.
const MOST_TILES: i32 = 256;

/// Limits drawing to some layers of voxels perpendicular to an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slice {
    pub axis: usize,
    /// The slice's position along the axis, from 0 to 1.
    pub position: f32,
    pub thickness: i32,
}

/// The voxels that are drawn.
#[derive(Clone, Copy)]
pub(super) struct Window {
    low: IVec3,
    high: IVec3,
    pub is_slice: bool,
}

impl Window {
    pub fn new(slice: Option<Slice>, dimensions: Dimensions) -> Self {
        let (mut low, mut high) = (IVec3::ZERO, dimensions.size() - 1);
        if let Some(Slice {
            axis,
            position,
            thickness,
        }) = slice
        {
            let spare = (high[axis] + 1 - thickness).max(0);
            low[axis] = (position * spare as f32).round() as i32;
            high[axis] = high[axis].min(low[axis] + thickness - 1);
        }
        let is_slice = slice.is_some();
        Self {
            low,
            high,
            is_slice,
        }
    }

    pub fn shows(self, point: Vec3) -> bool {
        let voxel = point.floor().as_ivec3();
        !self.is_slice || (voxel.cmpge(self.low) & voxel.cmple(self.high)).all()
    }
}

pub fn blocked(
    solid: &BitGrid,
    slice: Option<Slice>,
    progress: &Progress,
) -> Result<DebugMesh, Cancelled> {
    let Window { low, high, .. } = Window::new(slice, solid.dimensions());
    let mesher = FaceMesher {
        window: (low, high),
        color: &|_| DebugColor::BLOCKED,
        has_walls: true,
        pitch: 1.0,
        progress,
    };
    Ok(DebugMesh {
        faces: mesher.faces(&|at| *solid.brick(at))?,
        ..DebugMesh::default()
    })
}

/// The borders of the space in which a flyer's centre may be, with a colour for each island. A slice also shows which
/// cells are wholly free, if the grid uses them.
pub(super) fn travelable(
    view: &View,
    grid: GridType,
    window: Window,
    progress: &Progress,
) -> Result<DebugMesh, Cancelled> {
    let (regions, dimensions) = (view.regions(), view.dimensions());
    let has_cells = grid == GridType::LowLod || grid == GridType::Hybrid && window.is_slice;
    let whole = |at: IVec3| {
        let [low, high] = [at * 8, (at * 8 + 7).min(dimensions.size() - 1)]
            .map(|voxel| regions.cell_of(Voxel(voxel)).0);
        let cells = box_coords(low, high)
            .map(crate::voxel::Cell)
            .filter(|cell| has_cells && regions.is_whole(*cell));
        cells
            .map(|cell| regions.cell_bounds(cell))
            .fold(Brick::EMPTY, |all, (low, high)| {
                all | Brick::filled(low.0 - at * 8, high.0 - at * 8)
            })
    };
    let ranks = island_ranks(view, progress)?;
    let color = |voxel: IVec3| {
        let rank = ranks.get(&view.place(Voxel(voxel)).label);
        DebugColor::of_island(rank.copied().unwrap_or(ranks.len())).faded(0.2)
    };
    let mesher = FaceMesher {
        window: (window.low, window.high),
        color: &color,
        has_walls: window.is_slice,
        pitch: regions.layout().lod_ratio() as f32,
        progress,
    };
    let mut faces = mesher.faces(&whole)?;
    if grid != GridType::LowLod {
        let mesher = FaceMesher {
            pitch: 1.0,
            ..mesher
        };
        faces.extend(mesher.faces(&|at| !*view.blocked().brick(at) & !whole(at))?);
    }
    Ok(DebugMesh {
        faces,
        ..DebugMesh::default()
    })
}

/// Each island's place in the order of size, judged by one voxel of each brick.
fn island_ranks(
    view: &View,
    progress: &Progress,
) -> Result<FxHashMap<ComponentId, usize>, Cancelled> {
    let (mut sizes, last) = (BTreeMap::<_, u32>::new(), view.dimensions().size() - 1);
    for at in box_coords(IVec3::ZERO, last >> 3) {
        progress.check()?;
        let free = !*view.blocked().brick(at) & BitGrid::inside(view.dimensions(), at);
        if let Some(voxel) = free.ones().next() {
            *sizes
                .entry(view.place(Voxel(at * 8 + voxel)).label)
                .or_default() += 1;
        }
    }
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_by_key(|(_, size)| Reverse(*size));
    Ok(sizes.into_iter().map(|it| it.0).zip(0..).collect())
}

/// A voxel, its cell of `side` voxels, and the cell's portals.
pub fn cell(voxel: Voxel, info: &CellInfo, side: i32) -> DebugMesh {
    let voxels = |low: IVec3, high: IVec3| Bounds::new(low.as_dvec3(), (high + 1).as_dvec3());
    let (mut mesh, own) = (
        DebugMesh::default(),
        voxels(info.cell.0 * side, (info.cell.0 + 1) * side - 1),
    );
    for (_, portal) in &info.portals {
        // A portal's voxels are in the next cell. Draw it on the face between the two cells.
        let Bounds { low, high } = voxels(portal.low.0, portal.high.0);
        let face = Bounds::new(low.clamp(own.low, own.high), high.clamp(own.low, own.high));
        mesh.block(face, DAffine3::IDENTITY, DebugColor::CROSSING.faded(0.25));
        mesh.outline(face, DAffine3::IDENTITY, DebugColor::CROSSING.faded(3.0));
    }
    mesh.outline(own.grown(0.05), DAffine3::IDENTITY, DebugColor::TEST);
    mesh.block(
        voxels(voxel.0, voxel.0),
        DAffine3::IDENTITY,
        if info.region.is_some() {
            DebugColor::TRAVELABLE
        } else {
            DebugColor::BLOCKED
        }
        .faded(3.0),
    );
    mesh
}

/// A tile at each cell's highest ground, coloured from blue (lowest) to red (highest), or grey if
/// the cell is closed.
pub fn heights(terrain: &Terrain) -> DebugMesh {
    const HEAT: [Vec4; 4] = [
        Vec4::new(0.2, 0.4, 0.9, 0.5),
        Vec4::new(0.2, 0.8, 0.5, 0.5),
        Vec4::new(1.0, 0.85, 0.3, 0.5),
        Vec4::new(1.0, 0.25, 0.2, 0.5),
    ];
    let (lattice, heights) = (terrain.lattice(), terrain.heights());
    let stride = (lattice.count - 1) / MOST_TILES + 1;
    let square =
        |low: IVec2, high: IVec2| box_coords(low.extend(0), high.extend(0)).map(IVec3::truncate);
    let tile = |tile: IVec2| {
        let (low, high) = (
            tile * stride,
            ((tile + 1) * stride - 1).min(lattice.all().1),
        );
        let height = square(low, high)
            .map(|cell| heights.at(cell))
            .reduce(f32::max)
            .filter(|height| !height.is_nan())?;
        let heat = (height - heights.lowest) / (heights.highest - heights.lowest).max(1e-6) * 2.999;
        let is_open = square(low, high).all(|cell| terrain.is_open(lattice.index(cell)));
        let size = (high - low + 1).as_vec2() * lattice.cell;
        Some(Face {
            corner: (low.as_vec2() * lattice.cell)
                .extend(height + 0.01 * size.x)
                .xzy(),
            sides: [Vec3::X * size.x, Vec3::Z * size.y],
            grid: [Vec2::ZERO, Vec2::ONE],
            color: if is_open {
                DebugColor(
                    HEAT[heat as usize]
                        .lerp(HEAT[heat as usize + 1], heat.fract())
                        .into(),
                )
            } else {
                DebugColor::OFF.shaded(0.3)
            },
        })
    };
    DebugMesh {
        faces: square(IVec2::ZERO, lattice.all().1 / stride)
            .filter_map(tile)
            .collect(),
        ..DebugMesh::default()
    }
}
