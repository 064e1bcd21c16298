//! Sorts maps into the groups that can be one joint, and into those that share an atlas.

use slotmap::SecondaryMap;

use crate::tiled::{JointGrid, Member};
use crate::world::MapKey;

/// Each map's neighbours.
#[derive(Default)]
pub(super) struct Graph(SecondaryMap<MapKey, Vec<MapKey>>);

impl Graph {
    pub fn new(pairs: impl Iterator<Item = [MapKey; 2]>) -> Self {
        let mut all = SecondaryMap::<MapKey, Vec<MapKey>>::new();
        for (from, to) in pairs.flat_map(|[a, b]| [(a, b), (b, a)]) {
            all.entry(from)
                .into_iter()
                .for_each(|it| it.or_default().push(to));
        }
        all.values_mut().for_each(|it| it.sort_unstable());
        Self(all)
    }

    /// The maps that lead to `seed` through those that `admits` takes. None is in `taken` before, and all are after.
    pub fn flood(
        &self,
        seed: MapKey,
        taken: &mut SecondaryMap<MapKey, ()>,
        mut admits: impl FnMut(MapKey) -> bool,
    ) -> Vec<MapKey> {
        let (mut group, mut next) = (
            Vec::from_iter(taken.insert(seed, ()).is_none().then_some(seed)),
            0,
        );
        while let Some(&key) = group.get(next) {
            for &other in self.0.get(key).into_iter().flatten() {
                if !taken.contains_key(other) && admits(other) {
                    taken.insert(other, ());
                    group.push(other);
                }
            }
            next += 1;
        }
        group
    }

    /// The groups of two maps or more that can be one joint. Each grows from its map with the smallest voxels.
    pub fn joint_groups<'a>(
        &self,
        member: impl Fn(MapKey) -> Option<&'a Member>,
    ) -> Vec<(JointGrid, Vec<MapKey>)> {
        let mut seeds: Vec<_> = self
            .0
            .keys()
            .filter_map(|key| Some((key, member(key)?)))
            .collect();
        // Rounding must not decide between maps of one voxel size.
        seeds.sort_by_key(|(_, it)| {
            (
                (it.voxel_size().log2() * 1000.0).round() as i64,
                it.status.bake,
            )
        });
        let mut taken = SecondaryMap::new();
        let groups = seeds.into_iter().filter_map(|(key, seed)| {
            let mut others = self.0[key].iter().filter_map(|it| member(*it));
            let keeps_tilt = others.all(|it| is_parallel(it, seed));
            let mut grid = JointGrid::of(seed, keeps_tilt);
            let group = self.flood(key, &mut taken, |other| {
                member(other)
                    .and_then(|it| grid.with(it))
                    .map(|larger| grid = larger)
                    .is_some()
            });
            (group.len() > 1).then_some((grid, group))
        });
        groups.collect()
    }
}

/// Whether two maps have the same up.
fn is_parallel(a: &Member, b: &Member) -> bool {
    let [a, b] = [a, b].map(|it| it.status.placement.world_from_map().y_axis.normalize());
    a.dot(b) > 1.0 - 1e-8
}
