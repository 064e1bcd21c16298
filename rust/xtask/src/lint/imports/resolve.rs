//! Follows a path through modules, imports and re-exports to the place that defines it.

use super::index::{Binding, Index, ROOT, Reference, ScopeId, Usage};

#[derive(Clone, Copy)]
pub enum Target {
    Module(ScopeId),
    /// An item, with the scope that defines it.
    Item(ScopeId),
}

impl Target {
    pub fn scope(self) -> ScopeId {
        match self {
            Self::Module(scope) | Self::Item(scope) => scope,
        }
    }
}

/// What a reference means within the crate. A name from another crate has no target.
pub fn targets(index: &Index, reference: &Reference) -> Vec<Target> {
    let file = &index.files[index.scopes[reference.scope].file];
    let is_lone_name = reference.usage == Usage::Code && reference.path.len() == 1;
    if is_lone_name && file.variables.contains(&reference.path[0]) {
        return Vec::new();
    }
    let mut found = targets_of_path(index, reference.scope, &reference.path);
    if is_lone_name {
        found.retain(|it| matches!(it, Target::Item(_)));
    }
    found
}

pub fn targets_of_path(index: &Index, scope: ScopeId, path: &[String]) -> Vec<Target> {
    let following = Vec::new();
    Resolver { index, following }.path(scope, path)
}

struct Resolver<'a> {
    index: &'a Index,
    /// The imports that are being followed. One may name itself, as `use some_macro;` does.
    following: Vec<(ScopeId, &'a [String])>,
}

impl Resolver<'_> {
    fn path(&mut self, scope: ScopeId, path: &[String]) -> Vec<Target> {
        let Some((first, rest)) = path.split_first() else {
            return Vec::new();
        };
        let mut found = match first.as_str() {
            "crate" => vec![Target::Module(ROOT)],
            "self" | "super" => self.member(self.module_of(scope), first),
            _ => self.visible(scope, first),
        };
        for name in rest {
            let modules = found.iter().filter(|it| matches!(it, Target::Module(_)));
            let modules: Vec<ScopeId> = modules.map(|it| it.scope()).collect();
            if modules.is_empty() {
                // The rest of the path is a variant or an associated item.
                break;
            }
            found = (modules.into_iter())
                .flat_map(|module| self.member(module, name))
                .collect();
        }
        found
    }

    fn module_of(&self, scope: ScopeId) -> ScopeId {
        let it = &self.index.scopes[scope];
        match it.parent {
            Some(parent) if it.is_block => self.module_of(parent),
            _ => scope,
        }
    }

    /// The first name of a path, which may be declared in any block up to the module.
    fn visible(&mut self, scope: ScopeId, name: &str) -> Vec<Target> {
        let it = &self.index.scopes[scope];
        match (self.declared(scope, name), it.parent) {
            (Some(found), _) => found,
            (None, Some(parent)) if it.is_block => self.visible(parent, name),
            (None, _) => Vec::new(),
        }
    }

    fn member(&mut self, module: ScopeId, name: &str) -> Vec<Target> {
        match name {
            "self" => vec![Target::Module(module)],
            "super" => (self.index.scopes[module].parent.iter())
                .map(|&parent| Target::Module(self.module_of(parent)))
                .collect(),
            // A member with no declaration comes from a macro there, such as `thread_local!`.
            _ => (self.declared(module, name)).unwrap_or_else(|| vec![Target::Item(module)]),
        }
    }

    fn declared(&mut self, scope: ScopeId, name: &str) -> Option<Vec<Target>> {
        let mut found = Vec::new();
        for binding in self.index.scopes[scope].names.get(name)? {
            match binding {
                Binding::Module(module) => found.push(Target::Module(*module)),
                Binding::Item(owner) => found.push(Target::Item(*owner)),
                Binding::Import(path) if !self.following.contains(&(scope, path)) => {
                    self.following.push((scope, path));
                    found.extend(self.path(scope, path));
                    self.following.pop();
                }
                Binding::Import(_) => {}
            }
        }
        Some(found)
    }
}
