//! Setting a slider or a spin button.

use aquarium_elements::{
    Found, number,
    raw::Flags,
    verify::{Asked, Held, verify},
};
use aquarium_protocols::{Code, Error, Result, element::State, role::Role, text::quote_short};

use super::{Delivered, Driver, Target};
use crate::{policy::Purpose, source::Request};

const MAX_ARROW_PRESSES: f64 = 2000.0;

/// Whether a field's text, such as `1,5 cm`, is the number that it holds.
fn shows_its_number(node: &Found) -> bool {
    node.own_text.as_ref().zip(node.number).is_some_and(|(own, held)| number::shown_for(&own.text, held).is_some())
}

/// An app may take a number, or round it, only as the focus leaves its field.
fn must_be_left(node: &Found) -> bool {
    // In a table, Tab would open the next cell's editor.
    let is_in_a_table = node.ancestors().any(|it| matches!(it.role, Role::Table | Role::Tree | Role::List));
    node.role == Role::SpinButton
        && super::date::boxed_field(node).is_none()
        && node.flags.contains(Flags::FOCUSABLE)
        && !is_in_a_table
}

impl Driver<'_> {
    pub(super) async fn set_number(&self, node: Found, value: &str) -> Result<(Found, Delivered)> {
        if value.trim().parse::<f64>().is_err()
            && let Some(dated) = self.set_written_date(&node, value).await?
        {
            return Ok(dated);
        }
        let not_a_number =
            || Error::invalid(format!("{} is not a number", quote_short(value, 40)), "Give one such as 42 or 0.5.");
        let number = value.trim().parse::<f64>().ok().filter(|number| number.is_finite()).ok_or_else(not_a_number)?;
        let before = self.ask(&node, self.source().number(&node, &node.id)).await?;
        let range = before.as_ref().and_then(|before| before.range).filter(|(low, high)| low < high);
        if let Some((low, high)) = range.filter(|(low, high)| !(*low..=*high).contains(&number)) {
            let hint = format!("Give {} to {}.", number::plain(low), number::plain(high));
            return Err(Error::invalid(format!("{value} is out of range for {}", node.label()), hint));
        }
        // A page's own spin button may be no text field, and take only the arrow keys.
        let is_stepped = node.role == Role::SpinButton
            && node.is_in_page()
            && !node.self_and_descendants().any(|it| it.is_editable())
            && super::date::boxed_field(&node).is_none();
        let has_keys = !self.is_on_host();
        let by_arrows = has_keys && (is_stepped || (node.role == Role::Slider && node.profile.acting.slides_by_keys));
        let is_typed = has_keys
            && !by_arrows
            && node.role == Role::SpinButton
            && (node.is_of_browser() || node.profile.acting.slides_by_keys);
        // With no range, the number may be a mere slot that gives back whatever is put in it. The text is the truth.
        let goes_by_text = range.is_none() && !is_typed && !by_arrows;
        let start = node.number.or(before.map(|before| before.value)).unwrap_or(number);
        let is_unmoved = |now: Found| now.number == Some(start) && now.value == node.value;
        if goes_by_text && !shows_its_number(&node) {
            let message = format!("{} does not hold a plain number", node.label());
            return Err(Error::new(
                Code::ActionNotSupported,
                message,
                "Focus it, and change it with agent_type or agent_key.",
            ));
        }
        if is_typed {
            self.retype(&node, value.trim()).await?;
            // A page may take no typing.
            if self.reread(&node).await?.is_some_and(is_unmoved) {
                self.slide_by_keys(&node, start, number).await?;
            }
        } else if by_arrows {
            self.slide_by_keys(&node, start, number).await?;
        } else {
            // It would move without telling the app.
            if node.profile.acting.slides_by_keys {
                self.check_has_input(&node.label())?;
            }
            self.set_by_request(&node, Request::SetNumber(number)).await?;
            if has_keys && !goes_by_text && self.reread(&node).await?.is_some_and(is_unmoved) {
                self.slide_by_keys(&node, start, number).await?;
            }
        }
        if has_keys && !by_arrows && must_be_left(&node) {
            self.leave_and_return(&node).await?;
        }
        let held = |now: &Found| Held::Number { shown: now.value.clone(), number: now.number };
        self.read_back(&node, async |now| Ok(verify(Asked::Number(value), &held(now)))).await
    }

    /// Ends the editing without Enter, which may accept a dialog. The focus comes back, or a later Enter would press
    /// whatever follows the field.
    async fn leave_and_return(&self, node: &Found) -> Result<()> {
        let field = Target::known(node);
        self.give_focus(&field).await?;
        self.press_named("Tab", format!("set {}", node.label()), Purpose::Main).await?;
        // The app may have answered with a dialog.
        if self.window(node.window().id).await?.is_some_and(|window| window.focused)
            && self.reread(node).await?.is_some_and(|now| !now.is(State::Disabled))
        {
            self.give_focus(&field).await?;
        }
        Ok(())
    }

    /// One press shows how long a step is.
    async fn slide_by_keys(&self, node: &Found, start: f64, goal: f64) -> Result<()> {
        self.give_focus(&Target::known(node)).await?;
        if start == goal {
            return Ok(());
        }
        let (up, down) = if node.role == Role::Slider { ("Right ", "Left ") } else { ("Up ", "Down ") };
        let (arrow, back) = if goal > start { (up, down) } else { (down, up) };
        let description = format!("set {}", node.label());
        self.press_named(arrow, description.clone(), Purpose::Main).await?;
        let position = |node: &Found| node.number.unwrap_or(start);
        let moved = self.await_reading(node, async |now| Ok(position(now) != start)).await?;
        let step = (position(&moved.node) - start).abs();
        let steps = (goal - start).abs() / step;
        if moved.is_as_asked() && (steps - steps.round()).abs() > 0.01 {
            self.press_named(back, description, Purpose::Main).await?;
            let hint = format!(
                "It moves in steps of {} from {}, where it is again.",
                number::plain(step),
                number::plain(start)
            );
            return Err(Error::invalid(format!("{} cannot be {}", node.label(), number::plain(goal)), hint));
        }
        let presses = steps.round().min(MAX_ARROW_PRESSES) as usize;
        if moved.is_as_asked() && presses > 1 {
            self.press_named(&arrow.repeat(presses - 1), description, Purpose::Main).await?;
        }
        Ok(())
    }
}
