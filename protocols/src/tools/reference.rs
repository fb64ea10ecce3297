//! Writes the tool reference, `docs/tools.md`.

use std::fmt::Write;

use serde_json::Value;

use super::{Kind, TOOLS, Tool};

const PREAMBLE: &str = "# Tools

Generated from the tool table by `./dev docs`. [Concepts](concepts.md) explains targets, keys,
levels, answers and errors.

| Common argument | Taken by | Meaning |
|---|---|---|
| `session` | every tool | The session's name |
| `timeout_ms` | tools that involve an app | How long the call may take: 5,000 by default, 50,000 at most. [Concepts](concepts.md#time) has the details |
| `intent` | actions | Why, in a few words; shown to the person and kept in the audit log |
| `reversible` | actions | `false` makes it a committing action, which needs consent |
| `observe` | actions in a session | `changes` (default), `none` or `screenshot` |
| `source` | `snapshot`, `find`, and tools with a `target` | Where elements come from: `auto` (default), `tree` or [`pixels`](pixels.md) |

Actions also answer with `delivery`, and in a session with `changes`. On the command line, arguments shown in capitals
are positional, and every argument is also a flag in kebab case.
";

pub fn markdown() -> String {
    TOOLS.iter().fold(PREAMBLE.to_owned(), |page, tool| page + &section(tool))
}

fn section(tool: &Tool) -> String {
    let usage = tool.positional.iter().fold(format!("aquarium {}", tool.command), |usage, name| {
        let word = name.to_uppercase();
        if tool.requires(name) { format!("{usage} {word}") } else { format!("{usage} [{word}]") }
    });
    let level = match tool.levels {
        (low, high) if low == high => format!("Level {low}"),
        (low, high) => format!("Level {low} or {high}"),
    };
    let level =
        if ["batch", "computer"].contains(&tool.command) { "At the level of what it does".into() } else { level };
    let mut action = if matches!(tool.kind, Kind::Acts | Kind::ActsOutside) && tool.levels.1 > crate::Level::L0
        || tool.kind == Kind::Acts
    {
        ", an action"
    } else {
        ""
    }
    .to_owned();
    if tool.check_is_on(&[]).is_err() {
        action += &format!(". Needs `--tools {}`", tool.set);
    }
    let mut text = format!("\n## {}\n\n{}\n\n`{usage}`. {level}{action}.\n\n", tool.name, tool.description());
    let is_common =
        |name: &str| tool.kind.common_arguments().contains(&name) || (name == "source" && tool.takes_source());
    let own: Vec<_> = tool.properties().filter(|(name, _)| !is_common(name)).collect();
    if !own.is_empty() {
        text.push_str("| Argument | Type | Meaning |\n|---|---|---|\n");
        for (name, schema) in own {
            let required = if tool.requires(name) { " (required)" } else { "" };
            let meaning = schema["description"].as_str().unwrap_or_default();
            let _ = writeln!(text, "| `{name}`{required} | {} | {meaning} |", type_name(schema));
        }
        text.push('\n');
    }
    text + &returns(&(tool.answer_schema)())
}

/// One sentence for each form that an answer can take.
fn returns(root: &Value) -> String {
    let forms = root["anyOf"].as_array().map_or_else(|| vec![root], |forms| forms.iter().collect());
    let listed: Vec<String> = forms.into_iter().map(|form| keys(root, form).join(", ")).collect();
    let note = root["description"].as_str().map(|note| format!(" {note}")).unwrap_or_default();
    match &listed[..] {
        [only] if only.is_empty() => "Returns only `delivery`.\n".into(),
        _ => format!("Returns {}.{note}\n", listed.join("; or ")),
    }
}

/// The keys of an object, each list with the keys of its items. Elements and windows are described once, elsewhere.
fn keys(root: &Value, object: &Value) -> Vec<String> {
    let object = object["$ref"].as_str().and_then(|path| root.pointer(&path[1..])).unwrap_or(object);
    let key = |(name, schema): (&String, &Value)| {
        let is_common =
            schema["items"]["$ref"].as_str().is_none_or(|it| it.ends_with("/Element") || it.ends_with("Info"));
        if is_common { format!("`{name}`") } else { format!("`{name}` ({})", keys(root, &schema["items"]).join(", ")) }
    };
    object["properties"].as_object().into_iter().flatten().map(key).collect()
}

fn type_name(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return choices
            .iter()
            .filter_map(Value::as_str)
            .map(|choice| format!("`{choice}`"))
            .collect::<Vec<_>>()
            .join(", ");
    }
    match schema["type"].as_str().unwrap_or_default() {
        "array" => format!("list of {}s", type_name(&schema["items"])),
        other => other.into(),
    }
}
