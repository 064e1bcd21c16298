//! Turns the BBCode of Godot's help into Markdown.

use super::api::Class;

/// References to `classes` become links. A bare member is one of `own`.
pub fn to_markdown(bbcode: &str, own: &Class, classes: &[Class]) -> String {
    let mut markdown = String::new();
    let mut rest = bbcode;
    while let Some((before, after)) = rest.split_once('[')
        && let Some((tag, after)) = after.split_once(']')
    {
        markdown += &prose(before);
        rest = after;
        let (word, target) = tag.split_once(' ').unwrap_or((tag, ""));
        markdown += &match word {
            "code" | "codeblock" => {
                let (code, after) = rest.split_once(&format!("[/{word}]")).unwrap_or((rest, ""));
                rest = after;
                match word {
                    "code" => format!("`{code}`"),
                    _ => format!("```gdscript\n{}\n```", code.trim()),
                }
            }
            "br" => "\n".to_owned(),
            "b" | "/b" => "**".to_owned(),
            "i" | "/i" => "*".to_owned(),
            "param" | "enum" => format!("`{target}`"),
            "member" | "method" | "signal" | "constant" => member_link(target, own, classes),
            _ if tag.starts_with(char::is_uppercase) && target.is_empty() => {
                class_link(tag, classes)
            }
            _ => format!("\\[{tag}\\]"),
        };
    }
    markdown + &prose(rest)
}

fn prose(text: &str) -> String {
    text.replace('<', "\\<").replace('*', "\\*")
}

pub fn class_link(name: &str, classes: &[Class]) -> String {
    if classes.iter().any(|class| class.name == name) {
        format!("[{name}]({name}.md)")
    } else {
        name.to_owned()
    }
}

fn member_link(target: &str, own: &Class, classes: &[Class]) -> String {
    let (owner, name) = target.split_once('.').unwrap_or((&own.name, target));
    if classes
        .iter()
        .any(|class| class.name == owner && class.member(name).is_some())
    {
        format!("[`{target}`]({owner}.md#{})", name.to_lowercase())
    } else {
        format!("`{target}`")
    }
}

#[cfg(test)]
mod tests {
    use super::super::api::outline;
    use super::*;

    #[test]
    fn our_own_names_become_links_and_code_is_left_alone() {
        let classes =
            [outline(r#"<class name="Map"><constant name="FULL" value="1"/></class>"#).unwrap()];
        let help = "A [Map] or [Node]: [constant FULL], [member Node.name], [code]a[b] * 2[/code] < [param c] [0, 1].";
        assert_eq!(
            to_markdown(help, &classes[0], &classes),
            "A [Map](Map.md) or Node: [`FULL`](Map.md#full), `Node.name`, `a[b] * 2` \\< `c` \\[0, 1\\]."
        );
    }
}
