//! The surroundings that agents of one size on one map share.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{MapKey, Maps};
use crate::agent::Surroundings;
use crate::area::Access;
use crate::request::BodySize;

/// The map, the bits of the size's lengths, whether it is a walker, whether the map is passable, the
/// digest of the access, and whether the agent trespasses.
type Key = (Option<MapKey>, [u32; 3], bool, bool, u64, bool);

#[derive(Default)]
pub(super) struct SurroundingsCache {
    pub all: Vec<Arc<Surroundings>>,
    indices: FxHashMap<Key, usize>,
    /// The last lookup. The agents of a crowd mostly use the same key.
    last: Option<(Key, usize)>,
}

impl SurroundingsCache {
    /// The index in `all` of the newest surroundings. It holds until [`Self::clear`].
    #[inline]
    pub fn index(
        &mut self,
        maps: &Maps,
        map: Option<MapKey>,
        size: BodySize,
        is_passable: bool,
        (access, digest, trespasses): (Option<&Access>, u64, bool),
    ) -> usize {
        let key = (
            map,
            [size.radius, size.height, size.ledge_margin].map(f32::to_bits),
            size.is_walker(),
            is_passable,
            digest,
            trespasses,
        );
        match self.last {
            Some((last, index)) if last == key && self.all[index].is_current() => index,
            _ => self.look_up(maps, key, size, access),
        }
    }

    fn look_up(
        &mut self,
        maps: &Maps,
        key @ (map, .., is_passable, _, trespasses): Key,
        size: BodySize,
        access: Option<&Access>,
    ) -> usize {
        let make = || {
            let mut access = access.copied().unwrap_or_default();
            access.filter.trespasses = trespasses;
            Arc::new(if is_passable {
                Surroundings::passable
            } else {
                Surroundings::new
            }(maps.get(map), size, &access))
        };
        let index = *self.indices.entry(key).or_insert_with(|| {
            self.all.push(make());
            self.all.len() - 1
        });
        if !self.all[index].is_current() {
            self.all[index] = make();
        }
        self.last = Some((key, index));
        index
    }

    /// Drops all snapshots, so that unused ones are freed.
    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
