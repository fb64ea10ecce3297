//! What a reviewer would find in a window. A check says nothing where it is not sure.

pub mod clipped;
pub mod tab_stops;

use std::rc::Rc;

use aquarium_protocols::{Rect, element::State, role::Role};
use aquarium_sight::Picture;

use crate::{Found, Presence, Tree, build::vocabulary::is_enabled, cover, raw::Flags, target};

/// In logical pixels: how far from a window's top corners its own buttons reach.
const TITLE_BAR: (f64, f64) = (150.0, 56.0);

/// Whether an element shows, in the part of its window that takes input.
pub fn shows(node: &Found) -> bool {
    let is_covered_by_bubble =
        |area: Rect| node.tree.bubble_at(area.centre(), None).is_some_and(|it| !it.is_or_contains(node));
    node.parent.is_some()
        && node.presence == Presence::InView
        && node.popup.is_none()
        && node.visible.is_some_and(|area| !is_covered_by_bubble(area))
        && !target::is_shrunk(node)
        // A page keeps it for screen readers.
        && node.bounds.is_some_and(|it| it.width.min(it.height) > 2)
        && target::modal_over(node).is_none()
}

/// A control that stands by itself: no row, no menu's item, and no part of another control.
pub fn is_lone_control(node: &Found) -> bool {
    let is_compound = |it: Found| matches!(it.role, Role::Combobox | Role::SpinButton | Role::Textbox | Role::Slider);
    let is_of_a_kind = node.role.is_checkable()
        || matches!(node.role, Role::Button | Role::Link | Role::Tab | Role::Textbox | Role::Combobox)
        || matches!(node.role, Role::Slider | Role::SpinButton);
    is_of_a_kind
        && !node.role.is_menu_item()
        && !node.ancestors().any(is_compound)
        && target::boxed_field(node).is_none()
}

/// Whether a button is where those of the window itself are, such as Close. The toolkit makes those, and not the app.
fn is_in_window_corner(node: &Found, scale: f64) -> bool {
    let (window, area) = (node.window().bounds, node.visible.unwrap_or_default());
    let is_near = |pixels: i32, most: f64| f64::from(pixels) <= most * scale;
    node.role == Role::Button
        && !node.is_in_page()
        && is_near(area.bottom() - window.y, TITLE_BAR.1)
        && is_near((area.right() - window.x).min(window.right() - area.x), TITLE_BAR.0)
}

/// An icon font's character says nothing when it is read aloud. A name that Aquarium takes from a label nearby, a
/// placeholder or a tooltip counts.
pub fn is_unnamed(node: &Found, scale: f64) -> bool {
    let is_private = |c: char| matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..);
    let says_nothing =
        |it: &Found| it.name.chars().chain(it.tooltip.chars()).all(|c| c.is_whitespace() || is_private(c));
    // An editor's document is named by its window, and a row's tick box by its row.
    let is_document = node.is_text_area() && node.visible.is_some_and(|it| it.area() * 3 > node.window().bounds.area());
    let is_in_row = node.role.is_checkable() && !node.is_in_page() && node.ancestors().any(|it| it.is_row());
    let names_it =
        |it: Found| (node.is_pressable() || node.role == Role::Tab || it.role == Role::Textbox) && !says_nothing(&it);
    let is_exempt = is_document
        || is_in_row
        || node.is(State::Readonly)
        || (is_in_window_corner(node, scale) && !node.flags.contains(Flags::FOCUSABLE));
    is_lone_control(node) && says_nothing(node) && !is_exempt && !node.descendants().any(names_it)
}

/// WCAG asks nothing of what is disabled.
pub fn is_active(node: &Found) -> bool {
    is_enabled(node.flags) && !node.ancestors().any(|it| it.is(State::Disabled))
}

/// The words that an element says it draws, unless they are those of an element inside it.
pub fn words_of(node: &Found) -> Option<&str> {
    let is_named_by_words = node.role.is_checkable() || node.is_pressable() || node.is_row() || node.is_cell();
    let has_inner = node.descendants().any(|it| it.role != Role::Image && !it.name.is_empty() && it.visible.is_some());
    let own = node.own_text.as_ref().map(|it| it.text.as_str()).filter(|it| !it.is_empty() && !it.contains('\u{fffc}'));
    let words = match node.role {
        Role::Textbox if !node.is_multi_line() => node.value.as_deref()?,
        _ if node.is_editable() => return None,
        Role::Tab => &node.name,
        // It has taken in the words that are in it.
        Role::Group if node.profile.reading.has_few_roles => &node.name,
        _ if has_inner => return None,
        Role::MenuItem | Role::Status => own.unwrap_or(&node.name),
        role if role.is_static_text() || is_named_by_words => own.unwrap_or(&node.name),
        _ => return None,
    };
    words.contains(char::is_alphanumeric).then_some(words)
}

/// Where an element's words are drawn, a line at a time.
pub fn inked_areas(node: &Found, words: &str, drawn: &[clipped::Line<'_>], picture: &Picture) -> Vec<Rect> {
    let Some(area) = node.visible.filter(|it| node.bounds == Some(*it)) else { return Vec::new() };
    let is_of_another = |at: Rect| node.descendants().any(|it| !it.name.is_empty() && it.shows_at(at.centre()));
    let inside: Vec<_> = drawn.iter().filter(|it| area.contains(it.bounds.centre())).collect();
    // Very faint words cannot be read, but are all that a label draws.
    if inside.is_empty() && node.role.is_static_text() {
        return Vec::from_iter(picture.ink(area).filter(|it| picture.has_detail(*it)));
    }
    inside
        .into_iter()
        .filter(|it| clipped::is_part_of(it.text, words) && (node.role == Role::Tab || !is_of_another(it.bounds)))
        .map(|it| it.bounds)
        .collect()
}

/// Whether a window that is made to show a page has nothing in one.
pub fn has_no_page(tree: &Rc<Tree>) -> bool {
    let has_page = tree.all().any(|it| it.is_in_page());
    !has_page && (tree.lacks_page() || tree.embedded.is_some_and(|it| it.reading.is_browser))
}

/// Rows never lie on their like, so where they seem to, a toolkit has misplaced one.
pub fn is_among_its_like(node: &Found) -> bool {
    let column = |it: Rect| (it.x, it.width);
    let is_next_row = |it: Rect| node.bounds.is_some_and(|own| column(own) == column(it) && own.y != it.y);
    cover::rivals(node).iter().all(|it| is_next_row(it.area)) && node.profile.placement.row_cache.is_some()
}

/// Whether a page could be scrolled to bring an element out from under a bar at its top or bottom.
pub fn may_scroll_clear(node: &Found) -> bool {
    let Some((view, area)) = node.page().and_then(|it| it.visible).zip(node.visible) else { return false };
    let all = || {
        node.tree.nodes.iter().filter_map(|it| it.bounds.filter(|_| it.parent.is_some() && it.role != Role::Document))
    };
    let (margin, is_in_page) = (view.height / 5, |it: &Rect| it.intersection(view).is_some());
    let is_scrolled = all().filter(is_in_page).any(|it| it.y < view.y);
    let goes_on = node.tree.out_of_view > 0 || all().filter(is_in_page).any(|it| it.bottom() > view.bottom());
    (is_scrolled && area.y < view.y + margin) || (goes_on && area.bottom() > view.bottom() - margin)
}
