//! Benchmark maps and levels, and VoxNav and its peers set up to search them.

pub mod maps;

pub mod levels;

pub mod components;

pub mod pairs;

pub mod subject;

pub mod peer;

pub mod flat;

pub mod exact;

pub mod generate;

pub mod town;

pub mod pillars;
