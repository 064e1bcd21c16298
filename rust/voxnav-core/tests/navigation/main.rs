//! Views, searches, queries, scheduling and agents, against slow and obvious twins.

mod agents;
mod avoidance;
mod blocking;
mod buildings;
mod costs;

mod edits;
mod floors;
mod grids;
mod hard_cases;
mod heights;
mod jams;
mod landmarks;
mod levels;
mod obstacles;
mod opening_shapes;
mod openings;
mod options;
mod paths;
mod scheduling;
mod sight;
mod sim;
mod steering;
mod support;
mod terrain;
mod twins;
mod views;
mod walkers;
mod world;
mod yards;
