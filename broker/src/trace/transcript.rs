//! The steps that a person has taken, merged as a script would say them.

use aquarium_protocols::tools::Tool;
use serde_json::{Value, json};

use super::format::{Arguments, TracedStep, Withheld};

/// What a step may turn out to have only led up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead {
    /// It opened a menu or a list, from which an item may be chosen.
    Choice,
    /// It placed the caret in a field, whose value may change.
    Edit,
}

#[derive(Default)]
pub struct Transcript {
    pub steps: Vec<TracedStep>,
    /// The steps from this index on are of that kind.
    leading: Option<(Lead, usize)>,
    secrets: usize,
}

pub fn with(mut args: Arguments, more: Value) -> Arguments {
    args.extend(
        more.as_object().into_iter().flatten().filter(|it| !it.1.is_null()).map(|(a, b)| (a.clone(), b.clone())),
    );
    args
}

impl Transcript {
    pub fn add(&mut self, command: &str, args: Arguments) {
        let tool = Tool::named(command).map_or(command, |tool| tool.name).into();
        self.steps.push(TracedStep { tool, portable_args: Some(args), ..TracedStep::default() });
        self.leading = None;
    }

    pub fn add_leading(&mut self, lead: Lead, command: &str, args: Arguments) {
        let leading = self.leading.filter(|(kind, _)| *kind == lead).unwrap_or((lead, self.steps.len()));
        self.add(command, args);
        self.leading = Some(leading);
    }

    pub fn is_leading_to(&self, lead: Lead) -> bool {
        self.leading.is_some_and(|(kind, _)| kind == lead)
    }

    /// Drops the steps that the next one makes needless.
    pub fn drop_leading(&mut self, lead: Lead) {
        if let Some((_, from)) = self.leading.take_if(|(kind, _)| *kind == lead) {
            self.steps.truncate(from);
        }
    }

    pub fn keep_leading(&mut self) {
        self.leading = None;
    }

    /// A variable stands for `argument`.
    pub fn add_secret(&mut self, command: &str, args: Arguments, argument: &str) {
        self.add(command, args);
        self.secrets += 1;
        if let Some(step) = self.steps.last_mut() {
            step.withheld = Some(Withheld { argument: argument.into(), secret: Some(self.secrets) });
        }
    }

    fn last(&mut self, command: &str) -> Option<&mut TracedStep> {
        let is_it = |step: &&mut TracedStep| Tool::named(command).is_ok_and(|tool| tool.name == step.tool);
        self.steps.last_mut().filter(is_it).filter(|_| self.leading.is_none())
    }

    fn last_text(&mut self, command: &str, argument: &str) -> Option<&mut String> {
        match self.last(command)?.portable_args.as_mut()?.get_mut(argument)? {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn type_text(&mut self, text: &str) {
        match self.last_text("type", "text") {
            Some(typed) => typed.push_str(text),
            None => self.add("type", with(Arguments::new(), json!({"text": text}))),
        }
    }

    pub fn type_secret(&mut self) {
        if self.last("type").is_none_or(|step| step.withheld.is_none()) {
            self.add_secret("type", Arguments::new(), "text");
        }
    }

    /// A slip that is rubbed out at once leaves no step.
    pub fn press_backspace(&mut self) {
        let is_in_a_secret = self.last("type").is_some_and(|step| step.withheld.is_some());
        match self.last_text("type", "text").filter(|typed| typed.chars().count() > 1) {
            Some(typed) => drop(typed.pop()),
            None if is_in_a_secret => {}
            None => self.press("BackSpace"),
        }
    }

    pub fn press(&mut self, keys: &str) {
        match self.last_text("key", "keys").filter(|pressed| pressed.rsplit(' ').next() == Some(keys)) {
            Some(pressed) => *pressed += &format!(" {keys}"),
            None => self.add("key", with(Arguments::new(), json!({"keys": keys}))),
        }
    }

    pub fn repeat_click(&mut self) {
        self.leading = None;
        if let Some(args) = self.last("click").and_then(|step| step.portable_args.as_mut()) {
            let count = args.get("count").and_then(Value::as_u64).unwrap_or(1);
            args.insert("count".into(), (count + 1).into());
        }
    }

    /// Notches at one place, and in one direction, add up.
    pub fn scroll(&mut self, args: Arguments, notches: u64) {
        let is_alike = |last: &&mut Arguments| args.iter().all(|(name, value)| last.get(name) == Some(value));
        match self.last("scroll").and_then(|step| step.portable_args.as_mut()).filter(is_alike) {
            Some(last) => last["amount"] = (last["amount"].as_u64().unwrap_or(0) + notches).into(),
            None => self.add("scroll", with(args, json!({"amount": notches}))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(transcript: &Transcript) -> Vec<String> {
        let said = |step: &TracedStep| format!("{} {}", step.tool, json!(step.portable_args));
        transcript.steps.iter().map(said).collect()
    }

    #[test]
    fn typing_is_merged_and_a_secret_is_one_variable() {
        let mut transcript = Transcript::default();
        transcript.type_text("ax");
        transcript.press_backspace();
        transcript.type_text("b");
        transcript.press("Tab");
        transcript.press("Tab");
        transcript.type_secret();
        transcript.press_backspace();
        transcript.type_secret();
        assert_eq!(
            said(&transcript),
            [r#"agent_type {"text":"ab"}"#, r#"agent_key {"keys":"Tab Tab"}"#, "agent_type {}"]
        );
    }

    #[test]
    fn a_choice_replaces_the_clicks_that_opened_its_menus_and_no_others() {
        let (mut transcript, on) = (Transcript::default(), |name| with(Arguments::new(), json!({"target": name})));
        transcript.add_leading(Lead::Edit, "click", on("Notes"));
        transcript.add_leading(Lead::Choice, "click", on("Edit"));
        transcript.add_leading(Lead::Choice, "click", on("Convert"));
        transcript.drop_leading(Lead::Choice);
        assert_eq!(said(&transcript), [r#"agent_click {"target":"Notes"}"#]);
    }
}
