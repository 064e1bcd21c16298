//! A field of pillars, and a crowd that crosses it to one target. Lengths are metres.

use std::sync::Arc;

use anyhow::Result;
use glam::{BVec3, Vec3, vec3};
use voxnav_core::agent::steering::BodyState;
use voxnav_core::crowd::{Crowd, CrowdParams};
use voxnav_core::exec::{Limits, WorkersHandle};
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::{AgentType, Options, Settings};
use voxnav_core::world::{
    AgentKey, CrowdKey, Host, MapInfo, MapKey, NavWorld, Phase, Pose, SceneId,
};

use crate::levels::Level;

pub const RADIUS: f32 = 0.4;
pub const TICK: f32 = 1.0 / 60.0;
/// The distance between agents at the start, and between pillars. A pillar's side is 1.6 m.
const SPACING: f32 = 1.5;
const PILLAR_SPACING: f32 = 9.0;
const PILLAR_HALF: f32 = 0.8;
const HEIGHT: f32 = 8.0;
/// Flyers start in this many layers.
const LAYERS: usize = 4;

pub struct Field {
    pub level: Level,
    pub settings: Settings,
    pub starts: Vec<Vec3>,
    pub target: Vec3,
}

/// The triangles of a box, clockwise as seen from outside.
fn faces(low: Vec3, high: Vec3) -> impl Iterator<Item = [Vec3; 3]> {
    let corner = move |bits: u8| {
        Vec3::select(
            BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0),
            high,
            low,
        )
    };
    let quads = [
        [2, 3, 7, 6],
        [0, 4, 5, 1],
        [0, 1, 3, 2],
        [4, 6, 7, 5],
        [0, 2, 6, 4],
        [1, 5, 7, 3],
    ];
    quads
        .into_iter()
        .flat_map(move |[a, b, c, d]| [[a, b, c], [a, c, d]].map(|it| it.map(corner)))
}

impl Field {
    /// The agents fill a square, and the target is as far beyond it as it is wide.
    pub fn new(count: usize, agent_type: AgentType) -> Self {
        let layers = if agent_type == AgentType::Flyer {
            LAYERS
        } else {
            1
        };
        let abreast = (1.03 * count as f32 / layers as f32).sqrt().ceil() as usize;
        let side = abreast as f32 * SPACING;
        let size = vec3(side + side.max(60.0) + 6.0, 0.0, side + 6.0);
        let pillar =
            |x: usize, z: usize| vec3(x as f32 + 0.5, 0.0, z as f32 + 0.5) * PILLAR_SPACING;
        let [along, across] = [size.x, size.z].map(|it| (it / PILLAR_SPACING) as usize);
        let pillars = (0..along).flat_map(|x| (0..across).map(move |z| pillar(x, z)));
        let half = vec3(PILLAR_HALF, 0.0, PILLAR_HALF);
        let triangles = pillars.flat_map(|at| faces(at - half, at + half + Vec3::Y * HEIGHT));
        let rng = &mut fastrand::Rng::with_seed(1);
        let places = (0..).map(|index: usize| {
            let [y, z, x] = [
                index % layers,
                index / layers % abreast,
                index / layers / abreast,
            ];
            let lift = if layers > 1 { 1.0 } else { 0.0 };
            let jitter = vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 0.4;
            (vec3(x as f32 + 2.0, y as f32 + lift, z as f32 + 2.0)) * SPACING + jitter
        });
        let is_free = |at: &Vec3| {
            let offset = (*at % PILLAR_SPACING - PILLAR_SPACING / 2.0).abs();
            offset.x.max(offset.z) > PILLAR_HALF + RADIUS + 0.05
        };
        Self {
            level: Level {
                name: "the field of pillars".into(),
                triangles: faces(Vec3::NEG_Y, size).chain(triangles).collect(),
            },
            settings: Settings {
                agent_type,
                agent_radius: RADIUS,
                ..Settings::default()
            },
            starts: places.filter(is_free).take(count).collect(),
            target: vec3(
                size.x - 1.5,
                (layers - 1) as f32,
                (size.z / 2.0 / PILLAR_SPACING).round() * PILLAR_SPACING,
            ),
        }
    }

    pub fn bake(&self) -> Result<NavMap> {
        let ((baked, placement), nav_map) = (
            self.level.bake()?,
            NavMap::new(WorkersHandle::default(), None),
        );
        nav_map.update(Ok(PlacedBake {
            baked: Arc::new(baked),
            layout: Default::default(),
            placement: Ok(placement),
        }));
        Ok(nav_map)
    }

    /// A world with the crowd, whose searches have no budget.
    pub fn begin(&self, nav_map: &NavMap, workers: WorkersHandle) -> Result<Crossing> {
        let (mut world, scene) = (NavWorld::default(), Some(SceneId(1)));
        world.requests().controls.limits = Limits {
            load: None,
            time: None,
        };
        let info = MapInfo {
            scene,
            is_expected: true,
            ..MapInfo::default()
        };
        world.maps_mut().add(nav_map.clone(), info);
        let key = world.add_crowd();
        let mut crossing = Crossing {
            world,
            key,
            host: Threads(workers),
        };
        let slot = crossing.world.crowd(key).expect("it was just added");
        (slot.scene, slot.is_running) = (scene, true);
        slot.crowd.set_params(CrowdParams {
            settings: self.settings,
            ..CrowdParams::default()
        });
        slot.crowd.add(self.starts.iter().copied())?;
        slot.crowd.set_target(Some(self.target));
        Ok(crossing)
    }
}

pub struct Crossing {
    world: NavWorld,
    key: CrowdKey,
    host: Threads,
}

impl Crossing {
    /// One physics tick and one frame.
    pub fn step(&mut self) {
        Phase::ALL.into_iter().for_each(|phase| self.run(phase));
    }

    pub fn run(&mut self, phase: Phase) {
        self.world.begin(phase, TICK);
        while self.world.step(&mut self.host) {
            self.world.take_events();
        }
    }

    pub fn crowd(&mut self) -> &Crowd {
        &self
            .world
            .crowd(self.key)
            .expect("it is never removed")
            .crowd
    }

    pub fn memory_bytes(&mut self) -> usize {
        self.world
            .crowd(self.key)
            .map_or(0, |slot| slot.memory_bytes())
    }
}

/// A host with no bodies.
struct Threads(WorkersHandle);

impl Host for Threads {
    fn pose(&mut self, _: AgentKey, _: Option<Vec3>) -> Option<Pose> {
        None
    }

    fn options(&mut self, _: AgentKey, _: Option<MapKey>) -> Options {
        Options::default()
    }

    fn body_state(&mut self, _: AgentKey, _: Vec3) -> Option<BodyState> {
        None
    }

    fn crowd_workers(&mut self) -> WorkersHandle {
        self.0.clone()
    }
}
