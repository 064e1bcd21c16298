//! Whether one point can be reached from another, at all or in a straight line.

use crate::exec;
use crate::navmap::NavMap;
use crate::plan::Searcher;
use crate::request::{End, Outcome, Request};

impl Request {
    /// Whether a search with no depth limit would find a complete path.
    pub fn is_reachable(&self, nav_map: &NavMap) -> Result<bool, Outcome> {
        let (prepared, settings) = (self.prepared(nav_map)?, &self.settings);
        let (from, clamp) = prepared.locate(End::Start, self.from, settings)?;
        if clamp.is_some() || prepared.is_closed(from) || settings.shapes_flight() {
            // The way into the map, or out of a closed area, decides where the path begins. Only a
            // search shows whether there is room for turns.
            return Ok(self.answer_now(nav_map).outcome == Outcome::Found);
        }
        let (to, _) = prepared.locate(End::Target, self.to, settings)?;
        let (ends, grid) = ((self.from, self.to), settings.grid_type);
        prepared.probe(settings, async |searcher| match searcher {
            Searcher::Flyer(context) => match context.endpoints(from, to).await {
                Ok(endpoints) => Ok(endpoints.is_connected),
                Err(reason) => Err(prepared.explain(reason, ends, grid)),
            },
            Searcher::Walker(walker) => {
                let blocked = |end, at| prepared.explain_blocked(end, at, grid);
                let start = walker
                    .anchor(from)
                    .await
                    .ok_or_else(|| blocked(End::Start, self.from))?;
                let target = walker
                    .anchor(to)
                    .await
                    .ok_or_else(|| blocked(End::Target, self.to))?;
                Ok(walker.leads(start, target).await)
            }
        })
    }

    /// Whether the agent can go straight from one end to the other. Neither end is snapped. Space
    /// outside the volume counts as clear, unless the settings refuse ends there.
    pub fn has_line_of_sight(&self, nav_map: &NavMap) -> Result<bool, Outcome> {
        let prepared = self.prepared(nav_map)?;
        prepared.locate(End::Start, self.from, &self.settings)?;
        prepared.locate(End::Target, self.to, &self.settings)?;
        let reach = prepared.metrics.clearance + prepared.metrics.half_extents.max_element();
        let Some((from, to)) =
            prepared
                .placement
                .clip(self.from, self.to, prepared.map.dimensions(), reach)
        else {
            return Ok(true);
        };
        if prepared.is_closed(from)
            || prepared.floors().is_none()
                && prepared.caster.is_none()
                && prepared.map.geometry().is_buried(from)
        {
            return Ok(false);
        }
        let placement = || prepared.placement;
        Ok(exec::finish(async |counter| {
            prepared.sight(&placement, counter).is_clear(from, to).await
        }))
    }
}
