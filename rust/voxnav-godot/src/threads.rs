//! Refuses the calls that can't be made from a game's own threads.

use std::cell::Cell;

use godot::obj::bounds::DeclUser;
use godot::obj::{Bounds, WithBaseField};
use godot::prelude::*;

use crate::complaints::complain;

thread_local! { static IS_MAIN: Cell<bool> = const { Cell::new(false) }; }

pub fn mark_as_main() {
    IS_MAIN.set(true);
}

pub fn is_main() -> bool {
    IS_MAIN.get()
}

/// Whether this is the main thread. If not, it says that `member` is refused.
pub fn require_main(member: &str) -> bool {
    if !is_main() {
        complain!("{member} works only on the main thread: use call_deferred() or set_deferred().");
    }
    is_main()
}

/// As [`require_main`], but any thread may set up a node that is not in the tree, as loading a scene does.
pub fn require_access<T>(node: &T, member: &str) -> bool
where
    T: WithBaseField + Inherits<Node>,
{
    is_main() || !node.to_gd().upcast::<Node>().is_inside_tree() || require_main(member)
}

/// Reads an object that other threads may be using.
///
/// If two threads share a borrow, the binding takes the first for its only holder, and panics when that
/// then borrows it mutably. So only the main thread borrows shared. For the same reason, every method of a
/// mapper takes `&mut self`.
pub fn read<T, R>(object: &Gd<T>, read: impl FnOnce(&T) -> R) -> R
where
    T: GodotClass + Bounds<Declarer = DeclUser>,
{
    match is_main() {
        true => read(&object.bind()),
        false => read(&object.clone().bind_mut()),
    }
}
