//! Refuses the calls that can't be made from a game's own threads.

use std::cell::Cell;
use std::fmt::Display;

use godot::obj::WithBaseField;
use godot::prelude::*;

use crate::support::log::log_error;

thread_local! { static IS_MAIN: Cell<bool> = const { Cell::new(false) }; }

pub fn mark_as_main() {
    IS_MAIN.set(true);
}

#[inline]
pub fn is_main() -> bool {
    IS_MAIN.get()
}

/// Whether this is the main thread. If not, logs that `member` is refused.
pub fn require_main(member: impl Display) -> bool {
    if !is_main() {
        log_error!(
            "{member} works only on the main thread: use call_deferred() or set_deferred()."
        );
    }
    is_main()
}

/// As [`require_main`], but any thread may set up a node that is not in the tree, as loading a scene does.
pub fn require_access<T>(node: &T, member: impl Display) -> bool
where
    T: WithBaseField + Inherits<Node>,
{
    is_main() || !node.to_gd().upcast::<Node>().is_inside_tree() || require_main(member)
}
