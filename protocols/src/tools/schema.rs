//! Flat JSON Schemas. Clients reject `$ref`, unions and type arrays, and log each `format`.

use std::sync::OnceLock;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use super::{Common, ElementSource, TOOLS, Tool, Toolset};

pub struct Described {
    pub description: String,
    pub input: Map<String, Value>,
    pub takes_source: bool,
}

pub fn raw<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// Types that several answers share stay references, under `$defs`.
pub fn of_answer<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

pub fn of(tool: &Tool) -> &'static Described {
    static CACHE: OnceLock<Vec<OnceLock<Described>>> = OnceLock::new();
    let cache = CACHE.get_or_init(|| TOOLS.iter().map(|_| OnceLock::new()).collect());
    let index = TOOLS.iter().position(|known| known.name == tool.name).unwrap_or_default();
    cache[index].get_or_init(|| describe(tool))
}

fn describe(tool: &Tool) -> Described {
    let own = (tool.raw_schema)();
    let mut input = flatten(&own);
    let description = input.shift_remove("description").and_then(|text| text.as_str().map(String::from));
    let common = flatten(&raw::<Common>());
    let finds_elements = own["properties"].get("target").is_some() || ["snapshot", "find"].contains(&tool.command);
    let takes_source = finds_elements && matches!(tool.set, Toolset::Default | Toolset::Clients | Toolset::Host);
    if let Value::Object(properties) = input.entry("properties").or_insert(json!({})) {
        if takes_source {
            properties.insert("source".into(), flatten(&raw::<ElementSource>()).into());
        }
        for name in tool.kind.common_arguments() {
            properties.insert((*name).into(), common["properties"][name].clone());
        }
    }
    Described { description: description.unwrap_or_default(), input, takes_source }
}

fn flatten(schema: &Value) -> Map<String, Value> {
    let mut flat = Map::new();
    for (key, value) in schema.as_object().into_iter().flatten() {
        let items = || value.as_array().into_iter().flatten();
        let value = match key.as_str() {
            "type" => items().find(|name| *name != "null").unwrap_or(value).clone(),
            "enum" => items().filter(|choice| !choice.is_null()).cloned().collect(),
            "description" => value.as_str().unwrap_or_default().replace('\n', " ").into(),
            "required" => value.clone(),
            "items" => flatten(value).into(),
            "properties" => {
                let properties = value.as_object().into_iter().flatten();
                properties.map(|(name, schema)| (name.clone(), flatten(schema).into())).collect::<Map<_, _>>().into()
            }
            _ => continue,
        };
        flat.insert(key.clone(), value);
    }
    flat
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_plain(schema: &Value, path: &str) {
        assert!(schema["type"].is_string(), "{path} has no single type: {schema}");
        if schema["type"] == "array" {
            assert_plain(&schema["items"], path);
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            assert_plain(property, &format!("{path}.{name}"));
        }
    }

    #[test]
    fn every_schema_is_flat_and_names_its_positional_arguments() {
        for tool in TOOLS {
            assert_plain(&tool.schema().clone().into(), tool.name);
            assert!(!tool.description().is_empty(), "{}", tool.name);
            assert!(tool.positional.iter().all(|name| tool.properties().any(|(known, _)| known == *name)));
        }
    }
}
