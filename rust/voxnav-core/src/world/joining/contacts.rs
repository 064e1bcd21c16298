//! Which maps touch, and which of those stand still against each other.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use crate::navmap::Coverage;
use crate::world::MapKey;

/// Ticks for which two maps must stand still to be joined: after one move, and after several.
const AFTER_JUMP: u64 = 2;
pub(super) const AFTER_VOYAGE: u64 = 30;

/// Maps touch if they are less than this many of the smaller voxels apart.
const GAP: f64 = 0.9;

struct Contact {
    /// From the second map's space to the first's.
    relative: DAffine3,
    /// The tick in which that last changed.
    moved: Option<u64>,
    /// The tick from which they count as standing still, if that has yet to come.
    still_from: Option<u64>,
}

/// Each pair has the lower key first.
#[derive(Default)]
pub(super) struct Contacts(FxHashMap<[MapKey; 2], Contact>);

/// Whether the second box has moved by more than rounding explains.
fn has_moved(before: DAffine3, now: DAffine3, [a, b]: [&Coverage; 2]) -> bool {
    // An engine keeps positions in `f32`.
    let far = (a.world_from_box.translation.abs())
        .max(b.world_from_box.translation.abs())
        .max_element();
    let most = (0.02 * b.unit().min(a.unit())).max(4.0 * f64::from(f32::EPSILON) * far) / a.unit();
    let size = b.own_bounds().size().min(DVec3::splat(1e4));
    [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]
        .into_iter()
        .any(|axis| {
            before
                .transform_point3(axis * size)
                .distance(now.transform_point3(axis * size))
                > most
        })
}

impl Contacts {
    /// Looks at two maps of which one is new or has moved. `is_under_way` says that it keeps moving.
    /// Returns whether they have come to touch, or ceased to touch or to stand still.
    pub fn update(
        &mut self,
        mut pair: [(MapKey, &Coverage); 2],
        is_under_way: bool,
        tick: u64,
    ) -> bool {
        pair.sort_by_key(|it| it.0);
        let (keys, boxes @ [a, b]) = (pair.map(|it| it.0), pair.map(|it| it.1));
        let relative = a.world_from_box.inverse() * b.world_from_box;
        if !a.touches(b, GAP * a.unit().min(b.unit())) || a.is_twin_of(b) {
            return self.0.remove(&keys).is_some();
        }
        let Some(contact) = self.0.get_mut(&keys) else {
            let still_from = is_under_way.then_some(tick + AFTER_VOYAGE);
            self.0.insert(
                keys,
                Contact {
                    relative,
                    moved: is_under_way.then_some(tick),
                    still_from,
                },
            );
            return true;
        };
        if !has_moved(contact.relative, relative, boxes) {
            return false;
        }
        let is_voyage = contact
            .moved
            .replace(tick)
            .is_some_and(|last| tick < last + AFTER_VOYAGE);
        contact.relative = relative;
        contact
            .still_from
            .replace(tick + if is_voyage { AFTER_VOYAGE } else { AFTER_JUMP })
            .is_none()
    }

    /// Returns whether any were dropped.
    pub fn retain(&mut self, keeps: impl Fn([MapKey; 2]) -> bool) -> bool {
        let before = self.0.len();
        self.0.retain(|keys, _| keeps(*keys));
        self.0.len() != before
    }

    /// Returns whether any maps have come to rest.
    pub fn pass_time(&mut self, tick: u64) -> bool {
        let rests = |it: &mut Contact| it.still_from.take_if(|from| *from <= tick).is_some();
        self.0.values_mut().map(rests).filter(|it| *it).count() > 0
    }

    /// Each pair, and whether it stands still.
    pub fn pairs(&self) -> impl Iterator<Item = ([MapKey; 2], bool)> {
        self.0
            .iter()
            .map(|(keys, it)| (*keys, it.still_from.is_none()))
    }
}
