//! Finds paths and words in bare tokens, such as a macro's arguments, which have no syntax tree.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Lit;

/// Everything that looks like a path, with its line. `$crate` is given as `crate`.
pub fn paths(stream: &TokenStream) -> Vec<(Vec<String>, usize)> {
    let mut found = Vec::new();
    collect_paths(stream.clone(), &[], &mut found);
    found
}

/// `prefix` is the path before the braces, if `stream` is the inside of `a::{b, c}`.
fn collect_paths(stream: TokenStream, prefix: &[String], found: &mut Vec<(Vec<String>, usize)>) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let is = |at: usize, mark: char| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == mark);
    let is_separator = |at: usize| is(at, ':') && is(at + 1, ':');
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let start = at;
        at += 1;
        let first = match token {
            TokenTree::Ident(first) => first,
            TokenTree::Group(group) => {
                collect_paths(group.stream(), &[], found);
                continue;
            }
            _ => continue,
        };
        let after = |mark: char, distance: usize| start >= distance && is(start - distance, mark);
        let is_member = after('.', 1) && !after('.', 2);
        let is_metavariable = after('$', 1) && first != "crate";
        // The rest of `<T>::name` or `::name`. In `field: ::name`, the path is also not ours.
        let is_continuation = after(':', 1) && after(':', 2);
        if is_member || is_metavariable || is_continuation {
            continue;
        }
        let mut path = [prefix, &[first.to_string()]].concat();
        while let (true, Some(TokenTree::Ident(next))) = (is_separator(at), tokens.get(at + 2)) {
            path.push(next.to_string());
            at += 3;
        }
        if let (true, Some(TokenTree::Group(group))) = (is_separator(at), tokens.get(at + 2)) {
            collect_paths(group.stream(), &path, found);
            at += 3;
        }
        let is_called = is(at, '!')
            || matches!(tokens.get(at), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis);
        // Any other lone word is a variable, a field or a keyword.
        if path.len() > 1 || is_called || path[0].starts_with(char::is_uppercase) {
            found.push((path, first.span().start().line));
        }
    }
}

/// Every identifier and every word in a string, with its line. Doc comments are left out.
pub fn words(stream: TokenStream) -> Vec<(String, usize)> {
    let mut found = Vec::new();
    for token in stream {
        let line = token.span().start().line;
        match token {
            TokenTree::Ident(name) => found.push((name.to_string(), line)),
            TokenTree::Group(group) if !is_doc_comment(&group) => {
                found.extend(words(group.stream()));
            }
            TokenTree::Literal(literal) => {
                let text = match Lit::new(literal) {
                    Lit::Str(it) => it.value(),
                    Lit::CStr(it) => it.value().to_string_lossy().into_owned(),
                    Lit::ByteStr(it) => String::from_utf8_lossy(&it.value()).into_owned(),
                    _ => continue,
                };
                let parts = text.split(|letter: char| !letter.is_alphanumeric());
                found.extend(parts.map(|word| (word.to_owned(), line)));
            }
            _ => {}
        }
    }
    found
}

/// The lexer turns a doc comment into `#[doc = "…"]`.
fn is_doc_comment(group: &proc_macro2::Group) -> bool {
    group.delimiter() == Delimiter::Bracket
        && matches!(group.stream().into_iter().next(), Some(TokenTree::Ident(it)) if it == "doc")
}
