//! A window's elements, as they were at one moment.

use std::{
    ops::{Deref, Range},
    rc::Rc,
};

use aquarium_protocols::{
    Point, Rect,
    element::{State, describe},
    role::Role,
    window::WindowInfo,
};
use atspi::{CoordType, State as Flag};

use super::{Object, Toolkit, object::Flags};

/// How much of a window to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The window's own element alone.
    Frame,
    InView,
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
#[derive(Clone)]
pub struct Scroller {
    pub bar: Object,
    pub is_vertical: bool,
    pub viewport: Rect,
}

#[derive(Clone)]
pub struct Node {
    pub object: Object,
    pub role: Role,
    pub name: String,
    pub value: Option<String>,
    pub states: Vec<State>,
    pub actions: Vec<String>,
    pub bounds: Option<Rect>,
    /// The part of it that is not clipped away.
    pub visible: Option<Rect>,
    /// The bounds of the popup that it is drawn in.
    pub popup: Option<Rect>,
    pub presence: Presence,
    pub has_text: bool,
    pub opens_menu: bool,
    /// Those that can move it, innermost last.
    pub scrollers: Vec<Scroller>,
    pub parent: Option<usize>,
    /// Its extents as the app gave them, before they were placed on screen.
    pub(super) reported: Option<(CoordType, Rect)>,
    pub(super) stays_in: bool,
    pub(super) flags: Flags,
    /// One past its last descendant.
    pub(super) end: usize,
}

impl Node {
    pub fn is(&self, state: State) -> bool {
        self.states.contains(&state)
    }

    pub fn is_modal(&self) -> bool {
        self.is(State::Modal)
    }

    pub fn is_on(&self) -> bool {
        self.is(State::Checked) || self.is(State::Pressed)
    }

    /// Enter presses it wherever the focus is.
    pub fn is_default(&self) -> bool {
        self.flags.has(Flag::IsDefault)
    }

    /// A button that stays in.
    pub fn is_toggle(&self) -> bool {
        self.stays_in || self.flags.has(Flag::Checkable)
    }

    pub fn is_multi_line(&self) -> bool {
        self.flags.has(Flag::MultiLine)
    }

    pub fn is_editable(&self) -> bool {
        self.flags.has(Flag::Editable) || (self.role == Role::Textbox && !self.is(State::Readonly))
    }

    /// Asks the app whether it is still where it was when it was read.
    pub async fn is_in_place(&self) -> bool {
        let Some((coordinates, extents)) = self.reported else { return true };
        self.object.extents(coordinates).await == Some(extents)
    }

    /// Whether its text may be longer than the tree holds.
    pub fn may_be_cut(&self) -> bool {
        self.value.as_ref().unwrap_or(&self.name).chars().count() >= super::content::MAX_VALUE_CHARS / 2
    }

    /// `button "OK"`, with no value: it goes into logs.
    pub fn label(&self) -> String {
        describe(self.role, if self.role.is_static_text() && self.is_editable() { "" } else { &self.name }, None, &[])
    }
}

pub struct Tree {
    pub window: WindowInfo,
    pub reach: Reach,
    pub read_at: tokio::time::Instant,
    /// In document order, the window first.
    pub nodes: Vec<Node>,
    /// Those of them that are drawn over the rest, though they are not popups.
    pub(super) bubbles: Vec<usize>,
    pub complete: bool,
    /// How many elements were left unread because they are scrolled away.
    pub out_of_view: usize,
}

impl Tree {
    /// More out of view than is worth counting, such as the rest of a spreadsheet.
    pub const COUNTLESS: usize = 1_000_000;

    pub fn toolkit(&self) -> Toolkit {
        self.nodes.first().map_or(Toolkit::Other, |node| node.object.toolkit())
    }

    /// The app has shown its window, and not yet described what is in it.
    pub(super) fn is_loading(&self) -> bool {
        let is_loaded = |(index, node): (usize, &Node)| {
            node.role == Role::Document && node.visible.is_some() && !node.flags.has(Flag::Busy) && node.end > index + 1
        };
        let awaits_page = self.toolkit().is_browser() && self.window.parent.is_none();
        self.reach != Reach::Frame && awaits_page && !self.nodes.iter().enumerate().any(is_loaded)
    }

    pub fn descendants(&self, index: usize) -> Range<usize> {
        index + 1..self.nodes[index].end
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[index].end;
        std::iter::successors(Some(index + 1), |child| self.nodes.get(*child).map(|node| node.end))
            .take_while(move |it| *it < end)
    }

    /// Nearest first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[index].parent, |above| self.nodes[*above].parent)
    }

    pub fn at(self: &Rc<Self>, index: usize) -> Found {
        Found { tree: self.clone(), index }
    }

    pub fn all(self: &Rc<Self>) -> impl DoubleEndedIterator<Item = Found> {
        (0..self.nodes.len()).map(|index| self.at(index))
    }

    pub fn find(self: &Rc<Self>, object: &Object) -> Option<Found> {
        self.all().find(|node| node.object.key == object.key)
    }

    pub(super) fn bubble_at(self: &Rc<Self>, point: Point, popup: Option<Rect>) -> Option<Found> {
        let mut bubbles = self.bubbles.iter().map(|index| self.at(*index));
        bubbles.rfind(|bubble| bubble.popup == popup && bubble.visible.is_some_and(|area| area.contains(point)))
    }

    /// Everything that shows at a point of the window or of one popup, smallest first.
    pub fn stack_at(self: &Rc<Self>, point: Point, popup: Option<Rect>) -> Vec<Found> {
        let bubble = self.bubble_at(point, popup);
        let is_on_top = |node: &Found| bubble.as_ref().is_none_or(|it| it.index == node.index || it.contains(node));
        let is_there = |node: &Found| {
            node.popup == popup && node.visible.is_some_and(|area| area.contains(point)) && is_on_top(node)
        };
        let mut stack: Vec<Found> = self.all().rev().filter(is_there).collect();
        stack.sort_by_key(|node| node.visible.map(Rect::area));
        stack
    }

    /// A menu of the toolkit's own, in a popup or drawn over the window.
    pub fn has_open_menu(self: &Rc<Self>) -> bool {
        let is_item = |node: &Found| node.visible.is_some() && (node.role.is_menu_item() || node.role == Role::Option);
        let hangs_loose = |node: &Found| node.ancestors().any(|it| it.role == Role::Combobox && it.bounds.is_none());
        self.all()
            .any(|node| is_item(&node) && ((node.popup.is_some() && node.role != Role::Option) || hangs_loose(&node)))
    }

    /// What a key goes to. An open menu leaves the focus flag on the widget behind it.
    pub fn focused(self: &Rc<Self>) -> Option<Found> {
        let is_current = |node: &Found| node.popup.is_some() && (node.is(State::Selected) || node.is(State::Focused));
        self.all().rfind(is_current).or_else(|| self.all().rfind(|node| node.is(State::Focused)))
    }
}

/// One element of a tree.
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

    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        self.tree.ancestors(self.index).map(|index| self.tree.at(index))
    }

    pub fn descendants(&self) -> impl Iterator<Item = Self> {
        self.tree.descendants(self.index).map(|index| self.tree.at(index))
    }

    pub fn is_in_page(&self) -> bool {
        self.tree.toolkit().is_browser() && self.popup.is_none() && self.ancestors().any(|it| it.role == Role::Document)
    }

    /// Whether its menu, its list or its children show.
    pub fn is_open(&self) -> bool {
        self.is(State::Expanded) || self.descendants().any(|inner| inner.popup.is_some() && inner.popup != self.popup)
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.tree.descendants(self.index).contains(&other.index)
    }
}
