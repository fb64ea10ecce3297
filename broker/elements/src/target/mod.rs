//! Choosing where on an element to press, and how to reach it.

mod identity;

use aquarium_protocols::{Point, Rect, element::State, role::Role, selector::loose_name, tools::input::Side};
pub use identity::{Identity, may_be_left_over};

use crate::{
    Found, Presence, blank,
    build::{labels::are_bars_reversed, vocabulary::plain_role},
    cover,
    raw::{Flags, RawRole},
    toolkit::Witness,
};

/// A control that is no larger than this is hidden from sight, and is operated through its label.
const MAX_HIDDEN_SIDE: i32 = 4;
/// In logical pixels. Bounds may take in this much that is not drawn.
const BORDER: f64 = 2.0;

/// What toolkits call the action that a click would set off.
pub const PRESSES: &[&str] = &["click", "press", "activate", "jump", "open", "tap"];
pub const TOGGLES: &[&str] = &["toggle", "check", "uncheck"];

/// Whether enough of an element shows to be worth clicking.
pub fn is_in_view(node: &Found) -> bool {
    let shows_enough = |(bounds, visible): (Rect, Rect)| {
        visible.height * 2 >= bounds.height.min(40) && visible.width * 2 >= bounds.width.min(40)
    };
    // Qt Quick would open the list with its words outside the window.
    let cuts_its_list = node.role == Role::Combobox
        && node.profile.placement.row_cache.is_some()
        && node.bounds.is_some_and(|it| it.x < node.window().bounds.x || it.right() > node.window().bounds.right());
    let is_sure_enough = node.bounds == node.visible || sure_part(node).is_some();
    let cut = |shown: Rect| cover::boxes_around(node).iter().fold(shown, |it, of| it.intersection(*of).unwrap_or(it));
    node.bounds.zip(node.visible.map(cut)).is_some_and(shows_enough) && is_sure_enough && !cuts_its_list
}

/// Whether its view cuts an element off: across its height, or else along its width.
pub fn is_cut(node: &Found, is_vertical: bool) -> bool {
    let length = |it: Rect| f64::from(if is_vertical { it.height } else { it.width });
    node.bounds.zip(node.visible).is_some_and(|(all, shown)| length(all) - length(shown) > BORDER * node.tree.scale)
}

/// Whether there is no need to scroll to an element. What is left of a row at an edge may lie under a scroll bar.
pub fn is_revealed(node: &Found) -> bool {
    let is_in_a_row =
        !node.is_of_browser() && !node.is_spreadsheet_cell() && node.self_and_ancestors().any(|it| it.is_row());
    // Its words may be all that is drawn of it, and may be at either end.
    let may_lack_words = |(all, shown): (Rect, Rect)| {
        node.profile.acting.witness == Witness::Pixels
            && shown.width < all.width * 2 / 3
            && all.width < node.window().bounds.width / 2
    };
    is_in_view(node)
        && !(is_in_a_row && (is_cut(node, true) || node.bounds.zip(node.visible).is_some_and(may_lack_words)))
}

/// Whether a page has shrunk a tick box or a radio button to nothing, to draw its own.
pub fn is_shrunk(node: &Found) -> bool {
    let is_tiny = |bounds: Rect| bounds.width.min(bounds.height) <= MAX_HIDDEN_SIDE;
    node.role.is_checkable() && node.is_in_page() && node.bounds.is_none_or(is_tiny)
}

/// Whether some words may be there only to name a control.
pub fn may_be_a_label(words: &Found) -> bool {
    let is_data = words.is_editable() || words.ancestors().any(|it| it.is_row());
    words.role.is_static_text() && !words.is_from_pixels() && !is_data
}

/// The label around or beside an element that has the element's name.
pub fn label_of(node: &Found) -> Option<Found> {
    let name = loose_name(&node.name);
    let siblings = node.parent.into_iter().flat_map(|parent| node.tree.children(parent));
    let beside = siblings.filter(|index| index.abs_diff(node.index) <= 2).map(|index| node.tree.at(index));
    let mut near = node.ancestors().take(2).chain(beside);
    near.find(|label| label.role == Role::Label && !name.is_empty() && loose_name(&label.name) == name)
}

const EXPANDER_WIDTH: i32 = 100;
const TITLE_HEIGHT: i32 = 20;
/// In logical pixels: about twice what a letter of ordinary text takes up.
const ROOM_OF_A_LETTER: f64 = 250.0;
/// A part of an element that nothing else claims is clicked if this many of it would fill the element.
const MAX_PARTS: i64 = 64;
/// A thinner part may be only the element's border.
const LEAST_FREE_SIDE: i32 = 8;

/// The part of an element that shows, and is the element's even if its position is as wrong as it may be.
pub fn sure_part(node: &Found) -> Option<Rect> {
    let (Rect { x, y, width, height }, doubt) = (node.visible?, node.doubt);
    Some(Rect::new(x + doubt.x, y + doubt.y, width - 2 * doubt.x, height - 2 * doubt.y)).filter(|it| !it.is_empty())
}

/// The key that takes the focus a step towards an element. `None` if a list comes next, which would select a row.
pub fn tab_towards(node: &Found) -> Option<String> {
    let from = node.tree.focused().unwrap_or(node.tree.root());
    let is_back = node.index < from.index;
    let holder = from.self_and_ancestors().find(|it| !it.is_row()).unwrap_or(from.clone());
    let mut way =
        node.tree.all().take(node.index.max(from.index)).skip(node.index.min(from.index) + 1).collect::<Vec<_>>();
    way.retain(|it| it.is_interactive() && !it.is_or_contains(node) && !it.contains(&from));
    way.retain(|it| !(from.is_row() && holder.contains(it)));
    let next = if is_back { way.last() } else { way.first() };
    if next.is_some_and(|it| it.is_row() && it.flags.contains(Flags::SELECTABLE) && !it.is(State::Selected)) {
        return None;
    }
    // With Ctrl, Tab leaves a text view or a list. It leaves any other pane that scrolls too, and skips what is in it.
    let leaves = from.is_text_area() || (from.is_row() && !holder.contains(node));
    Some(format!("{}{}Tab", if leaves { "ctrl+" } else { "" }, if is_back { "shift+" } else { "" }))
}

/// Whether Tab may pass through a list on its way to an element, or as it leaves it.
pub fn has_list_on_the_way(node: &Found) -> bool {
    let from = node.tree.focused().map_or(0, |it| it.index);
    let next = node.tree.all().skip(node.end).find(|it| it.is_interactive() || it.is_list());
    let mut way = node.tree.all().take(node.index.max(from)).skip(node.index.min(from)).chain(next);
    node.tree.out_of_view > 0 || way.any(|it| it.is_list() || it.is_row())
}

/// In a window with a list, the nearest control in view that can have the focus for a moment and do nothing with it.
pub fn resting_place(field: &Found) -> Option<Found> {
    let is_idle = |it: &Found| {
        matches!(it.role, Role::Button | Role::Checkbox | Role::Slider | Role::SpinButton | Role::Textbox)
            && it.flags.contains(Flags::FOCUSABLE)
            && !it.is(State::Disabled)
            && !it.ancestors().any(|above| above.is_row())
    };
    let others = field.tree.all().filter(|it| !it.is_or_contains(field) && !field.contains(it) && is_in_view(it));
    let nearest = others.filter(is_idle).min_by_key(|it| (it.is_editable(), it.index.abs_diff(field.index)));
    nearest.filter(|_| !field.is_of_browser() && field.tree.all().any(|it| it.is_list()))
}

/// An expander takes in its content, and the room beside its title.
fn is_expander(node: &Found) -> bool {
    let is_wide = node.bounds.is_some_and(|it| it.width > EXPANDER_WIDTH);
    node.role == Role::Button
        && node.flags.contains(Flags::EXPANDABLE)
        && !node.opens_menu
        && !node.is_of_browser()
        && is_wide
}

/// The first line of a tick box that holds a group of controls. Only its title responds.
pub fn title_of_group(node: &Found) -> Option<Rect> {
    let is_a_group =
        node.role == Role::Checkbox && !node.is_of_browser() && node.descendants().any(|it| it.is_interactive());
    let height = (f64::from(TITLE_HEIGHT) * node.tree.scale) as i32;
    node.bounds.filter(|_| is_a_group).map(|area| Rect { height, ..area })
}

/// The area of an element that responds only where something is drawn in it: an expander's first line, or a tick box
/// or a label that has been given more room than its words need. A label's words may be a link.
pub fn responds_where_drawn(node: &Found) -> Option<Rect> {
    let area = node.bounds?;
    let is_stretched = area.width / area.height.max(1) > node.name.chars().count() as i32 / 2 + 1;
    let is_a_box = matches!(node.role, Role::Checkbox | Role::Radio) && !node.is_of_browser();
    let is_a_label = node.role == Role::Label && !node.is_of_browser() && !node.is_from_pixels();
    let is_roomy = area.area() > (node.name.chars().count() as f64 * ROOM_OF_A_LETTER * node.tree.scale.powi(2)) as i64;
    is_expander(node)
        .then_some(Rect { height: area.height.min(TITLE_HEIGHT), ..area })
        .or(((is_a_box && is_stretched) || (is_a_label && is_roomy && !node.ancestors().any(|it| it.is_interactive())))
            .then_some(area))
}

/// Whether a person could reach an element that scrolling has not brought into view: by a bar's arrows, in an open menu,
/// or in plain sight. GTK 3 takes what is in an overlay or a split pane for scrolled away once anything around it is.
pub fn is_offered_unseen(node: &Found) -> bool {
    let is_in_a_bar = node.ancestors().take(2).any(|above| matches!(above.role, Role::TabList | Role::Toolbar));
    let is_in_a_menu = node.role.is_menu_item() && node.popup.is_some();
    let is_said_to_be_away = node.bounds.is_none() || (node.presence == Presence::ScrolledAway && !node.is_row());
    let is_unplaced = is_said_to_be_away && !node.scrollers.is_empty() && !node.profile.reading.lists_hidden_pages;
    node.presence != Presence::InClosedMenu && !node.is_in_page() && (is_in_a_bar || is_in_a_menu || is_unplaced)
}

/// Whether input may go to something that the app draws by itself, and so may be polled for. `receiver` is what has the
/// pointer or the focus.
pub fn may_poll(receiver: Option<&Found>) -> bool {
    receiver.is_none_or(|it| it.is_from_pixels() || it.parent.is_none() || it.role == Role::Canvas)
}

/// Whether a click on something inside an element goes to that, and not to the element.
fn takes_its_own_clicks(inner: &Found, outer: &Found) -> bool {
    let is_nested_row = inner.is_row() && inner.role == outer.role && inner.name != outer.name;
    inner.is_pressable() || inner.is_clickable || is_nested_row || (inner.role.is_checkable() && outer.is_row())
}

/// The points to try on an element, best first: a page's element may fill only a part of its rectangle. A wide one
/// has its first points outside `avoid`.
pub fn points_on(node: &Found, avoid: Option<Rect>) -> Vec<Point> {
    let Some(whole) = sure_part(node) else { return Vec::new() };
    let mut area = whole;
    if is_shrunk(node) {
        // Its label has no element of its own, and usually starts where the element is.
        let steps = [(12, 8), (32, 8), (64, 10), (12, 16), (-16, 8), (32, 24)];
        return steps.into_iter().map(|(x, y)| area.origin().plus(Point::new(x, y))).chain([area.centre()]).collect();
    }
    if matches!(node.role, Role::Checkbox | Role::Radio) {
        // The box is usually at the left.
        area.width = area.width.min(area.height * 2);
    }
    if node.role == Role::SpinButton && node.is_in_page() && area.width < 5 * area.height {
        // Its arrows have no elements, and may reach the middle. They may be at either end, and stop short of its border.
        (area.width, area.height) = ((area.width / 3).max(1), area.height.min((3.0 * node.tree.scale) as i32));
    } else if node.role == Role::SpinButton && area.width < 5 * area.height {
        // GTK's are side by side, and reach past the middle.
        area.x += if are_bars_reversed(&node.tree.nodes) { area.width / 4 } else { 0 };
        area.width -= area.width / 4;
    }
    if node.role == Role::ColumnHeader && !node.is_in_page() {
        // An app may put a field for a filter below the title.
        area.height = area.height.min((f64::from(TITLE_HEIGHT) * node.tree.scale) as i32);
    }
    if is_expander(node) {
        (area.width, area.height) = (TITLE_HEIGHT, area.height.min(TITLE_HEIGHT));
    }
    if node.role == Role::ListItem && node.profile.placement.rows_include_headings && area.width > 3 * area.height {
        area = Rect { y: area.y + area.height / 2, height: area.height - area.height / 2, ..area };
    }
    if node.role == Role::Link && node.is_in_page() {
        // The middle of a link that wraps lies between its two lines.
        area.height -= area.height / 4;
    }
    let at = |(x, y): (i32, i32)| area.origin().plus(Point::new(area.width * x / 8, area.height * y / 8));
    let mut points: Vec<Point> =
        [(4, 4), (2, 4), (6, 4), (4, 2), (4, 6), (1, 1), (7, 1), (1, 7), (7, 7)].map(at).into();
    if node.is_in_page() && area.width > 16 && whole.height > 16 {
        // Text that wraps ends its first line at the top right, and starts its last at the bottom left.
        points.extend([Point::new(area.right() - 6, area.y + 8), Point::new(area.x + 6, whole.bottom() - 8)]);
    }
    if let Some(avoid) = avoid.filter(|avoid| avoid.contains(points[0])) {
        // Further out, an element may have a part that it does not describe, such as a tab's cross.
        let aside = [avoid.right(), avoid.x - 1].map(|x| Point::new(x, points[0].y));
        let middle = area.centre().x;
        points.splice(0..0, aside.into_iter().filter(|point| (point.x - middle).abs() * 10 <= area.width));
    }
    let inner = node.descendants().filter(|it| takes_its_own_clicks(it, node)).filter_map(|it| it.visible);
    let mut taken: Vec<Rect> = inner.chain(cover::unseen_bars(node)).collect();
    let rivals: Vec<Rect> = cover::rivals(node).into_iter().map(|rival| rival.area).collect();
    let has_room = |taken: &[Rect]| {
        let free = blank::free_areas(whole, taken.iter().copied(), MAX_PARTS);
        free.iter().any(|part| part.width.min(part.height) >= LEAST_FREE_SIDE)
    };
    // A page's rival may be cut off by its box. The hit test settles that, and does not tell what is inside from the rest.
    if !node.is_in_page() || taken.is_empty() || has_room(&[&taken[..], &rivals].concat()) {
        taken.extend(rivals);
    }
    let is_free = |point: &Point| !taken.iter().any(|it| it.contains(*point));
    // A neighbour may take clicks in a padding that its bounds leave out, so the middle of what is free is safest.
    if !points.iter().all(is_free) {
        let is_box = matches!(node.role, Role::Checkbox | Role::Radio);
        let room = if is_box && !points.iter().any(is_free) { whole } else { area };
        let mut free = blank::free_areas(room, taken.iter().copied(), MAX_PARTS);
        free.retain(|part| part.width.min(part.height) >= LEAST_FREE_SIDE);
        // What is inside a tree's row is indented, and lies below the row's own words.
        free.sort_by_key(|part| (node.role == Role::TreeItem && part.width < area.width, -part.area()));
        points.splice(0..0, free.into_iter().map(Rect::centre));
    }
    if points.iter().any(is_free) {
        points.retain(is_free);
    }
    points
}

/// The one tick box in the row that an element is, or is a part of.
pub fn tick_box_in_row(node: &Found) -> Option<Found> {
    let is_box =
        |it: &Found| matches!(it.role, Role::Checkbox | Role::Switch) || (it.role == Role::Cell && has_tick_box(it));
    let only = |mut boxes: Vec<Found>| if boxes.len() == 1 { boxes.pop() } else { None };
    let is_level = |it: &Found| {
        it.visible.zip(node.visible).is_some_and(|(it, own)| (own.y..own.bottom()).contains(&it.centre().y))
    };
    // Outside a row, a box that has words of its own stands for those.
    let in_its_line = |holder: Found| {
        let is_the_rows = |it: &Found| holder.is_row() || it.is_row() || it.name.is_empty() || it.name == node.name;
        only(holder.descendants().filter(is_box).filter(is_level).filter(is_the_rows).collect())
    };
    let reach = if node.ancestors().next().is_some_and(|it| it.is_list()) { 1 } else { 2 };
    only(node.descendants().filter(is_box).collect()).or_else(|| node.ancestors().take(reach).find_map(in_its_line))
}

pub fn has_pressing_action(node: &Found) -> bool {
    TOGGLES.iter().chain(PRESSES).any(|name| node.has_action(name))
}

/// The boxes of a date or time field, one for each part.
pub fn boxes_of(field: &Found) -> Vec<Found> {
    field.descendants().filter(|it| matches!(it.role, Role::SpinButton | Role::Textbox)).collect()
}

/// A page's date or time field. `node` may be the field's label, or one of its boxes.
pub fn boxed_field(node: &Found) -> Option<Found> {
    let is_field = |it: &Found| {
        let is_one = it.raw_role == RawRole::DateEditor || (plain_role(it.raw_role) == Role::Group && it.is_editable());
        is_one && it.is_in_page() && boxes_of(it).len() > 1
    };
    let inside = node.descendants().filter(|_| node.role == Role::Label);
    node.self_and_ancestors().take(2).chain(inside).find(is_field)
}

pub fn has_tick_box(cell: &Found) -> bool {
    let by_action = cell.has_action("toggle") && !cell.profile.acting.toggle_selects;
    by_action || cell.is_on() || cell.flags.contains(Flags::CHECKABLE)
}

/// The point of a row that lies some eighths of its length from its middle, towards the row before it or after it.
pub fn point_towards(node: &Found, side: Side, eighths: i32) -> Option<Point> {
    let area = node.visible?;
    let siblings = node.parent.into_iter().flat_map(|parent| node.tree.children(parent)).map(|at| &node.tree.nodes[at]);
    let mut alike = siblings.filter(|it| it.role == node.role && it.id != node.id).filter_map(|it| it.visible);
    let is_in_a_line = node.role != Role::Cell && alike.any(|it| (area.y..area.bottom()).contains(&it.centre().y));
    let eighths = if side == Side::Before { -eighths } else { eighths };
    Some(area.centre().plus(match is_in_a_line {
        true => Point::new(area.width * eighths / 8, 0),
        false => Point::new(0, area.height * eighths / 8),
    }))
}

/// The modal dialog within the element's own window that keeps input from it.
pub fn modal_over(node: &Found) -> Option<Found> {
    // Firefox does not call a page's own alert or question modal. It is the only dialog that it lays on the page.
    let page = node.page().and_then(|page| page.visible);
    let is_prompt = |it: &Found| {
        let is_on_the_page = page.zip(it.visible).is_some_and(|(page, area)| page.encloses(area));
        is_on_the_page
            && it.role == Role::Dialog
            && !it.is_in_page()
            && it.popup.is_none()
            && !it.tree.bubbles.contains(&it.index)
    };
    let mut dialogs = node.tree.all().filter(|it| matches!(it.role, Role::Dialog | Role::Alert));
    let topmost = dialogs.rfind(|it| it.is(State::Modal) || is_prompt(it))?;
    (topmost.visible.is_some() && !topmost.is_or_contains(node)).then_some(topmost)
}
