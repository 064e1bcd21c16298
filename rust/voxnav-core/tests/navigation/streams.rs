//! Maps that are baked in tiles round anchors. Voxels are 0.25 m, so a tile is 16 m.

use glam::{DAffine3, DVec3, Vec3, vec3};
use voxnav_core::bake::{Bounds, Climb, Collider, HeightMap, LinkKind, LinkRules, Shape};
use voxnav_core::exec::{Workers, WorkersHandle};
use voxnav_core::map::Edit;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{Answer, Code, NoMap, Outcome, Settings};
use voxnav_core::tiled::{Anchor, BodyId, Stream, StreamSettings, Wait};
use voxnav_core::world::{MapInfo, MapKey};

use crate::buildings::walker;
use crate::dungeons::*;
use crate::opening_shapes::cuboid;
use crate::sim::Sim;
use crate::support::*;

const RADIUS: f64 = 24.0;

struct Land {
    sim: Sim,
    stream: Stream,
    maps: Vec<(NavMap, MapKey)>,
}

fn voxels() -> DAffine3 {
    DAffine3::from_scale(DVec3::splat(0.25))
}

fn plain() -> Collider {
    Collider::new(
        Shape::HalfSpace {
            normal: DVec3::Y,
            distance: 0.0,
        },
        DAffine3::IDENTITY,
    )
}

impl Land {
    fn with(colliders: &[Collider], rules: LinkRules, workers: WorkersHandle) -> Self {
        let settings = StreamSettings {
            probe: 1.0,
            climb: Climb::default_for(0.25),
            rules,
        };
        let stream = Stream::new(NavMap::new(workers, None), settings, voxels());
        let mut this = Self {
            sim: Sim::bare(),
            stream,
            maps: Vec::new(),
        };
        (0..)
            .zip(colliders)
            .for_each(|(id, it)| this.set(id, std::slice::from_ref(it)));
        this
    }

    fn new(colliders: &[Collider]) -> Self {
        Self::with(colliders, LinkRules::default(), WorkersHandle::default())
    }

    fn set(&mut self, id: u64, colliders: &[Collider]) {
        self.stream.set_body(
            BodyId(id),
            moved(colliders, self.stream.world_from_grid().inverse()),
        );
    }

    /// Bakes round some anchors, and gives the world the stream's maps as a mapper does.
    fn bake_round(&mut self, anchors: &[Vec3]) {
        self.stream.set_anchors(anchors.iter().map(|it| Anchor {
            position: it.as_dvec3(),
            radius: RADIUS,
        }));
        self.stream.advance(Wait::All);
        let (world, mut before) = (self.sim.world.maps_mut(), std::mem::take(&mut self.maps));
        for (nav_map, coverage) in self.stream.maps() {
            let info = MapInfo {
                stands_for: self.maps.first().map(|it| it.1),
                ..joining(coverage)
            };
            let known = before.extract_if(.., |it| it.0.is(nav_map)).next();
            let key = known.map_or_else(|| world.add(nav_map.clone(), info), |it| it.1);
            world.set_info(key, info);
            self.maps.push((nav_map.clone(), key));
        }
        before.into_iter().for_each(|it| world.remove(it.1));
    }

    fn find(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>, settings: Settings) -> Answer {
        let (from, to) = (from.into(), to.into());
        let key = self.sim.world.maps().named(self.maps[0].1, from, to);
        let nav_map = self.sim.world.maps().get(key).unwrap().clone();
        self.sim.find(&nav_map, from, to, settings)
    }

    fn memory(&self) -> usize {
        self.stream
            .maps()
            .map(|it| it.0.baked().unwrap().memory_bytes())
            .sum()
    }
}

fn bodies() -> [(Settings, Vec3); 2] {
    [(radius(0.5), Vec3::Y * 1.5), (walker(0.4, 1.8), Vec3::ZERO)]
}

#[test]
fn tiles_give_the_paths_of_one_bake() {
    let heights = (0..81 * 81)
        .map(|index| ((index % 81) as f32 / 5.0).sin() + ((index / 81) as f32 / 7.0).cos());
    let mut colliders = vec![Collider::new(
        Shape::HeightMap(HeightMap::new(81, 81, heights.collect()).unwrap()),
        DAffine3::IDENTITY,
    )];
    let walls = [
        cuboid([-0.1, -5.0, -60.0], [0.1, 70.0, 15.4]),
        cuboid([-0.1, -5.0, 16.6], [0.1, 70.0, 60.0]),
    ];
    colliders.extend(walls.clone());
    let mut land = Land::new(&colliders);
    land.bake_round(&[Vec3::ZERO]);
    let whole = Piece::sized(&colliders, DVec3::ZERO, [64.0, 16.0, 64.0]).nav_map();
    for (settings, lift) in bodies() {
        let [from, to] = [vec3(-15.0, 0.5, -8.0), vec3(17.0, 0.5, 3.0)].map(|it| it + lift);
        let (answer, expected) = (
            land.find(from, to, settings),
            found(request(from, to, settings), &whole),
        );
        assert!(
            answer.is_complete() && (answer.length / expected.length - 1.0).abs() < 0.02,
            "{}",
            answer.outcome
        );
        assert_clear(&walls, &settings, &answer);
    }
}

#[test]
fn land_that_is_not_baked_is_not_free() {
    // The wall is longer and higher than all that is baked.
    let mut land = Land::new(&[plain(), cuboid([5.0, 0.0, -99.0], [5.2, 99.0, 99.0])]);
    land.bake_round(&[Vec3::ZERO]);
    for (settings, lift) in bodies() {
        assert_eq!(
            land.find(lift, lift + Vec3::X * 10.0, settings)
                .outcome
                .code(),
            Code::Incomplete
        );
        let toward = land.find(lift, vec3(-5000.0, 0.0, -2000.0) + lift, settings);
        let end = points(&toward).pop().unwrap();
        assert!(
            toward.outcome == Outcome::ToFrontier && (-32.0..-24.0).contains(&end.x),
            "{end}"
        );
        assert!((end.z / end.x - 0.4).abs() < 0.02, "{end}");
        let strict = Settings {
            accept_incomplete_path: false,
            ..settings
        };
        for (from, to, settings) in [
            (lift, lift - Vec3::X * 90.0, strict),
            (lift - Vec3::X * 90.0, lift, settings),
        ] {
            assert!(matches!(
                land.find(from, to, settings).outcome,
                Outcome::NotBakedAt { .. }
            ));
        }
    }
}

#[test]
fn an_agent_that_carries_its_anchor_goes_all_the_way_at_full_speed_and_memory_stays_flat() {
    let pillars: Vec<_> = (1..14)
        .map(|index| f64::from(index) * 20.0)
        .map(|x| cuboid([x, 0.0, -1.0], [x + 1.0, 9.0, 1.0]))
        .collect();
    for (settings, lift) in bodies() {
        let mut land = Land::new(&[pillars.clone(), vec![plain()]].concat());
        land.bake_round(&[lift]);
        let (key, first) = (
            land.sim.add_driven(lift, lift + Vec3::X * 290.0, settings),
            land.maps[0].0.status().unwrap(),
        );
        let (before, mut most) = (land.memory(), 0);
        while land.sim[key].arrivals == 0 {
            land.bake_round(&[land.sim[key].position]);
            land.sim.step();
            let at = land.sim[key].position;
            assert!(
                at.x > 4.8 * land.sim.time - 4.0 && spare_room(&pillars, &settings, at) > 0.0,
                "{at} after {} s",
                land.sim.time
            );
            most = most.max(land.memory());
        }
        assert!(
            land.sim[key].finishes == 1 && most < 3 * before,
            "{most} bytes, and at first {before}"
        );
        assert_ne!(
            land.maps[0].0.status().unwrap().bake,
            first.bake,
            "the window never moved"
        );
    }
}

#[test]
fn an_agent_waits_at_the_end_of_what_is_known_and_goes_on_when_there_is_more() {
    for (settings, lift) in bodies() {
        let mut land = Land::new(&[plain()]);
        land.bake_round(&[Vec3::ZERO]);
        let key = land.sim.add_driven(lift, lift + Vec3::X * 60.0, settings);
        land.sim.run(9.0);
        assert!((24.0..32.0).contains(&land.sim[key].position.x) && land.sim[key].arrivals == 0);
        land.bake_round(&[Vec3::X * 45.0]);
        land.sim.run(9.0);
        assert_eq!(land.sim[key].arrivals, 1);
    }
}

#[test]
fn a_body_that_comes_changes_or_goes_is_baked_again_in_its_own_tiles_only() {
    let workers = Workers::new(2).unwrap();
    let mut land = Land::with(&[plain()], LinkRules::default(), workers.handle());
    land.bake_round(&[Vec3::ZERO]);
    let blocks: Vec<_> = (-40..40)
        .map(|z| cuboid([5.0, 0.0, f64::from(z)], [6.0, 3.0, f64::from(z + 1)]))
        .collect();
    let crosses_after = |land: &mut Land, colliders: &[Collider]| {
        land.set(1, colliders);
        land.stream.advance(Wait::Changes);
        land.find(Vec3::ZERO, Vec3::X * 10.0, walker(0.4, 1.8))
            .is_complete()
    };
    assert!(!crosses_after(&mut land, &blocks));
    let before = land.maps[0].0.baked().unwrap();
    assert!(crosses_after(
        &mut land,
        &[&blocks[..47], &blocks[48..]].concat()
    ));
    assert_eq!(
        land.maps[0]
            .0
            .baked()
            .unwrap()
            .unshared_tiles(&before)
            .len(),
        1
    );
    assert!(!crosses_after(&mut land, &blocks) && crosses_after(&mut land, &[]));
}

#[test]
fn edits_outlive_their_tiles_and_may_come_before_them() {
    let mut land = Land::new(&[plain()]);
    land.bake_round(&[Vec3::ZERO]);
    let wall = |x: f64, value| {
        Edit::new(
            Bounds::new(DVec3::new(x, -1.0, -99.0), DVec3::new(x + 1.0, 99.0, 99.0)),
            voxels(),
            value,
        )
    };
    land.stream.edit(wall(5.0, Some(1.0)));
    land.stream.edit(wall(3005.0, Some(1.0)));
    let crosses = |land: &mut Land, x: f32| {
        land.bake_round(&[Vec3::X * x]);
        land.find([x, 2.0, 0.0], [x + 10.0, 2.0, 0.0], radius(0.5))
            .is_complete()
    };
    assert_eq!(
        [0.0, 100.0, 0.0, 3000.0, 0.0].map(|x| crosses(&mut land, x)),
        [false, true, false, false, false]
    );
    land.stream.edit(wall(3005.0, None));
    assert_eq!([3000.0, 0.0].map(|x| crosses(&mut land, x)), [true, false]);
}

#[test]
fn anchors_that_are_far_apart_have_a_window_each_until_they_meet() {
    let far = Vec3::X * 100_000.0;
    let gate = [
        cuboid([5.0, 0.0, -99.0], [5.2, 99.0, 3.0]),
        cuboid([5.0, 0.0, 4.2], [5.2, 99.0, 99.0]),
    ];
    let far_gate = moved(&gate, DAffine3::from_translation(far.as_dvec3()));
    let mut land = Land::new(&[&gate[..], &far_gate, &[plain()]].concat());
    land.bake_round(&[Vec3::ZERO, far]);
    assert_eq!(land.maps.len(), 2);
    for (settings, lift) in bodies() {
        let [near, distant] =
            [lift, lift + far].map(|at| land.find(at, at + Vec3::X * 10.0, settings));
        assert!(distant.is_complete() && (near.length - distant.length).abs() < 0.05);
        let key = land
            .sim
            .add_driven(lift + far, lift + far + Vec3::X * 10.0, settings);
        for _ in 0..300 {
            land.sim.step();
            assert!(spare_room(&gate, &settings, land.sim[key].position - far) > 0.0);
        }
        assert_eq!(land.sim[key].arrivals, 1);
    }
    land.bake_round(&[Vec3::ZERO, Vec3::X * 50.0]);
    assert!(
        land.maps.len() == 1
            && land
                .find([-20.0, 2.0, 0.0], [70.0, 2.0, 0.0], radius(0.5))
                .is_complete()
    );
    let main = land.maps[0].0.clone();
    land.bake_round(&[]);
    assert_eq!(
        request(Vec3::Y, Vec3::ONE, radius(0.5))
            .answer_now(&main)
            .outcome,
        Outcome::NoMap(NoMap::NoAnchor)
    );
}

#[test]
fn a_shift_of_the_origin_keeps_the_tiles_and_takes_the_target_along() {
    let (mut land, shift) = (Land::new(&[plain()]), vec3(-4000.0, 0.0, 700.0));
    land.bake_round(&[Vec3::ZERO]);
    let key = land.sim.add_idle(Vec3::ZERO, walker(0.4, 1.8));
    land.sim.agent(key).set_driver(Default::default(), true);
    land.sim.agent(key).set_target(Vec3::X * 20.0);
    land.sim.run(1.0);
    let before = land.maps[0].0.baked().unwrap();
    land.sim[key].position += shift;
    land.stream.place(
        DAffine3::from_translation(shift.as_dvec3()) * voxels(),
        Default::default(),
    );
    land.bake_round(&[shift]);
    land.sim.run(4.0);
    assert!(
        land.maps[0]
            .0
            .baked()
            .unwrap()
            .unshared_tiles(&before)
            .is_empty()
    );
    assert!(
        land.sim[key].arrivals == 1
            && land.sim[key].position.distance(shift + Vec3::X * 20.0) < 1.1
    );
}

#[test]
fn jumps_are_found_across_the_borders_of_tiles() {
    let slabs = [
        cuboid([0.0, -1.0, -3.0], [15.2, 0.0, 3.0]),
        cuboid([16.8, -1.0, -3.0], [30.0, 0.0, 3.0]),
    ];
    let rules = LinkRules {
        drop_height: 8.0,
        jump_distance: 12.0,
        jump_height: 0.0,
        radius: 1.6,
        height: 7.2,
    };
    let mut land = Land::with(&slabs, rules, WorkersHandle::default());
    for x in [-15.0, 10.0, 400.0, 10.0] {
        land.bake_round(&[Vec3::X * x]);
    }
    let answer = land.find(Vec3::X * 5.0, Vec3::X * 25.0, walker(0.4, 1.8));
    assert_eq!(
        Vec::from_iter(answer.links.iter().map(|it| it.kind)),
        [LinkKind::Jump]
    );
}
