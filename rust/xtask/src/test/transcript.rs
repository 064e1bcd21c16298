//! Judges one engine test by what was printed while it ran: the events of
//! `tests/engine/report.gd`, and the engine's own errors and warnings.

use std::cmp::Reverse;

use super::tally::Outcome;
use crate::godot::diagnostic::Diagnostic;

/// Splits a line from `tests/engine/report.gd` into its kind and its text.
pub fn event(line: &str) -> Option<(&str, &str)> {
    let event = line.strip_prefix("@@test ")?;
    Some(event.split_once(' ').unwrap_or((event, "")))
}

/// A diagnostic line, with the indented lines that say where it came from.
struct Complaint {
    kind: Diagnostic,
    line: String,
    origin: Vec<String>,
}

#[derive(Default)]
pub struct Transcript {
    failures: Vec<String>,
    expected: Vec<(Diagnostic, String)>,
    complaints: Vec<Complaint>,
    in_complaint: bool,
    skipped: Option<String>,
    checked_nothing: bool,
}

impl Transcript {
    /// Takes in a line. Returns false for ordinary output, which has no bearing on the verdict.
    pub fn read(&mut self, line: &str) -> bool {
        let follows_complaint = std::mem::take(&mut self.in_complaint);
        if let Some((kind, text)) = event(line) {
            self.read_event(kind, text.to_owned());
        } else if let Some(kind) = Diagnostic::of(line) {
            self.in_complaint = true;
            self.complaints.push(Complaint {
                kind,
                line: line.to_owned(),
                origin: Vec::new(),
            });
        } else if let Some(complaint) = self.complaints.last_mut()
            && follows_complaint
            && line.starts_with(char::is_whitespace)
        {
            self.in_complaint = true;
            complaint.origin.push(line.to_owned());
        } else {
            return false;
        }
        true
    }

    fn read_event(&mut self, kind: &str, text: String) {
        match kind {
            "fail" => self.fail(text),
            "skip" => self.skipped = Some(text),
            "checks" => self.checked_nothing = text == "0",
            "expect-error" => self.expected.push((Diagnostic::Error, text)),
            "expect-warning" => self.expected.push((Diagnostic::Warning, text)),
            _ => self.fail(format!("unknown test event `{kind}`")),
        }
    }

    pub fn fail(&mut self, problem: String) {
        self.failures.push(problem);
    }

    pub fn outcome(mut self) -> Outcome {
        // The longest text chooses first, or a vaguer one could take the only line it fits.
        self.expected.sort_by_key(|(_, text)| Reverse(text.len()));
        for (kind, text) in self.expected {
            let fits = |seen: &Complaint| seen.kind == kind && seen.line.contains(&text);
            if let Some(index) = self.complaints.iter().position(fits) {
                self.complaints.remove(index);
            } else {
                let problem = format!("{kind:?} expected, but not printed: {text}");
                self.failures.push(problem);
            }
        }
        let mut problems = self.failures;
        for complaint in self.complaints {
            problems.push(complaint.line);
            problems.extend(complaint.origin);
        }
        if !problems.is_empty() {
            Outcome::Failed(problems)
        } else if let Some(reason) = self.skipped {
            Outcome::Skipped(reason)
        } else if self.checked_nothing {
            Outcome::Failed(vec!["the test made no check".to_owned()])
        } else {
            Outcome::Passed
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(lines: &[&str]) -> Outcome {
        let mut transcript = Transcript::default();
        for line in lines {
            transcript.read(line);
        }
        transcript.outcome()
    }

    fn fails(lines: &[&str]) -> bool {
        matches!(judge(lines), Outcome::Failed(_))
    }

    #[test]
    fn any_undeclared_trouble_fails() {
        for line in [
            "ERROR: bad",
            "WARNING: odd",
            "SCRIPT ERROR: Invalid call.",
            "thread '<unnamed>' panicked at src/lib.rs:1:1:",
            "@@test fail got 1, expected 2",
        ] {
            assert!(fails(&[line, "@@test checks 1"]), "{line}");
        }
        assert_eq!(
            judge(&["no ERROR: here", "@@test checks 1"]),
            Outcome::Passed
        );
    }

    #[test]
    fn a_busy_machine_does_not_fail_a_test_under_jolt() {
        let line = "WARNING: Jolt Physics job system exceeded the maximum number of jobs. This";
        assert_eq!(judge(&[line, "@@test checks 1"]), Outcome::Passed);
    }

    #[test]
    fn a_declaration_covers_exactly_one_line_of_its_kind() {
        let declared = "@@test expect-error too big";
        let printed = "ERROR: the map is too big";
        assert_eq!(judge(&[printed, "   at: x", declared]), Outcome::Passed);
        assert!(fails(&[declared]));
        assert!(fails(&[declared, printed, printed]));
        assert!(fails(&[declared, "WARNING: the map is too big"]));
        assert!(fails(&[declared, "ERROR: [panic src/a.rs:1] too big"]));
    }

    #[test]
    fn overlapping_declarations_each_find_their_line() {
        let lines = [
            "@@test expect-error size",
            "@@test expect-error voxel_size",
            "ERROR: bad voxel_size",
            "ERROR: bad size",
        ];
        assert_eq!(judge(&lines), Outcome::Passed);
    }

    #[test]
    fn a_test_must_check_or_skip_and_a_skip_hides_no_failure() {
        assert!(fails(&["@@test checks 0"]));
        let skipped = judge(&["@@test skip no data", "@@test checks 0"]);
        assert_eq!(skipped, Outcome::Skipped("no data".to_owned()));
        assert!(fails(&["@@test skip no data", "ERROR: bad"]));
    }
}
