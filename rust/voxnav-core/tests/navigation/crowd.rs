//! Agents that search, avoid and block, each moved as the simplest script would move it.

use glam::Vec3;
use voxnav_core::agent::{Agent, AvoidanceParams, Avoider, Block, Surroundings, Taken, avoid};
use voxnav_core::map::Owner;
use voxnav_core::query::{NavMap, Settings};
use voxnav_core::voxel::BitGrid;

use crate::support::*;

pub struct Member {
    pub body: Avoider,
    pub speed: f32,
    pub pursuit: Agent,
    pub searches: usize,
    /// When it began and ceased to block, in turn.
    pub switches: Vec<f32>,
}

pub struct Crowd {
    pub nav_map: NavMap,
    pub members: Vec<Member>,
    pub tick: f32,
    pub time: f32,
    /// The deepest that two have overlapped, as a share of a radius.
    pub overlap: f32,
}

pub fn avoider(centre: impl Into<Vec3>, radius: f32, wanted: impl Into<Vec3>) -> Avoider {
    let wanted = wanted.into();
    Avoider {
        centre: centre.into(),
        radius,
        height: None,
        velocity: wanted,
        wanted,
        is_patient: false,
        params: AvoidanceParams::default(),
        map: Some(0),
    }
}

impl Member {
    fn sphere(&self) -> Block {
        Block {
            height: None,
            centre: self.body.centre,
            radius: self.body.radius,
        }
    }
}

impl Crowd {
    pub fn new(solid: &BitGrid) -> Self {
        Self {
            nav_map: nav_map(solid),
            members: Vec::new(),
            tick: 1.0 / 60.0,
            time: 0.0,
            overlap: 0.0,
        }
    }

    pub fn add(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>, radius: f32) -> &mut Member {
        let mut pursuit = Agent::default();
        pursuit.set_target(to.into());
        pursuit.ignored[0] = Some(Owner(self.members.len() as u64));
        self.members.push(Member {
            body: avoider(from, radius, Vec3::ZERO),
            speed: 5.0,
            pursuit,
            searches: 0,
            switches: Vec::new(),
        });
        self.members.last_mut().unwrap()
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / self.tick).round() as usize).for_each(|_| self.step());
    }

    pub fn have_all_arrived(&self) -> bool {
        self.members
            .iter()
            .all(|member| member.pursuit.is_target_reached())
    }

    pub fn step(&mut self) {
        self.time += self.tick;
        (0..self.members.len()).for_each(|index| self.steer(index));
        let bodies: Vec<_> = self.members.iter().map(|member| member.body).collect();
        let velocities = avoid(
            &bodies,
            &[self.nav_map.snapshot().unwrap().into()],
            self.tick,
        );
        for ((member, velocity), owner) in self.members.iter_mut().zip(velocities).zip(0..) {
            member.body.velocity = velocity;
            member.body.centre += velocity * self.tick;
            member.pursuit.watch_speed(member.body.centre, self.tick);
            let block = member
                .pursuit
                .is_blocking()
                .then(|| member.sphere().obstacle(0.95));
            self.nav_map.place(Owner(owner), block).unwrap();
            if member.pursuit.is_blocking() != (member.switches.len() % 2 == 1) {
                member.switches.push(self.time);
            }
        }
        for (index, Member { body, .. }) in self.members.iter().enumerate() {
            for Member { body: other, .. } in &self.members[..index] {
                let depth = body.radius + other.radius - body.centre.distance(other.centre);
                self.overlap = self.overlap.max(depth / body.radius);
            }
        }
    }

    fn steer(&mut self, index: usize) {
        let members = self.members.iter().enumerate();
        let others: Vec<_> = members
            .filter(|(other, member)| *other != index && member.pursuit.is_blocking())
            .map(|(_, member)| member.sphere())
            .collect();
        let member = &mut self.members[index];
        let (sphere, pursuit) = (member.sphere(), &mut member.pursuit);
        let around = Surroundings {
            height: None,
            nav_map: Some(&self.nav_map),
            radius: Some(sphere.radius),
        };
        pursuit.pass_time(self.tick);
        pursuit.watch_map(&around);
        if let Some((from, to)) = pursuit.begin_search(sphere.centre) {
            let settings = Settings {
                ignored: pursuit.ignored,
                ..radius(sphere.radius)
            };
            let answer = request(from, to, settings).answer_now(&self.nav_map);
            member.searches += 1;
            if pursuit.take_answer(&answer, Some(sphere.centre), &around) == Taken::Yes
                && pursuit.is_blocking()
            {
                pursuit.weigh_path(sphere, &others);
            }
        }
        pursuit.update(sphere.centre, &around, &mut Vec::new());
        member.body.is_patient = pursuit.block_rules.block_after_duration;
        let route = pursuit
            .route()
            .filter(|_| !pursuit.is_finished() && !pursuit.is_blocking());
        let heading = route.map_or(Vec3::ZERO, |route| route.aim() - sphere.centre);
        member.body.wanted = heading.normalize_or_zero() * member.speed;
    }
}
