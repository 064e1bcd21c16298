use anyhow::Result;

use crate::files;

fn try_lint(tree: &[(&str, &str)]) -> Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    for (name, text) in tree {
        files::replace(&folder.path().join(name), text.as_bytes())?;
    }
    super::violations(folder.path())
}

fn lint(tree: &[(&str, &str)]) -> Vec<String> {
    try_lint(tree).unwrap()
}

/// Lints a crate in which `m/b.rs` uses `A` from `m/a.rs`, and `m/a.rs` also holds `code`.
fn lint_siblings(parent: &str, code: &str) -> Vec<String> {
    lint(&[
        ("lib.rs", "mod m;"),
        ("m/mod.rs", &format!("mod a; mod b; {parent}")),
        ("m/a.rs", &format!("pub struct A; {code}")),
        (
            "m/b.rs",
            "use super::a::A; pub struct B; pub fn b() {} thread_local!(pub static LOCAL: u8 = 0);
            macro_rules! shout { () => {} } pub(crate) use shout;
            #[macro_export] macro_rules! exported { () => {} }",
        ),
    ])
}

#[test]
fn a_module_may_use_only_the_modules_above_it() {
    let found = lint(&[
        ("lib.rs", "mod low; mod mid; mod top; use top::Top;"),
        ("low.rs", "pub struct Low;"),
        (
            "mid.rs",
            "use crate::low::Low;\nuse crate::top::Top;\nfn f(_: Top) {}",
        ),
        ("top.rs", "pub struct Top(crate::low::Low);"),
    ]);
    let message = "mid.rs:2: `mid` uses `crate::top::Top`, but lib.rs declares `top` below it";
    assert_eq!(found, [message]);
}

#[test]
fn re_exports_are_no_way_round_the_layers() {
    for code in [
        "use crate::Top;",
        "pub use crate::top::Top;",
        "use crate::top::Low;",
        "use super::top;",
    ] {
        let found = lint(&[
            ("lib.rs", "mod low; mod mid; mod top; pub use top::Top;"),
            ("low.rs", "pub struct Low;"),
            ("mid.rs", code),
            ("top.rs", "pub struct Top; pub use crate::low::Low;"),
        ]);
        assert_eq!(found.len(), 1, "{code}: {found:?}");
    }
}

#[test]
fn each_way_to_name_an_item_makes_an_edge() {
    for (parent, code) in [
        ("", "use super::b::B;"),
        ("", "use crate::m::{b::{B as Other}};"),
        ("", "fn f() { use super::b::B; }"),
        ("", "fn f() -> Vec<crate::m::b::B> {}"),
        ("", "fn f() { self::super::b::B::new(); }"),
        ("", "use super::b::{self as other}; fn f() { other::b() }"),
        ("", "mod inner { use super::super::b::B; }"),
        ("", "fn f() { assert!(g(0..super::b::b())); }"),
        ("", "fn f() { super::b::shout!(); }"),
        ("", "fn f() { crate::exported!(); }"),
        ("", "macro_rules! m { () => { $crate::m::b::b() } }"),
        ("", "macro_rules! m { () => { use $crate::m::{b::B}; } }"),
        ("", "struct S { #[init(val = super::b::b())] x: u8 }"),
        ("", "use super::b::LOCAL;"),
        ("", "#[cfg(not(test))] use super::b::B;"),
        ("", "pub use super::b::B; fn f(_: B) {}"),
        ("pub use b::B as Renamed;", "use super::Renamed;"),
        ("pub use b::b;", "use super::b;"),
        ("use self::b::B;", "use super::B;"),
    ] {
        let found = lint_siblings(parent, code);
        assert_eq!(found.len(), 1, "{code}: {found:?}");
        assert!(
            found[0].starts_with("m/a.rs: a circle of 2 files"),
            "{code}"
        );
    }
}

#[test]
fn re_exports_tests_comments_and_variables_make_no_edge() {
    for code in [
        "pub use super::b::B;",
        "pub(crate) use super::b::B;",
        "pub(in crate::m) fn f() {}",
        "pub use super::b::b; fn f(b: u8) { g(b); h!(b, x.b()); }",
        "#[cfg(test)] use super::b::B;",
        "#[cfg(all(test, unix))] mod tests { use super::super::b::*; }",
        "#[cfg(test)] mod file_that_is_not_read;",
        "impl A { #[cfg(test)] fn f(_: super::b::B) {} }",
        "/// [`super::b::B`]\nconst TEXT: &str = \"super::b::B\";",
        "use other::b::B; use other::prelude::*;",
    ] {
        assert_eq!(lint_siblings("", code), [""; 0], "{code}");
    }
}

#[test]
fn a_parent_and_its_child_can_form_a_circle() {
    let lint_parent = |code| {
        lint(&[
            ("lib.rs", "mod m;"),
            ("m.rs", code),
            ("m/child.rs", "use super::{Parent, Vec3}; pub fn f() {}"),
        ])
    };
    assert!(lint_parent("mod child; pub use child::f; use glam::Vec3; struct Parent;").is_empty());
    let message = "m.rs: a circle of 2 files
    m.rs:2 uses `f` from m/child.rs
    m/child.rs:1 uses `Parent` from m.rs";
    let code = "mod child; use glam::Vec3; struct Parent;\nfn g() { child::f() }";
    assert_eq!(lint_parent(code), [message]);
}

#[test]
fn the_shortest_circle_is_shown() {
    let found = lint(&[
        ("lib.rs", "mod m { mod a; mod b; mod c; mod d; }"),
        ("m/a.rs", "pub struct A(super::b::B);"),
        ("m/b.rs", "pub struct B(super::c::C, super::d::D);"),
        ("m/c.rs", "pub struct C(super::d::D);"),
        ("m/d.rs", "pub struct D(super::a::A);"),
    ]);
    let message = "m/a.rs: a circle of 3 files
    m/a.rs:1 uses `B` from m/b.rs
    m/b.rs:1 uses `D` from m/d.rs
    m/d.rs:1 uses `A` from m/a.rs";
    assert_eq!(found, [message]);
}

#[test]
fn a_glob_from_the_crate_is_refused() {
    for code in [
        "use super::*;",
        "pub use crate::m::b::*;",
        "enum E {} use E::*;",
    ] {
        let found = lint_siblings("", code);
        assert_eq!(found.len(), 1, "{code}: {found:?}");
        assert!(found[0].ends_with("name the items"), "{code}");
    }
}

#[test]
fn the_server_names_a_node_class_only_in_comments() {
    let lint_server = |code| {
        lint(&[
            ("lib.rs", "mod server; mod nodes;"),
            ("server/mod.rs", "mod tick;"),
            ("server/tick.rs", code),
            ("nodes/mod.rs", "mod door; struct Plain;"),
            (
                "nodes/door.rs",
                "#[derive(Debug, GodotClass)] struct Door3D;",
            ),
        ])
    };
    for code in [
        "fn f(_: Gd<Door3D>) {}",
        r#"fn f() { warn!("Add a\nDoor3D."); }"#,
        r#"const TEXT: &CStr = c"two Door3Ds";"#,
    ] {
        let found = lint_server(code);
        assert_eq!(found.len(), 1, "{code}: {found:?}");
        assert!(found[0].starts_with("server/tick.rs:1: `server` names the node class Door3D"));
    }
    assert!(lint_server("//! Door3D\n/// Door3D\nfn f(_: Plain) {} // Door3D").is_empty());
}

#[test]
fn a_crate_that_cannot_be_checked_is_an_error() {
    assert!(try_lint(&[("lib.rs", "mod missing;")]).is_err());
    assert!(try_lint(&[("lib.rs", "mod a;"), ("a.rs", "fn (")]).is_err());
    assert!(try_lint(&[("lib.rs", "mod server;"), ("server.rs", "")]).is_err());
}
