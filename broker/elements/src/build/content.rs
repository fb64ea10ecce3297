//! An element's name and value, and what a source has to read to know them.

use aquarium_protocols::{
    element::{Details, State},
    role::Role,
};

use super::{Place, values, vocabulary};
use crate::{
    Gap, Node, Presence,
    raw::{Flags, Interfaces, RawNode, RawRole, Text},
    toolkit::{ChoiceLookup, Profile},
};

/// A tree holds this much of a text. The rest is read from the element when it is needed.
pub const MAX_VALUE_CHARS: usize = 2000;
/// Stands in a text for a child that has text of its own.
pub(crate) const EMBEDDED: char = '\u{fffc}';
const PASSWORD_WORDS: &[&str] =
    &["password", "passphrase", "passwort", "mot de passe", "contraseña", "пароль", "密码", "密碼"];

/// What to read of an object, once its name is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Nothing,
    Text,
    Number,
    Maximum,
    Choice,
}

pub fn clean_name(name: &str, profile: &Profile) -> String {
    (profile.reading.clean_name)(name.replace(['\u{feff}', EMBEDDED], "").trim()).into()
}

/// `Save As`, from `Save &As`. Two marks stand for one, and one before a space for itself.
pub fn without_access_key(name: &str, mark: char) -> String {
    let (mut plain, mut rest) = (String::new(), name.chars().peekable());
    while let Some(c) = rest.next() {
        plain.push(if c == mark { rest.next_if(|next| !next.is_whitespace()).unwrap_or(c) } else { c });
    }
    plain
}

pub(crate) fn is_field(role: Role) -> bool {
    matches!(role, Role::Textbox | Role::Combobox | Role::Slider | Role::SpinButton | Role::ProgressBar | Role::Listbox)
}

pub fn needs_label(place: &Place) -> bool {
    is_field(place.role) && !place.ancestry.in_page
}

/// Whether an object has nothing to go by but the text of the object that labels it.
pub fn needs_labels_text(raw: &RawNode, place: &Place) -> bool {
    let is_unnamed = clean_name(&raw.name, place.profile).is_empty();
    (place.role.is_menu_item() && !place.ancestry.in_page && is_unnamed)
        || (is_field(place.role) && place.profile.reading.names_include_values)
}

/// Whether a field may show dots, and give its text away all the same.
pub fn may_show_dots(raw: &RawNode, place: &Place) -> bool {
    place.role == Role::Textbox && place.profile.reading.leaks_passwords && raw.interfaces.contains(Interfaces::TEXT)
}

/// Whether a page may have made a control of an object with this role.
pub fn may_be_clickable(role: Role) -> bool {
    matches!(role, Role::Generic | Role::Group | Role::Heading | Role::Image | Role::Paragraph | Role::Text)
}

fn is_clickable(raw: &RawNode, place: &Place) -> bool {
    let is_large =
        || place.bounds.is_none_or(|bounds| bounds.area() * 2 > place.inner.clip.area() && bounds.height > 200);
    let responds = raw.actions.iter().any(|action| action == "click") || raw.flags.contains(Flags::FOCUSABLE);
    place.ancestry.in_page && may_be_clickable(place.role) && responds && !is_date_field(raw) && !is_large()
}

fn is_date_field(raw: &RawNode) -> bool {
    raw.role == RawRole::DateEditor
}

fn takes_hint(raw: &RawNode, place: &Place) -> bool {
    (place.role.is_control() && !matches!(place.role, Role::Cell | Role::ListItem)) || is_clickable(raw, place)
}

pub fn needs_hint(raw: &RawNode, place: &Place) -> bool {
    hint_of_stop_button(raw, place).is_some() || (takes_hint(raw, place) && name(raw, place).is_empty())
}

/// Whether a control has nothing to go by, once its own hint is known.
pub fn needs_outer_hint(raw: &RawNode, place: &Place) -> bool {
    place.profile.reading.boxes_hold_tooltips && !place.role.is_menu_item() && needs_hint(raw, place)
}

/// The hint that this object has if it is the browser's own button to stop loading.
fn hint_of_stop_button(raw: &RawNode, place: &Place) -> Option<&'static str> {
    let (name, hint) = place.profile.reading.stop_button?;
    let can_be_pressed = raw.role == RawRole::Button && raw.flags.contains(Flags::ENABLED | Flags::SHOWING);
    (can_be_pressed && !place.ancestry.in_page && raw.name == name).then_some(hint)
}

pub(super) fn is_stop_button(raw: &RawNode, place: &Place) -> bool {
    hint_of_stop_button(raw, place).is_some_and(|hint| raw.hint.starts_with(hint))
}

pub(super) fn own_name(raw: &RawNode, place: &Place) -> String {
    let mut name = (place.profile.reading.without_markup)(clean_name(&raw.name, place.profile));
    if let Some(mark) = place.profile.reading.access_key_mark.filter(|_| place.role.is_menu_item()) {
        name = without_access_key(&name, mark);
    }
    match place.role {
        Role::Label if place.ancestry.in_page && place.profile.reading.labels_repeat_values => String::new(),
        Role::Tab if place.profile.reading.stock_tab_name == Some(&name) => String::new(),
        role if role.is_menu_item() && !place.ancestry.in_page => {
            (place.profile.reading.clean_menu_item_name)(&name).into()
        }
        _ => name,
    }
}

pub(super) fn is_named_after_choice(place: &Place) -> bool {
    place.role == Role::Combobox && place.profile.reading.names_combo_after_choice
}

fn name(raw: &RawNode, place: &Place) -> String {
    let own = own_name(raw, place);
    let includes_value = place.profile.reading.names_include_values && raw.label.contains(EMBEDDED);
    let prefers_label = !raw.label.is_empty() && (own.is_empty() || includes_value || is_named_after_choice(place));
    let name =
        if prefers_label { (place.profile.reading.without_markup)(clean_name(&raw.label, place.profile)) } else { own };
    if name.is_empty() && takes_hint(raw, place) { clean_name(&raw.hint, place.profile) } else { name }
}

/// Whether the app itself draws dots for the text.
pub fn hides_its_text(role: RawRole, actions: &[String], profile: &Profile) -> bool {
    role == RawRole::PasswordText || actions.iter().any(|action| Some(&**action) == profile.reading.password_action)
}

pub fn is_password(raw: &RawNode, place: &Place) -> bool {
    let is_named_so = || {
        let name = name(raw, place).to_lowercase();
        PASSWORD_WORDS.iter().any(|word| name.contains(word))
    };
    place.role == Role::Textbox
        && (hides_its_text(raw.role, &raw.actions, place.profile)
            || (place.profile.reading.leaks_passwords && is_named_so()))
}

/// Whether an object with no name is named by its text.
fn is_named_by_text(raw: &RawNode, place: &Place) -> bool {
    let holds_text = place.role.is_static_text()
        || matches!(place.role, Role::Generic | Role::ListItem | Role::Status | Role::Alert)
        || (place.ancestry.in_page && matches!(place.role, Role::Region | Role::Article));
    let has_runs = place.ancestry.in_page && place.profile.reading.has_text_runs;
    holds_text && !has_runs && name(raw, place).is_empty()
}

pub fn needed(raw: &RawNode, place: &Place) -> Content {
    let has_text = raw.interfaces.contains(Interfaces::TEXT);
    let has_value = raw.interfaces.contains(Interfaces::VALUE);
    match place.role {
        _ if raw.is_secret => Content::Nothing,
        Role::Textbox | Role::Terminal | Role::Cell if has_text => Content::Text,
        Role::Slider | Role::SpinButton | Role::ProgressBar if has_value => Content::Number,
        Role::Combobox if place.profile.reading.choice_lookup != ChoiceLookup::Name => Content::Choice,
        _ if has_value && place.profile.placement.recycles_rows && is_scroll_bar_part(place) => Content::Maximum,
        _ if has_text && is_named_by_text(raw, place) => Content::Text,
        _ => Content::Nothing,
    }
}

/// Whether an object that has no use for its text otherwise may draw words that its name lacks.
pub fn may_draw_other_words(raw: &RawNode, place: &Place) -> bool {
    let is_in_page = place.ancestry.in_page || raw.role == RawRole::DocumentWeb;
    let may = match is_in_page {
        // A button has no children there.
        true if place.profile.reading.has_text_runs => {
            place.role.is_control() && !matches!(place.role, Role::Link | Role::ListItem)
        }
        true => true,
        false => place.role.is_static_text(),
    };
    may && raw.interfaces.contains(Interfaces::TEXT) && !raw.is_secret
}

/// As much of a text as a name or a value holds.
pub(super) fn start_of(text: &Text) -> &str {
    text.text.char_indices().nth(MAX_VALUE_CHARS).map_or(&text.text, |(end, _)| &text.text[..end])
}

fn is_scroll_bar_part(place: &Place) -> bool {
    place.role == Role::ScrollBar || place.ancestry.parent == RawRole::ScrollBar
}

pub(super) fn node(raw: &RawNode, place: &Place) -> Node {
    let role = vocabulary::narrowed(place.role, &raw.aria_role);
    let mut states = vocabulary::states(raw.role, role, raw.flags, place.profile);
    if place.presence != Presence::InView {
        states.push(State::Offscreen);
    }
    if raw.is_secret {
        states.push(State::Password);
    }
    let has_popup = raw.flags.contains(Flags::HAS_POPUP) && place.role != Role::Textbox;
    let is_loading = raw.role == RawRole::DocumentWeb && raw.flags.contains(Flags::BUSY) && place.visible.is_some();
    let (value, number) = values::of(raw, place);
    let is_text_cut = needed(raw, place) == Content::Text
        && raw.text.as_ref().is_some_and(|text| text.is_cut || start_of(text).len() < text.text.len());
    let mut node = Node {
        id: raw.id.clone(),
        profile: place.profile,
        doubt: place.doubt,
        role,
        raw_role: raw.role,
        flags: raw.flags,
        name: name(raw, place),
        raw_name: raw.name.clone(),
        value,
        number,
        own_text: raw.text.as_ref().map(|it| Text { text: it.text.replace(EMBEDDED, ""), is_cut: it.is_cut }),
        prose: None,
        phrases: Vec::new(),
        markup: None,
        placeholder: raw.attributes.tag.as_ref().map(|tag| tag.placeholder.clone()).unwrap_or_default(),
        tooltip: clean_name(&raw.outer_hint, place.profile),
        display: raw.attributes.display,
        row_number: if role == Role::Row { raw.attributes.row_index } else { raw.attributes.position },
        is_unlisted: false,
        states,
        actions: raw.actions.clone(),
        details: Details { id: (place.profile.reading.clean_id)(&raw.details.id).into(), ..raw.details.clone() },
        bounds: place.bounds,
        visible: place.visible,
        reported: place.reported,
        popup: place.popup,
        presence: place.presence,
        has_text: raw.interfaces.contains(Interfaces::TEXT) && !raw.is_secret,
        has_editable_text: raw.interfaces.contains(Interfaces::EDITABLE_TEXT),
        is_table: raw.interfaces.contains(Interfaces::TABLE),
        is_clickable: is_clickable(raw, place),
        far_row: raw.far_row,
        is_text_cut,
        opens_menu: has_popup || (raw.role == RawRole::Menu && place.role == Role::MenuItem),
        is_for_search: raw.attributes.is_for_search,
        holds_focus: false,
        gap: if is_loading { Some(Gap::Loading) } else { raw.gap },
        scrollers: Vec::new(),
        parent: None,
        end: 0,
        span: 0..0,
    };
    // A tooltip may go on to explain its control.
    node.phrases.extend(raw.hint.split_once(". ").filter(|_| node.name == raw.hint).map(|(first, _)| first.into()));
    if node.is_clickable && node.actions.is_empty() {
        node.actions.push("focus".into());
    }
    if let Some(text) = &raw.text
        && is_named_by_text(raw, place)
    {
        node.name = clean_name(start_of(text), place.profile);
        if node.role == Role::Generic && !node.name.is_empty() {
            node.role = Role::Text;
        }
    }
    node
}
