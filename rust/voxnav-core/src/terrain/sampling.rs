//! Samples the cells' heights from a function, a few samples at a time.

use glam::{DVec2, IVec2};

use super::{Cells, Lattice};

/// The samples lie on a finer grid. A sample on a cell's border also counts for the neighbouring
/// cells.
pub struct Sampling {
    cells: Cells,
    cell: DVec2,
    /// The number of gaps between samples along a cell's side.
    gaps: i32,
    /// The next sample's coordinates on the finer grid, from the first cell's corner.
    next: IVec2,
    heights: Vec<f32>,
}

impl Sampling {
    pub fn new(lattice: Lattice, cells: Cells, gaps: i32) -> Self {
        let area = (cells.1 - cells.0 + 1).element_product() as usize;
        Self {
            cells,
            cell: lattice.cell.as_dvec2(),
            gaps,
            next: IVec2::ZERO,
            heights: vec![f32::NAN; area],
        }
    }

    fn size(&self) -> IVec2 {
        self.cells.1 - self.cells.0 + 1
    }

    /// The position of the next sample, or `None` once all samples are taken.
    pub fn wanted(&self) -> Option<DVec2> {
        (self.next.y <= self.size().y * self.gaps).then(|| {
            (self.cells.0.as_dvec2() + self.next.as_dvec2() / f64::from(self.gaps)) * self.cell
        })
    }

    /// Records the next sample. A height that is not finite means that there is no ground.
    pub fn give(&mut self, height: f32) {
        let size = self.size();
        let (low, high) = (
            (self.next - 1).max(IVec2::ZERO) / self.gaps,
            (self.next / self.gaps).min(size - 1),
        );
        for z in (low.y..=high.y).filter(|_| height.abs() < 1e9) {
            for known in
                &mut self.heights[(z * size.x + low.x) as usize..=(z * size.x + high.x) as usize]
            {
                *known = known.max(height);
            }
        }
        self.next = if self.next.x < size.x * self.gaps {
            self.next + IVec2::X
        } else {
            IVec2::new(0, self.next.y + 1)
        };
    }

    pub fn into_heights(self) -> Vec<f32> {
        self.heights
    }
}
