//! Reads a crate into an [`Index`], following its `mod` lines and leaving out its tests.

use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};
use proc_macro2::TokenStream;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Ident, ImplItem, Item, Lit, Meta, Stmt, Token, TraitItem, UseTree};

use super::index::{Binding, FileId, Index, ROOT, Reference, Scope, ScopeId, SourceFile, Usage};
use super::tokens;
use crate::files;

pub fn read_crate(src: &Path) -> Result<Index> {
    let mut reader = Reader {
        src,
        index: Index::default(),
        scope: ROOT,
        folder: PathBuf::new(),
        error: None,
    };
    let (file, syntax) = reader.load(Path::new("lib.rs"), None)?;
    reader.index.scopes.push(Scope {
        parent: None,
        is_block: false,
        file,
        layer: None,
        names: Default::default(),
    });
    reader.visit_file(&syntax);
    reader.error.map_or(Ok(reader.index), Err)
}

struct Reader<'a> {
    src: &'a Path,
    index: Index,
    scope: ScopeId,
    /// Where the files of the current module's children are, relative to `src`.
    folder: PathBuf,
    /// The first failure, which a visitor's method can't return.
    error: Option<Error>,
}

impl Reader<'_> {
    fn load(&mut self, path: &Path, layer: Option<usize>) -> Result<(FileId, syn::File)> {
        let name = files::with_slashes(path);
        let text = files::read_text(&self.src.join(path))?;
        let syntax = syn::parse_file(&text).map_err(|error| {
            anyhow!("cannot parse {name}:{}: {error}", error.span().start().line)
        })?;
        self.index.files.push(SourceFile {
            name,
            text,
            layer,
            classes: Vec::new(),
            variables: BTreeSet::new(),
        });
        Ok((self.index.files.len() - 1, syntax))
    }

    fn file(&mut self) -> &mut SourceFile {
        &mut self.index.files[self.index.scopes[self.scope].file]
    }

    fn add_scope(&mut self, is_block: bool, file: FileId, layer: Option<usize>) -> ScopeId {
        self.index.scopes.push(Scope {
            parent: Some(self.scope),
            is_block,
            file,
            layer,
            names: Default::default(),
        });
        self.index.scopes.len() - 1
    }

    fn bind(&mut self, scope: ScopeId, name: String, binding: Binding) {
        let names = &mut self.index.scopes[scope].names;
        names.entry(name).or_default().push(binding);
    }

    fn refer(&mut self, path: Vec<String>, line: usize, usage: Usage) {
        self.index.references.push(Reference {
            scope: self.scope,
            line,
            path,
            usage,
        });
    }

    fn read_module(&mut self, module: &syn::ItemMod) -> Result<()> {
        let name = module.ident.to_string();
        let layer = if self.scope == ROOT {
            self.index.layers.push(name.clone());
            Some(self.index.layers.len() - 1)
        } else {
            self.index.scopes[self.scope].layer
        };
        let mut folder = self.folder.join(name.trim_start_matches("r#"));
        let (file, items) = if let Some((_, items)) = &module.content {
            (self.index.scopes[self.scope].file, items.clone())
        } else {
            let path = if let Some(path) = path_attribute(&module.attrs) {
                let path = Path::new(&self.file().name).with_file_name(path);
                folder = path.with_file_name("");
                path
            } else {
                [folder.with_extension("rs"), folder.join("mod.rs")]
                    .into_iter()
                    .find(|path| self.src.join(path).is_file())
                    .with_context(|| format!("`mod {name}` in {} has no file", self.file().name))?
            };
            ensure!(
                self.index
                    .files
                    .iter()
                    .all(|it| Path::new(&it.name) != path),
                "{} is the file of two modules",
                path.display()
            );
            let (file, syntax) = self.load(&path, layer)?;
            if is_test_only(&syntax.attrs) {
                return Ok(());
            }
            (file, syntax.items)
        };
        let scope = self.add_scope(false, file, layer);
        self.bind(self.scope, name, Binding::Module(scope));
        let outer_scope = mem::replace(&mut self.scope, scope);
        let outer_folder = mem::replace(&mut self.folder, folder);
        items.iter().for_each(|item| self.visit_item(item));
        (self.scope, self.folder) = (outer_scope, outer_folder);
        Ok(())
    }

    fn read_use(&mut self, tree: &UseTree, mut path: Vec<String>, usage: Usage) {
        let (last, alias) = match tree {
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.read_use(&it.tree, path, usage);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.read_use(tree, path.clone(), usage);
                }
                return;
            }
            UseTree::Glob(it) => {
                return self.refer(path, it.star_token.span.start().line, Usage::Glob);
            }
        };
        if last != "self" || path.is_empty() {
            path.push(last.to_string());
        }
        let name = alias.unwrap_or_else(|| path[path.len() - 1].clone());
        self.bind(self.scope, name, Binding::Import(path.clone()));
        self.refer(path, last.span().start().line, usage);
    }

    fn read_tokens(&mut self, stream: &TokenStream) {
        for (path, line) in tokens::paths(stream) {
            self.refer(path, line, Usage::Code);
        }
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name) = attributes_and_name(item);
        if is_test_only(attributes) {
            return;
        }
        if let Some(name) = name {
            self.bind(self.scope, name.to_string(), Binding::Item(self.scope));
            if has_attribute(attributes, "macro_export") {
                self.bind(ROOT, name.to_string(), Binding::Item(self.scope));
            }
            if derives_godot_class(attributes) {
                self.file().classes.push(name.to_string());
            }
        }
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if let Err(error) = self.read_module(module) {
            self.error.get_or_insert(error);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let usage = match item.vis {
            syn::Visibility::Inherited => Usage::Import,
            _ => Usage::ReExport,
        };
        if item.leading_colon.is_none() {
            self.read_use(&item.tree, Vec::new(), usage);
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        let attributes: &[Attribute] = match item {
            ImplItem::Const(it) => &it.attrs,
            ImplItem::Fn(it) => &it.attrs,
            ImplItem::Macro(it) => &it.attrs,
            ImplItem::Type(it) => &it.attrs,
            _ => &[],
        };
        if !is_test_only(attributes) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_trait_item(&mut self, item: &TraitItem) {
        if !matches!(item, TraitItem::Fn(it) if is_test_only(&it.attrs)) {
            visit::visit_trait_item(self, item);
        }
    }

    fn visit_field(&mut self, field: &syn::Field) {
        if !is_test_only(&field.attrs) {
            visit::visit_field(self, field);
        }
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let outer = self.scope;
        if block.stmts.iter().any(|it| matches!(it, Stmt::Item(_))) {
            let Scope { file, layer, .. } = self.index.scopes[outer];
            self.scope = self.add_scope(true, file, layer);
        }
        visit::visit_block(self, block);
        self.scope = outer;
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        let name = pattern.ident.to_string();
        if !name.starts_with(char::is_uppercase) {
            self.file().variables.insert(name);
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if let (None, Some(first)) = (path.leading_colon, path.segments.first()) {
            let names = path.segments.iter().map(|it| it.ident.to_string());
            self.refer(
                names.collect(),
                first.ident.span().start().line,
                Usage::Code,
            );
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.read_tokens(&call.tokens);
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        if let Meta::List(list) = &attribute.meta {
            self.read_tokens(&list.tokens);
        }
    }

    // The path in `pub(in crate::a)` uses nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// An item's attributes, and the name that it defines unless it is a module or an import.
fn attributes_and_name(item: &Item) -> (&[Attribute], Option<&Ident>) {
    match item {
        Item::Const(it) => (&it.attrs, Some(&it.ident)),
        Item::Enum(it) => (&it.attrs, Some(&it.ident)),
        Item::Fn(it) => (&it.attrs, Some(&it.sig.ident)),
        Item::Macro(it) => (&it.attrs, it.ident.as_ref()),
        Item::Static(it) => (&it.attrs, Some(&it.ident)),
        Item::Struct(it) => (&it.attrs, Some(&it.ident)),
        Item::Trait(it) => (&it.attrs, Some(&it.ident)),
        Item::Type(it) => (&it.attrs, Some(&it.ident)),
        Item::Union(it) => (&it.attrs, Some(&it.ident)),
        Item::Impl(it) => (&it.attrs, None),
        Item::Mod(it) => (&it.attrs, None),
        Item::Use(it) => (&it.attrs, None),
        _ => (&[], None),
    }
}

fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|it| it.path().is_ident(name))
}

/// The arguments of `name(…)`, or none if `meta` is anything else.
fn arguments(meta: &Meta, name: &str) -> Punctuated<Meta, Token![,]> {
    match meta {
        Meta::List(list) if list.path.is_ident(name) => list
            .parse_args_with(Punctuated::parse_terminated)
            .unwrap_or_default(),
        _ => Punctuated::new(),
    }
}

fn is_test_only(attributes: &[Attribute]) -> bool {
    fn needs_test(condition: &Meta) -> bool {
        condition.path().is_ident("test") || arguments(condition, "all").iter().any(needs_test)
    }
    attributes
        .iter()
        .any(|it| arguments(&it.meta, "cfg").iter().any(needs_test))
}

fn derives_godot_class(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .flat_map(|it| arguments(&it.meta, "derive"))
        .any(|it| (it.path().segments.last()).is_some_and(|last| last.ident == "GodotClass"))
}

fn path_attribute(attributes: &[Attribute]) -> Option<String> {
    let attribute = attributes.iter().find(|it| it.path().is_ident("path"))?;
    match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Str(path),
            ..
        }) => Some(path.value()),
        _ => None,
    }
}
