//! The levels of the other mappers, such as the rooms of a dungeon, whose colliders are no fault of a saved map.

use std::collections::HashMap;
use std::sync::Arc;

use godot::prelude::*;

use voxnav_core::navmap::Coverage;

use super::joined_level::JoinedLevel;
use crate::nodes::mapper::{MAPPERS, NavigationMapper3D};

use crate::support::convert;

/// The joined levels by their roots.
#[derive(Default)]
pub struct Levels(HashMap<InstanceId, Arc<JoinedLevel>>);

fn lineage(node: InstanceId) -> impl Iterator<Item = InstanceId> {
    std::iter::successors(Gd::<Node>::try_from_instance_id(node).ok(), |it| {
        it.get_parent()
    })
    .map(|it| it.instance_id())
}

/// A collider that has entered the tree, and the joined level that it is part of.
pub type Arrival = (InstanceId, Option<Arc<JoinedLevel>>);

impl Levels {
    /// Those of all mappers but one, which may be borrowed.
    pub fn without(mapper: Option<InstanceId>) -> Self {
        let others = MAPPERS
            .nodes()
            .filter(|it| Some(it.instance_id_unchecked()) != mapper);
        Self(
            others
                .filter_map(|it| it.bind().map.level.clone())
                .map(|it| (it.root, it))
                .collect(),
        )
    }

    /// Each node with the innermost level that it is under, grouped by level.
    pub fn sort(&self, nodes: &[InstanceId]) -> Vec<Arrival> {
        let level_of = |node: InstanceId| {
            lineage(node)
                .take_while(|_| !self.0.is_empty())
                .find_map(|it| self.0.get(&it).cloned())
        };
        nodes.iter().map(|node| (*node, level_of(*node))).collect()
    }
}

impl NavigationMapper3D {
    pub(in crate::nodes::mapper) fn joined_level(
        &self,
        coverage: Option<Coverage>,
    ) -> Option<Arc<JoinedLevel>> {
        let data = self
            .data
            .as_ref()
            .filter(|_| self.join_maps && self.is_from_colliders())?
            .bind();
        let (coverage, settings) = (coverage?, data.settings());
        Some(Arc::new(JoinedLevel {
            root: self.base().get_parent()?.instance_id(),
            scene: convert::scene_of(&self.base())?,
            bounds: coverage.world_bounds(),
            is_whole: (self.auto_fit || !settings.is_size_set)
                && self.auto_bake != Self::BAKE_NEVER
                && !data.has_old_precision(),
            coverage,
            settings,
        }))
    }

    /// Whether another level is no part of this mapper's own, as the world round a house is.
    fn is_beside(&self, other: &JoinedLevel) -> bool {
        self.map
            .level
            .as_ref()
            .is_some_and(|own| lineage(own.root).all(|it| it != other.root))
    }

    fn ignores(&self, other: &JoinedLevel) -> bool {
        self.map
            .level
            .as_ref()
            .is_some_and(|own| own.ignores(other))
    }

    /// The arrivals that this map may lack.
    pub(super) fn needed_among(&self, arrivals: &[Arrival]) -> Vec<InstanceId> {
        let address = |it: &Arrival| it.1.as_ref().map(Arc::as_ptr);
        let groups = arrivals.chunk_by(|a, b| address(a) == address(b));
        let needed = groups.filter(|it| {
            it[0]
                .1
                .as_ref()
                .is_none_or(|level| !(self.ignores(level) && self.is_beside(level)))
        });
        needed.flatten().map(|it| it.0).collect()
    }

    /// Whether all the late colliders belong to the levels beside this mapper's, and so to no bake of its own.
    pub(super) fn are_late_colliders_beside(&self) -> bool {
        let late: Vec<_> = self.upkeep.late_colliders.keys().copied().collect();
        let sorted = Levels::without(Some(self.base().instance_id())).sort(&late);
        sorted
            .iter()
            .all(|it| it.1.as_ref().is_some_and(|level| self.is_beside(level)))
    }

    /// The roots of the levels beside this mapper's, each with whether the map may need its colliders.
    pub(in crate::nodes::mapper) fn levels_beside(&self) -> Vec<(InstanceId, bool)> {
        let own: Vec<_> = self
            .map
            .level
            .iter()
            .flat_map(|it| lineage(it.root))
            .collect();
        let all = Levels::without(Some(self.base().instance_id())).0;
        let beside = all
            .values()
            .filter(|it| !own.is_empty() && !own.contains(&it.root));
        beside.map(|it| (it.root, !self.ignores(it))).collect()
    }
}
