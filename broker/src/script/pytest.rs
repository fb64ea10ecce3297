//! A trace as a pytest test.

use aquarium_protocols::{
    locator::{Link, compile},
    tools::Tool,
};
use serde_json::{Map, Value};

use super::{SECRET_VARIABLE, export::Export};
use crate::trace::{
    NUMBERED_START,
    format::{Trace, TracedStep},
};

fn secret(number: impl std::fmt::Display) -> String {
    format!("os.environ[\"{SECRET_VARIABLE}{number}\"]")
}

/// JSON's escapes are Python's too.
fn string(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    let is_plain = !text.contains(['\'', '\\']) && !text.contains(char::is_control);
    if is_plain && text.contains('"') { format!("'{text}'") } else { quoted }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(is_true) => if *is_true { "True" } else { "False" }.into(),
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Object(all) => {
            let items: Vec<String> =
                all.iter().map(|(key, value)| format!("{}: {}", string(key), literal(value))).collect();
            format!("{{{}}}", items.join(", "))
        }
        Value::String(text) => {
            let mut pieces = text.split(NUMBERED_START);
            let first = string(pieces.next().unwrap_or_default());
            let later = pieces.filter_map(|piece| piece.split_once('›'));
            later.fold(first, |sum, (number, rest)| format!("{sum} + {} + {}", secret(number), string(rest)))
        }
        other => other.to_string(),
    }
}

/// `None` for what `locator` would refuse, since it may be CSS.
fn locator(target: &str) -> Option<String> {
    let link = Link { call: "locator".into(), args: Map::from_iter([("selector".into(), target.into())]) };
    compile(&[link]).ok().map(|_| format!("desktop.locator({})", literal(&target.into())))
}

/// A step as a locator says it, if one does.
fn idiom(command: &str, args: &Map<String, Value>) -> Option<String> {
    let mut names: Vec<&str> = args.keys().map(String::as_str).collect();
    names.sort_unstable();
    let (value_of, target) =
        (|name: &str| args.get(name).map(literal).unwrap_or_default(), args.get("target").and_then(Value::as_str));
    let locator = || locator(target?);
    let is_a_field = target.is_some_and(|it| it.starts_with("textbox") && !it.contains('>'));
    Some(match (command, &names[..]) {
        ("open", ["command"]) => format!("desktop.open({})", value_of("command").strip_prefix('[')?.strip_suffix(']')?),
        ("click", ["target"]) => format!("{}.click()", locator()?),
        ("set", ["target", "value"]) if is_a_field => format!("{}.fill({})", locator()?, value_of("value")),
        ("key", ["keys"]) => format!("desktop.press({})", value_of("keys")),
        ("type", ["text"]) => format!("desktop.type({})", value_of("text")),
        ("wait", ["equals", "target"]) if is_a_field => {
            format!("expect({}).to_have_value({})", locator()?, value_of("equals"))
        }
        _ => return None,
    })
}

fn statement(step: &TracedStep) -> Option<String> {
    let (tool, mut args) = (Tool::named(&step.tool).ok()?, step.portable_args.clone()?);
    args.shift_remove("observe");
    let withheld = step.withheld.as_ref().map(|it| (&it.argument, it.secret.map_or("WITHHELD".into(), secret)));
    let given = args.iter().filter(|(name, _)| withheld.as_ref().is_none_or(|it| it.0 != *name && *name != "secret"));
    let mut arguments: Vec<String> = given.map(|(name, value)| format!("{name}={}", literal(value))).collect();
    arguments.extend(withheld.map(|(name, value)| format!("{name}={value}, secret=True")));
    let call = match idiom(tool.command, &args).filter(|_| step.withheld.is_none()) {
        Some(idiom) => idiom,
        None if tool.set.is_on(&[]) => {
            format!("desktop.tools.{}({})", tool.command.replace('-', "_"), arguments.join(", "))
        }
        None => format!("desktop.call(\"{}\", {})", tool.name, arguments.join(", ")),
    };
    Some(if step.error.is_some() { format!("    # Failed: {call}\n") } else { format!("    {call}\n") })
}

/// The same steps as `script` has.
pub fn test(trace: &Trace, script: Export) -> Export {
    let (header, body) = (&trace.header, trace.steps.iter().filter_map(statement).collect::<String>());
    let text = format!(
        "{}import pytest\n\nfrom aquarium_desktop import Desktop{}\n\n\n\
        @pytest.mark.desktop(width={}, height={}, scale={}{}{}{})\ndef test_task(desktop: Desktop) -> None:\n{body}",
        if body.contains("os.environ") { "import os\n\n" } else { "" },
        if body.contains("expect(") { ", expect" } else { "" },
        header.width,
        header.height,
        header.scale,
        header.locale.as_ref().map(|it| format!(", locale={}", serde_json::json!(it))).unwrap_or_default(),
        if header.dark { ", dark=True" } else { "" },
        header.from.as_ref().map(|it| format!(r#", flags=["--from", {}]"#, serde_json::json!(it))).unwrap_or_default(),
    );
    Export { text, ..script }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_read_as_python() {
        assert_eq!(literal(&json!([true, 2, "button \"OK\"", "it's\n"])), r#"[True, 2, 'button "OK"', "it's\n"]"#);
        assert_eq!(literal(&json!(format!("a{NUMBERED_START}1›b"))), format!(r#""a" + {} + "b""#, secret(1)));
    }
}
