//! The parts of a world that each agent works with.

use rustc_hash::FxHashMap;

use super::carriers::Carriers;
use super::chases::Chases;
use super::surroundings_cache::SurroundingsCache;
use super::{Event, MapKey, Maps, Requests};
use crate::agent::{Block, Moment, PathEvent};
use crate::map::Owner;

#[derive(Default)]
pub(super) struct Shared {
    pub maps: Maps,
    pub requests: Requests,
    pub chases: Chases,
    pub carriers: Carriers,
    pub surroundings: SurroundingsCache,
    /// The blocks that are on a map.
    pub blocks: FxHashMap<Owner, (MapKey, Block)>,
    /// Whether any agent may block.
    pub has_blockers: bool,
    /// Whether there were any areas in the last tick.
    pub had_areas: bool,
    /// For random patrols and places.
    pub random: Random,
    /// Whether an agent has joined or left one of the phases.
    pub are_lists_outdated: bool,
    /// Bodies are measured again when this changes.
    pub size_revision: u64,
    pub now: Moment,
    pub events: Vec<Event>,
    /// Events of calls that must emit nothing. The next phase hands them over.
    pub deferred: Vec<Event>,
    /// A reused buffer, empty between uses.
    pub path_events: Vec<PathEvent>,
}

/// It gives the same numbers in every run, unless the host seeds it.
pub(super) struct Random(pub fastrand::Rng);

impl Default for Random {
    fn default() -> Self {
        Self(fastrand::Rng::with_seed(1))
    }
}
