//! Places the agents that were added round a point, so that none is cut off from it.

use glam::Vec3A;

use super::member::{Footing, Member};
use super::stage::Stage;
use crate::exec;
use crate::flow::{FlowField, Growth};
use crate::navmap::Freshness;
use crate::request::Settings;
use crate::voxel::MapPoint;

/// The point round which agents were added, until all of them are placed.
pub(super) struct Spawn {
    /// In map space.
    pub centre: Vec3A,
    pub field: Option<Box<FlowField>>,
}

impl Spawn {
    /// Places an agent, unless time runs out first.
    pub fn place(
        &mut self,
        member: &mut Member,
        stage: &Stage,
        settings: &Settings,
        has_time: &dyn Fn() -> bool,
    ) {
        let centre = self.centre;
        let mut field = self.field(stage, settings);
        loop {
            let wanted = member.at;
            stage.place(member, settings);
            let growth = match field.as_mut().filter(|_| wanted.distance(centre) > 1.0) {
                None => Growth::Covered,
                Some(field) if member.footing.is_placed() => {
                    field.grow(MapPoint(member.at), has_time)
                }
                Some(_) => Growth::Nowhere,
            };
            if growth == Growth::Covered {
                member.is_spawning = false;
                return;
            }
            (member.at, member.footing) = (wanted, Footing::Unplaced);
            if growth == Growth::Paused {
                return;
            }
            // Each agent comes in by another share, so that they don't gather in one ring.
            member.at = centre.lerp(wanted, 0.65 + 0.3 * member.phase());
        }
    }

    /// `None` if no agent fits near the centre.
    fn field(&mut self, stage: &Stage, settings: &Settings) -> Option<&mut FlowField> {
        self.field
            .take_if(|it| it.prepared.bake != stage.status.bake);
        if self.field.is_none() {
            let mut probe = Member::new(self.centre, 0);
            stage.place(&mut probe, settings);
            probe.footing.is_placed().then_some(())?;
            let prepared = stage.nav_map.prepared(settings, Freshness::Ready).ok()?;
            let (at, bounds) = (MapPoint(probe.at), (probe.at, probe.at));
            self.field = Some(Box::new(exec::finish(async |counter| {
                FlowField::begin(prepared, *settings, at, bounds, counter).await
            })));
        }
        self.field.as_deref_mut()
    }
}
