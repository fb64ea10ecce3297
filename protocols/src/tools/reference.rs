//! Writes the tool reference, `docs/tools.md`.

use std::fmt::Write;

use serde_json::Value;

use super::{Kind, TOOLS, Tool};

const PREAMBLE: &str = "# Tools

Generated from the tool table by `./dev docs`. [Concepts](concepts.md) explains targets, keys,
levels, answers and errors.

| Shared argument | Taken by | Meaning |
|---|---|---|
| `session` | every tool | The session's name |
| `timeout_ms` | tools that involve an app | 5,000 by default, 20,000 for `agent_open_app` and the [opt-in toolsets](toolsets.md), 50,000 at most |
| `intent` | actions | Why, in a few words; shown to the person and kept in the audit log |
| `reversible` | actions | `false` makes it a committing action, which needs consent |
| `observe` | actions in a session | `changes` (default), `none` or `screenshot` |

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
    if tool.set != super::Toolset::Default {
        action += &format!(". Needs `--tools {}`", tool.set);
    }
    let mut text = format!("\n## {}\n\n{}\n\n`{usage}`. {level}{action}.\n\n", tool.name, tool.description());
    let own: Vec<_> = tool.properties().filter(|(name, _)| !tool.kind.shared_arguments().contains(name)).collect();
    if !own.is_empty() {
        text.push_str("| Argument | Type | Meaning |\n|---|---|---|\n");
        for (name, schema) in own {
            let required = if tool.requires(name) { " (required)" } else { "" };
            let meaning = schema["description"].as_str().unwrap_or_default();
            let _ = writeln!(text, "| `{name}`{required} | {} | {meaning} |", type_name(schema));
        }
        text.push('\n');
    }
    text + &format!("Returns {}.\n", tool.returns)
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
