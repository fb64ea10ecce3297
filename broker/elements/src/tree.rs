//! A window's elements, as they were at one moment.

use std::{
    ops::{Deref, Range},
    rc::Rc,
};

use aquarium_protocols::{
    Point, Rect,
    element::{Details, State, describe},
    role::Role,
    window::WindowInfo,
};
use serde::{Deserialize, Serialize};

use crate::{
    build::markup::Markup,
    cover::Pane,
    raw::{Coordinates, Display, Flags, Gap, NodeId, RawRole, Text},
    toolkit::Profile,
};

/// How much of a window to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    /// The window's own element alone.
    Frame,
    InView,
    /// Also some objects that were searched for, with what they are in and what is in them.
    Sought,
    /// Also what is scrolled away, or in a closed menu.
    Everything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    InView,
    ScrolledAway,
    InClosedMenu,
}

/// A scroll bar, and the area that it moves things through.
#[derive(Clone, Debug)]
pub struct Scroller {
    pub bar: NodeId,
    /// Only the wheel moves it, and `bar` is its holder.
    pub is_barless: bool,
    /// The app does not say where the bar is. It may then come up over the content.
    pub is_unplaced: bool,
    /// The object that it scrolls the inside of. Its bar for the other axis has the same.
    pub holder: NodeId,
    pub is_vertical: bool,
    pub viewport: Rect,
    /// All of that area, even where something around it cuts it off. Absent if the app does not say where it is.
    pub frame: Option<Rect>,
    pub popup: Option<Rect>,
}

#[derive(Clone)]
pub struct Node {
    pub id: NodeId,
    /// Its window's, unless it is in a page that the window embeds.
    pub profile: &'static Profile,
    pub role: Role,
    pub raw_role: RawRole,
    pub flags: Flags,
    pub name: String,
    /// Its name as the app gave it.
    pub raw_name: String,
    /// As the app shows it. `None` for a field whose value is not known.
    pub value: Option<String>,
    /// What a slider or a spin button holds, whatever it shows.
    pub number: Option<f64>,
    /// As much of its own text as was read. `name` and `value` hold only the start of a long one.
    pub own_text: Option<Text>,
    /// In a page, all the text in it.
    pub prose: Option<Text>,
    /// Words that are drawn in it and are neither its name nor one child's, such as a sentence with a link in it.
    pub phrases: Vec<String>,
    /// In a page that was read for a locator.
    pub(crate) markup: Option<Rc<Markup>>,
    /// A field's, if it was read for a locator.
    pub(crate) placeholder: String,
    /// See [`crate::raw::RawNode::outer_hint`].
    pub(crate) tooltip: String,
    pub display: Display,
    /// Which row of its list or table a page says that it is, from 1.
    pub row_number: Option<usize>,
    /// It only holds other things, and is kept for its phrases or its id. No snapshot lists it.
    pub is_unlisted: bool,
    pub states: Vec<State>,
    pub actions: Vec<String>,
    /// Empty unless they were asked for.
    pub details: Details,
    pub bounds: Option<Rect>,
    /// By how many pixels its position may be wrong.
    pub doubt: Point,
    /// The part of it that is not clipped away.
    pub visible: Option<Rect>,
    /// Its extents as the app gave them, before they were placed on screen.
    pub reported: Option<(Coordinates, Rect)>,
    /// The bounds of the popup that it is drawn in.
    pub popup: Option<Rect>,
    pub presence: Presence,
    pub has_text: bool,
    /// It takes requests to change its text.
    pub has_editable_text: bool,
    /// It answers for a cell by its row and column.
    pub is_table: bool,
    /// A page listens to it or lets it have the focus, though its role is not a control's.
    pub is_clickable: bool,
    /// See [`crate::raw::RawNode::far_row`].
    pub far_row: Option<(i32, i32)>,
    /// The app has more of its text than `name` or `value` holds.
    pub is_text_cut: bool,
    pub opens_menu: bool,
    /// A page says that this field is for searching.
    pub is_for_search: bool,
    /// An object inside it has the focus, and is not an element of its own.
    pub holds_focus: bool,
    /// Why some of its children are unknown.
    pub gap: Option<Gap>,
    /// The scroll bars that can move it, innermost last.
    pub scrollers: Vec<Scroller>,
    pub parent: Option<usize>,
    /// One past its last descendant.
    pub(crate) end: usize,
    /// The numbers of its object and of those inside it, in document order. Objects that are no elements count too.
    pub(crate) span: Range<usize>,
}

impl Node {
    /// A page has no bounds until it has been laid out.
    pub fn is_shown_document(&self) -> bool {
        self.role == Role::Document && self.visible.is_some()
    }

    pub fn is(&self, state: State) -> bool {
        self.states.contains(&state)
    }

    pub fn is_from_pixels(&self) -> bool {
        self.is(State::FromPixels)
    }

    pub fn is_of_browser(&self) -> bool {
        self.profile.reading.is_browser
    }

    pub fn is_on(&self) -> bool {
        self.is(State::Checked) || self.is(State::Pressed)
    }

    /// A button that stays in.
    pub fn is_toggle(&self) -> bool {
        self.raw_role == RawRole::ToggleButton || self.flags.contains(Flags::CHECKABLE)
    }

    pub fn is_multi_line(&self) -> bool {
        self.flags.contains(Flags::MULTI_LINE)
    }

    pub fn is_editable(&self) -> bool {
        self.flags.contains(Flags::EDITABLE) || (self.role == Role::Textbox && !self.is(State::Readonly))
    }

    /// A box to type in, with or without a list of suggestions.
    pub fn is_text_field(&self) -> bool {
        matches!(self.role, Role::Textbox | Role::Combobox) && self.is_editable()
    }

    /// It takes Enter as text.
    pub fn is_text_area(&self) -> bool {
        self.role == Role::Terminal || (self.is_editable() && self.is_multi_line())
    }

    pub fn is_interactive(&self) -> bool {
        self.role.is_control() || self.is_clickable
    }

    /// A click on it runs a command.
    pub fn is_pressable(&self) -> bool {
        matches!(self.role, Role::Button | Role::Link) || (self.role.is_menu_item() && !self.opens_menu)
    }

    /// One entry of a list, a table or a tree.
    pub fn is_row(&self) -> bool {
        matches!(self.role, Role::ListItem | Role::Row | Role::Cell | Role::TreeItem)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.role, Role::List | Role::Listbox | Role::Table | Role::Tree)
    }

    pub fn is_cell(&self) -> bool {
        matches!(self.role, Role::Cell | Role::ColumnHeader | Role::RowHeader)
    }

    pub fn has_action(&self, name: &str) -> bool {
        self.actions.iter().any(|action| action == name)
    }

    /// `button "OK"`, with no value: it goes into logs.
    pub fn label(&self) -> String {
        let name = if self.role.is_static_text() && self.is_editable() { "" } else { &self.name };
        describe(self.role, name, None, self.is_from_pixels().then_some(State::FromPixels).as_slice())
    }
}

#[derive(Clone)]
pub struct Tree {
    pub window: WindowInfo,
    pub profile: &'static Profile,
    /// That of another toolkit, whose view the window embeds.
    pub embedded: Option<&'static Profile>,
    pub reach: Reach,
    /// In document order. The first is the window, which is always there.
    pub nodes: Vec<Node>,
    /// The elements that are drawn over the rest, though they are not popups.
    pub(crate) bubbles: Vec<usize>,
    pub(crate) panes: Vec<Pane>,
    /// Pixels to a logical pixel.
    pub(crate) scale: f64,
    /// How many elements were left unread because they are scrolled away.
    pub out_of_view: usize,
}

impl Tree {
    /// More out of view than is worth counting, such as the rest of a spreadsheet.
    pub const COUNTLESS: usize = 1_000_000;

    /// Whether it is a browser's window, or embeds a browser's page.
    pub fn is_browser(&self) -> bool {
        self.nodes.iter().any(Node::is_of_browser)
    }

    pub fn is_from_pixels(&self) -> bool {
        self.nodes[0].is_from_pixels()
    }

    /// Whether a reading of everything would tell no more. Only such a reading finds out that a list has unmade rows.
    pub fn is_whole(&self) -> bool {
        self.reach == Reach::Everything || (self.out_of_view == 0 && self.profile.placement.row_cache.is_none())
    }

    /// Why the tree lacks some of what its reach includes.
    pub fn gap(&self) -> Option<Gap> {
        Gap::worst(self.nodes.iter().filter_map(|node| node.gap))
    }

    pub fn has_gap(&self, gap: Gap) -> bool {
        self.nodes.iter().any(|node| node.gap == Some(gap))
    }

    /// A browser shows its window before it describes the page in it. A blank page looks the same.
    pub fn lacks_page(&self) -> bool {
        let is_page = |(index, node): (usize, &Node)| node.is_shown_document() && node.end > index + 1;
        let expects_page =
            self.profile.reading.is_browser && self.window.parent.is_none() && self.reach != Reach::Frame;
        expects_page && !self.nodes.iter().enumerate().any(is_page)
    }

    /// Like [`Self::lacks_page`], but not for a page that has been described and has nothing in it.
    pub fn awaits_page(&self) -> bool {
        self.lacks_page() && (self.has_gap(Gap::Loading) || !self.nodes.iter().any(Node::is_shown_document))
    }

    pub fn descendants(&self, index: usize) -> Range<usize> {
        index + 1..self.nodes[index].end
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[index].end;
        std::iter::successors(Some(index + 1), |child| self.nodes.get(*child).map(|node| node.end))
            .take_while(move |child| *child < end)
    }

    pub fn at(self: &Rc<Self>, index: usize) -> Found {
        Found { tree: self.clone(), index }
    }

    pub fn root(self: &Rc<Self>) -> Found {
        self.at(0)
    }

    pub fn all(self: &Rc<Self>) -> impl DoubleEndedIterator<Item = Found> {
        (0..self.nodes.len()).map(|index| self.at(index))
    }

    pub fn find(self: &Rc<Self>, id: &NodeId) -> Option<Found> {
        self.nodes.iter().position(|node| node.id == *id).map(|index| self.at(index))
    }

    pub fn bubble_at(self: &Rc<Self>, point: Point, popup: Option<Rect>) -> Option<Found> {
        let mut bubbles = self.bubbles.iter().map(|index| self.at(*index));
        bubbles.rfind(|bubble| bubble.popup == popup && bubble.shows_at(point))
    }

    /// Everything that shows at a point of the window or of one popup, smallest first.
    pub fn stack_at(self: &Rc<Self>, point: Point, popup: Option<Rect>) -> Vec<Found> {
        let bubble = self.bubble_at(point, popup);
        let is_on_top = |node: &Found| bubble.as_ref().is_none_or(|bubble| bubble.is_or_contains(node));
        let mut stack: Vec<Found> =
            self.all().rev().filter(|node| node.popup == popup && node.shows_at(point) && is_on_top(node)).collect();
        stack.sort_by_key(|node| node.visible.map(Rect::area));
        stack
    }

    /// The control at a point, or else the smallest element there.
    pub fn element_at(self: &Rc<Self>, point: Point, popup: Option<Rect>) -> Option<Found> {
        let stack = self.stack_at(point, popup);
        stack.iter().find(|node| node.is_interactive()).or(stack.first()).cloned()
    }

    /// Whether a menu of the toolkit's own is open, in a popup or drawn over the window.
    pub fn has_open_menu(self: &Rc<Self>) -> bool {
        let is_open_item = |node: Found| match node.role {
            Role::Option | Role::ListItem => node.is_in_drawn_list(),
            role => role.is_menu_item() && (node.popup.is_some() || node.is_in_drawn_list()),
        };
        self.all().filter(|node| node.visible.is_some()).any(is_open_item)
    }

    /// Every element that a key may go to, the likeliest last. Toolkits leave the focus flag on more than one.
    pub fn focus_candidates(self: &Rc<Self>) -> Vec<Found> {
        // An open menu takes the keys, and leaves the flag on the widget behind it.
        let is_current_item = |node: &Found| {
            (node.popup.is_some() || node.is_in_drawn_list()) && (node.is(State::Selected) || node.is(State::Focused))
        };
        if let Some(item) = self.all().rfind(is_current_item) {
            return vec![item];
        }
        let mut flagged: Vec<Found> =
            self.all().filter(|node| node.flags.contains(Flags::FOCUSED) || node.holds_focus).collect();
        // A page believes that it has the focus while the keys go to the address bar.
        if flagged.iter().any(|node| node.is_editable() && !node.is_in_page()) {
            flagged.retain(|node| !node.is_in_page());
        }
        let may_only_be_current = |node: &Found| node.is_row() && node.profile.reading.current_rows_look_focused;
        flagged.sort_by_key(|node| (node.is(State::Focused), !may_only_be_current(node)));
        flagged
    }

    pub fn focused(self: &Rc<Self>) -> Option<Found> {
        self.focus_candidates().pop()
    }
}

/// One element, with the tree that it was found in.
#[derive(Clone)]
pub struct Found {
    pub tree: Rc<Tree>,
    pub index: usize,
}

impl Deref for Found {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.tree.nodes[self.index]
    }
}

impl Found {
    pub fn window(&self) -> &WindowInfo {
        &self.tree.window
    }

    /// The same element, with a value that its app has told in another way.
    pub fn with_value(&self, value: String) -> Self {
        let mut tree = Tree::clone(&self.tree);
        tree.nodes[self.index].value = Some(value);
        Self { tree: Rc::new(tree), index: self.index }
    }

    /// Nearest first.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent, |above| self.tree.nodes[*above].parent).map(|index| self.tree.at(index))
    }

    pub fn self_and_ancestors(&self) -> impl Iterator<Item = Self> {
        std::iter::once(self.clone()).chain(self.ancestors())
    }

    pub fn descendants(&self) -> impl Iterator<Item = Self> {
        self.tree.descendants(self.index).map(|index| self.tree.at(index))
    }

    pub fn self_and_descendants(&self) -> impl Iterator<Item = Self> {
        std::iter::once(self.clone()).chain(self.descendants())
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.tree.descendants(self.index).contains(&other.index)
    }

    pub fn is_or_contains(&self, other: &Self) -> bool {
        self.index == other.index || self.contains(other)
    }

    pub fn shows_at(&self, point: Point) -> bool {
        self.visible.is_some_and(|area| area.contains(point))
    }

    /// The outermost web page that it is drawn in.
    pub fn page(&self) -> Option<Self> {
        if !self.is_of_browser() || self.popup.is_some() {
            return None;
        }
        self.ancestors().filter(|above| above.role == Role::Document).last()
    }

    pub fn is_in_page(&self) -> bool {
        self.page().is_some()
    }

    pub fn is_spreadsheet_cell(&self) -> bool {
        self.role == Role::Cell && self.profile.reading.has_spreadsheets && self.ancestors().any(|it| it.is_sheet())
    }

    pub fn is_on_slide(&self) -> bool {
        self.ancestors().any(|it| it.raw_role == RawRole::DocumentPresentation)
    }

    /// Whether it is in the list of slides beside the one that is being edited.
    pub fn is_in_slide_list(&self) -> bool {
        let is_slide = |it: &Node| it.raw_role == RawRole::DocumentPresentation;
        self.self_and_ancestors().any(|it| it.role == Role::Document && !is_slide(&it))
            && self.tree.nodes.iter().any(is_slide)
    }

    pub fn is_sheet(&self) -> bool {
        self.is_table && self.ancestors().any(|above| above.raw_role == RawRole::DocumentSpreadsheet)
    }

    /// Whether it is in a menu or a list that is drawn over the window. A browser puts one under a second combo box,
    /// which has no bounds.
    pub fn is_in_drawn_list(&self) -> bool {
        let is_drawn_list = |above: Self| match above.role {
            Role::Combobox => above.bounds.is_none() && self.visible.is_some(),
            Role::Menu | Role::Listbox | Role::Option => self.tree.bubbles.contains(&above.index),
            _ => false,
        };
        self.self_and_ancestors().any(is_drawn_list)
    }

    /// Whether its menu, its list or its children show.
    pub fn is_open(&self) -> bool {
        let is_apart = |inner: Self| (inner.popup.is_some() && inner.popup != self.popup) || inner.is_in_drawn_list();
        self.is(State::Expanded) || self.descendants().any(is_apart)
    }

    /// Why some of what is inside it is unknown.
    pub fn gap_inside(&self) -> Option<Gap> {
        Gap::worst(self.self_and_descendants().filter_map(|node| node.gap))
    }
}
