//! Reading levels, and the pairs that are drawn on them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use glam::{IVec3, Vec3};
use voxnav_bench::components::Components;
use voxnav_bench::peer::Peer;
use voxnav_bench::subject::Subject;
use voxnav_bench::{levels, pairs};
use voxnav_core::request::{Outcome, Settings};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{BitGrid, Dimensions, Voxel, box_coords};

/// A square that faces up, far from the origin.
const FLOOR: &str = "mtllib none.mtl\nusemtl stone\n\
v 800 8 0\nv 800 8 8\nv 808 8 8\nv 808 8 0\nf 1 2 3 -1\n";

#[test]
fn a_level_is_scaled_by_its_name_and_wound_as_in_godot() {
    let level = levels::parse("zdm2", FLOOR.as_bytes()).unwrap();
    let [a, b, c, d] =
        [(100.0, 0.0), (100.0, 1.0), (101.0, 1.0), (101.0, 0.0)].map(|(x, z)| Vec3::new(x, 1.0, z));
    assert_eq!(level.triangles, [[a, c, b], [a, d, c]]);
}

#[test]
fn a_level_without_sound_faces_is_refused() {
    for text in ["", "v 0 0 0\n", "v 0 0 0\nf 1 2 3\n", "v 0 x 0\n"] {
        assert!(levels::parse("bad", text.as_bytes()).is_err(), "{text}");
    }
}

#[test]
fn pairs_lie_in_front_of_the_surface_and_have_paths() {
    // A roof makes the volume high enough. The points over it are outside the map.
    let text = format!("{FLOOR}v 800 12 0\nv 800 12 8\nv 808 12 8\nf -3 -2 -1\n");
    let level = levels::parse("room", text.as_bytes()).unwrap();
    let (baked, placement) = level.bake().unwrap();
    let subject = Subject::placed(Arc::new(baked), placement, Layout::default());
    let view = subject.nav_map().view(&Settings::default()).unwrap();
    let draw = |count| pairs::draw(&level, placement, view.blocked(), count).unwrap();
    assert_eq!(draw(50)[..10], draw(10));
    for [start, goal] in draw(50) {
        let [from, to] = [start, goal].map(|it| placement.to_world(it.centre()).0);
        assert!([from, to].iter().all(|it| (9.0..10.0).contains(&it.y)));
        let answer = subject.search(start, goal, Settings::default());
        assert_eq!(answer.outcome, Outcome::Found);
        assert!((answer.length - from.distance(to)).abs() < 0.01);
    }
}

#[test]
fn components_connect_what_the_peer_does() {
    let (mut rng, size) = (Rng::with_seed(1), IVec3::new(9, 6, 7));
    let voxels = box_coords(IVec3::ZERO, size - 1).filter(|_| rng.f32() < 0.6);
    let blocked = BitGrid::from_voxels(Dimensions::new(size).unwrap(), voxels.map(Voxel));
    let (components, peer) = (Components::new(&blocked), Peer::new(&blocked));
    let never = Instant::now() + Duration::from_secs(86_400);
    for _ in 0..2000 {
        let [start, goal] = [(); 2].map(|()| Voxel(size.map(|side| rng.i32(0..side))));
        let has_path = !blocked.get(start) && peer.search(start, goal, never).is_some();
        assert_eq!(components.connect(start, goal), has_path);
    }
}
