//! Tracks a mapper's bakes: when a bake starts automatically, and which signal and message end each
//! bake.

use std::rc::{Rc, Weak};

use godot::global::Error;
use godot::obj::WithBaseField;
use godot::prelude::*;

use super::BakeError;
use crate::server;
use crate::support::engine;
use crate::support::log::log_error;

/// The values of a mapper's `auto_bake`.
pub struct AutoBake;

impl AutoBake {
    pub const IF_MISSING: i64 = 0;
    pub const NEVER: i64 = 1;
    pub const ALWAYS: i64 = 2;

    /// Whether a script's value is one of these constants. Logs an error if not.
    pub fn is_valid(class: &str, mode: i64) -> bool {
        let is_valid = (Self::IF_MISSING..=Self::ALWAYS).contains(&mode);
        match is_valid {
            true => server::outdate_maps(),
            false => {
                log_error!("{class}: auto_bake can't be {mode}: use one of the BAKE_ constants.")
            }
        }
        is_valid
    }
}

struct RunningBake<J> {
    /// `None` for a stream, and while the mapper has taken the job out to work on it.
    job: Option<J>,
    /// How many `bake_finished` signals are due when the bake ends.
    calls: usize,
    /// Whether `auto_bake` began this bake. A bake that a script requests replaces such a bake.
    is_automatic: bool,
    alive: Rc<()>,
}

/// The state of one mapper's bakes. `J` is the mapper's kind of job.
pub struct BakeDriver<J> {
    /// Whether `auto_bake` has had its chance to begin a bake.
    has_started: bool,
    running: Option<RunningBake<J>>,
    /// The codes that `bake_finished` has yet to announce.
    finished: Vec<Error>,
    /// How the last bake went, or why it was refused.
    pub message: GString,
}

impl<J> Default for BakeDriver<J> {
    fn default() -> Self {
        Self {
            has_started: false,
            running: None,
            finished: Vec::new(),
            message: GString::new(),
        }
    }
}

impl<J> BakeDriver<J> {
    /// Call this when the mapper enters the tree. The editor never bakes automatically.
    pub fn enter_tree(&mut self) {
        self.has_started |= engine::is_editor();
        server::outdate_maps();
    }

    /// Records that `auto_bake` has had its chance, if the mapper is in the tree.
    pub fn pass_start(&mut self, is_inside_tree: bool) {
        self.has_started |= is_inside_tree;
    }

    /// Gives `auto_bake` another chance.
    pub fn start_over(&mut self) {
        self.has_started = engine::is_editor();
    }

    /// Whether `auto_bake` is about to begin a bake.
    pub fn wants_automatic(
        &self,
        mapper: &Node,
        mode: i64,
        is_baked: impl FnOnce() -> bool,
    ) -> bool {
        !self.has_started
            && mapper.is_inside_tree()
            && (mode == AutoBake::ALWAYS || mode == AutoBake::IF_MISSING && !is_baked())
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Fails if a bake is running, unless `auto_bake` began it. A script's bake replaces an
    /// automatic bake.
    pub fn require_idle(&self) -> Result<(), BakeError> {
        match &self.running {
            Some(running) if !running.is_automatic => Err(BakeError::Busy),
            _ => Ok(()),
        }
    }

    /// Makes `job` the running bake, which will end in `calls` signals.
    pub fn start(&mut self, job: Option<J>, calls: usize, is_automatic: bool) {
        self.running = Some(RunningBake {
            job,
            calls,
            is_automatic,
            alive: Rc::default(),
        });
        server::outdate_maps();
    }

    pub fn job(&self) -> Option<&J> {
        self.running.as_ref()?.job.as_ref()
    }

    pub fn job_mut(&mut self) -> Option<&mut J> {
        self.running.as_mut()?.job.as_mut()
    }

    /// Takes the job out to work on it. Follow this with [`Self::put_back`], [`Self::finish`] or [`Self::cancel`].
    pub fn take_job(&mut self) -> Option<J> {
        self.running.as_mut()?.job.take()
    }

    /// A token whose strong count falls to 0 when the running bake ends. It can be checked even
    /// after the mapper is freed.
    pub fn liveness(&self) -> Option<Weak<()>> {
        Some(Rc::downgrade(&self.running.as_ref()?.alive))
    }

    pub fn put_back(&mut self, job: J) {
        if let Some(running) = &mut self.running {
            running.job = Some(job);
        }
    }

    /// Ends the running bake, if there is one, and returns the number of signals that are due.
    pub fn end(&mut self) -> usize {
        self.running.take().map_or(0, |running| running.calls)
    }

    /// Ends the running bake, if there is one, with this code.
    pub fn finish(&mut self, code: Error) {
        let calls = self.end();
        self.announce(code, calls);
    }

    /// Queues `calls` emissions of `bake_finished` with a code.
    pub fn announce(&mut self, code: Error, calls: usize) {
        self.finished.extend(std::iter::repeat_n(code, calls));
        server::outdate_maps();
    }

    /// Ends the running bake with `ERR_SKIP`, and answers `waiting` more calls with the same code.
    pub fn cancel(&mut self, title: &str, reason: &str, waiting: usize) {
        if self.is_running() || waiting > 0 {
            self.has_started = true;
            self.message = format!("The bake was cancelled, because {reason}.").to_godot();
            self.finish(Error::ERR_SKIP);
            self.announce(Error::ERR_SKIP, waiting);
            if engine::is_editor() {
                godot_print!("{title}: {}", self.message);
            }
        }
    }

    /// The code of an outcome. An error is printed, and kept as the message.
    pub fn report(&mut self, title: &str, action: &str, outcome: Result<(), BakeError>) -> Error {
        let Err(error) = outcome else {
            return Error::OK;
        };
        self.message = format!("{title} can't {action}, because {error}.").to_godot();
        // These errors are routine: a script may retry until the mapper is free, or report an
        // explosion to every mapper.
        if !matches!(error, BakeError::Busy | BakeError::Outside(_)) {
            log_error!("{}", self.message);
        }
        error.code()
    }

    /// The `bake_finished` signals that are due, each with its argument.
    pub fn take_signals(&mut self) -> Vec<(&'static str, Variant)> {
        self.finished
            .drain(..)
            .map(|code| ("bake_finished", code.to_variant()))
            .collect()
    }

    pub fn has_succeeded(&self) -> bool {
        self.finished.contains(&Error::OK)
    }
}

/// Emits the last signals of a mapper that is being freed. It emits nothing when a whole scene is
/// freed: the awaiting scripts are being freed too, and must not resume.
pub fn emit_on_free<T: WithBaseField<Base = Node3D>>(
    mapper: &mut T,
    signals: Vec<(&'static str, Variant)>,
) {
    let mut due = server::take_held(mapper.base().instance_id());
    due.extend(signals.into_iter().map(|(name, value)| (name, vec![value])));
    if mapper.base().is_inside_tree() || mapper.base().get_parent().is_none() {
        for (signal, arguments) in due {
            mapper.base_mut().emit_signal(signal, &arguments);
        }
    }
}

/// How messages name a mapper.
pub fn title(mapper: &Node) -> String {
    format!("{} \"{}\"", mapper.get_class(), mapper.get_name())
}
