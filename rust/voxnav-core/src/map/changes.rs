//! A log of a map's recent changes, for readers that poll it.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Owner;
use crate::area::AreaParams;
use crate::voxel::Voxel;

/// The most changes that the log keeps.
const REMEMBERED: usize = 4096;

/// Identifies one state of one map. Revisions are unique across all maps, and later revisions are
/// greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(u64);

impl Revision {
    /// Before all others.
    pub const EARLIEST: Self = Self(0);

    pub fn now() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The lowest and the highest voxel of the change's bounding box.
    pub low: Voxel,
    pub high: Voxel,
    /// The obstacle that caused the change, if any.
    pub owner: Option<Owner>,
    /// Whether a voxel may have become more costly or solid.
    pub may_close: bool,
    /// Whether a voxel may have become cheaper or free.
    pub may_open: bool,
    /// Whether the change only added or removed the manual link of `owner`, and changed no voxel.
    pub is_link: bool,
    /// The area that has come, with `may_close`, or gone, with `may_open`. That changes no voxel either.
    pub area: Option<AreaParams>,
}

pub struct Changes {
    /// The changes, oldest first, each with the revision that it produced.
    recent: VecDeque<(Revision, Change)>,
    /// The log has every change after this revision.
    complete_after: Revision,
    revision: Revision,
    unreported: Option<(Voxel, Voxel)>,
}

impl Default for Changes {
    fn default() -> Self {
        let revision = Revision::now();
        Self {
            recent: VecDeque::new(),
            complete_after: revision,
            revision,
            unreported: None,
        }
    }
}

impl Changes {
    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub(super) fn add(&mut self, change: Change) {
        self.revision = Revision::now();
        self.recent.push_back((self.revision, change.clone()));
        if self.recent.len() > REMEMBERED
            && let Some((forgotten, _)) = self.recent.pop_front()
        {
            self.complete_after = forgotten;
        }
        if change.is_link || change.area.is_some() {
            return;
        }
        let (low, high) = self.unreported.unwrap_or((change.low, change.high));
        self.unreported = Some((
            Voxel(low.0.min(change.low.0)),
            Voxel(high.0.max(change.high.0)),
        ));
    }

    pub fn add_link(&mut self, owner: Owner, is_new: bool) {
        let nowhere = Voxel::new(0, 0, 0);
        self.add(Change {
            low: nowhere,
            high: nowhere,
            owner: Some(owner),
            may_close: !is_new,
            may_open: is_new,
            is_link: true,
            area: None,
        });
    }

    /// Clears the log, and begins a revision that may differ from the previous one anywhere.
    pub fn forget(&mut self) {
        *self = Self {
            unreported: self.unreported,
            ..Self::default()
        };
    }

    /// The changes after a revision, or `None` if the log no longer has them all.
    pub fn since(&self, revision: Revision) -> Option<impl Iterator<Item = Change>> {
        let first = self.recent.partition_point(|(at, _)| *at <= revision);
        let changes = self.recent.range(first..).map(|(_, change)| change.clone());
        (revision >= self.complete_after).then_some(changes)
    }

    /// The bounding box of all changes since the previous call.
    pub fn take_changed_bounds(&mut self) -> Option<(Voxel, Voxel)> {
        self.unreported.take()
    }
}
