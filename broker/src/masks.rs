//! Taking secrets out of answers and traces.

use aquarium_protocols::{Result, answer::Answer, text::quote};
use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde_json::Value;

const STAND_IN: &str = "‹secret›";

#[derive(Default)]
pub struct Masks(Vec<String>);

impl Masks {
    /// Also the forms that programs commonly print it in: quoted, in a URL, and in base64.
    pub fn add(&mut self, secret: &str) {
        let unquoted = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
        let in_url: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        self.0.extend([secret.into(), unquoted(quote(secret)), unquoted(Value::from(secret).to_string())]);
        self.0.extend([in_url.replace('+', "%20"), in_url]);
        // Within a longer text, as in `user:secret`, it may start at any of three places in a group.
        for skipped in 0..3 {
            let rest = secret.as_bytes().get(skipped..).unwrap_or_default();
            self.0.extend(Some(STANDARD_NO_PAD.encode(&rest[..rest.len() / 3 * 3])).filter(|it| it.len() >= 8));
        }
        self.0.retain(|form| !form.is_empty());
        self.0.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        self.0.dedup();
    }

    pub fn longest(&self) -> usize {
        self.0.first().map_or(0, String::len)
    }

    pub fn text(&self, text: &mut String) {
        for form in &self.0 {
            if text.contains(form) {
                *text = text.replace(form, STAND_IN);
            }
        }
    }

    pub fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.value(field)),
            _ => {}
        }
    }

    pub fn outcome(&self, outcome: &mut Result<Answer>) {
        match outcome {
            _ if self.0.is_empty() => {}
            Ok(answer) => {
                self.text(&mut answer.text);
                self.value(&mut answer.data);
            }
            Err(error) => {
                self.text(&mut error.message);
                self.text(&mut error.suggestion);
                error.details.values_mut().for_each(|detail| self.value(detail));
            }
        }
    }
}
