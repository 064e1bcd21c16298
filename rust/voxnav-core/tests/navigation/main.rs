//! Views, searches, queries, scheduling and agents, against slow and obvious twins.

mod agents;
mod hard_cases;
mod paths;
mod scheduling;
mod sight;
mod support;
mod terrain;
mod twins;
mod views;
