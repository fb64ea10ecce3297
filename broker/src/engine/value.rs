//! Setting a field, and reading it back. Real input is preferred: a toolkit may only pretend otherwise.

use std::time::Duration;

use aquarium_elements::{
    Found,
    effect::Effect,
    target::{Identity, has_tick_box},
};
use aquarium_protocols::{Code, Error, Result, element::State, keys::parse_keys, role::Role, text::quote_short};
use tokio::time::Instant;

use super::{Delivered, Driver, Target, date::boxed_field, host::USE_THE_AQUARIUM, not_actionable};
use crate::{policy::Purpose, source::Request};

/// How long a settled app's tree may lag behind it.
const READ_BACK_LAG: Duration = Duration::from_millis(1200);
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

/// Whether a field has only put marks of its own between what was typed, as a phone field does.
fn is_masked(shown: &str, typed: &str) -> bool {
    let mut rest = typed.chars().peekable();
    let adds_only_marks = shown.chars().all(|c| rest.next_if_eq(&c).is_some() || !c.is_alphanumeric());
    adds_only_marks && rest.next().is_none() && shown.replace(',', ".").trim().parse::<f64>().is_err()
}

impl Driver<'_> {
    pub async fn set_value(&self, target: &Target<'_>, value: &str, is_secret: bool) -> Result<(Found, Delivered)> {
        let node = self.unobstructed(target).await?;
        if is_secret && node.is_editable() {
            self.keep_secret(&node);
        } else if is_secret && node.is_from_pixels() {
            self.engine.sight.keep_secret(value);
        }
        if let Some(observer) = self.observer
            && node.is(State::Password)
        {
            observer.sent_secret(node.window());
        }
        self.set_element(node, value).await
    }

    pub(super) async fn set_element(&self, node: Found, value: &str) -> Result<(Found, Delivered)> {
        let is_for_one_box = node.role == Role::SpinButton && value.trim().parse::<u32>().is_ok();
        if let Some(field) = boxed_field(&node).filter(|_| !is_for_one_box) {
            return self.set_boxed_date(field, value).await;
        }
        let is_tick = value.trim().to_lowercase().parse::<bool>().is_ok();
        match node.role {
            _ if node.is_from_pixels() => self.set_drawn(node, value).await,
            Role::Slider | Role::SpinButton => self.set_number(node, value).await,
            Role::Combobox | Role::List | Role::Listbox | Role::TabList => self.choose(node, value).await,
            _ if node.is_row() && has_tick_box(&node) && node.profile.acting.toggle_selects => {
                match parse_switch(value) {
                    Ok(on) => self.tick_by_key(node, on).await,
                    Err(_) => self.set_in_row(node, value).await,
                }
            }
            _ if node.is_row() && !has_tick_box(&node) && !(node.is_editable() && node.is_in_page()) => {
                self.set_in_row(node, value).await
            }
            Role::Paragraph if node.has_editable_text && !node.is_of_browser() => self.set_paragraph(node, value).await,
            _ if node.is(State::Readonly) => {
                Err(not_actionable(&node, "is read-only", "Set a field that can be edited."))
            }
            _ if node.is_editable() => self.set_text(node, value).await,
            role if role.is_checkable() || node.is_row() || node.is_toggle() => {
                self.set_checked(node, parse_switch(value)?).await
            }
            _ if node.descendants().any(|it| it.role == Role::Radio) => self.choose_radio(node, value).await,
            role if role.is_static_text() && is_tick => self.set_in_row(node, value).await,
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
        let read = async || {
            let followed = if is_recycled { self.refind(&identity).await? } else { None };
            let Some(now) = (if followed.is_some() { followed } else { self.reread(node).await? }) else {
                return Ok::<_, Error>(None);
            };
            Ok(Some(Reading { is_as_asked: is_as_asked(&now).await?, node: now }))
        };
        // One that was taken after the usual lag stands, if the time runs out during the next.
        let mut late_reading = None;
        loop {
            let reading = match read().await {
                Err(cut) if cut.code == Code::Timeout => return late_reading.ok_or(cut),
                reading => reading?,
            };
            let Some(reading) = reading else {
                // A page may drop out of its window's tree for a moment.
                if node.is_in_page() && watch.next_while_lagging(usually_by, node.window()).await {
                    continue;
                }
                let message = format!("{} went away before it could be read back", node.label());
                return Err(Error::new(Code::ActionFailed, message, "Take a snapshot to see what came of it."));
            };
            let is_late = Instant::now() >= usually_by;
            if reading.is_as_asked || !watch.next_while_lagging(usually_by, node.window()).await {
                return Ok(reading);
            }
            late_reading = is_late.then_some(reading);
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
        let hint =
            if self.is_on_host() { USE_THE_AQUARIUM } else { "The app may limit or reformat it; look at the window." };
        Err(Error::new(Code::ActionFailed, message, hint).with("element", element))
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

    pub(super) async fn set_by_request(&self, node: &Found, request: Request) -> Result<bool> {
        self.engine.set_highlight(None, node.visible);
        let piece = self.piece(format!("set {}", node.label()), &Effect::EDITS, Purpose::Main, Some(node.window()));
        let is_claimed = self.request(node, &piece, request).await?;
        self.settle(Some(node.window())).await;
        Ok(is_claimed)
    }

    /// Replaces a field's text from the keyboard. No Enter is pressed, since it may send the field.
    pub(super) async fn retype(&self, node: &Found, text: &str) -> Result<Found> {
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
        if self.is_on_host() {
            return self.set_text_by_request(node, text).await;
        }
        // A browser ignores the request, or only claims to follow it.
        let by_request = !node.is_of_browser() && (text.contains(['\n', '\t']) || text.len() > MAX_TYPED_BYTES);
        if !by_request || !self.set_by_request(&node, Request::SetText(text.clone())).await? {
            node = self.retype(&node, &text).await?;
        }
        self.read_back(&node, async |now| self.holds_text(now, &text).await).await
    }

    /// Of a password, only the length is compared.
    pub(super) async fn holds_text(&self, field: &Found, text: &str) -> Result<bool> {
        if field.is(State::Password) {
            let length = self.text_length(field).await?;
            return Ok([text.chars().count(), text.encode_utf16().count()].map(Some).contains(&length));
        }
        let own = self.own_text(field).await?;
        Ok(own.doubt.is_none() && (own.text == text || (!field.is_multi_line() && is_masked(&own.text, text))))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_mask_may_add_marks_but_not_change_a_number() {
        for (shown, typed, is_masked) in [
            ("(555) 123-4567", "5551234567", true),
            ("() -", "", true),
            ("(555) 123-456", "5551234567", false),
            ("+1 555", "555", false),
            ("1.23", "123", false),
            ("15", "1.5", false),
        ] {
            assert_eq!(super::is_masked(shown, typed), is_masked, "{shown}");
        }
    }
}
