//! A triangle soup.

use std::sync::{LazyLock, OnceLock};

use glam::Vec3;

use super::Bounds;

type Triangles = Vec<[Vec3; 3]>;

#[derive(Debug)]
pub struct Mesh {
    triangles: LazyLock<Triangles, Box<dyn FnOnce() -> Triangles + Send>>,
    two_sided: bool,
    bounds: OnceLock<Option<Bounds>>,
}

impl Mesh {
    /// Each triangle's corners run clockwise as seen from its front. Triangles always block from
    /// both sides: `two_sided` only helps to tell a floor from a ceiling. A triangle with a corner
    /// that is not finite is left out of the bake.
    pub fn new(triangles: Vec<[Vec3; 3]>, two_sided: bool) -> Self {
        Self::deferred(move || triangles, two_sided)
    }

    /// As [`Self::new`], but the triangles are fetched by the first thread that needs them.
    pub fn deferred(fetch: impl FnOnce() -> Triangles + Send + 'static, two_sided: bool) -> Self {
        Self {
            triangles: LazyLock::new(Box::new(fetch)),
            two_sided,
            bounds: OnceLock::new(),
        }
    }

    pub fn triangles(&self) -> &[[Vec3; 3]] {
        &self.triangles
    }

    pub fn is_two_sided(&self) -> bool {
        self.two_sided
    }

    /// The corners of the triangles that are finite.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        let is_finite = |corners: &&[Vec3; 3]| corners.iter().all(|corner| corner.is_finite());
        self.triangles.iter().filter(is_finite).flatten().copied()
    }

    pub fn bounds(&self) -> Option<Bounds> {
        let measure = || Bounds::around(self.corners().map(|corner| corner.as_dvec3()));
        *self.bounds.get_or_init(measure)
    }
}
