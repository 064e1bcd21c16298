//! Follows the bodies that a script or a plugin has made in the physics server.
//!
//! The server can't be asked whether such a body still exists. So the space round the anchors is scanned over
//! and over, and a body that a scan doesn't meet is gone.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyState;
use godot::prelude::*;
use voxnav_core::tiled::BodyId;

use super::fingerprint::{bits, hash_of, is_near, rounding};
use super::tracked::{BodyChange, Reach};
use crate::physics::filter::is_never_baked;
use crate::physics::findings::Findings;
use crate::physics::space_scan::SpaceScan;
use crate::physics::terrain3d;
use crate::support::convert;

/// A scan covers this many times each reach, so that an anchor may move on meanwhile.
const SPARE: f64 = 1.3;
/// The queries in a frame, if the last scan met such bodies. Otherwise there is one.
const QUERIES: usize = 3;
/// Under Jolt one mesh fills a query's results, so they are kept few.
const RESULTS: i32 = 32;
/// After this many scans, the bodies of nodes are forgotten, as some have gone.
const MEMORY: u32 = 64;

struct Met {
    pose: DAffine3,
    rounding: f64,
    state: u64,
}

struct Scan {
    findings: Findings,
    reaches: Vec<Reach>,
    boxes: Vec<SpaceScan>,
    met: HashMap<Rid, Met>,
}

#[derive(Default)]
pub(super) struct Nodeless {
    scan: Option<Scan>,
    /// What the last scan covered, and the bodies that it met.
    covered: Option<Vec<Reach>>,
    known: HashMap<Rid, Met>,
    /// The bodies of nodes, which queries leave out, each with about where its shapes are.
    owned: HashMap<Rid, Vec<DVec3>>,
    scans: u32,
    is_owed: bool,
}

fn body_id(body: Rid) -> BodyId {
    BodyId(hash_of(body))
}

impl Nodeless {
    pub fn covers(&self, reaches: &[Reach]) -> bool {
        let holds = |outer: &Reach, inner: &Reach| {
            (outer.0 - inner.0).abs().max_element() + inner.1 <= outer.1 * SPARE
        };
        self.covered.as_ref().is_some_and(|all| {
            reaches
                .iter()
                .all(|it| all.iter().any(|outer| holds(outer, it)))
        })
    }

    /// Has a new scan read each body, since the server doesn't tell of new data in a shape.
    pub fn read_again(&mut self) {
        self.known
            .extend(self.scan.take().into_iter().flat_map(|it| it.met));
        self.known.values_mut().for_each(|it| it.state = 0);
        self.is_owed = true;
    }

    pub fn is_owed(&self) -> bool {
        self.is_owed
    }

    /// Makes a frame's queries, or goes on while `has_time`. It returns the nodes whose bodies it has met.
    pub fn advance(
        &mut self,
        mapper: &Node3D,
        model: &Findings,
        reaches: &[Reach],
        has_time: Option<&dyn Fn() -> bool>,
        changes: &mut Vec<BodyChange>,
    ) -> Vec<InstanceId> {
        let (mut nodes, mut queries) =
            (Vec::new(), if self.known.is_empty() { 1 } else { QUERIES });
        let mut scan = self
            .scan
            .take()
            .unwrap_or_else(|| self.begin(mapper, model, reaches));
        scan.findings.then_from_now = model.then_from_now;
        while let Some(own) = scan.boxes.last_mut() {
            let on_body = |body, owner, findings: &mut Findings| {
                self.meet(body, owner, findings, (&mut scan.met, changes, &mut nodes))
            };
            if !own.step_with(&mut scan.findings, on_body) {
                scan.boxes.pop();
                continue;
            }
            queries = queries.saturating_sub(1);
            if !has_time.map_or(queries > 0, |it| it()) {
                self.scan = Some(scan);
                return nodes;
            }
        }
        let gone = std::mem::replace(&mut self.known, scan.met)
            .into_keys()
            .filter(|it| !self.known.contains_key(it));
        changes.extend(gone.map(|it| (body_id(it), Vec::new())));
        (self.covered, self.is_owed) = (Some(scan.reaches), false);
        nodes
    }

    fn begin(&mut self, mapper: &Node3D, model: &Findings, reaches: &[Reach]) -> Scan {
        let mut findings = Findings::new(mapper, model.world.clone(), model.filter.clone());
        self.scans += 1;
        self.owned.retain(|body, _| {
            !(hash_of(body) as u32)
                .wrapping_add(self.scans)
                .is_multiple_of(MEMORY)
        });
        for (body, places) in &self.owned {
            findings.meet(*body);
            findings.crowd.extend(places);
        }
        let cube = |(centre, half): &Reach| {
            DAffine3::from_translation(*centre) * DAffine3::from_scale(DVec3::splat(half * SPARE))
        };
        Scan {
            findings,
            reaches: reaches.to_vec(),
            boxes: reaches
                .iter()
                .map(|it| SpaceScan::new(cube(it)).with_results(RESULTS))
                .collect(),
            met: HashMap::new(),
        }
    }

    fn meet(
        &mut self,
        body: Rid,
        owner: Option<Gd<Node>>,
        findings: &mut Findings,
        (met, changes, nodes): (
            &mut HashMap<Rid, Met>,
            &mut Vec<BodyChange>,
            &mut Vec<InstanceId>,
        ),
    ) {
        findings.meet(body);
        let is_a = |class: &str| owner.as_ref().is_some_and(|it| it.is_class(class));
        if is_a("SoftBody3D") {
            return;
        }
        let server = PhysicsServer3D::singleton();
        let transform = server
            .body_get_state(body, BodyState::TRANSFORM)
            .try_to()
            .unwrap_or_default();
        let is_owned = ["CollisionObject3D", "CSGShape3D", "GridMap"]
            .into_iter()
            .any(is_a)
            || owner.as_ref().is_some_and(|it| terrain3d::is_terrain(it));
        if is_owned {
            let first = findings.crowd.len();
            findings.read_body(body, transform, &HashMap::new(), |_| false);
            self.owned.insert(body, findings.crowd[first..].to_vec());
            return nodes.extend(owner.map(|it| it.instance_id()));
        }
        let is_baked = findings.accepts(body)
            && !findings.filter.excludes_under(owner.clone())
            && !owner.as_ref().is_some_and(is_never_baked);
        let shapes = (0..server.body_get_shape_count(body)).filter(|_| is_baked);
        let shapes = shapes.map(|index| {
            (
                server.body_get_shape(body, index),
                bits(server.body_get_shape_transform(body, index)),
            )
        });
        let in_world = convert::affine(transform);
        let now = Met {
            pose: findings.then_from_now * in_world,
            rounding: rounding(in_world),
            state: hash_of(Vec::from_iter(shapes)),
        };
        let same = self.known.remove(&body).filter(|it| {
            it.state == now.state
                && (!is_baked || is_near(it.pose, now.pose, it.rounding + now.rounding))
        });
        let colliders = findings.read_body(body, transform, &HashMap::new(), |_| {
            is_baked && same.is_none()
        });
        changes.extend(same.is_none().then_some((body_id(body), colliders)));
        met.insert(body, same.unwrap_or(now));
    }
}
