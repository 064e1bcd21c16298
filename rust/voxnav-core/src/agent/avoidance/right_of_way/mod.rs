//! Decides who goes first where agents are packed together. Steering alone would jam there.
//!
//! An agent that is held up *pushes*: it announces the velocity for which it wants room. A neighbour
//! in its way gives way if the pusher has the right of way, and passes the push on if it is hemmed in.
//!
//! - Each agent has a *ticket*, and neighbours that go the same way share their highest. The higher
//!   ticket has the right of way, so a whole file passes a narrow place before the other side's turn.
//! - Between equal tickets, the agent in front has it. That breaks the arch at a door.
//! - An agent that rests gives way to all.
//!
//! An agent that has long given way, or can't, takes a higher ticket. And where there is oncoming
//! traffic all keep right, so that lanes form.

mod gaps;
mod intent;
mod memory;
mod survey;
mod ticket;

pub use gaps::RANGE;
pub use intent::Intent;
pub use memory::RightOfWay;
