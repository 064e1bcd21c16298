//! How a view is divided into cells, and how many crossings connect them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    shift: u32,
    /// Keep only the largest crossing between two regions. Searches are faster, and paths are
    /// longer.
    pub single_crossings: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            shift: 3,
            single_crossings: true,
        }
    }
}

impl Layout {
    /// `None` unless `lod_ratio`, the voxels along a cell's side, is 2, 4, 8 or 16.
    pub fn new(lod_ratio: i32, single_crossings: bool) -> Option<Self> {
        matches!(lod_ratio, 2 | 4 | 8 | 16).then(|| Self {
            shift: lod_ratio.ilog2(),
            single_crossings,
        })
    }

    #[inline]
    pub fn shift(self) -> u32 {
        self.shift
    }

    #[inline]
    pub fn lod_ratio(self) -> i32 {
        1 << self.shift
    }
}

/// Evaluates `$body` with the constant `$n` set to the layout's cell side.
macro_rules! with_cell_side {
    ($layout:expr, $n:ident => $body:expr) => {
        match $layout.shift() {
            1 => with_cell_side!(@ $n, 2, $body),
            2 => with_cell_side!(@ $n, 4, $body),
            3 => with_cell_side!(@ $n, 8, $body),
            _ => with_cell_side!(@ $n, 16, $body),
        }
    };
    (@ $n:ident, $side:literal, $body:expr) => {{
        const $n: usize = $side;
        $body
    }};
}
pub(super) use with_cell_side;
