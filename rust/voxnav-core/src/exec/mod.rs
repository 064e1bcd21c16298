//! Runs work: in resumable steps, within a frame's budget, and on threads.

mod background;
mod budget;
mod chunks;
mod clock;
mod job;
mod pool;
mod queue;
mod scheduler;
mod scratch;
mod steps;
mod workers;

pub use background::{Background, Failed};
pub use budget::{Budget, Limits};
pub use chunks::for_each_chunk;
pub use clock::Clock;
pub use job::{Finished, TaskOptions, Ticket, Usage};
pub use scheduler::Scheduler;
pub use scratch::ScratchMemory;
pub use steps::{StepCounter, Task, finish};
pub use workers::{Workers, WorkersHandle, parallel};
