//! Reads an obstacle's shapes.

use godot::prelude::*;
use voxnav_core::world::ObstacleShapes;

use super::NavObstacle3D;
use crate::nodes::parent_shapes;
use crate::physics;

impl NavObstacle3D {
    /// The obstacle's shapes, or the reason why it has none.
    pub(super) fn read_shapes(&self) -> Result<ObstacleShapes, &'static str> {
        let parent = self.base().get_parent();
        if parent.as_ref().is_some_and(physics::is_agent) {
            return Err(
                "This obstacle is ignored, because its parent has a Navigator3D, and the obstacle would block that \
                 agent's own path. To make other agents go around that agent, turn on the navigator's \
                 block_after_duration.",
            );
        }
        let shapes = ObstacleShapes::new(parent_shapes::colliders(parent.as_ref(), self.size)?);
        Ok(match self.use_bounding_box {
            true => shapes.boxed(),
            false => shapes,
        })
    }
}
