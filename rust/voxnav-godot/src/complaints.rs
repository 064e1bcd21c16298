//! Prints a caller's mistake once, although a script makes it again in every frame.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use godot::classes::Engine;
use godot::obj::Singleton;

/// As `godot_error!`, unless the message [is not new](is_new).
macro_rules! complain {
    ($($format:tt)+) => {{
        let text = format!($($format)+);
        if $crate::complaints::is_new(&text) {
            godot::global::godot_error!("{text}");
        }
    }};
}
pub(crate) use complain;

/// Prints a warning about a level, unless it has been printed before. A level is read again and again.
pub fn warn_once(text: String) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(text.clone())
    {
        godot::global::godot_warn!("{text}");
    }
}

/// The counts of frames and of physics ticks.
type Moment = [u64; 2];

/// The frames in which a message is printed while only its numbers change.
const MOST_VARIANTS: u32 = 3;

struct Streaks {
    pruned: Moment,
    /// When each message last came up, and at how many moments in a row before that.
    by_text: BTreeMap<String, (Moment, u32)>,
}

static STREAKS: Mutex<Streaks> = Mutex::new(Streaks {
    pruned: [0; 2],
    by_text: BTreeMap::new(),
});

/// False for a message that has come up in every frame, or every physics tick, since an earlier one.
pub fn is_new(text: &str) -> bool {
    let engine = Engine::singleton();
    let now = [engine.get_process_frames(), engine.get_physics_frames()];
    let streaks = &mut *STREAKS.lock().unwrap_or_else(PoisonError::into_inner);
    if std::mem::replace(&mut streaks.pruned, now) != now {
        let is_recent = |last: &Moment| now[0] <= last[0] + 1 || now[1] <= last[1] + 1;
        streaks.by_text.retain(|_, (last, _)| is_recent(last));
    }
    let mut earlier = |text: String| {
        let (last, count) = streaks.by_text.entry(text).or_insert((now, 0));
        *count = count.saturating_add((std::mem::replace(last, now) != now).into());
        *count
    };
    let is_of_number = |letter: char| letter.is_ascii_digit() || matches!(letter, '-' | '.');
    let variants = earlier(text.replace("-inf", "minus inf").replace(is_of_number, ""));
    // Beside a part that is not finite, a vector's other parts make no new mistake.
    let mut words = text.split(|letter: char| !letter.is_alphabetic());
    match words.any(|word| matches!(word, "NaN" | "inf")) {
        true => variants == 0,
        false => variants < MOST_VARIANTS && earlier(text.into()) == 0,
    }
}
