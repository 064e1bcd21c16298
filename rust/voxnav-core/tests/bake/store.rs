//! A stored map comes back as it was, and damaged bytes are refused by name.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec3, IVec3};
use voxnav_core::bake::Collider;
use voxnav_core::exec::WorkersHandle;
use voxnav_core::map::Placement;
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::{AgentType, Request, Settings};
use voxnav_core::store::{StoreError, StoredMap, decode, encode, fingerprint};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{MapPoint, WorldPoint};

use crate::support::*;

fn stored(size: IVec3, colliders: &[Collider]) -> StoredMap {
    let basis = any_basis(&mut Rng::with_seed(4));
    StoredMap {
        is_from_version_1: false,
        level: Some(7),
        map: Arc::new(bake_in(&volume(size, 0.0), colliders)),
        anchor_from_map: DAffine3::from_mat3_translation(basis, DVec3::splat(0.1)),
        settings: 7,
    }
}

fn sample() -> Vec<u8> {
    encode(&stored(IVec3::new(70, 13, 20), &clutter(1, 20.0, 8))).unwrap()
}

/// A ledge with floors and drops, as format version 1 saved it.
fn with_links() -> Vec<u8> {
    include_bytes!("ledge.vxnv").into()
}

fn contents(bytes: &[u8]) -> Vec<u8> {
    let length = u32::from_le_bytes(bytes[16..20].try_into().unwrap());
    lz4_flex::block::decompress(&bytes[20..], length as usize).unwrap()
}

/// The envelope as `docs/map-format.md` describes it, claiming to unpack to `length` bytes.
fn sealed_as(contents: &[u8], length: usize) -> Vec<u8> {
    let packed = lz4_flex::block::compress(contents);
    let lengths = [packed.len(), length].map(|length| (length as u32).to_le_bytes());
    let checked = [lengths.as_flattened(), &packed].concat();
    let checksum = crc32fast::hash(&checked).to_le_bytes();
    [b"VXNV\x02\0\0\0".as_slice(), &checksum, &checked].concat()
}

fn sealed(contents: &[u8]) -> Vec<u8> {
    sealed_as(contents, contents.len())
}

#[test]
fn a_map_comes_back_as_it_was() {
    let scenes = [
        Vec::new(),
        vec![cuboid([-9.0; 3], [999.0; 3])],
        clutter(5, 130.0, 400),
    ];
    for colliders in scenes {
        for size in [IVec3::ONE, IVec3::splat(64), IVec3::new(131, 65, 77)] {
            let stored = stored(size, &colliders);
            let bytes = encode(&stored).unwrap();
            let back = decode(&bytes).unwrap();
            assert!(back == stored);
            assert_eq!(encode(&back).unwrap(), bytes);
        }
    }
}

#[test]
fn a_map_of_version_1_has_whole_voxels_and_is_saved_as_it_was() {
    let old = decode(&with_links()).unwrap();
    assert!(old.is_from_version_1 && old.map.detail().is_empty());
    assert_eq!(encode(&old).unwrap(), with_links());
    let new = decode(&sample()).unwrap();
    assert!(!new.is_from_version_1 && !new.map.detail().is_empty());
    assert_eq!(sample()[4..8], [2, 0, 0, 0]);
}

#[test]
fn each_kind_of_damage_is_named() {
    let bytes = sample();
    assert_eq!(
        decode(b"RSRC and so on, for a while"),
        Err(StoreError::NotAMap)
    );
    for length in 0..bytes.len() {
        let error = decode(&bytes[..length]);
        assert!(matches!(error, Err(StoreError::CutShort { found, .. }) if found == length as u64));
    }
    let mut newer = bytes.clone();
    newer[4] = 3;
    assert_eq!(decode(&newer), Err(StoreError::Newer(3)));
    let oversized = sealed_as(&contents(&bytes), 1 << 31);
    assert_eq!(decode(&oversized), Err(StoreError::Oversized(1 << 31)));
    let twice = contents(&bytes).repeat(2);
    let longer = [bytes.as_slice(), &[0]].concat();
    for damaged in [
        sealed(&[]),
        sealed(&twice),
        sealed_as(&[0; 9], 1 << 29),
        longer,
    ] {
        assert!(matches!(decode(&damaged), Err(StoreError::Damaged(_))));
    }
}

#[test]
fn any_flipped_bit_is_noticed() {
    let mut bytes = sample();
    for bit in 0..bytes.len() * 8 {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(decode(&bytes).is_err(), "bit {bit}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn an_unknown_section_is_skipped() {
    let bytes = sample();
    let extended = [b"NEXT\x02\0\0\0hi".as_slice(), &contents(&bytes)].concat();
    assert!(decode(&sealed(&extended)).unwrap() == decode(&bytes).unwrap());
}

#[test]
fn damage_behind_the_checksum_gives_an_error_or_a_sound_map() {
    let files = std::env::var("VOXNAV_FUZZ").map_or(4000, |count| count.parse().unwrap());
    let (originals, rng) = (
        [sample(), with_links()].map(|bytes| contents(&bytes)),
        &mut Rng::with_seed(0),
    );
    let mut refused = 0;
    let mut searched = 0;
    for file in 0..files {
        let mut contents = originals[file % 2].clone();
        for _ in 0..rng.usize(1..4) {
            // The head and the first masks, where the lengths are, get half of the damage.
            let span = if rng.bool() { 300 } else { contents.len() };
            contents[rng.usize(..span)] = [0, 255, rng.u8(..)][rng.usize(..3)];
        }
        if file % 16 < 2 {
            let from = rng.usize(..contents.len());
            contents.drain(from..rng.usize(from..=contents.len()));
        }
        let Ok(stored) = decode(&sealed(&contents)) else {
            refused += 1;
            continue;
        };
        let [from, to] = [(); 2].map(|()| MapPoint(vector(rng, 0.0, 20.0).as_vec3a()));
        stored.map.facets().separates(from, to);
        assert!(decode(&encode(&stored).unwrap()).unwrap() == stored);
        if file % 10 < 2 {
            searched += 1;
            search(stored, rng);
        }
    }
    println!("{refused} of {files} files were refused.");
    assert!(refused > files / 8);
    assert!(searched > files / 100, "only {searched} maps were searched");
}

/// A map that is accepted must also be safe to use, by a flyer and by a walker.
fn search(stored: StoredMap, rng: &mut Rng) {
    let (nav_map, size) = (
        NavMap::new(WorkersHandle::default(), None),
        stored.map.solid().dimensions().size(),
    );
    nav_map.update(Ok(PlacedBake {
        baked: stored.map,
        layout: Layout::default(),
        placement: Ok(Placement::IDENTITY),
    }));
    for agent_type in [AgentType::Flyer, AgentType::Walker] {
        let mut point = || {
            WorldPoint((vector(rng, 0.0, 1.0) * size.min(IVec3::splat(100)).as_dvec3()).as_vec3())
        };
        let settings = Settings {
            agent_type,
            max_snap_distance: 20.0,
            ..Settings::default()
        };
        Request {
            from: point(),
            to: point(),
            settings,
        }
        .answer_now(&nav_map);
    }
}

#[test]
fn the_fingerprint_is_the_standard_crc_32() {
    assert_eq!(fingerprint(b"123456789"), 0xCBF4_3926);
}
