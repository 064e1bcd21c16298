//! Joins the maps of a scene that touch.
//!
//! Voxel maps that stand still against each other become one [`Joint`]. All others that touch or are
//! linked share an [`Atlas`]: a map that moves, a height grid, a stream, and maps that no joint can hold.

mod contacts;
mod groups;

use std::sync::Arc;

use glam::Vec3;
use slotmap::{Key, SecondaryMap};

use self::contacts::{AFTER_VOYAGE, Contacts};
use self::groups::Graph;
use super::map_table::{MapEntry, MapInfo, MapTable};
use super::{MapKey, SceneId};
use crate::bake::Bounds;
use crate::map::Revision;
use crate::navmap::{Atlas, Chart, Coverage, MapKind, MapStatus, NavMap};
use crate::plan::ManualLink;
use crate::request::NoMap;
use crate::tiled::{Joint, Member};

/// A link's end counts for a map that is this near to it, in metres.
const LINK_REACH: f64 = 0.5;

/// A map that joins others, as it was last seen.
struct Seen {
    version: u64,
    info: MapInfo,
    status: Option<MapStatus>,
    /// `None` if it can be no part of a joint.
    member: Option<Member>,
    /// Its box with the box round that, while it has a bake.
    place: Option<(Coverage, Bounds)>,
    is_unchecked: bool,
    /// Whether it has no map until a bake ends.
    is_baking: bool,
    /// The tick of its last move in the world.
    moved: Option<u64>,
    joint: Option<MapKey>,
    /// Changes with anything in its atlas.
    atlas_revision: Option<Revision>,
}

#[derive(Default)]
pub(super) struct Joining {
    seen: SecondaryMap<MapKey, Seen>,
    contacts: Contacts,
    /// By the keys of their own maps.
    joints: SecondaryMap<MapKey, Joint>,
    links_revision: u64,
    has_atlas: bool,
    is_regroup_due: bool,
    tick: u64,
}

/// What a look at the maps has found.
#[derive(Default)]
struct News {
    /// The maps that have changed in any way.
    changed: Vec<MapKey>,
    /// Whether anything that decides who serves, or what is awaited, may differ.
    is_structural: bool,
}

impl Joining {
    pub fn pass_tick(&mut self) {
        self.tick += 1;
        self.is_regroup_due |= self.contacts.pass_time(self.tick);
    }

    /// Changes whenever a path that leads out of a map may have become wrong or possible.
    #[inline]
    pub fn atlas_revision(&self, key: MapKey) -> Option<Revision> {
        self.seen.get(key)?.atlas_revision
    }

    /// Follows the maps' changes. If it `waits`, every joint ends up to date. `links` gives those of a
    /// scene, which change with `links_revision`.
    pub fn update(
        &mut self,
        table: &mut MapTable,
        waits: bool,
        links_revision: u64,
        links: impl Fn(SceneId) -> Vec<ManualLink>,
    ) {
        let mut news = self.look(table);
        if std::mem::take(&mut self.is_regroup_due) {
            self.regroup(table);
            news.is_structural = true;
        }
        for seen in news.changed.iter().map(|key| &self.seen[*key]) {
            if let Some((joint, member)) = seen.joint.zip(seen.member.as_ref()) {
                self.joints[joint].update(member);
            }
        }
        // A joint is marked before it draws a map that lacks its surroundings, as searches may be running on it.
        for seen in self
            .seen
            .values()
            .filter(|it| news.is_structural && it.is_unchecked)
        {
            seen.joint
                .inspect(|key| self.joints[*key].nav_map().set_unchecked(true));
        }
        for joint in self.joints.values_mut() {
            news.is_structural |= joint.is_due() | joint.advance(waits);
        }
        if news.is_structural {
            self.serve(table);
        }
        let has_new_links =
            std::mem::replace(&mut self.links_revision, links_revision) != links_revision;
        if news.is_structural || has_new_links || self.has_atlas && !news.changed.is_empty() {
            self.chart(table, links);
        }
    }

    fn look(&mut self, table: &MapTable) -> News {
        let (mut news, mut moved) = (News::default(), Vec::new());
        let joins = |key| {
            table
                .own(key)
                .is_some_and(|it| it.info.joins && it.info.scene.is_some())
        };
        let count = self.seen.len();
        self.seen.retain(|key, _| joins(key));
        if self.seen.len() != count {
            (self.is_regroup_due, news.is_structural) = (true, true);
            self.contacts
                .retain(|pair| pair.iter().all(|it| self.seen.contains_key(*it)));
            table
                .iter()
                .filter(|it| !joins(it.0))
                .for_each(|it| it.1.map.leave_neighbours());
        }
        for (key, entry) in table.iter().filter(|it| joins(it.0)) {
            let (version, is_unchecked) = (entry.map.version(), entry.map.is_unchecked());
            let before = self.seen.get(key);
            if before.is_some_and(|it| {
                (it.version, it.is_unchecked) == (version, is_unchecked) && it.info == entry.info
            }) {
                continue;
            }
            let status = entry.map.status();
            let mut now = Seen {
                version,
                info: entry.info,
                status,
                member: Member::of(&entry.map),
                place: entry
                    .info
                    .coverage
                    .filter(|_| status.is_some())
                    .map(|it| (it, it.world_bounds().grown(it.unit()))),
                is_unchecked,
                is_baking: entry.info.is_expected
                    && status.is_none()
                    && matches!(entry.map.missing(), Some(NoMap::Baking | NoMap::NotBaked)),
                moved: before.and_then(|it| it.moved),
                joint: before.and_then(|it| it.joint),
                atlas_revision: before.and_then(|it| it.atlas_revision),
            };
            let bake = |it: &Seen| {
                (
                    it.status.map(|it| it.bake),
                    it.member.is_some(),
                    it.info.scene,
                )
            };
            let is_same = before.is_some_and(|it| bake(it) == bake(&now));
            if !is_same || before.is_some_and(|it| it.place != now.place) {
                let pose = |it: &Seen| it.status.map(|it| it.world_from_grid());
                let has_moved = is_same && before.is_some_and(|it| pose(it) != pose(&now));
                let last = if has_moved {
                    now.moved.replace(self.tick)
                } else {
                    None
                };
                moved.push((key, last.is_some_and(|it| self.tick < it + AFTER_VOYAGE)));
            }
            if !is_same {
                self.contacts.retain(|pair| !pair.contains(&key));
                self.is_regroup_due |= now.joint.is_some();
            }
            let state = |it: &Seen| (it.is_baking, it.is_unchecked);
            news.is_structural |= !is_same || before.is_some_and(|it| state(it) != state(&now));
            news.changed.extend(
                before
                    .is_none_or(|it| (it.status, it.place) != (now.status, now.place))
                    .then_some(key),
            );
            self.seen.insert(key, now);
        }
        if !moved.is_empty() {
            self.find_contacts(&moved);
        }
        news
    }

    /// Each map that has moved comes with whether it keeps moving.
    fn find_contacts(&mut self, moved: &[(MapKey, bool)]) {
        let near = |a: MapKey, b: MapKey| {
            let [own, its] = [a, b].map(|key| &self.seen[key]);
            let is_other = a != b && own.info.scene == its.info.scene;
            let places = own.place.as_ref().zip(its.place.as_ref());
            places
                .filter(|(own, its)| own.1.overlaps(its.1) && is_other)
                .map(|(own, its)| [(a, &own.0), (b, &its.0)])
        };
        self.is_regroup_due |= self.contacts.retain(|[a, b]| near(a, b).is_some());
        for &(key, is_under_way) in moved {
            for pair in self.seen.keys().filter_map(|other| near(key, other)) {
                self.is_regroup_due |= self.contacts.update(pair, is_under_way, self.tick);
            }
        }
    }

    /// Gives each group of maps the joint that most of them have, or a new one.
    fn regroup(&mut self, table: &mut MapTable) {
        let still = Graph::new(self.contacts.pairs().filter(|it| it.1).map(|it| it.0));
        let mut groups = still.joint_groups(|key| self.seen[key].member.as_ref());
        groups.sort_by_key(|it| std::cmp::Reverse(it.1.len()));
        let (mut before, mut assigned) = (std::mem::take(&mut self.joints), Vec::new());
        for (grid, keys) in groups {
            let members: Vec<_> = keys
                .iter()
                .filter_map(|key| self.seen[*key].member.as_ref())
                .collect();
            let scene = self.seen[keys[0]].info.scene;
            let share = |joint: MapKey| {
                keys.iter()
                    .filter(|it| self.seen[**it].joint == Some(joint))
                    .count()
            };
            let own = before
                .iter()
                .filter(|(key, it)| share(*key) > 0 && it.suits(&grid, &members))
                .max_by_key(|it| share(it.0));
            let own = own
                .map(|it| it.0)
                .and_then(|key| Some((key, before.remove(key)?)));
            let (key, mut joint) = own.unwrap_or_else(|| {
                let joint = Joint::new(grid, members[0]);
                (table.add_joint(joint.nav_map().clone(), scene), joint)
            });
            table.set_info(
                key,
                MapInfo {
                    scene,
                    ..MapInfo::default()
                },
            );
            joint.set_members(&members);
            self.joints.insert(key, joint);
            assigned.push((key, keys));
        }
        before.keys().for_each(|key| table.remove(key));
        self.seen.values_mut().for_each(|it| it.joint = None);
        for (joint, keys) in assigned {
            keys.into_iter()
                .for_each(|key| self.seen[key].joint = Some(joint));
        }
    }

    /// Has each joint answer for the members that it has drawn.
    fn serve(&self, table: &mut MapTable) {
        let unchecked: Vec<_> = self
            .seen
            .values()
            .filter(|it| it.is_unchecked)
            .filter_map(|it| it.joint)
            .collect();
        for (key, joint) in &self.joints {
            if !joint.is_behind() && !unchecked.contains(&key) {
                joint.nav_map().set_unchecked(false);
            }
        }
        for (key, entry) in table.iter_mut() {
            let joint = self
                .seen
                .get(key)
                .and_then(|it| it.joint)
                .map(|key| (key, &self.joints[key]));
            let is_awaited =
                joint.is_some_and(|(key, it)| it.is_behind() || unchecked.contains(&key));
            let serving = joint.filter(|it| it.1.serves(&entry.map));
            entry.joint = serving.map(|it| it.0);
            entry
                .map
                .set_joint(serving.map(|it| it.1.nav_map()), is_awaited);
        }
    }

    /// Makes the atlases anew.
    fn chart(&mut self, table: &MapTable, links_in: impl Fn(SceneId) -> Vec<ManualLink>) {
        let mut scenes: Vec<_> = self.seen.values().filter_map(|it| it.info.scene).collect();
        scenes.sort_unstable();
        scenes.dedup();
        self.has_atlas = false;
        let serving: SecondaryMap<_, _> = (self.seen.keys())
            .map(|key| (key, table.serving_key(key)))
            .collect();
        for scene in scenes {
            let here = || self.seen.iter().filter(|it| it.1.info.scene == Some(scene));
            let expects = here().any(|(_, it)| it.is_baking);
            let placed: Vec<_> = here()
                .filter_map(|(key, it)| Some((key, it.place?)))
                .collect();
            let (all, links): (Vec<_>, Arc<[_]>) =
                (here().map(|it| it.0).collect(), links_in(scene).into());
            let is_one_chart = placed
                .iter()
                .all(|it| serving[it.0] == serving[placed[0].0]);
            let holder = |at: Vec3| {
                placed.iter().filter(move |(_, (own, bounds))| {
                    bounds
                        .grown(LINK_REACH)
                        .overlaps(Bounds::new(at.as_dvec3(), at.as_dvec3()))
                        && own.distance(at) <= LINK_REACH
                })
            };
            let linked = (links.iter().filter(|_| !is_one_chart)).flat_map(|link| {
                holder(link.start.0).flat_map(|a| holder(link.end.0).map(|b| [a.0, b.0]))
            });
            let is_twin = |[a, b]: &[MapKey; 2]| {
                self.seen[*a]
                    .place
                    .zip(self.seen[*b].place)
                    .is_some_and(|(a, b)| a.0.is_twin_of(&b.0))
            };
            // A joint's members have many contacts with each other, and one each is enough.
            let mut first = SecondaryMap::new();
            let joined = placed
                .iter()
                .filter_map(|(key, _)| Some([*first.entry(serving[*key])?.or_insert(*key), *key]));
            let graph = Graph::new(
                (self.contacts.pairs().map(|it| it.0))
                    .filter(|[a, b]| serving[*a] != serving[*b])
                    .chain(joined)
                    .chain(linked.filter(|it| !is_twin(it))),
            );
            let mut taken = SecondaryMap::new();
            for seed in all {
                let group = graph.flood(seed, &mut taken, |_| true);
                let atlas = self.atlas_of(&group, table, &links).map(Arc::new);
                let revision = atlas.as_ref().map(|_| Revision::now());
                self.has_atlas |= atlas.is_some();
                for key in group {
                    self.seen[key].atlas_revision = revision;
                    if let Some(MapEntry { map, .. }) = table.own(key) {
                        map.set_atlas(atlas.clone(), expects);
                        if map.kind() == MapKind::Terrain {
                            let charts = atlas
                                .iter()
                                .flat_map(|it| &it.charts)
                                .filter(|it| it.nav_map.kind() == MapKind::Voxels);
                            map.set_voxel_neighbours(
                                charts
                                    .flat_map(|chart| {
                                        chart.boxes.iter().map(|it| (chart.nav_map.clone(), it.1))
                                    })
                                    .collect(),
                            );
                            self.seen[key].status = map.status();
                        }
                    }
                }
            }
        }
    }

    /// `None` if one map answers all requests in a group by itself.
    fn atlas_of(
        &self,
        group: &[MapKey],
        table: &MapTable,
        links: &Arc<[ManualLink]>,
    ) -> Option<Atlas> {
        let mut charts = Vec::<Chart>::new();
        for &key in group {
            let (nav_map, (coverage, _)): (&NavMap, _) = (table.get(key)?, self.seen[key].place?);
            // A saved map lacks the solids round its level until it has been checked, and its joint until it has drawn them.
            let Seen {
                is_unchecked,
                joint,
                ..
            } = self.seen[key];
            let is_unchecked = is_unchecked || joint.is_some_and(|it| self.joints[it].is_behind());
            let own = (key.data().as_ffi(), coverage);
            match charts.iter_mut().find(|it| it.nav_map.is(nav_map)) {
                Some(chart) => {
                    chart.boxes.push(own);
                    chart.is_unchecked |= is_unchecked;
                }
                None => charts.push(Chart {
                    nav_map: nav_map.clone(),
                    boxes: vec![own],
                    is_unchecked,
                }),
            }
        }
        // A height grid's own search takes no links.
        let needs_links = !links.is_empty() && charts.first()?.nav_map.kind() == MapKind::Terrain;
        let is_awaited = charts.iter().any(|it| it.is_unchecked);
        (charts.len() > 1 || needs_links).then(|| Atlas::new(charts, links.clone(), is_awaited))
    }
}
