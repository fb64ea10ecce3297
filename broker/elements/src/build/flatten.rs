//! Lays a tree out in document order, without the objects that say nothing.

use std::ops::Range;

use aquarium_protocols::{Rect, role::Role, window::WindowInfo};

use super::content::is_field;
use crate::{
    Gap, Node, Presence, Scroller,
    cover::Pane,
    raw::{Flags, RawNode, RawRole},
};

pub(super) struct Branch {
    pub node: Node,
    pub children: Vec<Branch>,
    /// The scroll bars among its children.
    pub scrollers: Vec<Scroller>,
    /// For a scroll bar, the length of what it scrolls.
    pub maximum: Option<f64>,
    /// In a page: its index among its parent's children, how many of its own were not read, the size of the set that
    /// it is an item of, and its text as its parent takes that in.
    pub place: usize,
    pub unread: usize,
    pub set_size: Option<i64>,
    pub flow: String,
    /// It has a child with no known place, though another child leaves no room beside it. So that one may lie on top.
    pub has_unplaced_cover: bool,
    /// Some of its children are scrolled away, and were left out.
    is_cut: bool,
}

impl Branch {
    pub fn new(node: Node, raw: &RawNode, children: Vec<Self>) -> Self {
        let (unread, set_size) = (raw.child_count.saturating_sub(children.len()), raw.attributes.set_size);
        let (maximum, place) = (raw.maximum, raw.place);
        let is_unplaced = |it: &Self| it.node.bounds.is_none() && it.node.presence == Presence::ScrolledAway;
        let has_unplaced_cover = raw.role == RawRole::Panel
            && (raw.out_of_view > 0 || children.iter().any(is_unplaced))
            && children.iter().any(|it| it.node.bounds == node.bounds);
        let (scrollers, flow) = Default::default();
        let is_cut = raw.out_of_view > 0;
        Self { node, children, scrollers, maximum, place, unread, set_size, flow, has_unplaced_cover, is_cut }
    }

    pub fn descendants(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        Box::new(self.children.iter().flat_map(|child| std::iter::once(child).chain(child.descendants())))
    }
}

/// The elements of a tree.
#[derive(Default)]
pub(super) struct Flat {
    pub nodes: Vec<Node>,
    pub panes: Vec<Pane>,
    /// The spans of the objects that hold a field, or may hold one out of view. An inner one comes first.
    pub forms: Vec<Range<usize>>,
    /// The objects that say nothing by themselves, and that a selector can still mean.
    holders: Vec<Node>,
    count: usize,
}

pub(super) fn flatten(mut root: Branch, window: &WindowInfo) -> Flat {
    let node = &mut root.node;
    let is_dialog = matches!(node.role, Role::Dialog | Role::Alert) || window.parent.is_some();
    node.role = if is_dialog { Role::Dialog } else { Role::Window };
    node.bounds = Some(window.bounds);
    node.visible = Some(window.bounds);
    if !window.title.is_empty() {
        node.name.clone_from(&window.title);
    }
    let mut flat = Flat::default();
    flat.add(root, None, &[]);
    flat
}

/// Whether an object adds nothing to its parent. Its children then take its place.
fn is_noise(node: &Node, parent: &Node) -> bool {
    let is_said_by_parent = parent.name.contains(&node.name) || parent.value.as_ref() == Some(&node.name);
    let parent_speaks_for_it = parent.role.is_control()
        || parent.is_clickable
        || parent.role.is_static_text()
        || (parent.role == Role::Group && parent.name == node.name);
    let repeats_parent = is_said_by_parent && parent_speaks_for_it && !node.is_text_cut;
    match node.role {
        _ if node.is_clickable && !parent.is_pressable() => false,
        _ if node.gap == Some(Gap::UnseenFrame) => false,
        // A page's date or time field.
        Role::Group if node.raw_role == RawRole::DateEditor || node.is_editable() => false,
        Role::Generic | Role::Group => node.name.is_empty() || parent.name == node.name,
        Role::Separator | Role::ScrollBar => true,
        Role::Image | Role::Label | Role::Text => node.name.is_empty() || repeats_parent,
        Role::Paragraph => node.name.is_empty() && !node.is_editable(),
        // A page's card is named after all that is in it, its buttons too.
        Role::Button if node.is_of_browser() && parent.role == Role::Button => parent.name == node.name,
        Role::Button => parent.role == Role::Combobox || (parent.role == Role::Button && repeats_parent),
        _ => false,
    }
}

fn may_be_hidden_page(node: &Node) -> bool {
    node.role == Role::Group && node.profile.reading.lists_hidden_pages
}

/// Whether an object that is no element is really drawn where it says, and so may lie on others.
fn may_cover(pane: &Node, window: Rect) -> bool {
    let Some(area) = pane.bounds else { return false };
    // Qt Quick 6.12 lists a window's content, at the window's full size, after its bars.
    let is_content = pane.profile.placement.only_bars_tell_views && area.area() >= window.area() / 10 * 8;
    let fits = area.width <= window.width && area.height <= window.height;
    let is_hidden = may_be_hidden_page(pane) && pane.span.len() == 1 && !(pane.name.is_empty() && fits);
    !is_content && !is_hidden
}

/// Whether an element is worth listing only for the sake of its children.
fn needs_children(node: &Node) -> bool {
    // An empty heading may claim the whole of what holds it.
    let is_words = node.role.is_static_text() && !(node.role == Role::Heading && node.name.is_empty());
    let is_content = node.is_interactive()
        || is_words
        || node.gap == Some(Gap::UnseenFrame)
        || (node.is_cell() && node.is_of_browser() && !node.name.is_empty())
        || matches!(
            node.role,
            Role::Canvas | Role::Document | Role::Image | Role::List | Role::ProgressBar | Role::Table
        );
    let only_holds = node.visible.is_none() && node.presence == Presence::InView;
    only_holds
        || may_be_hidden_page(node)
        || node.role == Role::Menu
        || (!is_content && (node.name.is_empty() || node.visible.is_none()))
}

impl Flat {
    /// What is unknown inside a dropped object, and its focus, pass to the element that holds it.
    fn drop_into(&mut self, parent: usize, mut node: Node, first: usize, why: &str) {
        tracing::debug!("dropped {} {}: {why}", node.label(), node.id);
        let window = self.nodes[0].bounds.unwrap_or_default();
        let parent = &mut self.nodes[parent];
        parent.gap = Gap::worst(parent.gap.into_iter().chain(node.gap.filter(|gap| *gap != Gap::Removed)));
        parent.holds_focus |= node.holds_focus || node.flags.contains(Flags::FOCUSED);
        node.phrases.retain(|phrase| *phrase != parent.name);
        node.span = first..self.count;
        if let Some(area) = node.visible.filter(|_| may_cover(&node, window)) {
            let is_focusable = node.flags.contains(Flags::FOCUSABLE);
            self.panes.push(Pane { area, popup: node.popup, span: node.span.clone(), is_focusable });
        }
        let has_id = !node.details.id.is_empty() && (node.bounds.is_some() || self.count > first + 1);
        if has_id || !node.phrases.is_empty() || node.markup.as_ref().is_some_and(|it| it.can_be_located()) {
            self.holders.push(Node { role: Role::Generic, name: String::new(), is_unlisted: true, ..node });
        }
    }

    fn add(&mut self, branch: Branch, parent: Option<usize>, outer_scrollers: &[Scroller]) {
        let cover = branch.node.visible.filter(|_| branch.has_unplaced_cover).map(|area| (area, branch.node.popup));
        let (first, first_element, is_cut) = (self.count, self.nodes.len(), branch.is_cut);
        self.add_with_children(branch, parent, outer_scrollers);
        if is_cut || self.nodes[first_element..].iter().any(|it| is_field(it.role) && it.span.start > first) {
            self.forms.push(first..self.count);
        }
        self.panes.extend(cover.map(|(area, popup)| Pane {
            area,
            popup,
            span: self.count..self.count,
            is_focusable: false,
        }));
    }

    fn add_with_children(&mut self, branch: Branch, parent: Option<usize>, outer_scrollers: &[Scroller]) {
        let Branch { mut node, children, scrollers, .. } = branch;
        let (scrollers, first) = ([outer_scrollers, &scrollers].concat(), self.count);
        self.count += 1;
        (node.parent, node.scrollers) = (parent, outer_scrollers.to_vec());
        if let Some(above) = parent.filter(|above| is_noise(&node, &self.nodes[*above])) {
            children.into_iter().for_each(|child| self.add(child, parent, &scrollers));
            return self.drop_into(above, node, first, "it has no name, or repeats its parent");
        }
        // A group's title is dropped as a repeat of its name, and may be all that it shows.
        let is_title =
            |it: &Branch| it.node.role.is_static_text() && it.node.name == node.name && it.node.visible.is_some();
        let has_a_title =
            may_be_hidden_page(&node) && children.iter().any(|it| is_title(it) || it.descendants().any(is_title));
        let index = self.nodes.len();
        self.nodes.push(node);
        children.into_iter().for_each(|child| self.add(child, Some(index), &scrollers));
        (self.nodes[index].end, self.nodes[index].span) = (self.nodes.len(), first..self.count);
        if let Some(above) = parent
            && self.nodes.len() == index + 1
            && let Some(empty) = self.nodes.pop_if(|node| needs_children(node) && !has_a_title)
        {
            self.drop_into(above, empty, first, "it is a container with nothing in it");
        }
    }

    /// The elements, with the holders put back among them. That comes last, so that they change no element's name.
    pub fn with_holders(self) -> Vec<Node> {
        let mut all: Vec<_> = self.nodes.into_iter().chain(self.holders).collect();
        all.sort_by_key(|node| node.span.start);
        let starts: Vec<usize> = all.iter().map(|node| node.span.start).collect();
        let mut nodes: Vec<Node> = Vec::new();
        for (index, node) in all.into_iter().enumerate() {
            let mut earlier = std::iter::successors(index.checked_sub(1), |at| nodes[*at].parent);
            let parent = earlier.find(|at| nodes[*at].end > index);
            nodes.push(Node { parent, end: starts.partition_point(|start| *start < node.span.end), ..node });
        }
        nodes
    }
}
