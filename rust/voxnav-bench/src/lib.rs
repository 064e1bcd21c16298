//! Benchmark maps, and VoxNav and its peers set up to search them.

pub mod exact;
pub mod flat;
pub mod generate;
pub mod maps;
pub mod peer;
pub mod subject;
pub mod town;
