//! Finds the drops and jumps along the edges of floors, and a body's way through any link.

mod edges;
mod fitting;
mod limits;
mod platforms;
mod spacing;
mod trajectory;

use std::sync::Arc;

pub use fitting::{Mover, Traversal};
use glam::{IVec3, Vec2, Vec3Swizzles};
pub use limits::JumpLimits;
pub(crate) use limits::{is_hop, level_length};
pub(crate) use platforms::PlatformLinks;
pub use trajectory::{Parabola, Trajectory};

use crate::bake::{BakedMap, Cancelled, Link, LinkRules, Links, Patch, Progress, voxels_of_tile};
use crate::exec::parallel::{IntoParallelIterator, ParallelIterator};
use crate::floor::{Body, Floors};
use crate::map::Snapshot;

/// A box of voxels: the lowest and the highest.
type Zone = (IVec3, IVec3);

/// `baked` with the links that these rules generate. Runs on the current thread pool.
pub fn generate(
    baked: BakedMap,
    rules: LinkRules,
    progress: &Progress,
) -> Result<BakedMap, Cancelled> {
    if !rules.makes_any() {
        return Ok(baked);
    }
    // Arcs are fitted by the rules of their map.
    let baked = baked.with_links(Links {
        rules,
        list: Vec::new(),
    });
    let everywhere = (IVec3::ZERO, baked.solid().dimensions().size() - 1);
    let list = found_in(&baked, rules, &[everywhere], Vec::new(), progress)?;
    Ok(baked.with_links(Links { rules, list }))
}

/// Regenerates the links near a patch, and stores in the patch all the links that `map` has after
/// it is applied.
pub fn renew(patch: Patch, map: &BakedMap, progress: &Progress) -> Result<Patch, Cancelled> {
    if !map.links().rules.makes_any() {
        return Ok(patch);
    }
    let links = renewed(
        &patch.applied_to(map),
        &Vec::from_iter(patch.boxes()),
        progress,
    )?;
    Ok(patch.with_links(links))
}

/// `map`, with new links near the tiles in which it differs from `before`.
pub fn renew_tiles(
    map: BakedMap,
    before: &BakedMap,
    progress: &Progress,
) -> Result<BakedMap, Cancelled> {
    let boxes: Vec<_> = map
        .unshared_tiles(before)
        .into_iter()
        .map(voxels_of_tile)
        .collect();
    if boxes.is_empty() || !map.links().rules.makes_any() {
        return Ok(map);
    }
    let links = renewed(&map, &boxes, progress)?;
    Ok(map.with_links(links))
}

/// The links of a map that has changed in some boxes.
fn renewed(map: &BakedMap, boxes: &[Zone], progress: &Progress) -> Result<Links, Cancelled> {
    let Links { rules, ref list } = **map.links();
    let length = edges::reach(rules);
    let sideways = (length + rules.radius).ceil() as i32 + 3;
    let tall = map.solid().dimensions().size().y as f32;
    let down =
        (rules.height + rules.jump_height + trajectory::natural_peak(length) + 2.0 * rules.radius)
            .ceil() as i32
            + 2;
    let up = (rules.drop_height.max(rules.jump_height).min(tall) + map.climb().step + rules.radius)
        .ceil() as i32
        + 3;
    let zones = |spare: i32| -> Vec<Zone> {
        let grown = |(low, high): Zone| {
            (
                low - IVec3::new(sideways, down, sideways) - spare,
                high + IVec3::new(sideways, up, sideways) + spare,
            )
        };
        boxes.iter().copied().map(grown).collect()
    };
    let stale = zones(0);
    let kept = list
        .iter()
        .filter(|link| !stale.iter().any(|zone| holds(*zone, link.start.voxel().0)));
    // A removed link may have replaced nearby candidates at either of its ends, so search a wider
    // area.
    let spare = spacing::distance(rules).ceil() as i32 + sideways;
    let list = found_in(map, rules, &zones(spare), kept.copied().collect(), progress)?;
    Ok(Links { rules, list })
}

/// The links on to and off a map's obstacles and edits, for the walker that its other links are made for.
pub fn on_platforms(map: &Snapshot) -> Vec<Link> {
    let floors = Floors::of(map.clone(), body_for(map.baked().links().rules));
    PlatformLinks::new(&floors, None).map_or(Vec::new(), |it| it.near((Vec2::ZERO, Vec2::INFINITY)))
}

fn body_for(rules: LinkRules) -> Body {
    Body::new(rules.radius, rules.height, rules.radius)
}

fn holds((low, high): Zone, at: IVec3) -> bool {
    (at.cmpge(low) & at.cmple(high)).all()
}

/// Adds to `links` the candidates that start in the zones and don't duplicate an existing link.
fn found_in(
    baked: &BakedMap,
    rules: LinkRules,
    zones: &[Zone],
    links: Vec<Link>,
    progress: &Progress,
) -> Result<Vec<Link>, Cancelled> {
    let body = body_for(rules);
    let floors = Floors::of(Snapshot::new(Arc::new(baked.clone())), body);
    // A link starts a little way back from its ledge.
    let back = body.clearance + 2.0;
    let tiles_of = |(low, high): &Zone| {
        (floors.floor_map()).tiles_in(low.xz().as_vec2() - back, high.xz().as_vec2() + back)
    };
    let mut tiles: Vec<_> = zones.iter().flat_map(tiles_of).collect();
    tiles.sort_unstable();
    tiles.dedup();
    let candidates = tiles.into_par_iter().map(|tile| {
        progress.check()?;
        let mut found = Vec::new();
        (floors.cells_of(tile))
            .for_each(|cell| edges::links_from(&floors, rules, cell, &mut found));
        found.retain(|link| zones.iter().any(|zone| holds(*zone, link.start.voxel().0)));
        Ok(found)
    });
    let candidates: Vec<Vec<Link>> = candidates.collect::<Result<_, Cancelled>>()?;
    spacing::thinned(&floors, rules, links, candidates.concat(), progress)
}
