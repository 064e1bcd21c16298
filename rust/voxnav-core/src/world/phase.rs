//! The phases of a frame and of a physics tick, and how far the current one has got.

use std::time::Duration;

use super::agent::Plan;
use super::traffic::Traffic;
use super::{AgentKey, Event};

/// A part of the world's work. The game's own code runs between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub enum Phase {
    /// Begins a frame, and updates obstacles.
    #[default]
    Frame,
    /// Begins the searches that are due, and runs searches for the frame's budget.
    Search,
    /// Begins a physics tick, and updates obstacles.
    Tick,
    /// Before the game's scripts: runs agents' timers, and follows their progress along their paths.
    Follow,
    /// After the scripts: updates obstacles, steers driven agents, runs avoidance, and moves crowds.
    Steer,
    /// After all bodies have moved: decides which agents block.
    Block,
}

impl Phase {
    /// A physics tick and then a frame, in the order in which they run.
    pub const ALL: [Self; 6] = [
        Self::Tick,
        Self::Follow,
        Self::Steer,
        Self::Block,
        Self::Frame,
        Self::Search,
    ];

    pub(super) fn stages(self) -> &'static [Stage] {
        match self {
            Self::Frame | Self::Tick => &[Stage::Obstacles],
            Self::Search => &[
                Stage::PlanCrowds,
                Stage::BeginSearches,
                Stage::BeginTurns,
                Stage::Deferred,
                Stage::RunSearches,
                Stage::Charge,
            ],
            Self::Follow => &[
                Stage::Deferred,
                Stage::Watch,
                Stage::FollowPaths,
                Stage::WakeCasts,
                Stage::RunSearches,
                Stage::Charge,
            ],
            Self::Steer => &[Stage::Obstacles, Stage::Ride, Stage::Plan, Stage::Avoid],
            Self::Block => &[Stage::NoteRides, Stage::WatchSpeeds, Stage::Charge],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Obstacles,
    PlanCrowds,
    BeginSearches,
    BeginTurns,
    Deferred,
    WakeCasts,
    RunSearches,
    Watch,
    FollowPaths,
    Ride,
    Plan,
    Avoid,
    NoteRides,
    WatchSpeeds,
    /// Takes the phase's time, with that of the host's handlers, from the budget.
    Charge,
}

/// The phase that is under way.
#[derive(Default)]
pub(super) struct Run {
    pub phase: Phase,
    pub seconds: f32,
    /// The stages that are left, beginning with the current one.
    pub stages: &'static [Stage],
    pub began: Duration,
    /// The phase's share of the budget, if there is a limit.
    pub time: Option<Duration>,
    /// How many agents the current stage has visited.
    pub visited: usize,
    /// An agent whose turn goes on after the host has handled its events.
    pub interrupted: Option<AgentKey>,
    pub has_searches: bool,
    /// Whether the phase did any work that is worth charging.
    pub is_busy: bool,
}

impl Run {
    pub fn new(phase: Phase, seconds: f32, began: Duration, time: Option<Duration>) -> Self {
        Self {
            phase,
            seconds,
            stages: phase.stages(),
            began,
            time,
            visited: 0,
            interrupted: None,
            has_searches: false,
            is_busy: false,
        }
    }
}

/// What the stage `Plan` leaves for the stage `Avoid`.
#[derive(Default)]
pub(super) struct Planned {
    pub traffic: Vec<Traffic>,
    /// The plans of the driven agents that use avoidance.
    pub plans: Vec<(AgentKey, Plan)>,
    /// The moves of the driven agents that don't use avoidance.
    pub moves: Vec<Event>,
}
