//! A proximity grid: many agents of one size, sorted by their cells.
//!
//! The grid wraps round on each axis, so its memory depends on the number of agents and not on how
//! far apart they are.

use std::ops::Range;

use glam::{BVec3, IVec3, Vec3A, Vec4};

use super::Peer;
use crate::exec::for_each_chunk;

/// The most cells for each agent.
const CELLS_PER_AGENT: usize = 4;

/// The number of agents in one thread's piece of work.
const CHUNK: usize = 2048;

#[derive(Default)]
pub struct ProximityGrid {
    /// Cells in a metre. Walkers have one layer of cells, so for them it is 0 on y.
    scale: Vec3A,
    /// The number of cells on each axis, less 1. Each is a power of 2.
    masks: IVec3,
    /// The index of each cell's first peer, and then the number of peers.
    starts: Vec<u32>,
    peers: Vec<Peer>,
    /// The x, y and z of each group of four peers.
    quads: Vec<[Vec4; 3]>,
    /// For each peer, the index of the item that it was made from.
    order: Vec<u32>,
    /// Each item's centre, and then its cell.
    centres: Vec<Vec3A>,
    cells: Vec<u32>,
    bounds: (Vec3A, Vec3A),
    /// The largest radius and half height.
    extent: (f32, f32),
    layers: u32,
}

impl ProximityGrid {
    /// Sorts `count` items into cells whose side is `side`. No peer may be larger than `like`. An item
    /// with no centre is never found.
    pub fn fill(
        &mut self,
        count: usize,
        like: &Peer,
        side: f32,
        centre: impl Fn(usize) -> Option<Vec3A> + Sync,
        peer: impl Fn(usize) -> Peer + Sync,
    ) {
        (self.extent, self.layers) = ((like.radius, like.half_height), like.layers);
        self.scale = like.freedom() / side;
        refill(&mut self.centres, count, |item| {
            centre(item).unwrap_or(Vec3A::NAN)
        });
        let nowhere = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        self.bounds = self
            .centres
            .iter()
            .filter(|at| !at.x.is_nan())
            .fold(nowhere, |(low, high), at| (low.min(*at), high.max(*at)));
        self.choose_size(count);
        let mut cells = std::mem::take(&mut self.cells);
        refill(&mut cells, count, |item| match self.centres[item] {
            at if at.x.is_nan() => (self.masks + 1).element_product() as u32,
            at => self.index(self.cell_of(at)) as u32,
        });
        self.sort(&cells);
        self.cells = cells;
        refill(&mut self.peers, count, |index| {
            peer(self.order[index] as usize)
        });
        refill(&mut self.quads, count.div_ceil(4), |quad| {
            let centre =
                |lane: usize| self.centres[self.order[(4 * quad + lane).min(count - 1)] as usize];
            let [a, b, c, d] = [0, 1, 2, 3].map(centre);
            [0, 1, 2].map(|axis| Vec4::new(a[axis], b[axis], c[axis], d[axis]))
        });
    }

    /// Takes peers of any kinds and sizes.
    pub fn fill_with(&mut self, peers: &[Peer]) {
        if peers.is_empty() {
            return self.clear();
        }
        let like = peers.iter().fold(peers[0], |all, it| Peer {
            radius: all.radius.max(it.radius),
            half_height: all.half_height.max(it.half_height),
            layers: all.layers | it.layers,
            is_walker: all.is_walker && it.is_walker,
            ..all
        });
        let side = (4.0 * like.radius).max(1.0);
        self.fill(
            peers.len(),
            &like,
            side,
            |it| Some(peers[it].centre),
            |it| peers[it],
        );
    }

    pub fn memory_bytes(&self) -> usize {
        4 * (self.starts.capacity() + self.order.capacity() + self.cells.capacity())
            + size_of::<Vec3A>() * (self.centres.capacity() + 3 * self.quads.capacity())
            + size_of::<Peer>() * self.peers.capacity()
    }

    pub fn clear(&mut self) {
        self.peers.clear();
        self.order.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.peers.is_empty()
    }

    fn choose_size(&mut self, count: usize) {
        let span =
            ((self.bounds.1 - self.bounds.0).max(Vec3A::ZERO) * self.scale).min(Vec3A::splat(1e6));
        let mut size = (span.as_ivec3() + 2).map(|it| (it as u32).next_power_of_two() as i32);
        size = IVec3::select(
            BVec3::new(false, self.scale.y == 0.0, false),
            IVec3::ONE,
            size,
        );
        while size.as_i64vec3().element_product() as usize > CELLS_PER_AGENT * count.max(16) {
            let longest = size.max_position();
            size[longest] /= 2;
        }
        self.masks = size - 1;
    }

    /// A counting sort, which keeps the items of a cell in their order.
    fn sort(&mut self, cells: &[u32]) {
        self.starts.clear();
        (self.starts).resize((self.masks + 1).element_product() as usize + 3, 0);
        for cell in cells {
            self.starts[*cell as usize + 2] += 1;
        }
        let mut sum = 0;
        for start in &mut self.starts {
            sum += *start;
            *start = sum;
        }
        self.order.resize(cells.len(), 0);
        for (item, cell) in (0..).zip(cells) {
            let next = &mut self.starts[*cell as usize + 1];
            self.order[*next as usize] = item;
            *next += 1;
        }
    }

    /// The index of each peer's item. Items that are near each other are near in this order too.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The grid doesn't need the order once it is filled.
    pub fn order_mut(&mut self) -> &mut [u32] {
        &mut self.order
    }

    #[inline]
    fn cell_of(&self, at: Vec3A) -> IVec3 {
        (at * self.scale).floor().as_ivec3()
    }

    #[inline]
    fn index(&self, cell: IVec3) -> usize {
        let (cell, size) = (cell & self.masks, self.masks + 1);
        (cell.x + size.x * (cell.z + size.z * cell.y)) as usize
    }

    /// As [`Self::for_each_within`], for the peers that the agent gives way to.
    #[inline]
    pub fn for_each_near<'a>(
        &'a self,
        agent: &Peer,
        gap: f32,
        mut visit: impl FnMut(&'a Peer) -> bool,
    ) {
        if agent.mask & self.layers != 0 {
            self.for_each_within(agent, gap, |peer| !agent.gives_way_to(peer) || visit(peer));
        }
    }

    /// Visits the peers whose bodies may be within `gap` of an agent's, until `visit` returns false.
    #[inline]
    pub fn for_each_within<'a>(
        &'a self,
        agent: &Peer,
        gap: f32,
        mut visit: impl FnMut(&'a Peer) -> bool,
    ) {
        let range = agent.radius + self.extent.0 + gap;
        let mut reach = Vec3A::splat(range);
        if agent.is_walker {
            reach.y = agent.half_height + self.extent.1;
        }
        let low = (agent.centre - reach).max(self.bounds.0);
        let high = (agent.centre + reach).min(self.bounds.1);
        if self.is_empty() || low.cmpgt(high).any() {
            return;
        }
        let low = self.cell_of(low);
        let more = self.cell_of(high).wrapping_sub(low).min(self.masks);
        let low = low & self.masks;
        let (end, row) = (low.x + more.x + 1, self.masks.x + 1);
        let mut scan = |first: usize, cells: i32| {
            let run = self.starts[first] as usize..self.starts[first + cells as usize] as usize;
            run.is_empty() || self.scan(run, agent, range, &mut visit)
        };
        for y in low.y..low.y + more.y + 1 {
            for z in low.z..low.z + more.z + 1 {
                let first = self.index(IVec3::new(0, y, z));
                if !scan(first + low.x as usize, end.min(row) - low.x)
                    || end > row && !scan(first, end - row)
                {
                    return;
                }
            }
        }
    }

    /// Tests four peers at a time.
    #[inline]
    fn scan<'a>(
        &'a self,
        run: Range<usize>,
        agent: &Peer,
        range: f32,
        visit: &mut impl FnMut(&'a Peer) -> bool,
    ) -> bool {
        let (centre, vertical) = (agent.centre, agent.freedom().y);
        // The lanes of one group after another are gathered, so that few branches are mispredicted.
        let mut first = run.start & !3;
        while first < run.end {
            let (last, mut lanes) = (run.end.min(first + 60), 0_u64);
            for (index, [x, y, z]) in self.quads[first / 4..last.div_ceil(4)].iter().enumerate() {
                let (x, y, z) = (*x - centre.x, (*y - centre.y) * vertical, *z - centre.z);
                let is_near = (x * x + y * y + z * z).cmplt(Vec4::splat(range * range));
                lanes |= u64::from(is_near.bitmask()) << (4 * index);
            }
            lanes &= ((1 << (last - first)) - 1) & (!0 << run.start.saturating_sub(first));
            while lanes != 0 {
                if !visit(&self.peers[first + lanes.trailing_zeros() as usize]) {
                    return false;
                }
                lanes &= lanes - 1;
            }
            first = last;
        }
        true
    }
}

fn refill<T: Clone + Default + Send>(
    list: &mut Vec<T>,
    count: usize,
    item: impl Fn(usize) -> T + Sync,
) {
    list.resize(count, T::default());
    for_each_chunk(list, CHUNK, |first, chunk| {
        (first..)
            .zip(chunk)
            .for_each(|(index, slot)| *slot = item(index));
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_finds_what_a_look_at_everyone_does() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for (is_walker, spread) in [(true, 20.0), (false, 12.0), (true, 300.0), (false, 90.0)] {
            let peer = |id| Peer {
                centre: (Vec3A::new(rng.f32(), rng.f32() / 3.0, rng.f32()) - 0.4) * spread,
                radius: 0.5,
                half_height: 1.0,
                layers: 1,
                mask: 1,
                id,
                is_walker,
                ..Peer::default()
            };
            let (peers, mut grid): (Vec<_>, _) =
                ((0..600).map(peer).collect(), ProximityGrid::default());
            grid.fill(
                peers.len(),
                &peers[0],
                1.3,
                |it| Some(peers[it].centre),
                |it| peers[it],
            );
            for agent in &peers {
                let (gap, mut found) = (rng.f32().powi(3) * spread, Vec::new());
                grid.for_each_near(agent, gap, |it| {
                    found.push(it.id);
                    true
                });
                found.sort_unstable();
                let expected = peers.iter().filter(|it| {
                    agent.gives_way_to(it)
                        && ((it.centre - agent.centre) * agent.freedom()).length() < 1.0 + gap
                });
                assert!(found.into_iter().eq(expected.map(|it| it.id)));
            }
        }
    }
}
