//! Direct calls to a Node3D that is known to be alive.
//!
//! Before each call on a `Gd`, the binding looks up its class's name under a lock and then its id, which takes about
//! four times as long as reading a transform. The few calls that are made for each agent in each tick skip that.

use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use godot::prelude::*;
use godot::sys::{self, interface_fn};

struct Methods {
    get_global_transform: sys::GDExtensionMethodBindPtr,
    set_global_transform: sys::GDExtensionMethodBindPtr,
    set_global_position: sys::GDExtensionMethodBindPtr,
    emit_signal: sys::GDExtensionMethodBindPtr,
}

// SAFETY: the engine's method binds never change, and live as long as the engine.
unsafe impl Send for Methods {}
// SAFETY: as above.
unsafe impl Sync for Methods {}

#[inline]
fn methods() -> &'static Methods {
    static METHODS: OnceLock<Methods> = OnceLock::new();
    // Each hash is that of the method's signature in `extension_api.json`. The engine keeps old hashes working.
    let find = |class: &str, method: &str, hash| {
        let [class, name] = [class, method].map(StringName::from);
        // SAFETY: both names outlive the call.
        let bind = unsafe {
            interface_fn!(classdb_get_method_bind)(class.string_sys(), name.string_sys(), hash)
        };
        assert!(
            !bind.is_null(),
            "this version of Godot has no {class}.{method}()"
        );
        bind
    };
    METHODS.get_or_init(|| Methods {
        get_global_transform: find("Node3D", "get_global_transform", 3_229_777_777),
        set_global_transform: find("Node3D", "set_global_transform", 2_952_846_383),
        set_global_position: find("Node3D", "set_global_position", 3_460_891_852),
        emit_signal: find("Object", "emit_signal", 4_047_867_050),
    })
}

/// A node, or none. With none, every call does nothing.
#[derive(Default)]
pub struct LiveNode(AtomicPtr<sys::__GdextObject>);

impl LiveNode {
    /// # Safety
    ///
    /// [`Self::clear`] must be called before the node is freed. A node that leaves the tree in time for that is
    /// the caller itself or one of its ancestors.
    pub unsafe fn set(&self, node: &Gd<Node3D>) {
        self.0.store(node.obj_sys(), Relaxed);
    }

    pub fn clear(&self) {
        self.0.store(null_mut(), Relaxed);
    }

    #[inline]
    pub fn is_set(&self) -> bool {
        self.object().is_some()
    }

    #[inline]
    fn object(&self) -> Option<sys::GDExtensionObjectPtr> {
        Some(self.0.load(Relaxed)).filter(|object| !object.is_null())
    }

    #[inline]
    pub fn global_transform(&self) -> Option<Transform3D> {
        let (object, mut transform) = (self.object()?, Transform3D::IDENTITY);
        // SAFETY: the node is alive, and the method takes nothing and writes a Transform3D, whose layout is the engine's.
        unsafe {
            interface_fn!(object_method_bind_ptrcall)(
                methods().get_global_transform,
                object,
                std::ptr::null(),
                (&raw mut transform).cast(),
            )
        };
        Some(transform)
    }

    #[inline]
    pub fn set_global_transform(&self, transform: Transform3D) {
        // SAFETY: the method takes a Transform3D.
        unsafe { self.call_setter(methods().set_global_transform, &transform) }
    }

    #[inline]
    pub fn set_global_position(&self, position: Vector3) {
        // SAFETY: the method takes a Vector3.
        unsafe { self.call_setter(methods().set_global_position, &position) }
    }

    /// # Safety
    ///
    /// The method must take one `T`, in the engine's layout, and return nothing.
    #[inline]
    unsafe fn call_setter<T>(&self, method: sys::GDExtensionMethodBindPtr, value: &T) {
        if let Some(object) = self.object() {
            let arguments = [std::ptr::from_ref(value).cast()];
            // SAFETY: the node is alive, and the caller vouches for the argument.
            unsafe {
                interface_fn!(object_method_bind_ptrcall)(
                    method,
                    object,
                    arguments.as_ptr(),
                    null_mut(),
                )
            };
        }
    }

    /// `signal` holds a StringName.
    #[inline]
    pub fn emit(&self, signal: &Variant, argument: &Variant) {
        if let Some(object) = self.object() {
            let (arguments, mut returned, mut error) = (
                [signal.var_sys(), argument.var_sys()],
                Variant::nil(),
                sys::default_call_error(),
            );
            // SAFETY: the node is alive, and the arguments outlive the call. The result overwrites a nil, which owns nothing.
            unsafe {
                interface_fn!(object_method_bind_call)(
                    methods().emit_signal,
                    object,
                    arguments.as_ptr(),
                    2,
                    returned.var_sys_mut().cast(),
                    &raw mut error,
                )
            };
        }
    }
}
