//! The costs of travel from one point to many.
//!
//! This is a flow field that is grown outward from the start, as far as it is asked about.

use glam::Vec3A;

use super::graph::{Graph, Key, Sink};
use super::{air, floor};
use crate::area::Reach;
use crate::floor::{Floors, Spot};
use crate::plan::{Anchor, ComponentIds, Planner, Searcher, Stage};
use crate::request::Settings;
use crate::search::Effort;
use crate::voxel::MapPoint;

/// A point at which the agent fits.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub point: MapPoint,
    key: Key,
    /// For a flyer.
    anchor: Option<Anchor>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cost {
    /// In voxels. It is infinite where no way leads.
    Known(f32),
    AtLeast(f32),
}

pub(crate) struct Travel<'a> {
    pub searcher: &'a Searcher<'a>,
    pub start: Stop,
    /// No unit of distance costs less.
    pub least_rate: f32,
    settings: &'a Settings,
    graph: Graph,
    /// Those that a flyer can reach.
    components: ComponentIds,
    /// How many more points a flyer searches a path to, before it floods. Open air has so many
    /// regions that a few searches are far faster.
    searches: usize,
}

impl Stop {
    fn in_air(anchor: Anchor) -> Self {
        Self {
            point: anchor.point,
            key: air::key_of(anchor.place.region),
            anchor: Some(anchor),
        }
    }
}

impl<'a> Travel<'a> {
    /// `None` if the agent fits nowhere near the start.
    pub async fn begin(
        searcher: &'a Searcher<'a>,
        settings: &'a Settings,
        from: MapPoint,
        searches: usize,
    ) -> Option<Self> {
        let (start, components) = match searcher {
            Searcher::Walker(walker) => {
                let spot = walker.anchor(from).await?;
                (Self::on_floor(walker.floors, spot), ComponentIds::new())
            }
            Searcher::Flyer(context) => {
                let anchor = context.anchor(from).await?;
                (
                    Stop::in_air(anchor),
                    context.reachable(anchor.place.label, None).await,
                )
            }
        };
        let (mut graph, point) = (Graph::outward(), start.point.0);
        graph.add_sink(
            start.key,
            Sink {
                point,
                is_target: true,
            },
        );
        Some(Self {
            least_rate: searcher.least_rate(),
            searcher,
            start,
            settings,
            graph,
            components,
            searches,
        })
    }

    /// Draws the flood toward a box that holds all the points that will be asked about.
    pub fn head_for(&mut self, bounds: (Vec3A, Vec3A)) {
        self.graph.toward = Some(bounds).filter(|_| self.least_rate == 1.0);
    }

    pub fn on_floor(floors: &Floors, spot: Spot) -> Stop {
        Stop {
            point: spot.point,
            key: floor::key_at(floors, floors.cell(spot.cell), spot.plan()),
            anchor: None,
        }
    }

    /// `None` if a flyer surely can't get there.
    pub fn in_air(&self, anchor: Anchor) -> Option<Stop> {
        (self.components.binary_search(&anchor.place.label).is_ok()).then(|| Stop::in_air(anchor))
    }

    /// Where a path to a point would end. `None` if it surely falls short, or a closed area keeps it off.
    pub async fn stop_at(&self, point: MapPoint, reach: Reach) -> Option<Stop> {
        let (stop, sight) = (self.snapped(point).await?, self.searcher.sight());
        let offset = stop.point.0 - point.0;
        let gap = stop.anchor.map_or(offset.with_y(0.0), |_| offset).length();
        let is_closed = || {
            sight
                .map
                .closure()
                .is_some_and(|it| it.holds(point.0, reach))
        };
        (gap <= sight.clearance / 2.0 || !is_closed()).then_some(stop)
    }

    async fn snapped(&self, point: MapPoint) -> Option<Stop> {
        match self.searcher {
            Searcher::Walker(walker) => {
                Some(Self::on_floor(walker.floors, walker.anchor(point).await?))
            }
            Searcher::Flyer(context) => {
                let ends = context.endpoints(self.start.point, point).await.ok()?;
                ends.is_connected.then(|| Stop::in_air(ends.target))
            }
        }
    }

    /// Has a flyer search a path to each point from now on, which is more exact than its flood.
    pub fn search_each(&mut self) {
        self.searches = usize::MAX;
    }

    /// The cost to a point, unless that is surely over `limit`.
    pub async fn cost_to(&mut self, stop: &Stop, limit: f32) -> Cost {
        if let Searcher::Flyer(context) = self.searcher
            && let Some((start, end)) = self.start.anchor.zip(stop.anchor)
            // The flood knows nothing of whole cells, or of a straight flight between two components.
            && (self.searches > 0 || context.cell_view.is_some() || self.in_air(end).is_none())
        {
            self.searches = self.searches.saturating_sub(1);
            let mut planner = Planner {
                context: *context,
                settings: self.settings,
                effort: &mut Effort::default(),
            };
            let stages = Box::pin(planner.journey(start, end)).await;
            return Cost::Known(stages.map_or(f32::INFINITY, |stages| {
                let link = |it: &Stage| it.edge.map_or(0.0, |edge| edge.cost);
                (stages
                    .iter()
                    .map(|it| context.sight.cost(&it.path) + link(it)))
                .sum()
            }));
        }
        let mut node = None;
        loop {
            node = node.or_else(|| self.graph.find(stop.key));
            let cost = node.map_or(f32::INFINITY, |it| {
                self.graph.best_exit(it, stop.point.0).cost
            });
            match self.graph.frontier() {
                frontier if frontier >= cost => return Cost::Known(cost),
                frontier if frontier > limit => return Cost::AtLeast(frontier),
                _ => self.grow().await,
            }
        }
    }

    async fn grow(&mut self) {
        match (self.graph.pop(), self.searcher) {
            (None, _) => {}
            (Some(node), Searcher::Walker(walker)) => {
                if !walker.sight.counter.may_block() {
                    let cell = floor::cell_of(walker.floors, self.graph.nodes[node as usize].key);
                    Box::pin(walker.prepare_round(cell)).await;
                }
                self.graph.expand_on_floor(walker, node);
            }
            (Some(node), Searcher::Flyer(context)) => self.graph.expand_in_air(context, node),
        }
        self.searcher.sight().counter.step().await;
    }
}
