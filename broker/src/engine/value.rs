//! Setting a field, and reading it back. Real input is preferred: a toolkit may only pretend otherwise.

use aquarium_elements::{Found, effect::Effect, target::has_tick_box, verify::Asked};
use aquarium_protocols::{
    Code, Error, Result,
    element::State,
    keys::parse_keys,
    role::Role,
    text::quote_short,
    tools::element::{SetValue, ValueKind},
};

use super::{Delivered, Driver, Target, date::boxed_field, not_actionable, read_back::Reading};
use crate::{policy::Purpose, source::Request};

/// A field lays its text out again after every key, so a longer text is handed over whole where that works.
const MAX_TYPED_BYTES: usize = 2000;

fn parse_switch(value: &str) -> Result<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Ok(true),
        "false" | "off" | "no" | "0" | "unchecked" => Ok(false),
        _ => {
            Err(Error::invalid(format!("{} is neither true nor false", quote_short(value, 40)), "Give true or false."))
        }
    }
}

/// The ways in which an element can be set. A row may have two.
fn kinds_of(node: &Found) -> &'static [ValueKind] {
    use ValueKind::{Checkbox, Choice, Field};
    match node.role {
        _ if node.is_from_pixels() || boxed_field(node).is_some() => &[Field],
        Role::Combobox if node.self_and_descendants().any(|it| it.is_editable() && it.has_text) => &[Choice, Field],
        Role::Combobox | Role::List | Role::Listbox | Role::TabList => &[Choice],
        Role::Slider | Role::SpinButton => &[Field],
        _ if node.is_row() && node.descendants().any(|it| it.role == Role::Combobox) => &[Choice, Field, Checkbox],
        _ if node.is_row() => &[Field, Checkbox],
        _ if node.is_editable() || node.has_editable_text || node.role == Role::Textbox => &[Field],
        role if role.is_checkable() || node.is_toggle() => &[Checkbox],
        _ if node.descendants().any(|it| it.role == Role::Radio) => &[Choice],
        // It stands for the tick box of its row.
        role if role.is_static_text() => &[Checkbox],
        _ => &[],
    }
}

pub(super) fn wrong_kind(node: &Found, kind: ValueKind) -> Error {
    let (what, hint) = match kind {
        ValueKind::Field => ("field to fill in", "Name a text field, a number, a date or a cell."),
        ValueKind::Checkbox => ("checkbox", "Name a checkbox, a radio button, a switch, or a row that has one."),
        ValueKind::Choice => ("choice of options", "Name a drop-down, a list or a group of radio buttons."),
    };
    Error::new(Code::ActionNotSupported, format!("{} is no {what}", node.label()), hint)
}

impl Driver<'_> {
    pub async fn set_value(&self, target: &Target<'_>, args: &SetValue) -> Result<(Found, Delivered)> {
        let (node, value, is_secret) = (self.unobstructed(target).await?, &*args.value, args.secret);
        if is_secret && node.is_editable() {
            self.keep_secret(&node);
        }
        if let Some(observer) = self.observer
            && node.is(State::Password)
        {
            observer.sent_secret(node.window());
        }
        self.set_element(node, value, args.kind).await
    }

    /// With no `kind`, the element decides what the value means.
    pub(super) async fn set_element(
        &self,
        node: Found,
        value: &str,
        kind: Option<ValueKind>,
    ) -> Result<(Found, Delivered)> {
        if let Some(kind) = kind.filter(|kind| !kinds_of(&node).contains(kind)) {
            return Err(wrong_kind(&node, kind));
        }
        let tick =
            (kind == Some(ValueKind::Checkbox)).then(|| parse_switch(value)).transpose()?.map(|on| on.to_string());
        let value = tick.as_deref().unwrap_or(value);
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
                    Ok(on) if kind != Some(ValueKind::Field) => self.tick_by_key(node, on).await,
                    _ => self.set_in_row(node, value, kind).await,
                }
            }
            _ if node.is_row() && node.is_editable() && node.is_in_page() && kind != Some(ValueKind::Checkbox) => {
                self.set_text(node, value).await
            }
            _ if node.is_row() && (!has_tick_box(&node) || kind == Some(ValueKind::Field)) => {
                self.set_in_row(node, value, kind).await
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
            role if role.is_static_text() && is_tick => self.set_in_row(node, value, kind).await,
            _ => {
                let hint = "Name a textbox, checkbox, slider or combobox; or click it.";
                Err(Error::new(Code::ActionNotSupported, format!("{} has no value to set", node.label()), hint))
            }
        }
    }

    pub(super) async fn set_checked(&self, node: Found, on: bool) -> Result<(Found, Delivered)> {
        if !on && node.is_on() && matches!(node.role, Role::Radio | Role::MenuItemRadio) {
            return Err(Error::invalid("a radio button cannot be turned off", "Set another of its group to true."));
        }
        let is_as_asked = |now: &Found| now.is_on() == on && !now.is(State::Mixed);
        // From "mixed" it can take two clicks.
        let clicks = 1 + usize::from(node.is(State::Mixed));
        let mut reading = Reading { verdict: is_as_asked(&node).into(), node };
        for _ in 0..clicks {
            if !reading.is_as_asked() {
                self.click_on(&reading.node, Purpose::Main).await?;
                reading = self.await_reading(&reading.node, async |now| Ok(is_as_asked(now))).await?;
            }
        }
        self.concluded(reading)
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
        self.read_back(&node, async |now| self.holds_text(now, Asked::Text(&text)).await).await
    }
}
