//! The stage of a tick that gives out safe velocities and moves the crowds.

use super::traffic::{Traffic, Traveller};
use super::{AgentEvent, Event, Host, NavWorld};
use crate::agent;

/// With fewer agents in crowds than this, other threads take longer to wake than to help.
pub const LEAST_FOR_THREADS: usize = 768;

impl NavWorld {
    /// Gives each agent that avoids its safe velocity, and moves the crowds.
    pub(super) fn direct_traffic(&mut self, host: &mut dyn Host) {
        let (shared, crowds, seconds) = (
            &mut self.shared,
            &mut self.crowds,
            self.run.seconds.max(1e-4),
        );
        let mut members = 0;
        for slot in crowds.values().filter(|it| it.is_active()) {
            Traffic::of(&mut self.planned.traffic, slot.scene);
            members += slot.crowd.ids().len();
        }
        let workers = match members >= LEAST_FOR_THREADS {
            true => host.crowd_workers(),
            false => Default::default(),
        };
        self.planned
            .traffic
            .retain(|it| !it.keys.is_empty() || it.crowds(crowds).next().is_some());
        for traffic in &mut self.planned.traffic {
            let began = shared.requests.now();
            workers.run(|| {
                traffic.publish(crowds, seconds);
                traffic.move_crowds(crowds, seconds);
            });
            // The crowds' time is reported, but not taken from the budget: moving them is the game's work,
            // and must not starve the searches.
            let time = shared.requests.now() - began;
            shared.requests.budget.charge(time);
            if !traffic.keys.is_empty() {
                let (began, others) = (
                    shared.requests.now(),
                    &traffic.grids[..traffic.grids.len() - 1],
                );
                let velocities = agent::avoid(
                    &mut traffic.avoiders,
                    others,
                    &shared.surroundings.all,
                    seconds,
                );
                for ((key, avoider), velocity) in
                    traffic.keys.iter().zip(&traffic.avoiders).zip(velocities)
                {
                    if let Some(slot) = self.agents.get_mut(*key) {
                        (slot.velocity, slot.right_of_way) = (velocity, avoider.right_of_way);
                        shared
                            .events
                            .push(Event::Agent(*key, AgentEvent::VelocityComputed(velocity)));
                    }
                }
                let time = shared.requests.now() - began;
                shared.requests.budget.charge_ahead(time);
            }
            for user in traffic.link_users.drain(..) {
                if let Traveller::Agent(index) = user.key
                    && let Some(slot) = self.agents.get_mut(traffic.keys[index])
                {
                    slot.turn = Some(([user.start, user.end], user.turn));
                }
            }
            traffic.return_grids(crowds);
            traffic.keys.clear();
            traffic.avoiders.clear();
        }
    }
}
