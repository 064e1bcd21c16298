//! One edge of the roadmap, and its two directions.

use std::sync::Arc;

use crate::view::RegionId;
use crate::voxel::{MapPoint, Voxel};

/// A node, or a free voxel's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassageEnd {
    pub region: RegionId,
    pub voxel: Voxel,
    pub point: MapPoint,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Edge {
    /// The first is the node that owns the edge.
    pub ends: [PassageEnd; 2],
    /// From the first end to the second, both included.
    pub points: Box<[MapPoint]>,
    pub length: f32,
    /// For an edge that the flyer is too wide for: where it is stopped.
    pub closed_at: Option<MapPoint>,
    /// Whether a moving obstacle is in its way. The region at its end may then no longer exist.
    pub is_suspended: bool,
}

impl Edge {
    pub fn open(ends: [PassageEnd; 2], corners: Vec<MapPoint>) -> Self {
        let points: Box<[_]> = [ends[0].point]
            .into_iter()
            .chain(corners)
            .chain([ends[1].point])
            .collect();
        Self {
            ends,
            length: points.windows(2).map(|leg| leg[0].distance(leg[1])).sum(),
            points,
            closed_at: None,
            is_suspended: false,
        }
    }

    pub fn is_open(&self) -> bool {
        self.closed_at.is_none() && !self.is_suspended
    }

    pub fn closed(ends: [PassageEnd; 2], at: MapPoint) -> Self {
        Self {
            closed_at: Some(at),
            ..Self::open(ends, Vec::new())
        }
    }
}

/// One direction of an open edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// The [`RegionId::key`] of its start.
    pub(super) key: u64,
    pub(super) edge: Arc<Edge>,
    pub(super) is_reversed: bool,
}

impl Passage {
    #[inline]
    pub fn from(&self) -> &PassageEnd {
        &self.edge.ends[usize::from(self.is_reversed)]
    }

    #[inline]
    pub fn to(&self) -> &PassageEnd {
        &self.edge.ends[usize::from(!self.is_reversed)]
    }

    #[inline]
    pub fn length(&self) -> f32 {
        self.edge.length
    }

    /// From its start to its end, both included. The flyer fits all the way.
    pub fn points(&self) -> impl DoubleEndedIterator<Item = MapPoint> {
        let (points, last) = (&self.edge.points, self.edge.points.len() - 1);
        (0..=last).map(move |index| {
            points[if self.is_reversed {
                last - index
            } else {
                index
            }]
        })
    }
}
