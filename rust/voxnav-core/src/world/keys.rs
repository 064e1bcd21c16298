//! The keys by which a host refers to what a world owns.

slotmap::new_key_type! {
    pub struct MapKey;
    pub struct LinkKey;
    pub struct AreaKey;
    pub struct ObstacleKey;
    pub struct AgentKey;
    pub struct CrowdKey;
    pub struct RequestKey;
}

/// Maps, links, obstacles and agents affect each other only within one scene. All scenes share one budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SceneId(pub u64);
