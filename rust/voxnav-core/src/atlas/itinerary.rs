//! Picks the crossings between the maps of an atlas, by a best-first search.
//!
//! Each connected part of a map is entered by only one portal, the one that promises the shortest way.
//! So the search finds a way if there is one, and that way may be longer than the shortest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::crossing::{Crossing, Point};
use super::probe::Probe;

struct Node {
    at: Point,
    cost: f32,
    /// The node before it, and the crossing from there. The node of the target has no crossing.
    from: Option<(usize, Option<Crossing>)>,
}

/// The crossings that lead to the target, or else to the map that comes nearest to it.
#[derive(Default)]
pub(super) struct Itinerary {
    pub crossings: Vec<Crossing>,
    pub is_whole: bool,
}

impl Probe<'_> {
    /// The ways through the links that no voxel map takes by itself.
    pub async fn link_crossings(&self) -> Vec<Crossing> {
        let (settings, mut crossings) = (self.settings(), Vec::new());
        let usable = self
            .atlas
            .links
            .iter()
            .filter(|it| settings.use_links && it.layers & settings.navigation_layers != 0);
        for link in usable {
            let mut holders = self.holders(link.start.0).chain(self.holders(link.end.0));
            if holders
                .next()
                .is_none_or(|first| !self.is_terrain(first) && holders.all(|it| it == first))
            {
                continue;
            }
            if let Some((from, to)) = self
                .locate(link.start.0)
                .await
                .zip(self.locate(link.end.0).await)
                && (from.chart != to.chart || self.is_terrain(from.chart))
            {
                crossings.push(Crossing {
                    from,
                    to,
                    link: Some(*link),
                });
                crossings.extend(link.is_two_way.then_some(Crossing {
                    from: to,
                    to: from,
                    link: Some(*link),
                }));
            }
        }
        crossings
    }

    /// It takes no portal that begins at a `barred` point.
    pub async fn itinerary(
        &self,
        [start, target]: [Point; 2],
        links: &[Crossing],
        barred: &[Point],
        thorough: bool,
    ) -> Itinerary {
        let estimate = |at: Vec3| {
            let through =
                |it: &Crossing| at.distance(it.from.at) + it.cost() + it.to.at.distance(target.at);
            links
                .iter()
                .map(through)
                .fold(at.distance(target.at), f32::min)
        };
        let key = |point: Point| (point.chart, point.at.to_array().map(f32::to_bits));
        let (mut nodes, mut open) = (
            vec![Node {
                at: start,
                cost: 0.0,
                from: None,
            }],
            BinaryHeap::from([Reverse((0, 0))]),
        );
        let (mut reached, mut landed, mut nearest) = (
            FxHashSet::default(),
            FxHashSet::default(),
            (f32::INFINITY, 0),
        );
        while let Some(Reverse((_, index))) = open.pop() {
            let Node { at, cost, from } = nodes[index];
            match from.map(|it| it.1) {
                Some(None) => {
                    return Itinerary {
                        crossings: crossings_to(&nodes, index),
                        is_whole: true,
                    };
                }
                Some(Some(Crossing { link: None, .. })) if !reached.insert(key(at)) => continue,
                // A link may be a shortcut within a part, so each is followed once.
                Some(Some(Crossing { link: Some(_), .. })) if !landed.insert(key(at)) => continue,
                _ => {}
            }
            let distance = self.distance(at.chart, target.at)
                + if at.chart == target.chart { 0.0 } else { 1e-3 };
            if distance < nearest.0 {
                nearest = (distance, index);
            }
            let mut exits: Vec<_> = links
                .iter()
                .filter(|it| it.from.chart == at.chart)
                .copied()
                .collect();
            for other in self.charts().filter(|it| *it != at.chart) {
                exits.extend(
                    self.portals([at.chart, other], [start.at, target.at], thorough)
                        .await,
                );
            }
            exits.retain(|it| {
                it.link.is_some() || barred.iter().all(|bar| key(*bar) != key(it.from))
            });
            let goal = (at.chart == target.chart).then_some(target.at);
            let points: Vec<_> = exits.iter().map(|it| it.from.at).chain(goal).collect();
            let ways = exits.into_iter().map(Some).chain(goal.map(|_| None));
            for (way, more) in ways
                .zip(self.costs(at, &points).await)
                .filter(|it| it.1.is_finite())
            {
                reached.extend(way.filter(|it| it.link.is_none()).map(|it| key(it.from)));
                let (to, cost) =
                    way.map_or((target, cost + more), |it| (it.to, cost + more + it.cost()));
                open.push(Reverse(((cost + estimate(to.at)).to_bits(), nodes.len())));
                nodes.push(Node {
                    at: to,
                    cost,
                    from: Some((index, way)),
                });
            }
        }
        Itinerary {
            crossings: crossings_to(&nodes, nearest.1),
            is_whole: false,
        }
    }
}

fn crossings_to(nodes: &[Node], last: usize) -> Vec<Crossing> {
    let steps = std::iter::successors(nodes[last].from, |(before, _)| nodes[*before].from);
    let mut crossings: Vec<_> = steps.filter_map(|it| it.1).collect();
    crossings.reverse();
    crossings
}
