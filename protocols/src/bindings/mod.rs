//! Writes the generated files of the Python and TypeScript packages, from the tables of tools and of methods.

mod python;
mod types;
mod typescript;

use serde_json::{Map, Value, json};

use self::types::Types;
use crate::{
    Code, Delivery,
    answer::Changes,
    error::json_name,
    locator::{
        ARIA_ROLES, Language, REFUSED_CALLS,
        methods::{Kind, METHODS, Method, Owner},
    },
    role::Role,
    tools::{self, TOOLS, Tool, schema},
};

type Writer = fn() -> String;

/// Each with its path under `protocols/`.
pub const FILES: [(&str, Writer); 5] = [
    ("python/aquarium_desktop/_generated.py", python::tools),
    ("python/aquarium_desktop/_generated_objects.py", python::objects),
    ("python/aquarium_desktop/errors.py", python::errors),
    ("typescript/src/generated.ts", typescript::tools),
    ("typescript/src/generated-objects.ts", typescript::objects),
];

fn class_name(words: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..].to_lowercase();
    words.split(['_', '-']).map(capitalised).collect()
}

fn error_class(code: &Code) -> String {
    // `TimeoutError` is Python's own.
    format!("{}Error", if *code == Code::Timeout { "TimedOut".into() } else { class_name(&json_name(code)) })
}

/// Each with the name of its answer's type.
fn default_tools() -> impl Iterator<Item = (&'static Tool, String)> {
    TOOLS.iter().filter(|tool| tool.set.is_on(&[])).map(|tool| (tool, format!("{}Answer", class_name(tool.command))))
}

fn arguments_of(tool: &Tool) -> Map<String, Value> {
    tool.properties().filter(|(name, _)| *name != "session").map(|(name, it)| (name.into(), it.clone())).collect()
}

/// With the keys that every action has.
fn answer_schema(tool: &Tool) -> Value {
    let mut answer = (tool.answer_schema)();
    let forms = match answer.get_mut("anyOf").and_then(Value::as_array_mut) {
        Some(forms) => forms.iter_mut().collect(),
        None => vec![&mut answer],
    };
    let acts = tool.kind == tools::Kind::Acts;
    for properties in forms.into_iter().filter_map(|form| form.get_mut("properties")).filter(|_| acts) {
        properties["delivery"] = json!({"$ref": "Delivery"});
        properties["changes"] = json!({"$ref": "Changes"});
    }
    answer
}

/// The definitions of all that the default tools answer with.
fn answer_types(language: Language) -> String {
    let mut types = Types::new(language);
    types.define(&schema::of_answer::<Changes>(), "Changes");
    types.define(&schema::of_answer::<Delivery>(), "Delivery");
    let roles: Vec<&str> = Role::ALL.iter().map(|role| role.name()).chain(ARIA_ROLES.iter().copied()).collect();
    types.define(&json!({"enum": roles}), "Role");
    default_tools().for_each(|(tool, answer)| types.define(&answer_schema(tool), &answer));
    types.definitions()
}

/// The owner's methods that no other class has too, or with no owner, those that all have.
fn methods_of(owner: Option<Owner>, are_assertions: bool) -> impl Iterator<Item = &'static Method> {
    let is_its = move |it: &&Method| match owner {
        _ if it.owners.len() == <Owner as strum::VariantArray>::VARIANTS.len() => owner.is_none(),
        owner => owner.is_some_and(|owner| it.owners.contains(&owner)),
    };
    METHODS.iter().filter(is_its).filter(move |it| (it.kind == Kind::Assertion) == are_assertions)
}

fn refused_names() -> Vec<&'static str> {
    REFUSED_CALLS.iter().flat_map(|(names, _)| *names).copied().collect()
}
