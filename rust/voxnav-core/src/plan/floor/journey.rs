//! Finds the way from a spot to a target or, if there is none, to the nearest point that can be reached.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Walker;
use super::links::FloorLink;
use super::search::{Key, Search, Status, Via};
use super::shape::Walk;
use crate::floor::Spot;
use crate::path;
use crate::plan::shaped::TakenLink;
use crate::search::{Effort, NoPath};
use crate::view::CostField;
use crate::voxel::MapPoint;

/// After this many expansions, and again after each fourfold of it, a search checks whether its target
/// is shut in. Otherwise it would cover all of a large map to find that out.
const FIRST_CHECK: u64 = 1024;
/// `search_depth` is a share of one expansion for this many columns of the map.
const COLUMNS_PER_EXPANSION: f64 = 64.0;

/// The stretches that are walked, each with the link after it.
pub(crate) struct Journey {
    pub stages: SmallVec<[(Walk, Option<TakenLink>); 1]>,
    pub end: Spot,
}

/// A finished search.
struct Reached<'a> {
    search: Search<'a>,
    /// The last node, and the end, unless the search has run out of cells.
    end: Option<(u32, Spot)>,
}

impl<'a> Walker<'a> {
    /// Whether a path leads from one spot to another.
    pub async fn leads(&self, start: Spot, target: Spot) -> bool {
        let reached = self
            .search(start, Some(target), target.point, None, (false, u64::MAX))
            .await;
        reached.is_ok_and(|it| it.end.is_some_and(|(_, end)| end == target))
    }

    /// The way to the target. If there is none, and the request accepts that, the way to the reachable
    /// point nearest `toward`.
    pub async fn journey(
        &self,
        start: Spot,
        target: Option<Spot>,
        toward: MapPoint,
        effort: &mut Effort,
    ) -> Result<Journey, NoPath> {
        let columns = self.floors.map().dimensions().size().xz().element_product();
        let most = match self.settings.search_depth {
            1.0 => u64::MAX,
            share => (f64::from(columns) / COLUMNS_PER_EXPANSION * f64::from(share)).ceil() as u64,
        };
        let limits = (self.settings.accept_incomplete_path, most);
        // Areas add little to a search. Blocking values add much, so the first search ignores them.
        let first = self.sight.costs.filter(|it| it.blocking.is_none());
        let Reached { search, end } = self.search(start, target, toward, first, limits).await?;
        search.add_effort(effort);
        let (last, end) = match end {
            Some(end) => end,
            None if limits.0 => self.closest(&search, start, toward),
            None => return Err(NoPath::Exhausted),
        };
        let plain = self
            .staged(&search, start, (last, end), first.is_some())
            .await;
        let Some(costs) = self.sight.costs.filter(|_| first.is_none()) else {
            return Ok(plain);
        };
        // A shortest path that meets no cost is also the cheapest.
        let (cost, length) = self.measure(&plain);
        if cost <= costs.least_cost(start.point, end.point, length) * 1.0001 {
            return Ok(plain);
        }
        Box::pin(async {
            let Reached { search, end } = self
                .search(start, Some(end), end.point, Some(costs), (false, most))
                .await?;
            search.add_effort(effort);
            let Some(end) = end else {
                return Ok(plain);
            };
            let other = self.staged(&search, start, end, true).await;
            Ok(if self.measure(&other).0 < cost {
                other
            } else {
                plain
            })
        })
        .await
    }

    /// A journey's cost, and what that would be on a map without costs.
    fn measure(&self, journey: &Journey) -> (f32, f32) {
        (journey.stages.iter()).fold((0.0, 0.0), |(cost, length), (walk, exit)| {
            let (price, span) = exit.map_or((0.0, 0.0), |it| {
                (it.cost, it.cost.min(it.link.start.distance(it.link.end)))
            });
            (
                cost + self.sight.cost(&walk.path) + price,
                length + path::length(&walk.path) + span,
            )
        })
    }

    /// With `may_settle`, a target that is shut in is replaced by the nearest spot that is not.
    async fn search(
        &self,
        start: Spot,
        mut goal: Option<Spot>,
        toward: MapPoint,
        costs: Option<&'a CostField>,
        (may_settle, most): (bool, u64),
    ) -> Result<Reached<'a>, NoPath> {
        let mut search = Search::new(*self, start, goal, toward, costs);
        let (mut limit, mut shut_in) = (FIRST_CHECK, FxHashSet::default());
        loop {
            let end = match search.run(limit.min(most)).await {
                Status::Found(last) => Some(goal.map(|goal| (last, goal))),
                Status::Exhausted => Some(None),
                Status::Paused if limit >= most => return Err(NoPath::TooManySteps),
                Status::Paused => None,
            };
            if let Some(end) = end {
                return Ok(Reached { search, end });
            }
            let (before, mut allowance) = (
                goal,
                match costs.is_some_and(|it| it.blocking.is_some()) {
                    // The first search has found that the target is not shut in.
                    true => 0,
                    false => limit / 2,
                },
            );
            while allowance > 0 {
                if let Some(goal) = goal {
                    let Some(pocket) = Box::pin(self.pocket(goal, start, allowance)).await else {
                        break;
                    };
                    allowance = allowance.saturating_sub(pocket.len() as u64 + 16);
                    shut_in.extend(pocket);
                }
                if !may_settle {
                    return Ok(Reached { search, end: None });
                }
                goal =
                    Box::pin(self.anywhere(toward, |it| !shut_in.contains(&self.key_of(it)))).await;
                allowance -= allowance.min(1);
            }
            if goal != before {
                search = Search::new(*self, start, goal, toward, costs);
            }
            limit = limit.saturating_mul(4);
        }
    }

    /// The parts of cells round a spot, if there are at most `limit` and no way leads there from `start`.
    async fn pocket(&self, spot: Spot, start: Spot, limit: u64) -> Option<Vec<Key>> {
        let mut flood = Search::new(
            Self {
                links: None,
                ..*self
            },
            spot,
            None,
            spot.point,
            None,
        );
        let keys: Vec<_> =
            (flood.run(limit).await == Status::Exhausted).then(|| flood.keys().collect())?;
        let bounds = keys
            .iter()
            .map(|(cell, _)| self.floors.cell(*cell).bounds());
        let (low, high) = bounds.fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |all, it| {
            (all.0.min(it.0), all.1.max(it.1))
        });
        let is_entered = keys.contains(&self.key_of(start))
            || self.links.is_some_and(|it| it.may_enter(low, high));
        (!is_entered).then_some(keys)
    }

    /// The spot nearest a point among all that a search has reached, with its node.
    fn closest(&self, search: &Search<'a>, start: Spot, to: MapPoint) -> (u32, Spot) {
        let (floors, limit) = (self.floors, start.point.distance(to));
        let cells = search.nodes.iter().map(|node| floors.cell(node.cell));
        let nearest = floors.nearest_among(cells, to, limit, |cell, index| {
            let is_reached =
                |at| floors.clearance(cell).part_of(at, self.needed()) == search.nodes[index].part;
            let fit = |keep| floors.fit_in(cell, to.0.xz(), keep, is_reached);
            let is_wide = floors
                .clearance(cell)
                .gates
                .iter()
                .any(|it| it.room >= floors.body().clearance);
            let at = fit(floors.roomy_keep()).or_else(|| fit(self.keep()).filter(|_| !is_wide))?;
            Some((floors.spot(cell, at), index as u32))
        });
        let nearer = nearest.filter(|(spot, _)| spot.point.distance(to) < limit);
        nearer.map_or((0, start), |(spot, index)| (index, spot))
    }

    async fn staged(
        &self,
        search: &Search<'a>,
        mut start: Spot,
        (last, end): (u32, Spot),
        has_costs: bool,
    ) -> Journey {
        let (chain, mut stages) = (search.chain(last), SmallVec::new());
        let mut links = chain.iter().filter_map(|node| match &node.via {
            Via::Link(link) => Some(link),
            _ => None,
        });
        for nodes in chain[1..].split(|node| matches!(node.via, Via::Link(_))) {
            let link = links.next();
            let walk = self
                .shape(start, nodes, link.map_or(end, |it| it.start), has_costs)
                .await;
            stages.push((walk, link.map(|link| self.taken(link))));
            start = link.map_or(start, |it| it.end);
        }
        Journey { stages, end }
    }

    fn taken(&self, link: &Arc<FloorLink>) -> TakenLink {
        TakenLink {
            link: link.link(),
            owner: link.owner,
            cost: self.price(link),
        }
    }
}
