//! NavPathResult: the answer to a request.

use godot::prelude::*;
use voxnav_core::query::{Answer, Code, Outcome};
use voxnav_core::schedule::Usage;

use crate::convert;
use crate::path_settings::{Options, grid_constant};

/// The answer to a request for a path.
///
/// A path that was [constant FOUND] begins at the start and ends at the target exactly, unless
/// [member start_adjusted] or [member target_adjusted] is set.
#[derive(GodotClass)]
#[class(base = RefCounted)]
pub struct NavPathResult {
    /// How the request ended: [constant FOUND], or another of this class's constants.
    #[var(no_set)]
    code: i64,

    /// Whether there is a path to follow: true for [constant FOUND] and [constant INCOMPLETE].
    #[var(no_set)]
    path_found: bool,

    /// A sentence that says what happened and, if something went wrong, what to do about it.
    #[var(get, no_set)]
    description: PhantomVar<GString>,

    /// The [member NavPathSettings.id] of the request.
    #[var(no_set)]
    id: GString,

    /// The [member NavPathSettings.grid_type] that was searched.
    #[var(no_set)]
    grid_type: i64,

    /// The waypoints, as global positions of the agent's centre. Empty if there is no path.
    #[var(no_set)]
    path: PackedVector3Array,

    /// The length of [member path], in metres.
    #[var(no_set)]
    length: f64,

    /// Whether the start was moved: out of a wall, or into the map.
    #[var(no_set)]
    start_adjusted: bool,

    /// Whether the target was moved: out of a wall, or into the map.
    #[var(no_set)]
    target_adjusted: bool,

    /// The frames from the request to its answer. 0 for an immediate query.
    #[var(no_set)]
    frames: i64,

    /// The time from the request to its answer, in microseconds.
    #[var(no_set)]
    elapsed_usec: i64,

    /// The part of [member elapsed_usec] that was spent working on this request.
    #[var(no_set)]
    cpu_usec: i64,

    outcome: Outcome,
}

#[godot_api]
impl IRefCounted for NavPathResult {
    fn init(_: Base<RefCounted>) -> Self {
        Self::of(
            &Outcome::Cancelled.into(),
            &Options::default(),
            Usage::default(),
        )
    }

    fn to_string(&self) -> GString {
        format!(
            "<NavPathResult: {} points, {:.2} m. {}>",
            self.path.len(),
            self.length,
            self.outcome
        )
        .to_godot()
    }
}

#[godot_api]
impl NavPathResult {
    /// The path leads to the target.
    #[constant]
    const FOUND: i64 = Code::Found as i64;

    /// The target can't be reached. The path leads to the closest point that can.
    #[constant]
    const INCOMPLETE: i64 = Code::Incomplete as i64;

    /// The target can't be reached, and [member NavPathSettings.accept_incomplete_path] is off.
    #[constant]
    const UNREACHABLE: i64 = Code::Unreachable as i64;

    /// The agent fits nowhere near the start.
    #[constant]
    const START_BLOCKED: i64 = Code::StartBlocked as i64;

    /// The agent fits nowhere near the target.
    #[constant]
    const TARGET_BLOCKED: i64 = Code::TargetBlocked as i64;

    /// An end is outside the map, and [member NavPathSettings.clamp_out_of_bounds] is off.
    #[constant]
    const OUT_OF_BOUNDS: i64 = Code::OutOfBounds as i64;

    /// The search gave up at one of its limits.
    #[constant]
    const SEARCH_LIMIT: i64 = Code::SearchLimit as i64;

    /// There is no baked map to search.
    #[constant]
    const NO_MAP: i64 = Code::NoMap as i64;

    /// The request makes no sense: a position is not finite, for one.
    #[constant]
    const INVALID_REQUEST: i64 = Code::InvalidRequest as i64;

    /// The request was cancelled.
    #[constant]
    const CANCELLED: i64 = Code::Cancelled as i64;

    #[func]
    fn get_description(&self) -> GString {
        self.outcome.to_string().to_godot()
    }
}

impl NavPathResult {
    fn of(answer: &Answer, options: &Options, usage: Usage) -> Self {
        // Rounded up, so that work that was done never reads as none.
        let micros = |time: std::time::Duration| time.as_nanos().div_ceil(1000) as i64;
        Self {
            code: answer.outcome.code() as i64,
            path_found: answer.outcome.has_path(),
            description: PhantomVar::default(),
            id: options.id.clone(),
            grid_type: grid_constant(options.search.grid_type),
            path: answer
                .path
                .iter()
                .map(|point| convert::vector(point.0))
                .collect(),
            length: answer.length.into(),
            start_adjusted: answer.start_adjusted,
            target_adjusted: answer.target_adjusted,
            frames: usage.frames as i64,
            elapsed_usec: micros(usage.elapsed),
            cpu_usec: micros(usage.cpu),
            outcome: answer.outcome.clone(),
        }
    }

    /// Makes the result of a request, and prints what its options ask for.
    pub(crate) fn report(answer: &Answer, options: &Options, usage: Usage) -> Gd<Self> {
        for clamp in answer.clamps.iter().filter(|_| options.clamp_warnings) {
            godot_warn!(
                "VoxNav: {} is outside the map, and was clamped to {}. Make the mapper's volume larger, \
                 or turn off clamp_warnings.",
                convert::vector(clamp.original.0),
                convert::vector(clamp.clamped.0),
            );
        }
        Gd::from_object(Self::of(answer, options, usage))
    }
}
