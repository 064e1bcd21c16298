//! What the areas along a line cost one kind of agent.

use std::sync::Arc;

use glam::Vec3A;

use super::areas::Indices;
use super::{Access, Areas, Convex, Reach};

/// The costs of a map's areas under one filter. A closed area costs nothing: no path is in one.
pub struct AreaRates {
    pub(super) areas: Arc<Areas>,
    /// For each area, the cost of a unit of length, and that of entering in voxels.
    pub(super) prices: Box<[(f32, f32)]>,
    least: f32,
    has_tolls: bool,
}

impl AreaRates {
    /// `None` if no area changes any cost.
    pub fn new(areas: &Arc<Areas>, access: &Access, voxels_per_metre: f32) -> Option<Arc<Self>> {
        let prices = areas.iter().map(|area| match access.rate(&area.params) {
            Some(rate) => (rate, area.params.enter_cost * voxels_per_metre),
            None => (1.0, 0.0),
        });
        let prices: Box<[_]> = prices.collect();
        prices.iter().any(|it| *it != (1.0, 0.0)).then(|| {
            Arc::new(Self {
                areas: areas.clone(),
                least: prices.iter().fold(1.0, |least, it| it.0.min(least)),
                has_tolls: prices.iter().any(|it| it.1 > 0.0),
                prices,
            })
        })
    }
}

/// The costs at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zone {
    pub rate: f32,
    toll: f32,
    /// Identifies the names of the areas that take the toll.
    names: u32,
}

impl Zone {
    pub const PLAIN: Self = Self {
        rate: 1.0,
        toll: 0.0,
        names: 0,
    };

    /// What it costs to come here from a zone next to this one.
    #[inline]
    pub fn toll_from(self, before: Self) -> f32 {
        match self.names == before.names {
            true => 0.0,
            false if self.toll > before.toll => self.toll - before.toll,
            false => self.toll,
        }
    }
}

/// The rates for a body of one height.
#[derive(Clone)]
pub struct AreaCosts {
    pub(super) rates: Arc<AreaRates>,
    pub(super) reach: Reach,
}

impl AreaCosts {
    pub fn new(rates: Arc<AreaRates>, reach: Reach) -> Self {
        Self { rates, reach }
    }

    /// No unit of length costs less.
    #[inline]
    pub fn least_rate(&self) -> f32 {
        self.rates.least
    }

    /// Of overlapping areas of the highest priority, the costliest counts. If none is costly, the cheapest does.
    #[inline]
    fn rate_of(&self, holding: impl Iterator<Item = u32>) -> f32 {
        let (mut top, mut least, mut most) = (i32::MIN, 1.0_f32, 1.0_f32);
        for index in holding.map(|it| it as usize) {
            let (priority, rate) = (
                self.rates.areas.list[index].params.priority,
                self.rates.prices[index].0,
            );
            if priority > top {
                (top, least, most) = (priority, 1.0, 1.0);
            }
            if priority == top {
                (least, most) = (least.min(rate), most.max(rate));
            }
        }
        if most > 1.0 { most } else { least }
    }

    /// The areas among some that take a toll, each as its name and that toll. A name comes once.
    fn tolls(&self, counting: &Indices) -> impl Iterator<Item = (u32, f32)> {
        let AreaRates { areas, prices, .. } = &*self.rates;
        let toll = |it: &u32| {
            (
                areas.list[*it as usize].params.name.0,
                prices[*it as usize].1,
            )
        };
        let all = counting.iter().map(toll).filter(|it| it.1 > 0.0);
        let is_first = move |index, name| {
            let mut earlier = counting
                .iter()
                .map(toll)
                .filter(|it| it.1 > 0.0)
                .take(index);
            earlier.all(|it| it.0 != name)
        };
        (all.enumerate()).filter_map(move |(index, it)| is_first(index, it.0).then_some(it))
    }

    #[inline]
    pub fn zone_at(&self, at: Vec3A) -> Zone {
        let areas = &self.rates.areas;
        let holding = areas.holding(at, self.reach);
        let rate = self.rate_of(holding.iter().copied());
        if !self.rates.has_tolls {
            return Zone {
                rate,
                ..Zone::PLAIN
            };
        }
        let counting = areas.counting(holding.into_iter());
        let (names, toll) = (self.tolls(&counting)).fold((0_u32, 0.0), |all, it| {
            (all.0.wrapping_add(it.0 | 1), all.1 + it.1)
        });

        Zone { rate, toll, names }
    }

    /// Whether a cheap area may be in a box.
    pub fn may_be_cheap(&self, low: Vec3A, high: Vec3A) -> bool {
        let mut is_cheap = false;
        if self.least_rate() < 1.0 {
            let check = |area, _: &Convex| is_cheap |= self.rates.prices[area as usize].0 < 1.0;
            (self.rates.areas).for_each_near((low, high), self.reach, check);
        }
        is_cheap
    }

    /// Whether an area with a cost is over or under a segment, at any height.
    #[inline]
    pub fn may_cost_under(&self, ends: [Vec3A; 2]) -> bool {
        let column = Reach {
            below: 1e5,
            above: 1e5,
        };
        let hits = self.rates.areas.hits(ends, column);
        hits.iter()
            .any(|it| self.rates.prices[it.1 as usize] != (1.0, 0.0))
    }

    /// Visits the parts of a segment, from 0 to 1, whose rate is not 1. Returns the tolls on the way.
    #[inline]
    pub fn for_each_part(&self, ends: [Vec3A; 2], mut visit: impl FnMut([f32; 2], f32)) -> f32 {
        let hits = self.rates.areas.hits(ends, self.reach);
        if hits.is_empty() {
            return 0.0;
        }
        let mut first = 0.0;
        while first < 1.0 {
            let ends = hits.iter().flat_map(|it| it.0);
            let last = ends.fold(
                1.0,
                |last, end| if end > first && end < last { end } else { last },
            );
            let holding = hits.iter().filter(|it| it.0[0] <= first && it.0[1] >= last);
            let rate = self.rate_of(holding.map(|it| it.1));
            if rate != 1.0 {
                visit([first, last], rate);
            }
            first = last;
        }
        if self.rates.has_tolls {
            self.tolls_along(ends)
        } else {
            0.0
        }
    }

    fn tolls_along(&self, ends: [Vec3A; 2]) -> f32 {
        let (mut before, mut tolls) = (None::<Indices>, 0.0);
        self.rates.areas.traverse(ends, self.reach, |_, counting| {
            if let Some(before) = &before {
                let is_new = |it: &(u32, f32)| self.tolls(before).all(|old| old.0 != it.0);
                tolls += (self.tolls(counting).filter(is_new)).fold(0.0, |sum, it| sum + it.1);
            }
            before = Some(Indices::from_slice(counting));
        });
        tolls
    }

    /// Whether the rate is the same all along a segment, and no toll is due on it.
    pub fn is_even(&self, ends: [Vec3A; 2]) -> bool {
        let (mut rate, mut share) = (None, 0.0);
        let tolls = self.for_each_part(ends, |[first, last], own| {
            share += if *rate.get_or_insert(own) == own {
                last - first
            } else {
                -1.0
            };
        });
        tolls == 0.0 && (rate.is_none() || share > 0.999)
    }
}
