//! What areas mean to one kind of agent.

use std::hash::{Hash, Hasher};

use super::AreaParams;
use super::name::checksum;

/// A cheaper metre counts as this, so that a search can always tell a longer way from a shorter.
const LEAST_RATE: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "area_costs and confine_to_areas may name {} areas in total: give areas of the same kind the same name",
    AreaFilter::MOST_NAMES
)]
pub struct TooManyNames;

/// An agent's own costs of areas, and the areas that it stays in. It is a plain value, as settings are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AreaFilter {
    /// Each name's checksum, and the bits of its cost.
    rules: [(u32, u32); Self::MOST_NAMES],
    count: u32,
    /// A bit for each rule: whether it has a cost, and whether the agent stays in such areas.
    priced: u32,
    confining: u32,
    /// Whether nothing is closed, as for an agent that is on its way out of a closed area.
    pub trespasses: bool,
}

impl AreaFilter {
    pub const MOST_NAMES: usize = 32;
    /// Stands for a filter that a host could not make. No request with it is answered.
    pub const INVALID: Self = Self {
        rules: [(0, 0); Self::MOST_NAMES],
        count: 0,
        priced: 1,
        confining: 0,
        trespasses: false,
    };

    #[inline]
    pub fn is_valid(&self) -> bool {
        self.count > 0 || self.priced == 0
    }

    fn find(&self, checksum: u32) -> Option<usize> {
        (self.rules[..self.count as usize].iter()).position(|it| it.0 == checksum)
    }

    fn rule(&mut self, name: &str) -> Result<usize, TooManyNames> {
        let index = self.find(checksum(name)).unwrap_or(self.count as usize);
        self.rules.get_mut(index).ok_or(TooManyNames)?.0 = checksum(name);
        self.count = self.count.max(index as u32 + 1);
        Ok(index)
    }

    /// Replaces the travel cost of the areas of a name. The cost is not negative, and infinity closes them.
    pub fn with_cost(mut self, name: &str, cost: f32) -> Result<Self, TooManyNames> {
        let index = self.rule(name)?;
        (self.rules[index].1, self.priced) = (cost.to_bits(), self.priced | 1 << index);
        Ok(self)
    }

    /// Adds a name to those of the areas that the agent stays in.
    pub fn confined_to(mut self, name: &str) -> Result<Self, TooManyNames> {
        self.confining |= 1 << self.rule(name)?;
        Ok(self)
    }
}

/// All that decides where an agent may go among areas, and at what cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub filter: AreaFilter,
    pub layers: u32,
}

impl Default for Access {
    fn default() -> Self {
        Self {
            filter: AreaFilter::default(),
            layers: 1,
        }
    }
}

impl Access {
    /// The cost of a unit of length in an area, or `None` if that is closed.
    pub(crate) fn rate(&self, area: &AreaParams) -> Option<f32> {
        let filter = &self.filter;
        let own = (filter.find(area.name.0)).filter(|index| filter.priced >> index & 1 == 1);
        let cost = own.map_or(area.travel_cost, |it| f32::from_bits(filter.rules[it].1));
        match cost.is_finite() && area.layers & self.layers != 0 {
            true => Some(cost.max(LEAST_RATE)),
            false => filter.trespasses.then_some(1.0),
        }
    }

    /// Whether an area makes its place worse than it would be without it, and whether better. No
    /// area on the map has a priority below `lowest`.
    pub fn effect(&self, area: &AreaParams, lowest: i32) -> (bool, bool) {
        let (rate, overrides) = (
            self.rate(area).unwrap_or(f32::INFINITY),
            area.priority > lowest,
        );
        (
            overrides || rate > 1.0 || area.enter_cost > 0.0,
            overrides || rate < 1.0 || self.stays_in(area),
        )
    }

    pub fn is_confined(&self) -> bool {
        self.filter.confining != 0 && !self.filter.trespasses
    }

    pub(crate) fn stays_in(&self, area: &AreaParams) -> bool {
        let index = self.filter.find(area.name.0);
        self.is_confined() && index.is_some_and(|it| self.filter.confining >> it & 1 == 1)
    }

    /// A number that tells it from other values. It is 0 for the default.
    pub fn digest(&self) -> u64 {
        let AreaFilter {
            count,
            priced,
            confining,
            trespasses,
            ..
        } = self.filter;
        if (count, trespasses, self.layers) == (0, false, 1) {
            return 0;
        }
        let (mut hasher, rules) = (std::hash::DefaultHasher::new(), &self.filter.rules);
        let all = (&rules[..count as usize], priced, confining, trespasses);
        (all, self.layers).hash(&mut hasher);
        hasher.finish()
    }
}
