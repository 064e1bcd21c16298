//! Thin rays against a map's cubes and polygons.

use glam::{IVec3, Vec3A};

use super::Geometry;

use crate::voxel::{Brick, MapPoint, Voxel, walk};

/// A ray hits a polygon that it passes this closely, in voxels. Rounding leaves cracks between them.
const CRACK: f32 = 0.012;

impl Geometry {
    /// Whether a surface is between two points. One that is within `on_surface` of either doesn't count,
    /// unless the ray goes behind one at each end, and so through a solid.
    pub fn blocks_ray(&self, from: MapPoint, to: MapPoint, on_surface: f32) -> bool {
        self.ray_hit([from, to], [on_surface; 2], false).is_some()
    }

    /// Where a ray first meets a surface, from 0 to 1, and the normal on the ray's side. A surface that is
    /// within `on_surface` of the start doesn't count, unless the ray goes into it from the front.
    pub fn cast_ray(&self, from: MapPoint, to: MapPoint, on_surface: f32) -> Option<(f32, Vec3A)> {
        self.ray_hit([from, to], [on_surface, -1.0], true)
    }

    fn ray_hit(
        &self,
        [from, to]: [MapPoint; 2],
        slack: [f32; 2],
        is_cast: bool,
    ) -> Option<(f32, Vec3A)> {
        let start = self.off_cubes(from, slack[0]);
        // A cast from a surface stays parallel to what it was.
        let (from, to) = (
            start,
            if is_cast {
                MapPoint(to.0 + start.0 - from.0)
            } else {
                self.off_cubes(to, slack[1])
            },
        );
        let size = self.voxels.dimensions().size().as_vec3a();
        let (a, b) = (
            (-0.1 - from.0) / (to.0 - from.0),
            (size + 0.1 - from.0) / (to.0 - from.0),
        );
        let enter = (0..3).fold(0.0, |most: f32, axis| most.max(a[axis].min(b[axis])));
        let leave = (0..3).fold(1.0, |least: f32, axis| least.min(a[axis].max(b[axis])));
        // At one end that proves nothing: the end may be at an edge, or on the back of a sheet.
        let mut is_behind = [false; 2];
        let bricks = walk(from, to, enter.into()..leave.into(), Brick::SHIFT);
        for (brick, part) in bricks.filter(|(brick, _)| !self.voxels.brick(*brick).is_empty()) {
            let [first, last] = [part.start, part.end].map(|it| from.lerp(to, it as f32).0);
            let origin = brick * Brick::SIDE;
            let [low, high] =
                [first.min(last) - 0.05, first.max(last) + 0.05].map(|it| it.as_ivec3() - origin);
            let solid = *self.voxels.brick(brick) & Brick::filled(low, high);
            let Some((low, high)) = solid.bounds() else {
                continue;
            };
            let mut nearest = None::<(f32, Vec3A)>;
            for packed in self
                .detail
                .polygons(brick)
                .filter(|it| it.may_touch(low, high))
            {
                let (lowest, highest) = packed.voxels();
                if !passes(
                    from.0 - origin.as_vec3a(),
                    to.0 - from.0,
                    lowest.max(low),
                    highest.min(high),
                ) {
                    continue;
                }
                let polygon = packed.unpacked(brick);
                let heights = [from, to].map(|end| polygon.height(end.0));
                let share = (heights[0] / (heights[0] - heights[1])).clamp(0.0, 1.0);
                let end_on = (0..2).find(|end| heights[*end].abs() <= slack[*end]);
                let crosses = match end_on {
                    Some(end) => heights[1 - end] < -slack[0],
                    None => heights[0] * heights[1] <= 0.0,
                };
                let at = from.lerp(to, share).0;
                if crosses
                    && nearest.is_none_or(|known| share < known.0)
                    && polygon.nearest(at).distance_squared(at)
                        <= (CRACK + polygon.height(at).abs()).powi(2)
                {
                    if let Some(end) = end_on.filter(|_| !is_cast) {
                        is_behind[end] = true;
                        if is_behind != [true; 2] {
                            continue;
                        }
                    }
                    nearest = Some((share, polygon.normal * (heights[0] - heights[1]).signum()));
                    if !is_cast {
                        return nearest;
                    }
                }
            }
            let cubes = self.detail.cubes_among(&solid, brick);
            if !cubes.is_empty()
                && let Some((voxel, part)) =
                    walk(from, to, part, 0).find(|it| it.0 >> 3 == brick && cubes.get(it.0))
                && nearest.is_none_or(|known| (part.start as f32) < known.0)
            {
                let offset = from.lerp(to, part.start as f32).0 - Voxel(voxel).centre().0;
                let axis = (offset * (from.0 - to.0).signum()).max_position();
                nearest = Some((part.start as f32, Vec3A::AXES[axis] * offset[axis].signum()));
            }
            if nearest.is_some() {
                return nearest;
            }
        }
        None
    }

    /// A point that rounding has put just inside a whole cube, moved out of it.
    #[inline]
    fn off_cubes(&self, at: MapPoint, slack: f32) -> MapPoint {
        let is_in_cube = |at: MapPoint| {
            let brick = at.voxel().0 >> Brick::SHIFT;
            self.voxels.get(at.voxel())
                && (self.detail.words(brick).is_empty()
                    || self.detail.marked_cubes().get(at.voxel()))
        };
        if slack <= 0.0 || !is_in_cube(at) {
            return at;
        }
        let sides = [Vec3A::Y, Vec3A::X, Vec3A::Z]
            .into_iter()
            .flat_map(|it| [it, -it]);
        let mut moved = sides.map(|side| MapPoint(at.0 + side * slack));
        moved.find(|it| !is_in_cube(*it)).unwrap_or(at)
    }
}

/// Whether a line may pass through the voxels from `low` to `high`.
#[inline]
fn passes(from: Vec3A, delta: Vec3A, low: IVec3, high: IVec3) -> bool {
    let delta = Vec3A::select(delta.cmpeq(Vec3A::ZERO), Vec3A::splat(1e-20), delta);
    let [a, b] = [low.as_vec3a() - 0.05, high.as_vec3a() + 1.05].map(|it| (it - from) / delta);
    a.min(b).max_element() <= a.max(b).min_element()
}
