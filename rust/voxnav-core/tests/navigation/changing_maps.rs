//! Searches across maps that come, go or change before the answer is there.

use glam::{DAffine3, DVec3, Vec3, vec3};
use voxnav_core::bake::{Climb, Collider, LinkRules, Volume};
use voxnav_core::places::PlaceRequest;
use voxnav_core::request::{Answer, Options, Outcome, PlaceQuery, Preference};
use voxnav_core::voxel::WorldPoint;
use voxnav_core::world::Event;

use crate::dungeons::*;
use crate::opening_shapes::cuboid;
use crate::sim::Sim;
use crate::support::*;

/// One step of a flyer's search in each frame.
fn slowly() -> Options {
    let mut options = Options {
        search: radius(0.4),
        ..Options::default()
    };
    options.task.batch_size = 1;
    options
}

impl Sim {
    /// Asks for a flyer's path that takes many frames.
    fn request_slowly(&mut self, room: &Added, from: Vec3, to: Vec3) {
        self.world
            .request_path(Some(room.key), WorldPoint(from), WorldPoint(to), slowly());
    }

    /// Runs until the only request is answered.
    fn await_answer(&mut self) -> Answer {
        for _ in 0..1_000_000 {
            self.step();
            if let Some(Event::Answered(_, reply)) = self.other_events.pop() {
                return Answer::clone(&reply.answer);
            }
        }
        panic!("the request is never answered");
    }
}

/// The soak's rooms do this: one that has the level's wall goes, and a saved one that lacks it comes in its place.
#[test]
fn a_search_under_way_takes_no_path_over_a_room_that_has_yet_to_get_its_surroundings() {
    let ground = [cuboid([-30.0, -1.0, -9.0], [30.0, 0.0, 9.0])];
    let wall = [cuboid([4.9, 0.0, -9.0], [5.1, 9.0, 2.0])];
    let room =
        |colliders: &[Collider], x: f64| Piece::sized(colliders, [x, 2.0, 0.0], [10.0, 6.0, 10.0]);
    let volume = Volume::new(
        DAffine3::from_translation(DVec3::new(-5.0, 2.0, 0.0)),
        DVec3::new(10.0, 6.0, 10.0),
        resolution(0.25),
    );
    let other_rules = Climb {
        step: 0.5,
        ..Climb::default_for(0.25)
    };
    let apart = Piece::of(
        &ground,
        &volume.unwrap().with_climb(other_rules),
        LinkRules::default(),
    );
    let (walled, unaware, last) = (
        room(&[&ground[..], &wall].concat(), 5.0),
        room(&ground, 5.0),
        room(&ground, 15.0),
    );
    let [from, to] = [vec3(-8.0, 1.0, -3.0), vec3(9.0, 1.0, -3.0)];

    let mut sim = Sim::bare();
    let [asked, leaving, _] = [&apart, &walled, &last].map(|it| sim.add_piece(it));
    assert_clear(
        &wall,
        &radius(0.4),
        &sim.find(&asked.nav_map, from, to, radius(0.4)),
    );
    sim.request_slowly(&asked, from, to);
    sim.step();
    sim.world.maps_mut().remove(leaving.key);
    let coming = sim.add_piece(&unaware);
    coming.nav_map.set_unchecked(true);
    sim.world.maps_mut().sync_all(true);
    (0..2000).for_each(|_| sim.step());
    assert!(sim.other_events.is_empty(), "it didn't wait for the room");

    sim.move_piece(&coming, &walled);
    coming.nav_map.set_unchecked(false);
    sim.world.maps_mut().sync_all(true);
    let answer = sim.await_answer();
    assert_eq!(answer.outcome, Outcome::Found);
    assert_clear(&wall, &radius(0.4), &answer);
}

#[test]
fn a_portal_that_is_covered_during_a_search_leads_through_no_wall_beside_it() {
    let wall = [cuboid([-30.0, -1.0, -0.15], [30.0, 3.2, 0.15])];
    let pieces = [(-5.0, 0.5), (5.0, 1.6)].map(|(x, step)| {
        let place = DAffine3::from_translation(DVec3::new(x, 2.0, 0.0));
        let volume = Volume::new(place, DVec3::new(10.0, 6.0, 10.0), resolution(0.25)).unwrap();
        let climb = Climb {
            step,
            ..Climb::default_for(0.25)
        };
        Piece::of(&wall, &volume.with_climb(climb), LinkRules::default())
    });
    let [from, to] = [vec3(-8.0, 4.0, -0.5), vec3(8.0, 4.0, 0.5)];
    for delay in (0..).map(|it| it * it) {
        let mut sim = Sim::bare();
        let [west, east] = pieces.each_ref().map(|it| sim.add_piece(it));
        assert!(sim.find(&west.nav_map, from, to, radius(0.4)).is_complete());
        sim.request_slowly(&west, from, to);
        (0..delay).for_each(|_| sim.step());
        if !sim.other_events.is_empty() {
            return assert!(delay > 4, "the search takes several frames");
        }
        // Each room is left with free space near the portal only under the wall's top, on its own side.
        for (room, side) in [(&west, -1.0), (&east, 1.0)] {
            let placement = room.nav_map.status().unwrap().placement;
            for corners in [
                [vec3(0.1, 3.4, -4.0), vec3(4.0, 4.9, 4.0)],
                [vec3(0.1, 0.0, -4.0), vec3(4.0, 4.9, -0.1)],
            ] {
                let [a, b] = corners.map(|it| {
                    placement
                        .to_map(WorldPoint(it * vec3(side, 1.0, side)))
                        .voxel()
                        .0
                });
                edit(&room.nav_map, a.min(b), a.max(b), Some(1.0));
            }
        }
        assert_clear(&wall, &radius(0.4), &sim.await_answer());
    }
}

#[test]
fn a_search_for_places_begins_again_if_its_joint_takes_in_a_room_that_lacked_a_wall() {
    let ground = [cuboid([-30.0, -1.0, -9.0], [30.0, 0.0, 9.0])];
    let wall = [cuboid([4.9, -9.0, -9.0], [5.1, 9.0, 9.0])];
    let room =
        |colliders: &[Collider], x: f64| Piece::sized(colliders, [x, 2.0, 0.0], [10.0, 6.0, 10.0]);
    let mut sim = Sim::bare();
    let [_, asked] = [-15.0, -5.0].map(|x| sim.add_piece(&room(&ground, x)));
    let coming = sim.add_piece(&room(&ground, 5.0));
    let from = vec3(-8.0, 1.0, 0.0);
    assert!(
        sim.find(&asked.nav_map, from, vec3(9.0, 1.0, 0.0), radius(0.4))
            .is_complete()
    );
    let request = PlaceRequest {
        query: PlaceQuery {
            prefer: Preference::Farthest,
            min_height: 0.0,
            ..PlaceQuery::default()
        },
        from: WorldPoint(from),
        subject: WorldPoint(from),
        settings: radius(0.4),
        owner: None,
        seed: 1,
    };
    sim.world.request_places(Some(asked.key), request, slowly());
    sim.step();
    coming.nav_map.set_unchecked(true);
    sim.world.maps_mut().sync_all(true);
    (0..100_000).for_each(|_| sim.step());
    assert!(sim.other_events.is_empty(), "it didn't wait for the room");

    sim.move_piece(&coming, &room(&[&ground[..], &wall].concat(), 5.0));
    coming.nav_map.set_unchecked(false);
    sim.world.maps_mut().sync_all(true);
    let places = sim.await_answer().places;
    assert!(matches!(places[..], [at] if at.0.x < 4.9), "{places:?}");
}
