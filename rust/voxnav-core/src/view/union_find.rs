//! Merges numbered items into groups.

pub(super) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn root(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            let grandparent = self.0[self.0[item as usize] as usize];
            self.0[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    /// Sets the parent of an item that was never joined. `parent` must not come after `item`.
    #[inline]
    pub fn attach(&mut self, item: u32, parent: u32) {
        self.0[item as usize] = parent;
    }

    /// The lower root wins, so an item's parent never comes after it.
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Each item's group, and the number of groups. Groups are numbered from 0 in the order of
    /// their first items.
    pub fn into_groups(mut self) -> (Vec<u32>, u32) {
        let mut count = 0;
        for item in 0..self.0.len() {
            let parent = self.0[item] as usize;
            self.0[item] = if parent == item {
                count
            } else {
                self.0[parent]
            };
            count += u32::from(parent == item);
        }
        (self.0, count)
    }
}
