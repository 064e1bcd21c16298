//! What the rules know of a crate: its files, its scopes with their names, and the paths it uses.

use std::collections::{BTreeMap, BTreeSet};

pub type FileId = usize;
pub type ScopeId = usize;

/// The scope of `lib.rs`.
pub const ROOT: ScopeId = 0;

#[derive(Default)]
pub struct Index {
    pub files: Vec<SourceFile>,
    pub scopes: Vec<Scope>,
    /// The names of the top-level modules, in the order in which `lib.rs` declares them.
    pub layers: Vec<String>,
    pub references: Vec<Reference>,
}

pub struct SourceFile {
    /// Relative to the crate's `src`, with forward slashes.
    pub name: String,
    pub text: String,
    /// The top-level module that holds the file, as a position in [`Index::layers`].
    pub layer: Option<usize>,
    /// The structs that derive `GodotClass`.
    pub classes: Vec<String>,
    /// Every name that a pattern binds. Such a name, used alone, is taken for a variable.
    pub variables: BTreeSet<String>,
}

/// A module, or a block that declares items.
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub is_block: bool,
    pub file: FileId,
    pub layer: Option<usize>,
    /// A name can mean several things, such as a module and a function.
    pub names: BTreeMap<String, Vec<Binding>>,
}

pub enum Binding {
    Module(ScopeId),
    /// An item, with the scope that defines it.
    Item(ScopeId),
    Import(Vec<String>),
}

/// A path as it is written. It may lead out of the crate.
pub struct Reference {
    pub scope: ScopeId,
    pub line: usize,
    pub path: Vec<String>,
    pub usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// A private `use`.
    Import,
    /// A `use` with any kind of `pub`.
    ReExport,
    /// The path before a `::*`.
    Glob,
    /// A path outside any `use`.
    Code,
}

impl Index {
    /// The file and line of a reference, as editors read them.
    pub fn place(&self, reference: &Reference) -> String {
        let file = &self.files[self.scopes[reference.scope].file];
        format!("{}:{}", file.name, reference.line)
    }
}
