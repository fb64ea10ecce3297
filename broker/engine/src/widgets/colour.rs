//! Setting a colour through the picker that a control opens, or that shows already.

use std::rc::Rc;

use aquarium_elements::{
    Found, Reach, Tree, select,
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{
    Code, Error, Point, Result, element::State, role::Role, selector::loose_name, text::quote_short, window::WindowId,
};

use super::{text::set_text, value::parse_switch};
use crate::{
    Actor, Delivered,
    actions::{
        Spot,
        keyboard::press_named,
        pointer::{self, click_on},
        scroll,
    },
    gate::Purpose,
    observe::check_for_a_question,
    ports::Stroke,
    time::{Attempt, Limit, durations::LIST_LAG},
};

/// Parts of the names of controls that open a picker.
const COLOUR_WORDS: &[&str] = &["color", "colour", "farbe", "couleur", "kleur", "kolor", "цвет", "色"];
/// A button with one of these does something to colours, and opens no picker.
const VERBS: &[&str] = &["reset", "clear", "remove", "delete", "default", "swap", "invert", "apply", "add ", "help"];
const CUSTOM_WORDS: &[&str] = &["custom", "benutzerdefiniert", "personnalis", "personaliz", "more colo"];
const ACCEPTING: &[&str] = &["ok", "select", "choose"];
/// Fewer things side by side are no palette.
const LEAST_SWATCHES: usize = 8;
const MAX_NAMED: usize = 20;
/// How far from a button's right edge its arrow is, in logical pixels.
const ARROW: f64 = 6.0;

/// The digits of `#rrggbb`.
fn hex_of(text: &str) -> Option<&str> {
    Some(text.trim().trim_start_matches('#')).filter(|it| it.len() == 6 && it.bytes().all(|it| it.is_ascii_hexdigit()))
}

fn has_any(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.to_lowercase().contains(word))
}

/// Whether `right` follows `left` on one line.
fn is_beside(left: &Found, right: &Found) -> bool {
    let pair = left.visible.zip(right.visible).filter(|_| left.parent == right.parent);
    pair.is_some_and(|(a, b)| a.right() <= b.x && (b.y..b.bottom()).contains(&a.centre().y))
}

/// The control to pick a colour with, if that is what setting an element to a value means. Only a button that is named
/// or labelled as one for a colour is ever pressed for that.
pub(super) fn control_for(node: &Found, value: &str) -> Option<Found> {
    let is_named_so = |it: &Found| has_any(&it.name, COLOUR_WORDS);
    let is_hex = value.trim().starts_with('#') && hex_of(value).is_some();
    let has_picker = || {
        node.descendants().any(|it| if is_hex { is_hex_field(&it) } else { is_swatch(&it) && it.role != Role::Radio })
    };
    let first_beside =
        |label: &Found| label.tree.all().filter(|it| is_beside(label, it)).min_by_key(|it| it.visible.map(|it| it.x));
    let is_labelled_so = |label: Found| {
        label.role == Role::Label
            && is_named_so(&label)
            && first_beside(&label).is_some_and(|it| it.index == node.index)
    };
    let is_button = |it: &Found| it.role == Role::Button && !has_any(&it.name, VERBS);
    match node.role {
        _ if value.trim().is_empty() || parse_switch(value).is_ok() => None,
        Role::Button if is_button(node) => {
            (is_named_so(node) || node.tree.all().any(is_labelled_so)).then(|| node.clone())
        }
        Role::Label if is_named_so(node) => first_beside(node).filter(is_button),
        Role::Group | Role::Tab if (is_hex || is_named_so(node)) && has_picker() => Some(node.clone()),
        Role::Group if is_named_so(node) && node.descendants().all(|it| it.role != Role::Radio) => node
            .descendants()
            .filter(|it| it.is_interactive())
            .min_by_key(|it| it.visible.map(|it| (it.y, it.x)))
            .filter(is_button),
        Role::List | Role::Listbox if is_hex && select::named(node.descendants(), value).is_empty() => {
            node.tree.all().any(|it| is_hex_field(&it)).then(|| node.clone())
        }
        _ => None,
    }
}

fn is_hex_field(node: &Found) -> bool {
    node.role == Role::Textbox
        && node.is_editable()
        && !node.is(State::Disabled)
        && node.value.as_deref().and_then(hex_of).is_some()
}

fn is_swatch(node: &Found) -> bool {
    let alike = || {
        node.parent.map_or(0, |it| node.tree.children(it).filter(|it| node.tree.nodes[*it].role == node.role).count())
    };
    (node.is_row() || matches!(node.role, Role::Radio | Role::Option))
        && !node.name.is_empty()
        && alike() >= LEAST_SWATCHES
}

/// The picker in the window in front: what is there that was not in `before`.
async fn await_picker(actor: &Actor<'_>, before: &Rc<Tree>, is_enough: fn(&Found) -> bool) -> Result<Vec<Found>> {
    let attempt = async || {
        let front = actor.desktop().named_or_focused(None).await?;
        let tree = actor.trees().ready(&front, Reach::InView).await?;
        let is_new = |it: &Found| before.find(&it.id).is_none_or(|old| old.visible.is_none());
        let new: Vec<Found> = tree.iter().flat_map(Tree::all).filter(is_new).collect();
        Ok(Attempt::done_if(new.iter().any(is_enough), new))
    };
    Ok(actor.clock().retry(Limit::lag(LIST_LAG, &before.window), attempt).await?.latest())
}

/// The rest of a split button would apply the last colour, so the click goes to its arrow.
async fn open(actor: &Actor<'_>, button: &Found) -> Result<Vec<Found>> {
    let button = scroll::reveal(actor, button).await?.unwrap_or(button.clone());
    let (before, own) = (button.tree.clone(), button.visible.unwrap_or_default());
    let is_its_arrow = |it: &Found| {
        it.role == Role::Button
            && it.is_toggle()
            && it.visible.is_some_and(|it| it.x.abs_diff(own.right()) <= 2 && it.y == own.y && it.width < it.height)
    };
    let spot = match before.all().find(is_its_arrow) {
        Some(arrow) => Spot::on(&arrow),
        None if button.ancestors().any(|it| it.role == Role::Toolbar) && own.width > own.height => {
            let x = own.right() - (ARROW * actor.desktop().screen().scale) as i32;
            Spot::InWindow(button.window().id, Point::new(x, own.centre().y))
        }
        None => Spot::on(&button),
    };
    Box::pin(pointer::stroke_and_finish(actor, &spot, "click", Stroke::LEFT_CLICK, Purpose::Main)).await?;
    await_picker(actor, &before, |it| is_swatch(it) || is_hex_field(it)).await
}

fn no_such_colour(control: &Found, swatches: &[&Found], colour: &str) -> Error {
    let names: Vec<&str> = swatches.iter().map(|it| &*it.name).collect();
    let (plain, shades): (Vec<&str>, Vec<&str>) = names.iter().partition(|it| !it.contains(' '));
    let some = [&plain[..plain.len().min(MAX_NAMED)], &shades[shades.len().saturating_sub(2)..]].concat().join(", ");
    let message = format!("the picker of {} has no colour {}", control.label(), quote_short(colour, 60));
    Error::new(Code::ElementNotFound, message, format!("Give #rrggbb, or a name such as these: {some}."))
        .with("options", names)
}

/// Returns the window that the picker is in.
async fn pick(actor: &Actor<'_>, control: &Found, mut picker: Vec<Found>, colour: &str) -> Result<WindowId> {
    let Some(hex) = hex_of(colour).filter(|_| colour.trim().starts_with('#')) else {
        let swatches: Vec<&Found> = picker.iter().filter(|it| is_swatch(it)).collect();
        let is_it = |it: &&Found| verify(Asked::Option(colour), &Held::Text(it.name.clone())) != Verdict::Different;
        let swatch = swatches
            .iter()
            .copied()
            .chain(picker.iter().filter(|it| it.role == Role::Button && it.popup.is_some()))
            .find(is_it);
        let swatch = swatch.ok_or_else(|| no_such_colour(control, &swatches, colour))?;
        return click_on(actor, swatch, Purpose::Main).await.map(|_| swatch.window().id);
    };
    let custom = picker.iter().rfind(|it| it.is_interactive() && has_any(&it.name, CUSTOM_WORDS)).cloned();
    if let Some(custom) = custom.filter(|_| !picker.iter().any(is_hex_field)) {
        click_on(actor, &custom, Purpose::Preparation).await?;
        picker = await_picker(actor, &custom.tree, is_hex_field).await?;
    }
    let field = picker.into_iter().find(is_hex_field).ok_or_else(|| {
        let message = format!("the picker of {} has no field for a code", control.label());
        Error::new(Code::ActionNotSupported, message, "Give the colour by the picker's name for it.")
    })?;
    let mark = if field.value.as_deref().is_some_and(|it| it.starts_with('#')) { "#" } else { "" };
    set_text(actor, field.clone(), &format!("{mark}{hex}")).await?;
    // A field may hand its colour on only as it is left.
    press_named(actor, "Tab", &format!("set {}", control.label()), Purpose::Main).await.map(|_| field.window().id)
}

/// Accepts a picker that is a window of its own. Any other window that has come up is a question.
async fn accept(actor: &Actor<'_>, control: &Found, picker: WindowId) -> Result<()> {
    let is_apart = picker != control.window().id && actor.desktop().window(picker).await?.is_some_and(|it| it.focused);
    if is_apart {
        let is_accepting = |it: &Found| it.role == Role::Button && ACCEPTING.contains(&&*loose_name(&it.name));
        match actor.trees().read(picker, Reach::InView).await?.and_then(|tree| tree.all().rfind(is_accepting)) {
            Some(button) => click_on(actor, &button, Purpose::Main).await?,
            None => press_named(actor, "Enter", &format!("set {}", control.label()), Purpose::Main).await?,
        };
    }
    check_for_a_question(actor, control).await
}

/// Closes a picker that is still open.
async fn give_up(actor: &Actor<'_>, control: &Found) -> Result<()> {
    let front = actor.desktop().named_or_focused(None).await?;
    let has_popup = front.popups.len() > control.window().popups.len();
    if has_popup || actor.reaction().new_dialog(control).await?.is_some() {
        press_named(actor, "Escape", "close the picker", Purpose::Preparation).await?;
    }
    Ok(())
}

/// No app tells which colour such a control then holds.
pub(super) async fn set_colour(actor: &Actor<'_>, control: Found, colour: &str) -> Result<(Found, Delivered)> {
    actor.desktop().check_input(&format!("the picker of {}", control.label()))?;
    let shows_already =
        control.role != Role::Button || (control.is_on() && control.tree.all().any(|it| is_hex_field(&it)));
    let picker = match control.ancestors().find(|it| matches!(it.role, Role::Tab | Role::Dialog | Role::Window)) {
        Some(page) if shows_already => control.descendants().chain(page.descendants()).collect(),
        _ => open(actor, &control).await?,
    };
    match pick(actor, &control, picker, colour).await {
        Ok(window) => actor.aside(accept(actor, &control, window)).await?,
        Err(error) => return actor.aside(give_up(actor, &control)).await.and(Err(error)),
    }
    Ok((actor.finder().reread(&control).await?.unwrap_or(control), Delivered::of(Verdict::Unknown)))
}
