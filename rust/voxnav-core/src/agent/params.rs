//! How closely an agent follows its path, and when it searches again.

/// A target that has moved less than this, in metres, has not moved.
pub(super) const STILL: f32 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FollowParams {
    pub path_desired_distance: f32,
    pub target_desired_distance: f32,
    pub path_max_distance: f32,
    /// Seconds.
    pub repath_interval: f32,
    pub repath_distance: f32,
    /// Seconds without headway after which the agent is stuck. At 0 it never is.
    pub stuck_time: f32,
}

impl Default for FollowParams {
    fn default() -> Self {
        Self {
            path_desired_distance: 1.0,
            target_desired_distance: 1.0,
            path_max_distance: 5.0,
            repath_interval: 0.25,
            repath_distance: 1.0,
            stuck_time: 2.0,
        }
    }
}
