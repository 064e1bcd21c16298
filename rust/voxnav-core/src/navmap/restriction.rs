//! The map as it is for agents to whom some areas are closed.
//!
//! All agents with the same closed areas share one snapshot, in which those are walls, and what is
//! derived from it. The rest of it is shared with the open map.

use std::sync::{Arc, PoisonError};

use super::NavMap;
use super::editor::Restriction;
use super::published::{MOST_KINDS, Published, Seen};
use crate::area::{Access, AreaRates, Closure};
use crate::plan::LinkNetworks;
use crate::view::Views;

impl NavMap {
    /// The open state `open` as a kind of agent sees it, and the costs of its areas.
    pub(super) fn seen_by(
        &self,
        open: &Arc<Published>,
        access: &Access,
        is_walker: bool,
    ) -> (Arc<Published>, Option<Arc<AreaRates>>) {
        let areas = open.snapshot.areas();
        if areas.is_empty() && !access.is_confined() {
            return (open.clone(), None);
        }
        let known = {
            let all = open.seen.read().unwrap_or_else(PoisonError::into_inner);
            let known = all.iter().find(|it| it.1 == is_walker && it.0 == *access);
            known.map(|it| it.2.clone())
        };
        let Seen { restricted, rates } = known.unwrap_or_else(|| {
            let seen = Seen {
                restricted: Closure::new(areas, access)
                    .map(|it| self.restrict(open, it, is_walker)),
                rates: AreaRates::new(areas, access, open.status.placement.to_voxels(1.0)),
            };
            let mut all = open.seen.write().unwrap_or_else(PoisonError::into_inner);
            all.truncate(MOST_KINDS - 1);
            all.insert(0, (*access, is_walker, seen.clone()));
            seen
        });
        (restricted.unwrap_or_else(|| open.clone()), rates)
    }

    fn restrict(&self, open: &Published, closure: Closure, is_walker: bool) -> Arc<Published> {
        let (editor, base) = (&mut *self.editor_mut(), &open.snapshot);
        let layout = editor.layout();
        let is_same = |it: &Restriction| {
            it.is_for_walkers == is_walker && it.snapshot.closure_key() == Some(&closure.key)
        };
        // A state of an earlier bake shares nothing with the newest.
        let mut unshared = Vec::new();
        let all = match editor.bake == open.status.bake {
            true => &mut editor.restrictions,
            false => &mut unshared,
        };
        let known = all.iter().position(is_same).map(|index| all.remove(index));
        let mut restriction = known.unwrap_or_else(|| Restriction {
            is_for_walkers: is_walker,
            snapshot: base.clone(),
            base: base.clone(),
            views: Views::new(layout),
            networks: LinkNetworks::default(),
        });
        let earlier = [&restriction.base, &restriction.snapshot];
        let snapshot = base.closed_by(closure, earlier, !is_walker);
        (restriction.base, restriction.snapshot) = (base.clone(), snapshot.clone());
        all.truncate(MOST_KINDS - 1);
        all.insert(0, restriction);
        Arc::new(Published {
            status: open.status,
            snapshot,
            open: base.clone(),
            links: open.links.clone(),
            links_revision: open.links_revision,
            derived: Default::default(),
            seen: Default::default(),
        })
    }
}
