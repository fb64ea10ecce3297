//! Words that were read from a window's pixels, as a tree like any other.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    rc::Rc,
};

use aquarium_protocols::{
    Point, Rect,
    element::{Details, State},
    role::Role,
    selector::loose_name,
    window::WindowInfo,
};
use aquarium_sight::{Phrase, Picture, fields};

use crate::{
    Found, Gap, Node, NodeId, Presence, Reach, Tree,
    raw::{Display, Flags, RawRole},
    toolkit, words,
};

const MAX_WRAPPED_LINES: usize = 6;

const ID_START: &str = "pixels:";
/// Words that end this near a popup may go on beneath it.
const POPUP_MARGIN: i32 = 4;

impl NodeId {
    pub fn is_from_pixels(&self) -> bool {
        self.0.starts_with(ID_START)
    }
}

fn node(id: String, role: Role, name: &str, bounds: Rect, end: usize) -> Node {
    Node {
        id: NodeId(format!("{ID_START}{id}").into()),
        profile: toolkit::named("unknown"),
        role,
        raw_role: RawRole::default(),
        flags: Flags::empty(),
        name: name.into(),
        raw_name: name.into(),
        value: None,
        number: None,
        own_text: None,
        prose: None,
        tooltip: String::new(),
        phrases: Vec::new(),
        markup: None,
        placeholder: String::new(),
        display: Display::Unknown,
        row_number: None,
        is_unlisted: false,
        states: vec![State::FromPixels],
        actions: Vec::new(),
        details: Details::default(),
        bounds: Some(bounds),
        doubt: Point::default(),
        visible: Some(bounds),
        reported: None,
        popup: None,
        presence: Presence::InView,
        has_text: false,
        has_editable_text: false,
        is_table: false,
        is_clickable: false,
        far_row: None,
        is_text_cut: false,
        opens_menu: false,
        is_for_search: false,
        holds_focus: false,
        gap: None,
        scrollers: Vec::new(),
        parent: None,
        end,
        span: 0..0,
    }
}

/// `phrases` are in reading order. `gap` says why they may not be all.
pub fn tree(window: &WindowInfo, picture: &Picture, phrases: &[Phrase], gap: Option<Gap>) -> Tree {
    let mut nodes = vec![Node { gap, ..node(window.id.to_string(), Role::Window, &window.title, window.bounds, 0) }];
    for (index, Phrase { text, bounds, confidence }) in phrases.iter().enumerate() {
        let mut popups = window.popups.iter().map(|popup| popup.bounds);
        let popup = popups.rfind(|popup| popup.grown_by(POPUP_MARGIN).intersection(*bounds).is_some());
        if popup.is_some_and(|popup| !popup.encloses(*bounds)) {
            continue;
        }
        // The first words of its line tell one row's "Delete" from the one that scrolls into its place.
        let is_level = |it: &&Phrase| (it.bounds.y..it.bounds.bottom()).contains(&bounds.centre().y);
        let first = phrases[..index].iter().rev().take_while(is_level).last().filter(|_| popup.is_none());
        let place = bounds.origin().minus(window.bounds.origin());
        let all = (text, first.map(|it| &it.text), place.x, place.y);
        let id = format!("{}:{:x}", window.id, BuildHasherDefault::<DefaultHasher>::default().hash_one(all));
        let details = Details { confidence: Some(*confidence), ..Details::default() };
        let is_on_button = popup.is_none() && *text != window.title && fields::is_on_button(picture, *bounds);
        let raw_role = if is_on_button { RawRole::Button } else { RawRole::default() };
        nodes.push(Node {
            details,
            raw_role,
            popup,
            parent: Some(0),
            ..node(id, Role::Text, text, *bounds, nodes.len() + 1)
        });
    }
    nodes[0].end = nodes.len();
    let profile = nodes[0].profile;
    let (embedded, bubbles, panes) = Default::default();
    Tree {
        window: window.clone(),
        profile,
        embedded,
        reach: Reach::Everything,
        nodes,
        bubbles,
        panes,
        scale: 1.0,
        out_of_view: 0,
    }
}

/// The window's text, with a line for each on the screen.
pub fn text(tree: &Tree) -> String {
    let phrase =
        |it: &Node| Some(Phrase { text: it.name.clone(), bounds: it.bounds?, confidence: it.details.confidence? });
    aquarium_sight::layout::text(&tree.nodes.iter().filter_map(phrase).collect::<Vec<_>>())
}

/// What a small picture reads as. A sign that says something of the words after it is none.
fn is_a_mark(word: &str) -> bool {
    word.chars().count() == 1 && !word.contains(|c: char| c.is_alphanumeric() || "+-−<>$€£¥#".contains(c))
}

/// Whether drawn words are a name. How wide a space is does not show, and the ring that marks the focus or the arrow
/// of a tree's row may read as a stray mark at either end, as may a tick box.
pub fn reads_as(words: &str, name: &str) -> bool {
    let bare = |text: &str| loose_name(text.trim_matches(|c| "'\"|!~/\\{}[] ".contains(c))).replace(' ', "");
    let after_a_box =
        words.split_once(' ').filter(|(first, _)| ["m", "v", "w", "y"].contains(first) || is_a_mark(first));
    [Some(words), after_a_box.map(|it| it.1)].into_iter().flatten().any(|it| bare(it) == bare(name))
        && bare(name).chars().count() > 2
}

/// Whether some words are the first line of a name that goes on below them, as under an icon.
pub(crate) fn wraps_as(first: &Found, name: &str) -> bool {
    let line_below = |line: &Found| {
        let above = line.bounds?;
        let follows = |it: Rect| it.centre().y > above.bottom() && it.y < above.bottom() + above.height;
        let is_lined_up =
            |it: Rect| it.x.abs_diff(above.x).min(it.centre().x.abs_diff(above.centre().x)) <= above.height as u32;
        line.tree
            .all()
            .skip(1)
            .find(|it| it.is_from_pixels() && it.bounds.is_some_and(|it| follows(it) && is_lined_up(it)))
    };
    let lines =
        std::iter::successors(Some(first.clone()).filter(|it| it.is_from_pixels() && it.parent.is_some()), line_below);
    let mut words = String::new();
    lines.take(MAX_WRAPPED_LINES).any(|line| {
        words += &line.name;
        reads_as(&words, name)
    })
}

/// The words that have `part`, or the window if it runs over several. How wide a space is does not show.
pub fn with_text(tree: &Rc<Tree>, part: &str) -> Option<Found> {
    let found = tree.all().rfind(|it| it.parent.is_some() && words::contains(&it.name, part));
    found.or_else(|| words::contains(&text(tree), part).then(|| tree.root()))
}

#[cfg(test)]
mod tests {
    use aquarium_protocols::window::{Popup, WindowId, WindowState};

    use super::*;
    use crate::target::Identity;

    fn shown(corner: i32, popups: &[Rect], rows: &[&str]) -> Rc<Tree> {
        let window = WindowInfo {
            id: WindowId(1),
            title: "Mail".into(),
            app_id: String::new(),
            pid: None,
            bounds: Rect::new(corner, 0, 300, 200),
            focused: true,
            state: WindowState::Normal,
            parent: None,
            x11: false,
            popups: popups.iter().map(|bounds| Popup { bounds: *bounds }).collect(),
            excluded: false,
        };
        let at =
            |text: &str, x, y| Phrase { text: text.into(), bounds: Rect::new(corner + x, y, 40, 10), confidence: 0.9 };
        let rows = (0..).step_by(20).zip(rows).flat_map(|(y, name)| [at(name, 0, y), at("Delete", 100, y)]);
        Rc::new(tree(&window, &Picture::of(window.bounds, &[]), &rows.collect::<Vec<_>>(), None))
    }

    #[test]
    fn words_stay_themselves_as_their_window_moves_and_do_not_pass_to_another_row() {
        let of_bob = Identity::of(&shown(0, &[], &["Ann", "Bob", "Cy"]).at(4));
        assert_eq!(of_bob.find_in(&shown(50, &[], &["Ann", "Bob", "Cy"])).map(|it| it.index), Some(4));
        let scrolled = shown(0, &[], &["Bob", "Cy"]);
        assert!(of_bob.find_in(&scrolled).is_none());
        assert_eq!(of_bob.find_remade_in(&scrolled).map(|it| it.index), Some(2));
    }

    #[test]
    fn words_that_a_popup_cuts_are_left_out() {
        let popup = Rect::new(141, 0, 100, 12);
        let names: Vec<_> = shown(0, &[popup], &["Ann", "Bob"]).all().map(|it| it.name.clone()).collect();
        assert_eq!(names, ["Mail", "Ann", "Bob", "Delete"]);
    }
}
