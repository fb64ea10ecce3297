//! JSON Schemas as the types of a language.

use std::collections::BTreeMap;

use serde_json::Value;

use super::class_name;
use crate::locator::Language;

pub(super) struct Types {
    is_python: bool,
    /// The named ones, each with its definition.
    named: BTreeMap<String, String>,
}

fn union(types: impl Iterator<Item = String>) -> String {
    types.collect::<Vec<_>>().join(" | ")
}

impl Types {
    pub fn new(language: Language) -> Self {
        Self { is_python: language == Language::Python, named: BTreeMap::new() }
    }

    pub fn definitions(self) -> String {
        self.named.into_values().collect::<Vec<_>>().join("\n")
    }

    fn pick(&self, python: impl Into<String>, typescript: impl Into<String>) -> String {
        if self.is_python { python.into() } else { typescript.into() }
    }

    /// An object with no name of its own gets `name`. If that is empty, it may have any keys.
    pub fn of(&mut self, schema: &Value, name: &str) -> String {
        let list = |key: &str| schema[key].as_array().into_iter().flatten();
        if let Some(path) = schema["$ref"].as_str() {
            return path.rsplit('/').next().unwrap_or_default().into();
        }
        let forms: Vec<&Value> = list("anyOf").chain(list("oneOf")).collect();
        if !forms.is_empty() {
            return union((1..).zip(forms).map(|(number, form)| self.of(form, &format!("{name}{number}"))));
        }
        let choices: Vec<String> = list("enum").chain(schema.get("const")).map(Value::to_string).collect();
        if !choices.is_empty() {
            return self.pick(format!("Literal[{}]", choices.join(", ")), choices.join(" | "));
        }
        let kinds: Vec<&Value> = if schema["type"].is_array() { list("type").collect() } else { vec![&schema["type"]] };
        union(kinds.into_iter().map(|kind| match kind.as_str().unwrap_or_default() {
            "string" => self.pick("str", "string"),
            "integer" => self.pick("int", "number"),
            "number" => self.pick("float", "number"),
            "boolean" => self.pick("bool", "boolean"),
            "null" => self.pick("None", "null"),
            "array" => {
                let item = self.of(&schema["items"], name);
                self.pick(format!("list[{item}]"), format!("Array<{item}>"))
            }
            "object" if schema.get("properties").is_some() && !name.is_empty() => self.define_object(schema, name),
            "object" => self.pick("dict[str, Any]", "Record<string, unknown>"),
            _ => self.pick("Any", "unknown"),
        }))
    }

    fn define_object(&mut self, schema: &Value, name: &str) -> String {
        let mut keys = String::new();
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            let kind = self.of(property, &format!("{name}{}", class_name(key)));
            keys += &match schema["required"].as_array().is_some_and(|all| all.contains(&key.as_str().into())) {
                true => self.pick(format!("    \"{key}\": '{kind}',\n"), format!("  {key}: {kind};\n")),
                false => self.pick(format!("    \"{key}\": 'NotRequired[{kind}]',\n"), format!("  {key}?: {kind};\n")),
            };
        }
        let definition = self.pick(
            format!("{name} = TypedDict(\"{name}\", {{\n{keys}}})"),
            format!("export interface {name} {{\n{keys}}}"),
        );
        self.named.insert(name.into(), definition);
        name.into()
    }

    pub fn define(&mut self, schema: &Value, name: &str) {
        for (name, shared) in schema["$defs"].as_object().into_iter().flatten() {
            self.define(shared, name);
        }
        let kind = self.of(schema, name);
        if kind != name {
            let definition =
                self.pick(format!("{name}: TypeAlias = '{kind}'"), format!("export type {name} = {kind};"));
            self.named.insert(name.into(), definition);
        }
    }
}
