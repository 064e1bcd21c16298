//! Recognises the lines with which Godot, or the extension in it, reports trouble.

/// Jolt prints this when unpaced frames outrun its worker threads on a busy machine. It then
/// waits for them and carries on, so the line says nothing about the code under test.
const JOLT_BACKLOG: &str = "WARNING: Jolt Physics job system exceeded the maximum number of jobs";

/// Debian's release template prints errors that end so for each child of a Container that is
/// freed, even in a game with no extension.
const CONTAINER_NOISE: [&str; 2] = [
    "Signal: 'size_flags_changed', callable: ''.",
    "Signal: 'visibility_changed', callable: ''.",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Diagnostic {
    Warning,
    Error,
    /// A script error, panic, leak or crash: never what a test sets out to cause.
    Fault,
}

impl Diagnostic {
    pub fn of(line: &str) -> Option<Self> {
        const FAULT_PREFIXES: [&str; 4] =
            ["SCRIPT ERROR:", "SHADER ERROR:", "FATAL:", "handle_crash:"];
        const FAULT_MARKS: [&str; 3] = ["panicked at", "[panic", "leaked at exit"];
        if FAULT_PREFIXES.iter().any(|prefix| line.starts_with(prefix))
            || FAULT_MARKS.iter().any(|mark| line.contains(mark))
        {
            Some(Self::Fault)
        } else if line.starts_with("ERROR:")
            && !CONTAINER_NOISE.iter().any(|end| line.ends_with(end))
        {
            Some(Self::Error)
        } else if line.starts_with("WARNING:") && !line.starts_with(JOLT_BACKLOG) {
            Some(Self::Warning)
        } else {
            None
        }
    }
}
