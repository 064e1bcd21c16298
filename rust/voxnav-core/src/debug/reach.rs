//! What one kind of agent can reach on a map: its islands, its links, and the gaps that stop it.

use glam::{Vec3, Vec3Swizzles};

use super::floors::walkable;
use super::gaps::{self, FloorGap};
use super::islands::Islands;
use super::maps::{Slice, Window, travelable};
use super::{DebugColor, DebugMesh};
use crate::bake::{Cancelled, Progress};
use crate::navmap::NavMap;
use crate::request::{Barrier, GridType, Mode, Settings};
use crate::view::ViewKind;
use crate::voxel::{MapPoint, WorldPoint};

/// The width of a drawn link, and of the bar across a gap, in voxels.
const LINK_WIDTH: f32 = 0.22;
const BAR_WIDTH: f32 = 0.4;

/// Where the agent may be, with a colour for each island. It is in the map's space, as are the meshes below.
pub fn islands(
    nav_map: &NavMap,
    settings: &Settings,
    slice: Option<Slice>,
    progress: &Progress,
) -> Result<DebugMesh, Cancelled> {
    if let Ok(Some(floors)) = nav_map.floors(settings) {
        return walkable(
            &floors,
            Window::new(slice, floors.map().dimensions()),
            progress,
        );
    }
    nav_map
        .view(settings)
        .map_or(Ok(DebugMesh::default()), |view| {
            travelable(
                &view,
                settings.grid_type,
                Window::new(slice, view.dimensions()),
                progress,
            )
        })
}

/// A mark on each gap that is too narrow for the agent, with its width.
pub fn narrow_gaps(
    nav_map: &NavMap,
    settings: &Settings,
    slice: Option<Slice>,
    progress: &Progress,
) -> Result<DebugMesh, Cancelled> {
    let mut mesh = DebugMesh::default();
    let Some((map, placement)) = nav_map.snapshot() else {
        return Ok(mesh);
    };
    let window = Window::new(slice, map.dimensions());
    let mut mark = |[from, to]: [Vec3; 2], width: f32, needed: f32| {
        let [width, needed] = [width, needed].map(|it| placement.to_metres(it));
        if window.shows(from) {
            mesh.path(&[from, to], BAR_WIDTH, BAR_WIDTH, DebugColor::PROBLEM);
            let text = format!("{width:.2} m wide\nneeds {needed:.2} m");
            mesh.label(from.midpoint(to), text, DebugColor::PROBLEM_TEXT);
        }
    };
    if let Ok(Some(floors)) = nav_map.floors(settings) {
        for gap in gaps::on_floor(&floors, &mut Islands::new(&floors), progress)? {
            mark(
                gap.ends.map(|end| end + Vec3::Y * BAR_WIDTH),
                gap.width,
                gap.needed,
            );
        }
    } else if settings.grid_type != GridType::LowLod
        && let (Ok(view), Ok(metrics)) = (nav_map.view(settings), settings.metrics(&placement))
        && let Mode::View(ViewKind::Flight(size)) = metrics.mode
    {
        for gap in gaps::in_air(&view, &map, size.clearance(), progress)? {
            mark([gap.middle.0.into(); 2], gap.width, 2.0 * size.clearance());
        }
    }
    Ok(mesh)
}

/// The bake's drops and jumps. Those beyond a walker's limits are grey, and a flyer has none.
pub fn links(nav_map: &NavMap, settings: &Settings) -> DebugMesh {
    let mut mesh = DebugMesh::default();
    if let (Some((map, placement)), Ok(Some(floors))) =
        (nav_map.snapshot(), nav_map.floors(settings))
        && let Ok(metrics) = settings.metrics(&placement)
    {
        for link in map.baked().links().list.iter() {
            let is_taken = metrics.layers & 1 != 0 && metrics.jumps.allow(&floors, link);
            let ends = (link.start.0.into(), link.end.0.into());
            let color = (!is_taken).then_some(DebugColor::OFF);
            mesh.link(ends, link.kind, link.is_two_way, LINK_WIDTH, color);
        }
    }
    mesh
}

/// The widest gap that leads from a walker's island toward a target's. A search doesn't look for it, as that takes
/// the whole floor.
pub fn walker_barrier(
    nav_map: &NavMap,
    settings: &Settings,
    ends: [WorldPoint; 2],
    progress: &Progress,
) -> Option<Barrier> {
    let ((_, placement), floors) = (nav_map.snapshot()?, nav_map.floors(settings).ok()??);
    let mut islands = Islands::new(&floors);
    let [own, target] = ends.map(|end| {
        let near = |it: &WorldPoint| {
            it.0.distance(end.0) <= settings.agent_radius + settings.max_snap_distance
        };
        let stand = placement.to_map(nav_map.closest_point(end, settings).ok().filter(near)?);
        Some(islands.at(floors.cell_at(stand)?, stand.0.xz()))
    });
    let gaps = gaps::on_floor(&floors, &mut islands, progress).ok()?;
    let (own, mut beyond, mut next) = (own?, vec![target.filter(|_| own != target)?], 0);
    while let Some(&island) = beyond.get(next) {
        let across = |gap: &FloorGap| match gap.islands {
            [Some(a), Some(b)] if a == island || b == island => Some(a + b - island),
            _ => None,
        };
        let doors = gaps.iter().filter(|gap| across(gap) == Some(own));
        if let Some(gap) = doors.max_by(|a, b| a.width.total_cmp(&b.width)) {
            return Some(Barrier::NarrowGap {
                at: placement.to_world(MapPoint(gap.middle().into())).0,
                width: placement.to_metres(gap.width),
                needed: placement.to_metres(gap.needed),
                is_of_cubes: false,
            });
        }
        for other in gaps.iter().filter_map(across) {
            beyond.extend((!beyond.contains(&other)).then_some(other));
        }
        next += 1;
    }
    None
}
