//! Setting a field, and reading it back. Real input is preferred: a toolkit may only pretend otherwise.

use std::time::Duration;

use aquarium_elements::{Found, build::vocabulary::number_text, effect::Effect, raw::Flags, target::Identity};
use aquarium_protocols::{Code, Error, Result, element::State, keys::parse_keys, role::Role, text::quote_short};
use tokio::time::Instant;

use super::{Delivered, Driver, Target, not_actionable};
use crate::{policy::Purpose, source::Request};

/// How long a settled app's tree may lag behind it.
const READ_BACK_LAG: Duration = Duration::from_millis(1200);
const MAX_ARROW_PRESSES: f64 = 2000.0;
/// A field lays its text out again after every key, so a longer text is handed over whole where that works.
const MAX_TYPED_BYTES: usize = 2000;

/// An element as it stands after an action, and whether that is as asked.
pub(super) struct Reading {
    pub node: Found,
    pub is_as_asked: bool,
}

fn parse_switch(value: &str) -> Result<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Ok(true),
        "false" | "off" | "no" | "0" | "unchecked" => Ok(false),
        _ => {
            Err(Error::invalid(format!("{} is neither true nor false", quote_short(value, 40)), "Give true or false."))
        }
    }
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-6 * b.abs().max(1.0)
}

/// Whether a field's text, such as `1,5 cm`, is a number and perhaps a unit.
fn shows_number(text: &str, number: f64) -> bool {
    let digits = text.trim_matches(|c: char| !c.is_ascii_digit() && c != '-');
    digits.replace(',', ".").parse().is_ok_and(|shown| is_near(shown, number))
}

pub(super) fn has_tick_box(cell: &Found) -> bool {
    let by_action = cell.has_action("toggle") && !cell.profile.acting.toggle_selects;
    by_action || cell.is_on() || cell.flags.contains(Flags::CHECKABLE)
}

impl Driver<'_> {
    pub async fn set_value(&self, target: &Target<'_>, value: &str, is_secret: bool) -> Result<(Found, Delivered)> {
        let node = self.unobstructed(target).await?;
        if is_secret && node.is_editable() {
            self.keep_secret(&node);
        }
        if let Some(observer) = self.observer
            && node.is(State::Password)
        {
            observer.sent_secret(node.window());
        }
        match node.role {
            Role::Slider | Role::SpinButton => self.set_number(node, value).await,
            Role::Combobox | Role::List | Role::Listbox | Role::TabList => self.choose(node, value).await,
            Role::Cell if !has_tick_box(&node) => self.set_cell(node, value).await,
            _ if node.is(State::Readonly) => {
                Err(not_actionable(&node, "is read-only", "Set a field that can be edited."))
            }
            _ if node.is_editable() => self.set_text(node, value).await,
            role if role.is_checkable() || role == Role::Cell || node.is_toggle() => {
                self.set_checked(node, parse_switch(value)?).await
            }
            _ => {
                let hint = "Name a textbox, checkbox, slider or combobox; or click it.";
                Err(Error::new(Code::ActionNotSupported, format!("{} has no value to set", node.label()), hint))
            }
        }
    }

    /// Waits for an element to read as asked, for as long as its tree may lag.
    pub(super) async fn await_reading(
        &self,
        node: &Found,
        is_as_asked: impl AsyncFn(&Found) -> Result<bool>,
    ) -> Result<Reading> {
        let (mut watch, usually_by) = (self.watch(), Instant::now() + READ_BACK_LAG);
        let identity = Identity::of(node);
        // A recycled row's object may belong to another row by now.
        let is_recycled = node.profile.placement.recycles_rows && node.self_and_ancestors().any(|it| it.is_row());
        loop {
            let followed = if is_recycled { self.refind(&identity).await? } else { None };
            let Some(now) = (if followed.is_some() { followed } else { self.reread(node).await? }) else {
                // A page may drop out of its window's tree for a moment.
                if node.is_in_page() && watch.next_while_lagging(usually_by, node.window()).await {
                    continue;
                }
                let message = format!("{} went away before it could be read back", node.label());
                return Err(Error::new(Code::ActionFailed, message, "Take a snapshot to see what came of it."));
            };
            let is_as_asked = is_as_asked(&now).await?;
            if is_as_asked || !watch.next_while_lagging(usually_by, node.window()).await {
                return Ok(Reading { node: now, is_as_asked });
            }
            tracing::debug!("waiting for {} to read as asked", node.label());
        }
    }

    /// Fails unless the element comes to read as asked.
    pub(super) async fn read_back(
        &self,
        node: &Found,
        is_as_asked: impl AsyncFn(&Found) -> Result<bool>,
    ) -> Result<(Found, Delivered)> {
        self.verified(self.await_reading(node, is_as_asked).await?)
    }

    fn verified(&self, Reading { node, is_as_asked }: Reading) -> Result<(Found, Delivered)> {
        if is_as_asked {
            return Ok((node, Delivered::READ_BACK));
        }
        let element = self.engine.refs.show(&node);
        let message = format!("the app did not take that: it is now {element}");
        Err(Error::new(Code::ActionFailed, message, "The app may limit or reformat it; look at the window.")
            .with("element", element))
    }

    pub(super) async fn set_checked(&self, node: Found, on: bool) -> Result<(Found, Delivered)> {
        if !on && node.is_on() && matches!(node.role, Role::Radio | Role::MenuItemRadio) {
            return Err(Error::invalid("a radio button cannot be turned off", "Set another of its group to true."));
        }
        let is_as_asked = |now: &Found| now.is_on() == on && !now.is(State::Mixed);
        // From "mixed" it can take two clicks.
        let clicks = 1 + usize::from(node.is(State::Mixed));
        let mut reading = Reading { is_as_asked: is_as_asked(&node), node };
        for _ in 0..clicks {
            if !reading.is_as_asked {
                self.click_on(&reading.node, Purpose::Main).await?;
                reading = self.await_reading(&reading.node, async |now| Ok(is_as_asked(now))).await?;
            }
        }
        self.verified(reading)
    }

    async fn set_by_request(&self, node: &Found, request: Request) -> Result<bool> {
        self.engine.set_highlight(None, node.visible);
        let piece = self.piece(format!("set {}", node.label()), &Effect::EDITS, Purpose::Main, Some(node.window()));
        let is_claimed = self.request(node, &piece, request).await?;
        self.settle(Some(node.window())).await;
        Ok(is_claimed)
    }

    /// Replaces a field's text from the keyboard. No Enter is pressed, since it may send the field.
    async fn retype(&self, node: &Found, text: &str) -> Result<Found> {
        let (node, _) = self.give_focus(&Target::known(node)).await?;
        let mut typist = self.typist(format!("set {}", node.label()), Purpose::Main);
        typist.press(&parse_keys(if text.is_empty() { "ctrl+a BackSpace" } else { "ctrl+a" })?).await?;
        if !text.contains(['\n', '\t']) {
            typist.type_text(text).await?;
        } else if !typist.insert(text).await? {
            let message =
                format!("{} takes a newline or a tab only as a key, which could send it or leave it", node.label());
            return Err(Error::new(
                Code::ActionNotSupported,
                message,
                "Set the clipboard, and paste it with agent_key.",
            ));
        }
        typist.finish().await;
        Ok(node)
    }

    pub async fn set_text(&self, mut node: Found, text: &str) -> Result<(Found, Delivered)> {
        let text = text.replace("\r\n", "\n").replace(['\r', '\u{2029}'], "\n");
        if text.contains('\n') && !node.is_multi_line() && node.profile.reading.describes_fields {
            let message = format!("{} holds one line, and the value has several", node.label());
            return Err(Error::invalid(message, "To press Enter after it, use agent_key."));
        }
        // A browser ignores the request, or only claims to follow it.
        let by_request = !node.is_of_browser() && (text.contains(['\n', '\t']) || text.len() > MAX_TYPED_BYTES);
        if !by_request || !self.set_by_request(&node, Request::SetText(text.clone())).await? {
            node = self.retype(&node, &text).await?;
        }
        self.read_back(&node, async |now| {
            if now.is(State::Password) {
                let length = self.text_length(now).await?;
                return Ok([text.chars().count(), text.encode_utf16().count()].map(Some).contains(&length));
            }
            let own = self.own_text(now).await?;
            Ok(own.doubt.is_none() && own.text == text)
        })
        .await
    }

    async fn set_cell(&self, node: Found, text: &str) -> Result<(Found, Delivered)> {
        if !node.is_spreadsheet_cell() {
            let hint = "Double-click it, then use agent_type with submit.";
            return Err(Error::new(Code::ActionNotSupported, format!("{} cannot be set directly", node.label()), hint));
        }
        if text.contains(['\n', '\r', '\t']) {
            return Err(Error::invalid(
                "a tab or a newline would leave the cell",
                "Set one cell at a time, or use agent_type.",
            ));
        }
        let (node, _) = self.give_focus(&Target::known(&node)).await?;
        let mut typist = self.typist(format!("set {}", node.label()), Purpose::Main);
        typist.type_text(text).await?;
        // Delete also drops what autocompletion has added.
        typist.press(&parse_keys(if text.is_empty() { "Delete" } else { "Delete Enter" })?).await?;
        let received = typist.finish().await;
        let is_formula = text.starts_with('=');
        let (now, verified) = self
            .read_back(&node, async |now| {
                let shown = now.value.as_deref().unwrap_or_default();
                let is_same_number = shown.parse::<f64>().is_ok_and(|number| text.parse() == Ok(number));
                Ok(shown == text || is_same_number || (is_formula && !shown.is_empty()))
            })
            .await?;
        // A cell shows only its formula's result. The same result as before proves nothing.
        let delivered = if is_formula && now.value == node.value { received } else { verified };
        Ok((now, delivered))
    }

    async fn set_number(&self, node: Found, value: &str) -> Result<(Found, Delivered)> {
        let not_a_number =
            || Error::invalid(format!("{} is not a number", quote_short(value, 40)), "Give one such as 42 or 0.5.");
        let number = value.trim().parse::<f64>().ok().filter(|number| number.is_finite()).ok_or_else(not_a_number)?;
        let before = self.ask(&node, self.source().number(&node, &node.id)).await?;
        let range = before.as_ref().and_then(|before| before.range).filter(|(low, high)| low < high);
        if let Some((low, high)) = range.filter(|(low, high)| !(*low..=*high).contains(&number)) {
            let hint = format!("Give {} to {}.", number_text(low), number_text(high));
            return Err(Error::invalid(format!("{value} is out of range for {}", node.label()), hint));
        }
        let is_typed = node.role == Role::SpinButton && (node.is_of_browser() || node.profile.acting.slides_by_keys);
        // With no range, the number may be a mere slot that gives back whatever is put in it. The text is the truth.
        let goes_by_text =
            range.is_none() && !is_typed && !(node.role == Role::Slider && node.profile.acting.slides_by_keys);
        let start = before.map_or(number, |before| before.value);
        if goes_by_text && !self.shows(&node, start).await? {
            let message = format!("{} does not hold a plain number", node.label());
            return Err(Error::new(
                Code::ActionNotSupported,
                message,
                "Focus it, and change it with agent_type or agent_key.",
            ));
        }
        if is_typed {
            self.retype(&node, value.trim()).await?;
        } else if node.profile.acting.slides_by_keys {
            self.slide_by_keys(&node, start, number).await?;
        } else {
            self.set_by_request(&node, Request::SetNumber(number)).await?;
        }
        self.read_back(&node, async |now| {
            let holds_it =
                now.value.as_ref().and_then(|value| value.parse().ok()).is_some_and(|it| is_near(it, number));
            Ok(holds_it && (!goes_by_text || self.shows(now, number).await?))
        })
        .await
    }

    async fn shows(&self, node: &Found, number: f64) -> Result<bool> {
        let text = if node.has_text { self.ask(node, self.source().text(node, 100)).await? } else { None };
        Ok(text.is_some_and(|text| shows_number(&text.text, number)))
    }

    /// One press shows how long a step is.
    async fn slide_by_keys(&self, node: &Found, start: f64, goal: f64) -> Result<()> {
        self.give_focus(&Target::known(node)).await?;
        if is_near(start, goal) {
            return Ok(());
        }
        let (arrow, description) = (if goal > start { "Right " } else { "Left " }, format!("set {}", node.label()));
        self.press_named(arrow, description.clone(), Purpose::Main).await?;
        let position = |node: &Found| node.value.as_ref().and_then(|value| value.parse().ok()).unwrap_or(start);
        let moved = self.await_reading(node, async |now| Ok(!is_near(position(now), start))).await?;
        let presses = ((goal - start) / (position(&moved.node) - start)).abs().round().min(MAX_ARROW_PRESSES) as usize;
        if moved.is_as_asked && presses > 1 {
            self.press_named(&arrow.repeat(presses - 1), description, Purpose::Main).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_date_is_not_a_number_and_a_length_is() {
        for (text, number, shows) in
            [("1,5 cm", 1.5, true), ("$ -3", -3.0, true), ("3/4/26", 3.0, false), ("", 0.0, false)]
        {
            assert_eq!(super::shows_number(text, number), shows, "{text}");
        }
    }
}
