//! Headroom on steps and slopes, where a body that stands on one span has its head over another.
//!
//! Where it is too tall for that, an obstacle keeps it away.

use glam::{IVec2, Vec2, Vec3Swizzles};

use super::columns::{Columns, SHIFT, SIDE};
use super::faces::lifted;
use super::hull::{Hull, on_grid};
use super::nodes::{Node, Nodes};
use super::span::{ROUNDING, Span};
use super::squeeze::{Crest, Squeeze};
use crate::floor::body::{Body, Sizes};
use crate::voxel::{Brick, Voxel, box_coords};

/// Ranges of round ends are tried from this many halvings above a single step. The widest covers people.
const HALVINGS: u32 = 4;
/// The answers also hold for bodies that are up to this many voxels taller.
const LOOK_ABOVE: f32 = 4.0;
/// A post on another tile than its crest is at most this many columns from it.
const POST_REACH: i32 = 3;

/// The obstacles that keep the body from hitting a ceiling over lower floor, each with its node.
pub fn cramped(columns: &Columns, nodes: &Nodes) -> Vec<(usize, Hull)> {
    let body = columns.body;
    let domes = |halvings: u32| {
        let above = (body.dome - 1) >> halvings << halvings;
        [above, Body::MOST_DOME.min(above + (1 << halvings))]
    };
    let in_voxels = |dome: u32| dome as f32 * Body::DOME_STEP;
    let generous = domes(HALVINGS)[1];
    let (mut sizes, mut candidates) = (Sizes::ALL, Vec::new());
    // No body stands right beside a wall.
    let is_crest = |node: &Node| {
        node.span.obstacle.is_empty() && (node.is_crest || ends_with_tile(columns, node))
    };
    let own = nodes.all.iter().filter(|it| is_crest(it));
    for (column, span) in own
        .map(|it| (it.column, it.span))
        .chain(steps_round(columns, nodes))
    {
        sizes.keep_heights(0.0, body.height + LOOK_ABOVE);
        sizes.keep_domes(0, generous);
        let surely_free = least_gap_near(columns, column, span, in_voxels(generous));
        match surely_free >= body.height {
            true => sizes.keep_heights(0.0, surely_free),
            false => candidates.push(Crest::new(columns, column, span, in_voxels(generous))),
        }
    }
    let fits = |sizes: &mut Sizes, crest: &Crest, dome: u32| {
        sizes.fits_under(
            body,
            crest.headroom(in_voxels(dome), body.height + LOOK_ABOVE),
        )
    };
    // The range is narrowed until its best case and its worst agree.
    for halvings in (0..=HALVINGS).rev() {
        if candidates.is_empty() {
            break;
        }
        let [above, up_to] = domes(halvings);
        sizes.keep_domes(above, up_to);
        candidates.retain(|it| !fits(&mut sizes, it, up_to));
        if (candidates.iter()).all(|it| !fits(&mut sizes, it, above + 1)) {
            break;
        }
    }
    let mut cramped = Vec::new();
    for crest in &candidates {
        if crest.is_by_wall() && crest.span.plane.is_level() {
            let [above, up_to] = domes(0);
            sizes.keep_domes(above, up_to);
            sizes.keep_height_of(body);
            let hull = posts(crest, body.height, in_voxels(up_to));
            let parts = crest.near.iter().filter_map(|(column, span)| {
                Some((nodes.index_of(*column, span)?, hull.within(*column)))
            });
            cramped.extend(parts.filter(|(_, part)| !part.is_empty()));
        } else if let Some(index) = nodes.index_of(crest.column, crest.span) {
            let points = crest.points.iter().map(|at| on_grid(at.xz()));
            cramped.push((index, Hull::of(points)));
        }
    }
    sizes.keep(&columns.sizes.get());
    columns.sizes.set(sizes);
    cramped
}

/// The steps of other tiles that may put a post on this one.
fn steps_round<'a>(columns: &'a Columns, nodes: &Nodes) -> impl Iterator<Item = (IVec2, &'a Span)> {
    let is_outside = |column: &IVec2| *column >> SHIFT != IVec2::ZERO;
    let is_by_border = |node: &&Node| {
        is_outside(&(node.column - POST_REACH)) || is_outside(&(node.column + POST_REACH))
    };
    let steps = nodes.all.iter().filter(|it| it.span.has_steps());
    let mut round: Vec<_> = (steps.filter(is_by_border))
        .flat_map(|it| {
            box_coords(
                lifted(it.column - POST_REACH, 0),
                lifted(it.column + POST_REACH, 0),
            )
        })
        .map(Vec3Swizzles::xz)
        .filter(is_outside)
        .collect();
    round.sort_unstable_by_key(IVec2::to_array);
    round.dedup();
    (round.into_iter())
        .flat_map(|column| columns.spans(column).map(move |span| (column, span)))
        .filter(|(_, span)| span.has_steps() && span.obstacle.is_empty())
}

/// The hull of the posts that keep a body out of a crest's squeezes. Each is as near to a wall as it can
/// be, where it takes the least room: on spiral stairs, only the narrow end of a tread may be too low.
fn posts(crest: &Crest, height: f32, dome: f32) -> Hull {
    // Some tile must know of the post. With a longer reach, the next one could not see all that this one does.
    let is_known = |(column, span): &(IVec2, &Span)| {
        *column >> SHIFT == crest.column >> SHIFT
            || span.has_steps()
                && crest.span.has_steps()
                && (*column - crest.column).abs().max_element() <= POST_REACH
                && 2.0 * dome <= (Brick::SIDE - POST_REACH) as f32
    };
    let may_stand =
        |at: &Vec2| (crest.near.iter()).any(|it| it.0 == at.floor().as_ivec2() && is_known(it));
    let corner = crest.column.as_vec2();
    let post = |squeeze: Squeeze| {
        let (middle, radius) = squeeze.disc(height, dome);
        // A post at either point does it too, and so does any between such places.
        let foot = squeeze.floor.xz().clamp(corner, corner + 1.0);
        let aside = middle.move_towards(crest.wall_near(middle), dome - radius);
        let places = [aside, squeeze.ceiling.xz()];
        let standing = |place: Vec2| {
            let mut nearer = (0..16).map(|step| place.lerp(foot, step as f32 / 16.0));
            nearer.find(may_stand).unwrap_or(foot)
        };
        let room = |at: &Vec2| crest.wall_near(*at).distance(*at);
        let is_needed = places.iter().all(|at| room(at) > ROUNDING);
        let places = is_needed.then(|| places.map(standing))?;
        places
            .into_iter()
            .min_by(|a, b| room(a).total_cmp(&room(b)))
    };
    Hull::of(crest.squeezes(dome, height).filter_map(post).map(on_grid))
}

/// Whether a level floor may end in a step on the tile's border. The bake tells that, so no brick of the
/// next tile need be read.
#[inline]
fn ends_with_tile(columns: &Columns, node: &Node) -> bool {
    let (baked, top) = (columns.map.baked(), node.span.top);
    let outward = IVec2::from(node.column.cmpeq(IVec2::splat(SIDE - 1)))
        - IVec2::from(node.column.cmpeq(IVec2::ZERO));
    let ends = |side: IVec2| {
        let voxel = Voxel(lifted(
            columns.origin + node.column + side,
            (top - 0.05) as i32,
        ));
        baked.solid().dimensions().contains(voxel.0)
            && match baked.floor_samples() {
                Some(samples) => samples
                    .get(voxel)
                    .is_none_or(|it| voxel.0.y as f32 + it.top() < top - 0.05),
                None => !baked.solid().get(voxel),
            }
    };
    outward != IVec2::ZERO
        && [outward.with_x(0), outward.with_y(0)]
            .into_iter()
            .any(|side| side != IVec2::ZERO && ends(side))
}

/// The least height of a ceiling over a span's top, among those of lower floors in the bricks within reach.
/// No brick is read unless something solid is up there.
fn least_gap_near(columns: &Columns, column: IVec2, span: &Span, dome: f32) -> f32 {
    let reach = (2.0 * dome).ceil() as i32;
    let top = span.top.min(
        span.heights_at(column.as_vec2() + 0.5).1 + span.plane.gradient.abs().element_sum() / 2.0,
    );
    let low = lifted(column - reach, (top + columns.step + 2.0) as i32);
    let high = lifted(
        column + reach,
        (top + columns.body.height + LOOK_ABOVE) as i32,
    );
    let is_near = |brick: &glam::IVec3| {
        let (corner, voxels) = (brick * 8, columns.voxels(*brick));
        !voxels.is_empty() && !(*voxels & Brick::filled(low - corner, high - corner)).is_empty()
    };
    box_coords(low >> Brick::SHIFT, high >> Brick::SHIFT)
        .filter(is_near)
        .filter_map(|brick| columns.stack(brick.xz()))
        .flat_map(|stack| &stack.ceilings)
        .filter(|(floor, lowest)| *floor < top - 0.05 && *lowest > top + columns.step)
        .fold(f32::INFINITY, |least, (_, lowest)| least.min(lowest - top))
}
