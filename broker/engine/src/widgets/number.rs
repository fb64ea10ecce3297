//! Setting a slider or a spin button.

use aquarium_elements::{
    Found, number,
    raw::Flags,
    target::{self, boxed_field},
    toolkit::Focusing,
    verify::{Asked, Held, verify},
};
use aquarium_protocols::{Code, Error, Result, element::State, role::Role, text::quote_short};

use super::{date::set_written_date, text::retype};
use crate::{
    Actor, Delivered,
    actions::{focus, keyboard::press_named, request},
    gate::Purpose,
    observe::{outcome_of, read_back},
    ports::Request,
};

const MAX_ARROW_PRESSES: f64 = 2000.0;

/// Whether a field's text, such as `1,5 cm`, is the number that it holds.
fn shows_its_number(node: &Found) -> bool {
    node.own_text.as_ref().zip(node.number).is_some_and(|(own, held)| number::shown_for(&own.text, held).is_some())
}

/// An app may take a number, or round it, only as the focus leaves its field.
fn must_be_left(node: &Found) -> bool {
    // In a table, Tab would open the next cell's editor.
    let is_in_a_table = node.ancestors().any(|it| matches!(it.role, Role::Table | Role::Tree | Role::List));
    // Where only Tab moves the focus, the way there would select a row in a list.
    let is_cut_off =
        node.profile.acting.focusing == Focusing::Tab && !node.is(State::Focused) && target::has_list_on_the_way(node);
    node.role == Role::SpinButton
        && boxed_field(node).is_none()
        && node.flags.contains(Flags::FOCUSABLE)
        && !is_in_a_table
        && !is_cut_off
}

pub(super) async fn set_number(actor: &Actor<'_>, node: Found, value: &str) -> Result<(Found, Delivered)> {
    if value.trim().parse::<f64>().is_err()
        && let Some(dated) = set_written_date(actor, &node, value).await?
    {
        return Ok(dated);
    }
    let not_a_number =
        || Error::invalid(format!("{} is not a number", quote_short(value, 40)), "Give one such as 42 or 0.5.");
    let number = value.trim().parse::<f64>().ok().filter(|number| number.is_finite()).ok_or_else(not_a_number)?;
    let before = actor.elements().number(&node, &node.id).await?;
    let range = before.as_ref().and_then(|before| before.range).filter(|(low, high)| low < high);
    if let Some((low, high)) = range.filter(|(low, high)| !(*low..=*high).contains(&number)) {
        let hint = format!("Give {} to {}.", number::plain(low), number::plain(high));
        return Err(Error::invalid(format!("{value} is out of range for {}", node.label()), hint));
    }
    // A page's own spin button may be no text field, and take only the arrow keys.
    let is_stepped = node.role == Role::SpinButton
        && node.is_in_page()
        && !node.self_and_descendants().any(|it| it.is_editable())
        && boxed_field(&node).is_none();
    let has_keys = actor.desktop().takes_input();
    let by_arrows = has_keys && (is_stepped || (node.role == Role::Slider && node.profile.acting.slides_by_keys));
    let is_typed = has_keys
        && !by_arrows
        && node.role == Role::SpinButton
        && (node.is_of_browser() || node.profile.acting.slides_by_keys);
    // With no range, the app may store any number that it is given and ignore it, so only the text counts.
    let goes_by_text = range.is_none() && !is_typed && !by_arrows;
    let is_untold = node.role == Role::Slider && before.is_none() && node.value.is_none();
    let start = node.number.or(before.map(|before| before.value)).unwrap_or(number);
    let is_unmoved = |now: Found| now.number == Some(start) && now.value == node.value;
    if is_untold || (goes_by_text && !shows_its_number(&node)) {
        let message = format!("{} does not tell its value as a plain number", node.label());
        return Err(Error::new(
            Code::ActionNotSupported,
            message,
            "Focus it, and change it with agent_type or agent_key.",
        ));
    }
    if is_typed {
        retype(actor, &node, value.trim()).await?;
        // A page may take no typing.
        if actor.finder().reread(&node).await?.is_some_and(is_unmoved) {
            slide_by_keys(actor, &node, start, number).await?;
        }
    } else if by_arrows {
        slide_by_keys(actor, &node, start, number).await?;
    } else {
        // On request, a slider in Firefox moves without telling the page.
        if node.profile.acting.slides_by_keys {
            actor.desktop().check_input(&node.label())?;
        }
        // The focus may take a click, and that may meet an arrow.
        if has_keys && must_be_left(&node) && node.profile.acting.focusing == Focusing::Tab {
            focus::give(actor, &node).await?;
        }
        request::set(actor, &node, Request::SetNumber(number)).await?;
        if has_keys && !goes_by_text && actor.finder().reread(&node).await?.is_some_and(is_unmoved) {
            slide_by_keys(actor, &node, start, number).await?;
        }
    }
    if has_keys && !by_arrows && must_be_left(&node) {
        leave_and_return(actor, &node).await?;
    }
    let held = |now: &Found| Held::Number { shown: now.value.clone(), number: now.number };
    read_back(actor, &node, async |now| Ok(verify(Asked::Number(value), &held(now)))).await
}

/// Ends the editing without Enter, which may accept a dialog. The focus comes back, or a later Enter would press
/// whatever follows the field.
async fn leave_and_return(actor: &Actor<'_>, node: &Found) -> Result<()> {
    let (node, _) = &focus::give(actor, node).await?;
    // Tab may lead into a list, which would select its first row.
    let has_left = match target::resting_place(node).filter(|_| node.profile.acting.focusing == Focusing::Request) {
        Some(button) => focus::move_without_pointer(actor, &button).await?,
        None => false,
    };
    if !has_left {
        press_named(actor, "Tab", &format!("set {}", node.label()), Purpose::Main).await?;
    }
    // The app may have answered with a dialog.
    if actor.desktop().window(node.window().id).await?.is_some_and(|window| window.focused)
        && actor.finder().reread(node).await?.is_some_and(|now| !now.is(State::Disabled))
    {
        focus::give(actor, node).await?;
    }
    Ok(())
}

/// The first press shows how long a step is.
async fn slide_by_keys(actor: &Actor<'_>, node: &Found, start: f64, goal: f64) -> Result<()> {
    if start == goal {
        return Ok(());
    }
    focus::give(actor, node).await?;
    let (up, down) = if node.role == Role::Slider { ("Right ", "Left ") } else { ("Up ", "Down ") };
    let (mut arrow, mut back) = if goal > start { (up, down) } else { (down, up) };
    let (description, position) = (format!("set {}", node.label()), |node: &Found| node.number.unwrap_or(start));
    let press = async |keys: &str| {
        press_named(actor, keys, &description, Purpose::Main).await?;
        outcome_of(actor, node, async |now| Ok(position(now) != start)).await
    };
    let mut moved = press(arrow).await?;
    // A slider may run from right to left.
    if node.role == Role::Slider && (position(&moved.node) - start) * (goal - start) <= 0.0 {
        (arrow, back) = (back, arrow);
        moved = press(&arrow.repeat(1 + usize::from(moved.is_as_asked()))).await?;
    }
    let step = (position(&moved.node) - start).abs();
    let steps = (goal - start).abs() / step;
    if moved.is_as_asked() && (steps - steps.round()).abs() > 0.01 {
        press_named(actor, back, &description, Purpose::Main).await?;
        let hint =
            format!("It moves in steps of {} from {}, where it is again.", number::plain(step), number::plain(start));
        return Err(Error::invalid(format!("{} cannot be {}", node.label(), number::plain(goal)), hint));
    }
    let presses = steps.round().min(MAX_ARROW_PRESSES) as usize;
    if moved.is_as_asked() && presses > 1 {
        press_named(actor, &arrow.repeat(presses - 1), &description, Purpose::Main).await?;
    }
    Ok(())
}
