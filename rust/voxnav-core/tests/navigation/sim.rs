//! A host for a [`NavWorld`], which runs the phases that a game runs. Its bodies are points.

use std::sync::Arc;
use std::time::Duration;

use glam::{DAffine3, Quat, Vec3};
use slotmap::SecondaryMap;
use voxnav_core::agent::steering::{BodyKind, BodyState, Gait};
use voxnav_core::agent::{Agent, JumpEvent};
use voxnav_core::exec::Limits;
use voxnav_core::map::{Effect, Owner};
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{Options, Settings};
use voxnav_core::voxel::BitGrid;
use voxnav_core::world::*;

use crate::support::*;

pub const SCENE: SceneId = SceneId(1);

#[derive(Default)]
pub struct Body {
    pub position: Vec3,
    pub velocity: Vec3,
    pub rotation: Quat,
    pub settings: Settings,
    pub params: AgentParams,
    /// Where the node that it follows is.
    pub target: Vec3,
    /// The speed at which the simplest script moves it toward its next position. `None` for no script.
    pub speed: Option<f32>,
    pub searches: usize,
    pub arrivals: usize,
    pub finishes: usize,
    /// How often it has become stuck.
    pub jams: usize,
    pub jumps: Vec<JumpEvent>,
    /// When it began and ceased to block, in turn.
    pub switches: Vec<f32>,
    /// How often the world has read its pose.
    pub reads: usize,
}

#[derive(Default)]
pub struct Bodies(pub SecondaryMap<AgentKey, Body>);

impl Host for Bodies {
    fn pose(&mut self, agent: AgentKey, _: Option<Vec3>) -> Option<Pose> {
        let body = &mut self.0[agent];
        body.reads += 1;
        Some(Pose {
            position: body.position,
            origin: body.position,
        })
    }

    fn options(&mut self, agent: AgentKey, _: Option<MapKey>) -> Options {
        Options {
            search: self.0[agent].settings,
            ..Options::default()
        }
    }

    fn body_state(&mut self, agent: AgentKey, _: Vec3) -> Option<BodyState> {
        let body = &self.0[agent];
        Some(BodyState {
            kind: BodyKind::Plain,
            velocity: Some(body.velocity),
            rotation: Some(body.rotation),
            gravity: 9.8,
        })
    }

    fn heading(&mut self, agent: AgentKey) -> (Vec3, Vec3) {
        (self.0[agent].velocity, self.0[agent].rotation * Vec3::NEG_Z)
    }

    fn target_node(&mut self, agent: AgentKey) -> TargetNode {
        TargetNode::At(self.0[agent].target)
    }
}

pub struct Sim {
    pub world: NavWorld,
    pub bodies: Bodies,
    pub nav_map: NavMap,
    pub map: MapKey,
    pub tick: f32,
    pub time: f32,
    /// Searches run only in every so many frames.
    pub latency: u64,
    /// The events that belong to no agent.
    pub other_events: Vec<Event>,
}

impl std::ops::Index<AgentKey> for Sim {
    type Output = Body;

    fn index(&self, key: AgentKey) -> &Body {
        &self.bodies.0[key]
    }
}

impl std::ops::IndexMut<AgentKey> for Sim {
    fn index_mut(&mut self, key: AgentKey) -> &mut Body {
        &mut self.bodies.0[key]
    }
}

impl Sim {
    pub fn new(solid: &BitGrid) -> Self {
        Self::on(nav_map(solid))
    }

    pub fn on(nav_map: NavMap) -> Self {
        let mut world = NavWorld::default();
        // With no budget, a run doesn't depend on the machine's speed.
        world.requests().controls.limits = Limits {
            load: None,
            time: None,
        };
        let map = world.maps_mut().add(
            nav_map.clone(),
            MapInfo {
                scene: Some(SCENE),
                coverage: None,
                is_expected: true,
                ..MapInfo::default()
            },
        );
        Self {
            world,
            bodies: Bodies::default(),
            nav_map,
            map,
            tick: 1.0 / 60.0,
            time: 0.0,
            latency: 1,
            other_events: Vec::new(),
        }
    }

    /// Floors and views then follow changes in the background, as in most games. The budget is never used up.
    pub fn turn_budget_on(&mut self) {
        self.world.requests().controls.limits.time = Some(Duration::from_secs(1000));
    }

    /// An agent with no target and no script.
    pub fn add_idle(&mut self, position: impl Into<Vec3>, settings: Settings) -> AgentKey {
        let key = self.world.add_agent(Owner(self.bodies.0.len() as u64));
        self.bodies.0.insert(
            key,
            Body {
                position: position.into(),
                settings,
                ..Body::default()
            },
        );
        self.agent(key).set_scene(Some(SCENE));
        self.agent(key).set_activity(Activity::Running);
        key
    }

    /// An agent that follows its body's `target`, with no script yet.
    pub fn add(
        &mut self,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        settings: Settings,
    ) -> AgentKey {
        let key = self.add_idle(from, settings);
        self[key].target = to.into();
        self.agent(key).follow_node();
        key
    }

    /// The same, with avoidance, and a script that moves it at 5 m/s.
    pub fn add_avoiding(
        &mut self,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        settings: Settings,
    ) -> AgentKey {
        let key = self.add(from, to, settings);
        self[key].speed = Some(5.0);
        self.configure(key, |params| params.avoidance = Some(Default::default()));
        key
    }

    pub fn configure(&mut self, key: AgentKey, change: impl FnOnce(&mut AgentParams)) {
        change(&mut self[key].params);
        let params = self[key].params;
        self.agent(key).set_params(params);
    }

    pub fn agent(&mut self, key: AgentKey) -> AgentMut<'_> {
        self.world.agent_mut(key, &mut self.bodies).unwrap()
    }

    pub fn state(&self, key: AgentKey) -> &Agent {
        self.world.agent(key).unwrap().state()
    }

    /// Puts a solid obstacle at a point.
    pub fn put_obstacle(&mut self, key: ObstacleKey, shapes: &Arc<ObstacleShapes>, at: Vec3) {
        self.pose_obstacle(key, shapes, DAffine3::from_translation(at.as_dvec3()));
    }

    pub fn pose_obstacle(
        &mut self,
        key: ObstacleKey,
        shapes: &Arc<ObstacleShapes>,
        pose: DAffine3,
    ) {
        let state = ObstacleState {
            scene: SCENE,
            shapes: shapes.clone(),
            params: ObstacleParams {
                effect: Effect::plain(1.0),
                move_threshold: 0.1,
                time_to_stationary: None,
            },
            world_from_obstacle: pose,
            is_paused: false,
        };
        self.world.obstacles().set(key, Some(state));
    }

    pub fn keys(&self) -> Vec<AgentKey> {
        self.bodies.0.keys().collect()
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / self.tick).round() as usize).for_each(|_| self.step());
    }

    /// One physics tick and one frame.
    pub fn step(&mut self) {
        self.time += self.tick;
        self.world.requests().controls.is_halted =
            !(self.world.now().frame + 1).is_multiple_of(self.latency);
        for phase in Phase::ALL {
            if phase == Phase::Steer {
                self.keys().into_iter().for_each(|key| self.run_script(key));
            }
            self.world.begin(phase, self.tick);
            while self.world.step(&mut self.bodies) {
                self.handle_events();
            }
        }
    }

    fn run_script(&mut self, key: AgentKey) {
        let Some(speed) = self[key].speed else {
            return;
        };
        self.agent(key).poll();
        self.handle_events();
        if !self.state(key).is_finished() {
            let velocity =
                (self.agent(key).next_position() - self[key].position).normalize_or_zero() * speed;
            match self[key].params.avoidance {
                Some(_) => self.agent(key).set_preferred_velocity(velocity),
                None => self.move_body(key, velocity),
            }
        }
    }

    fn move_body(&mut self, key: AgentKey, velocity: Vec3) {
        let body = &mut self.bodies.0[key];
        (body.position, body.velocity) = (body.position + velocity * self.tick, velocity);
    }

    fn handle_events(&mut self) {
        for event in self.world.take_events() {
            let Event::Agent(key, event) = event else {
                self.other_events.push(event);
                continue;
            };
            match event {
                AgentEvent::Answered { .. } => self[key].searches += 1,
                AgentEvent::TargetReached => self[key].arrivals += 1,
                AgentEvent::Jump(event) => self[key].jumps.push(*event),
                AgentEvent::Stuck => self[key].jams += 1,
                AgentEvent::Finished => self[key].finishes += 1,
                AgentEvent::BlockingChanged(_) => self.bodies.0[key].switches.push(self.time),
                AgentEvent::VelocityComputed(velocity) if self[key].speed.is_some() => {
                    self.move_body(key, velocity)
                }
                AgentEvent::Move(step) => {
                    let own = self[key].velocity;
                    self.move_body(key, step.velocity);
                    match step.gait {
                        Gait::Riding => self[key].velocity = own,
                        Gait::Carried { .. } => self[key].velocity = Vec3::ZERO,
                        _ => {}
                    }
                    self[key].rotation = step.turn.map_or(self[key].rotation, |(_, after)| after);
                }
                _ => {}
            }
        }
    }
}
