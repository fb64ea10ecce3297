//! Checks raw arguments against a tool's schema, mending what clients are known to garble.

use serde_json::{Map, Value};

use super::Tool;
use crate::{
    Error, Result,
    text::{did_you_mean, prefix, quote_short},
};

pub fn summary(tool: &Tool) -> String {
    let names: Vec<&str> = tool.properties().map(|(name, _)| name).collect();
    format!("{} takes: {}.", tool.name, names.join(", "))
}

pub fn normalise(tool: &Tool, args: &Value) -> Result<Map<String, Value>> {
    let none = Map::new();
    let given = match args {
        Value::Null => &none,
        Value::Object(given) => given,
        _ => return Err(Error::invalid("arguments must be a JSON object", summary(tool))),
    };
    let mut normal = Map::new();
    for (name, value) in given {
        let Some((_, schema)) = tool.properties().find(|(known, _)| known == name) else {
            let hint = did_you_mean(name, tool.properties().map(|(known, _)| known));
            let message = format!("{} has no argument {}", tool.name, quote_short(name, 40));
            return Err(Error::invalid(message, hint + &summary(tool)).with("argument", prefix(name, 100)));
        };
        if !value.is_null() {
            normal.insert(name.clone(), coerce(name, schema, value).map_err(|error| error.with("argument", name))?);
        }
    }
    match tool.properties().find(|(name, _)| tool.requires(name) && !normal.contains_key(*name)) {
        Some((name, _)) => {
            Err(Error::invalid(format!("{} needs {name}", tool.name), summary(tool)).with("argument", name))
        }
        None => Ok(normal),
    }
}

fn coerce(name: &str, schema: &Value, value: &Value) -> Result<Value> {
    let kind = schema["type"].as_str().unwrap_or_default();
    let decoded = match value {
        Value::String(text) if kind != "string" => serde_json::from_str::<Value>(text).ok(),
        _ => None,
    };
    let coerced = match (kind, decoded.as_ref().unwrap_or(value)) {
        ("string", Value::String(text)) => return choose(name, schema, text),
        ("string", scalar @ (Value::Number(_) | Value::Bool(_))) => return choose(name, schema, &scalar.to_string()),
        ("boolean", Value::Bool(flag)) => Some((*flag).into()),
        ("boolean", Value::String(text)) => text.trim().to_lowercase().parse::<bool>().ok().map(Value::from),
        ("number", number @ Value::Number(_)) => Some(number.clone()),
        ("integer", Value::Number(number)) => {
            number.as_f64().filter(|number| number.fract() == 0.0).map(|number| (number as i64).into())
        }
        ("array", Value::Array(items)) => {
            return items.iter().map(|item| coerce(name, &schema["items"], item)).collect();
        }
        ("array", _) if value.is_string() => return split(name, schema, value.as_str().unwrap_or_default()),
        ("object", object @ Value::Object(_)) => Some(object.clone()),
        _ => None,
    };
    coerced.ok_or_else(|| {
        let wanted = match kind {
            "string" => "a string",
            "boolean" => "true or false",
            "number" => "a number",
            "integer" => "a whole number",
            "array" => "a JSON array",
            _ => "a JSON object",
        };
        Error::invalid(format!("{name} cannot be {}", prefix(&value.to_string(), 60)), format!("Give {wanted}."))
    })
}

/// A list that came as plain text: numbers with commas between them, or a single item.
fn split(name: &str, schema: &Value, text: &str) -> Result<Value> {
    let items: Vec<&str> = match schema["items"]["type"].as_str() {
        Some("integer" | "number") => text.split([',', ' ']).filter(|item| !item.is_empty()).collect(),
        _ => vec![text],
    };
    items.into_iter().map(|item| coerce(name, &schema["items"], &item.into())).collect()
}

fn choose(name: &str, schema: &Value, text: &str) -> Result<Value> {
    let Some(choices) = schema["enum"].as_array() else { return Ok(text.into()) };
    let choices: Vec<&str> = choices.iter().filter_map(Value::as_str).collect();
    let wanted = text.trim().to_lowercase().replace('-', "_");
    if choices.contains(&wanted.as_str()) {
        return Ok(wanted.into());
    }
    Err(Error::invalid(
        format!("{name} cannot be {}", quote_short(text, 40)),
        format!("{}Use one of: {}.", did_you_mean(text, choices.iter().copied()), choices.join(", ")),
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn normal(tool: &str, args: Value) -> Result<Value> {
        normalise(Tool::named(tool).unwrap(), &args).map(Value::from)
    }

    #[test]
    fn what_clients_garble_is_mended() {
        assert_eq!(
            normal(
                "click",
                json!({"x": "10", "y": 2.5, "count": "2", "button": "Right", "target": null, "modifiers": "[\"ctrl\"]"})
            ),
            Ok(json!({"x": 10, "y": 2.5, "count": 2, "button": "right", "modifiers": ["ctrl"]}))
        );
        assert_eq!(normal("type", json!({"text": 42, "submit": "True"})), Ok(json!({"text": "42", "submit": true})));
        assert_eq!(normal("type", json!({"text": "null"})), Ok(json!({"text": "null"})));
        assert_eq!(normal("open", json!({"command": "true"})), Ok(json!({"command": ["true"]})));
        assert_eq!(normal("screenshot", json!({"region": "1,2,3,4"})), Ok(json!({"region": [1, 2, 3, 4]})));
    }

    #[test]
    fn a_mistake_is_named_with_its_remedy() {
        let suggestion = |tool, args| normal(tool, args).unwrap_err().suggestion;
        assert!(suggestion("click", json!({"buton": "left"})).contains("Did you mean \"button\""));
        assert!(suggestion("click", json!({"button": "rihgt"})).contains("Did you mean \"right\""));
        assert!(suggestion("click", json!({"x": "ten"})).contains("a number"));
        assert!(normal("type", json!({})).unwrap_err().message.contains("needs text"));
    }
}
