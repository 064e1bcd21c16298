//! The optional tests of a walker's shortcuts: a swept box, and physics casts.

use glam::Vec3A;

use super::Sight;
use crate::air::MARGIN;
use crate::floor::Floors;
use crate::voxel::MapPoint;

impl Sight<'_> {
    /// The box and the casts can only reject a walker's shortcut, never allow it: only the floors
    /// know about ledges. Both tests stay above the steps and slopes that the walker stands on.
    pub(super) async fn passes_walker_casts(
        &self,
        floors: &Floors,
        from: MapPoint,
        to: MapPoint,
    ) -> bool {
        let [from, to] = [from, to].map(|end| floors.settled(end).unwrap_or(end));
        let mut line = vec![from];
        self.space.shape_leg(from, to, self.clearance, &mut line);
        // The most that the floor rises under the body, by a step and a slope.
        let rise = floors.step_height() + 1.5;
        let lowest = rise + 1.0 + self.half_extents.y.max(self.clearance);
        let highest = (floors.body().height - self.clearance).max(lowest);
        let gaps = ((highest - lowest) / self.clearance.max(1.0)).ceil();
        for leg in line.windows(2) {
            let lifted = |by: f32| [leg[0], leg[1]].map(|end| MapPoint(end.0 + Vec3A::Y * by));
            let [from, to] = lifted(rise + 1.0 + self.half_extents.y);
            if self.half_extents != Vec3A::ZERO
                && !self
                    .map
                    .solid()
                    .is_clear_for_box(from, to, self.half_extents, MARGIN)
            {
                return false;
            }
            let Some(physics) = &self.physics else {
                continue;
            };
            for index in 0..=gaps as u32 {
                let [from, to] = lifted(lowest + (highest - lowest) * index as f32 / gaps.max(1.0));
                if self.cast(physics, from, to).await == Some(false) {
                    return false;
                }
            }
        }
        true
    }
}
