//! Calls and hints as a client's language writes them.

use serde::Deserialize;
use serde_json::Value;

use super::{
    Link,
    methods::{Form, Method},
};
use crate::text::quote;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Python,
    TypeScript,
}

impl Language {
    /// From the name in the table, which is Python's.
    pub fn name(self, name: &str) -> String {
        if self == Self::Python {
            return name.into();
        }
        if let Some(assertion) = name.strip_prefix("not_") {
            return format!("not.{}", self.name(assertion));
        }
        let capitalised = |word: &str| match word {
            "css" | "html" | "js" | "url" => word.to_uppercase(),
            _ => word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect(),
        };
        name.split('_')
            .enumerate()
            .map(|(index, word)| if index == 0 { word.to_owned() } else { capitalised(word) })
            .collect()
    }

    /// Spells each name that stands between backticks.
    pub fn text(self, text: &str) -> String {
        let is_name = |word: &str| word.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let spelled = |(index, piece): (usize, &str)| {
            if index % 2 == 1 && is_name(piece) { self.name(piece) } else { piece.into() }
        };
        text.split('`').enumerate().map(spelled).collect::<Vec<_>>().join("`")
    }

    pub fn literal(self, value: &Value) -> String {
        let (source, flags) = (value["pattern"].as_str(), value["flags"].as_str().unwrap_or_default());
        match (value, source, self) {
            (_, Some(source), Self::TypeScript) => format!("/{source}/{flags}"),
            (_, Some(source), _) if flags.is_empty() => format!("re.compile({})", quote(source)),
            (_, Some(source), _) => format!("re.compile({})", quote(&format!("(?{flags}){source}"))),
            (Value::Bool(is_true), _, Self::Python) => if *is_true { "True" } else { "False" }.into(),
            (Value::Array(items), ..) => match Vec::<Link>::deserialize(value) {
                Ok(links) if !links.is_empty() => self.chain(&links),
                _ => format!("[{}]", items.iter().map(|it| self.literal(it)).collect::<Vec<_>>().join(", ")),
            },
            _ => value.to_string(),
        }
    }

    pub fn link(self, link: &Link) -> String {
        let call = if link.call == "get_by_id" { "get_by_test_id" } else { &link.call };
        let method = Method::named(call);
        if method.is_some_and(|it| it.is_property(self)) {
            return self.name(call);
        }
        let (mut arguments, mut options) = (Vec::new(), Vec::new());
        for param in method.into_iter().flat_map(|it| it.params) {
            let Some(value) = link.args.get(param.name).map(|it| self.literal(it)) else { continue };
            match (param.form, self) {
                (Form::Named, Self::Python) => arguments.push(format!("{}={value}", param.name)),
                (Form::Named, _) => options.push(format!("{}: {value}", self.name(param.name))),
                _ => arguments.push(value),
            }
        }
        arguments.extend((!options.is_empty()).then(|| format!("{{ {} }}", options.join(", "))));
        format!("{}({})", self.name(call), arguments.join(", "))
    }

    pub fn chain(self, links: &[Link]) -> String {
        links.iter().map(|link| self.link(link)).collect::<Vec<_>>().join(".")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Language::{Python, TypeScript};

    #[test]
    fn each_language_reads_its_own_spelling() {
        let text = json!([{"call": "get_by_text", "text": {"pattern": "a+", "flags": "i"}}]);
        let chain = json!([
            {"call": "get_by_role", "role": "row", "exact": true}, {"call": "filter", "has_not": text}, {"call": "last"}
        ]);
        let written = r#"get_by_role("row", exact=True).filter(has_not=get_by_text(re.compile("(?i)a+"))).last"#;
        assert_eq!(Python.literal(&chain), written);
        let written = r#"getByRole("row", { exact: true }).filter({ hasNot: getByText(/a+/i) }).last()"#;
        assert_eq!(TypeScript.literal(&chain), written);
        assert_eq!(TypeScript.text("a_b: `not_to_be_hidden`, `or_`"), "a_b: `not.toBeHidden`, `or`");
        assert_eq!(TypeScript.name("to_have_css"), "toHaveCSS");
    }
}
