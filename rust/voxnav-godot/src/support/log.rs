//! Prints an error or a warning once, even if its cause repeats.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use godot::classes::Engine;
use godot::global::{godot_error, godot_warn};
use godot::obj::Singleton;

/// Prints an error, unless it has come up in every frame since it was last printed.
macro_rules! log_error {
    ($($format:tt)+) => {
        $crate::support::log::log_once($crate::support::log::Level::Error, $crate::support::log::Once::Streak, format!($($format)+))
    };
}
pub(crate) use log_error;

pub enum Level {
    Warning,
    Error,
}

/// What counts as a repeat of a message.
pub enum Once {
    /// The same text in every frame or tick since it was printed, as from a script that repeats a mistake.
    Streak,
    /// The same text, at any time.
    Text,
    /// Any message with the same key, at any time. Make it with [`Once::per`].
    Key(u64),
}

impl Once {
    pub fn per(key: impl Hash) -> Self {
        Self::Key(hash(key))
    }
}

fn hash(key: impl Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(key)
}

pub fn log_once(level: Level, once: Once, text: String) {
    static HISTORY: Mutex<History> = Mutex::new(History {
        keys: BTreeSet::new(),
        pruned: [0; 2],
        streaks: BTreeMap::new(),
    });
    let mut history = HISTORY.lock().unwrap_or_else(PoisonError::into_inner);
    let is_new = match once {
        Once::Streak => history.begins_streak(&text),
        Once::Text => history.keys.insert(hash(&text)),
        Once::Key(key) => history.keys.insert(key),
    };
    drop(history);
    match level {
        _ if !is_new => {}
        Level::Warning => godot_warn!("{text}"),
        Level::Error => godot_error!("{text}"),
    }
}

/// The counts of frames and of physics ticks.
type Counts = [u64; 2];

/// The most consecutive frames in which a message is printed if only its numbers change.
const MOST_VARIANTS: u32 = 3;

struct History {
    keys: BTreeSet<u64>,
    pruned: Counts,
    /// When each message last came up, and how many times in a row before that.
    streaks: BTreeMap<String, (Counts, u32)>,
}

impl History {
    fn begins_streak(&mut self, text: &str) -> bool {
        let engine = Engine::singleton();
        let now = [engine.get_process_frames(), engine.get_physics_frames()];
        if std::mem::replace(&mut self.pruned, now) != now {
            self.streaks
                .retain(|_, (last, _)| now[0] <= last[0] + 1 || now[1] <= last[1] + 1);
        }
        let mut earlier = |text: String| {
            let (last, count) = self.streaks.entry(text).or_insert((now, 0));
            *count = count.saturating_add((std::mem::replace(last, now) != now).into());
            *count
        };
        let is_of_number = |letter: char| letter.is_ascii_digit() || matches!(letter, '-' | '.');
        let variants = earlier(text.replace("-inf", "minus inf").replace(is_of_number, ""));
        // If a vector has a component that is not finite, changes in its other components are not a
        // new mistake.
        let mut words = text.split(|letter: char| !letter.is_alphabetic());
        match words.any(|word| matches!(word, "NaN" | "inf")) {
            true => variants == 0,
            false => variants < MOST_VARIANTS && earlier(text.into()) == 0,
        }
    }
}
