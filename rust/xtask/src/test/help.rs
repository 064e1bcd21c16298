//! Holds the editor's help, the reference and the manual to the registered classes.

use anyhow::Result;

use super::tally::{Outcome, Tally};
use crate::godot::Godot;
use crate::reference::{self, Api, manual};

/// Lists what it finds wrong.
type Check = fn(&Api) -> Result<Vec<String>>;

const CHECKS: [(&str, Check); 3] = [
    ("help::every_class_and_member_has_help", |api| {
        Ok(api.without_help())
    }),
    ("help::the_reference_is_up_to_date", reference::stale_pages),
    (
        "help::the_manual_names_only_members_that_exist",
        manual::unknown_names,
    ),
];

pub fn run(godot: &Godot, filter: &str, tally: &mut Tally) {
    let mut api = None;
    for (name, check) in CHECKS.iter().filter(|(name, _)| name.contains(filter)) {
        let problems = match api.get_or_insert_with(|| Api::read(godot)) {
            Ok(api) => check(api).unwrap_or_else(|error| vec![format!("{error:#}")]),
            Err(error) => vec![format!("{error:#}")],
        };
        tally.record(name, Outcome::of(problems));
    }
}
