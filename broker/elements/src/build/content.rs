//! An element's name and value, and what a source has to read to know them.

use std::collections::HashSet;

use aquarium_protocols::{
    Rect,
    element::{Details, State},
    role::Role,
};

use super::{Place, flatten::Branch, prose, values, views, vocabulary};
use crate::{
    Gap, Node, Presence, Scroller,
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
    let name = if prefers_label { clean_name(&raw.label, place.profile) } else { own };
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

fn node(raw: &RawNode, place: &Place) -> Node {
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

/// Makes an element of an object. Its children may supply its name or its value. `is_whole` says that what is out of
/// view was read too.
pub(super) fn branch(raw: &RawNode, place: &Place, children: Vec<Branch>, is_whole: bool) -> Branch {
    let (profile, role) = (place.profile, place.role);
    let mut branch = Branch::new(node(raw, place), raw, children);
    // A tab may hold its page, whose words are not its name.
    let holds_a_page = || role == Role::Tab && branch.descendants().any(|it| is_field(it.node.role));
    if branch.node.name.is_empty() && role.is_control() && !is_field(role) && !holds_a_page() {
        branch.node.name = inner_text(&branch);
    }
    // A holder of many controls listens on their behalf.
    let most = if place.ancestry.parent == RawRole::DocumentWeb { 0 } else { 4 };
    if branch.node.is_clickable && branch.descendants().filter(|it| it.node.is_interactive()).nth(most).is_some() {
        branch.node.is_clickable = false;
        branch.node.actions.clear();
    }
    if raw.role == RawRole::Filler && profile.reading.has_made_up_combos {
        values::make_combo(&mut branch);
    }
    let has_only_words =
        || branch.children.iter().all(|child| child.node.role == Role::Text && !child.node.is_clickable);
    if branch.node.name.is_empty() && branch.node.is_clickable && has_only_words() {
        branch.node.name = inner_text(&branch);
    }
    if role == Role::Textbox && branch.node.value.as_ref().is_some_and(|value| value.contains(EMBEDDED)) {
        let is_cut = |it: &Branch| it.node.gap.is_some() || it.node.own_text.as_ref().is_some_and(|own| own.is_cut);
        let is_cut = branch.descendants().any(is_cut);
        let whole =
            Text { text: prose::of_editor(raw, &branch), is_cut: is_cut || raw.text.iter().any(|it| it.is_cut) };
        branch.node.value = Some(start_of(&whole).into());
        branch.node.is_text_cut = whole.is_cut || start_of(&whole).len() < whole.text.len();
        branch.node.own_text = Some(whole);
        branch.node.has_text = false;
    }
    let has_parts = || raw.text.as_ref().is_some_and(|it| it.text.contains(EMBEDDED));
    if role == Role::Textbox && place.ancestry.in_page && profile.reading.has_text_runs && !has_parts() {
        values::drop_last_break(&mut branch.node);
    }
    if role == Role::Combobox {
        values::read_choice(&mut branch);
    }
    // A notebook that shows none of its tabs has not run out of room, and hides them on purpose.
    if role == Role::TabList
        && place.visible.is_some()
        && place.visible == place.bounds
        && branch.children.iter().all(|tab| tab.node.bounds.is_none())
        && !has_room_for_tabs(&branch)
    {
        branch.children.retain(|tab| tab.node.presence == Presence::InView);
    }
    let is_unseen = place.bounds.is_some() && place.visible.is_none() && branch.children.is_empty();
    if raw.role == RawRole::InternalFrame && place.ancestry.in_page && is_unseen {
        branch.node.gap = Some(Gap::UnseenFrame);
    }
    if role == Role::Button {
        drop_popups_words(&mut branch);
        drop_words_below_title(&mut branch);
    }
    // GTK 4.18 leaves out the tabs that do not fit, and shows arrows in their place.
    let has_arrows = || branch.children.iter().any(|it| it.node.role == Role::Button);
    let is_shown = |it: &Branch| it.node.presence == Presence::InView || it.node.flags.contains(Flags::SHOWING);
    let is_all_shown = || branch.children.iter().all(is_shown);
    if role == Role::TabList && profile.reading.lists_hidden_pages && is_whole && has_arrows() && is_all_shown() {
        branch.node.gap.get_or_insert(Gap::FarRows);
    }
    // Qt Quick makes only the tabs near those in view.
    let sticks_out = |tab: &Branch| tab.node.bounds.zip(place.bounds).is_some_and(|(tab, bar)| is_wider(tab, bar));
    if role == Role::TabList
        && profile.placement.row_cache.is_some()
        && is_whole
        && branch.children.iter().any(sticks_out)
    {
        branch.node.gap.get_or_insert(Gap::FarRows);
    }
    // The rows of a disabled list may each say that they are enabled.
    let has_rows = matches!(role, Role::List | Role::Listbox | Role::Table | Role::Tree);
    let is_holder = has_rows || (profile.reading.disables_only_holders && !role.is_control());
    if is_holder && !vocabulary::is_enabled(raw.flags) {
        branch.children.iter_mut().for_each(disable);
    } else if place.ancestry.in_page && !role.is_control() && !vocabulary::is_enabled(raw.flags) {
        branch.children.iter_mut().for_each(disable_unfocusable);
    }
    if role == Role::Group && profile.reading.reverses_grids {
        put_in_reading_order(&mut branch.children);
    }
    // The first cell of a table on a slide always says that it has the focus.
    if role == Role::Cell
        && profile.reading.has_spreadsheets
        && branch.children.iter().any(|it| it.node.role == Role::Paragraph)
    {
        branch.node.flags.remove(Flags::FOCUSED);
        branch.node.states.retain(|it| *it != State::Focused);
    }
    if role == Role::Cell {
        // The text around a link in it is not its value.
        branch.node.value.take_if(|_| has_parts() && !branch.node.name.is_empty());
        name_cell(&mut branch, profile);
    }
    if role == Role::Table && profile.placement.scrolled_rows_look_hidden {
        drop_covered_cells(&mut branch.children);
    }
    branch.node.opens_menu |= role.is_menu_item() && branch.children.iter().any(|child| child.node.role == Role::Menu);
    if raw.is_secret || (role == Role::Textbox && profile.reading.is_browser) {
        branch.children.clear();
    }
    branch.scrollers = scrollers_in(&branch, place);
    branch
}

/// Whether a notebook's page lies lower in it than a border would explain.
fn has_room_for_tabs(notebook: &Branch) -> bool {
    let page = notebook.descendants().find_map(|it| it.node.bounds);
    let lead = |(page, all): (Rect, Rect)| page.centre().y.saturating_sub(all.centre().y);
    page.zip(notebook.node.bounds).map(lead).is_some_and(|lead| lead > 10)
}

/// Whether a tab goes past either end of its bar by more than rounding would.
fn is_wider(tab: Rect, bar: Rect) -> bool {
    bar.x.saturating_sub(tab.x).max(tab.right().saturating_sub(bar.right())) > 2
}

fn disable(branch: &mut Branch) {
    let node = &mut branch.node;
    node.flags.remove(Flags::ENABLED | Flags::SENSITIVE | Flags::READ_ONLY);
    if node.role.is_control() && !node.is(State::Disabled) {
        node.states.push(State::Disabled);
    }
    branch.children.iter_mut().for_each(disable);
}

/// Firefox passes `aria-disabled` on only to what can take the focus.
fn disable_unfocusable(branch: &mut Branch) {
    match branch.node.role.is_control() {
        true if branch.node.flags.contains(Flags::FOCUSABLE) => {}
        true => disable(branch),
        false => branch.children.iter_mut().for_each(disable_unfocusable),
    }
}

/// A button that is named by its content also takes the words of the popup that it has opened.
fn drop_popups_words(button: &mut Branch) {
    let own_popup = button.node.popup;
    let is_popup = |child: &Branch| child.node.popup != own_popup;
    let Some(popup) = button.children.iter().position(is_popup) else { return };
    let first = button.children[popup].descendants().map(|it| &it.node.name).find(|name| !name.is_empty());
    let Some(at) = first.and_then(|first| button.node.name.find(&format!(" {first}"))) else { return };
    let whole = button.node.name.clone();
    for node in std::iter::once(&mut button.node).chain(button.children.iter_mut().map(|child| &mut child.node)) {
        if node.name == whole {
            node.name.truncate(at);
        }
    }
}

/// GTK 4.18 names an open expander after all that is in it.
fn drop_words_below_title(button: &mut Branch) {
    let is_expander = button.node.flags.contains(Flags::EXPANDED) && button.node.profile.reading.lists_hidden_pages;
    let title = button.descendants().find(|it| it.node.role.is_static_text()).map(|it| it.node.name.clone());
    if let Some(title) = title.filter(|title| is_expander && !title.is_empty() && button.node.name.starts_with(title)) {
        button.node.name = title;
    }
}

fn name_cell(cell: &mut Branch, profile: &Profile) {
    let node = &mut cell.node;
    if profile.reading.splits_cells {
        let parts = cell.children.extract_if(.., |part| !part.node.has_action("toggle"));
        let names: Vec<String> = parts.map(|part| part.node.name).filter(|name| !name.is_empty()).collect();
        if node.name.is_empty() {
            node.name = names.join(" ");
        }
    }
    let text = node.value.take().map(|value| clean_name(&value, profile)).filter(|text| *text != node.name);
    if node.name.is_empty() { node.name = text.unwrap_or_default() } else { node.value = text }
}

fn collect_texts(branch: &Branch, texts: &mut Vec<String>) {
    for child in &branch.children {
        let node = &child.node;
        let shows_the_choice = (branch.node.role == Role::Combobox && node.role == Role::Button)
            || (node.role == Role::Option && node.popup.is_none() && node.visible.is_some());
        if node.role.is_static_text() && !node.name.is_empty() {
            texts.push(node.name.clone());
        } else if !node.role.is_control() || shows_the_choice {
            collect_texts(child, texts);
        }
    }
}

pub(super) fn inner_text(branch: &Branch) -> String {
    let mut texts = Vec::new();
    collect_texts(branch, &mut texts);
    texts.join(" ")
}

/// A cell that a merged one covers has the bounds of that one, and a text of its own that is not drawn.
fn drop_covered_cells(cells: &mut Vec<Branch>) {
    let mut taken = HashSet::new();
    let mut is_free = |it: Rect| taken.insert((it.x, it.y, it.width, it.height));
    cells.retain(|it| it.node.role != Role::Cell || it.node.bounds.is_none_or(&mut is_free));
}

fn put_in_reading_order(children: &mut [Branch]) {
    let mut placed = children.iter().filter_map(|child| child.node.bounds);
    if let (Some(first), Some(last)) = (placed.next(), placed.next_back())
        && (first.y >= last.bottom() || (first.bottom() > last.y && first.x >= last.right()))
    {
        children.reverse();
    }
}

/// The scroll bars that belong to an object. A bar may be wrapped in a container, and may itself wrap its value.
fn scrollers_in(branch: &Branch, place: &Place) -> Vec<Scroller> {
    let wrapped = branch.children.iter().filter(|child| child.children.len() == 1).flat_map(|child| &child.children);
    let bars = branch.children.iter().chain(wrapped).filter(|child| child.node.role == Role::ScrollBar);
    let all = place.bounds.or((place.presence == Presence::InView).then_some(place.inner.holder));
    let frame = all.map(|all| bars.clone().filter_map(|bar| bar.node.bounds).fold(all, views::beside));
    let scroller = |bar: &Branch| Scroller {
        bar: bar.children.first().unwrap_or(bar).node.id.clone(),
        is_barless: false,
        is_vertical: bar.node.bounds.map_or(bar.node.flags.contains(Flags::VERTICAL), |it| it.height > it.width),
        viewport: place.visible.unwrap_or(place.inner.clip),
        frame,
        holder: branch.node.id.clone(),
        popup: place.popup,
    };
    let mut scrollers: Vec<Scroller> = bars.map(scroller).collect();
    let is_a_pane = branch.node.raw_role == RawRole::ScrollPane && place.profile.placement.recycles_rows;
    if is_a_pane && scrollers.iter().all(|it| !it.is_vertical) && is_overflowing(branch) {
        scrollers.push(Scroller {
            bar: branch.node.id.clone(),
            is_barless: true,
            is_vertical: true,
            ..scroller(branch)
        });
    }
    scrollers
}

/// Whether what a pane's list or viewport holds goes past its top or its bottom, by more than a border.
fn is_overflowing(pane: &Branch) -> bool {
    let Some(room) = pane.node.bounds.map(|it| it.grown_by(3)) else { return false };
    let content = pane.children.iter().flat_map(|it| &it.children).filter(|it| it.node.popup == pane.node.popup);
    content.filter_map(|it| it.node.bounds).any(|it| it.y < room.y || it.bottom() > room.bottom())
}
