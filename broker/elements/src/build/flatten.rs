//! Lays a tree out in document order, without the objects that say nothing.

use aquarium_protocols::{role::Role, window::WindowInfo};

use crate::{
    Gap, Node, Presence, Scroller,
    raw::{Flags, RawRole},
};

pub(super) struct Branch {
    pub node: Node,
    pub children: Vec<Branch>,
    /// The scroll bars among its children.
    pub scrollers: Vec<Scroller>,
    /// For a scroll bar, the length of what it scrolls.
    pub maximum: Option<f64>,
}

impl Branch {
    pub fn descendants(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        Box::new(self.children.iter().flat_map(|child| std::iter::once(child).chain(child.descendants())))
    }
}

pub(super) fn flatten(mut root: Branch, window: &WindowInfo) -> Vec<Node> {
    let node = &mut root.node;
    let is_dialog = matches!(node.role, Role::Dialog | Role::Alert) || window.parent.is_some();
    node.role = if is_dialog { Role::Dialog } else { Role::Window };
    node.bounds = Some(window.bounds);
    node.visible = Some(window.bounds);
    if !window.title.is_empty() {
        node.name.clone_from(&window.title);
    }
    let mut nodes = Vec::new();
    add(root, None, &[], &mut nodes);
    nodes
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
        // A page's date or time field.
        Role::Group if node.raw_role == RawRole::DateEditor || node.is_editable() => false,
        Role::Generic | Role::Group => node.name.is_empty() || parent.name == node.name,
        Role::Separator | Role::ScrollBar => true,
        Role::Image | Role::Label | Role::Text => node.name.is_empty() || repeats_parent,
        Role::Paragraph => node.name.is_empty() && !node.is_editable(),
        Role::Button => parent.role == Role::Combobox || (parent.role == Role::Button && repeats_parent),
        _ => false,
    }
}

/// Whether an element is worth listing only for the sake of its children.
fn needs_children(node: &Node) -> bool {
    // An empty heading may claim the whole of what holds it.
    let is_words = node.role.is_static_text() && !(node.role == Role::Heading && node.name.is_empty());
    let is_content = node.is_interactive()
        || is_words
        || matches!(
            node.role,
            Role::Canvas | Role::Document | Role::Image | Role::List | Role::ProgressBar | Role::Table
        );
    let only_holds = node.visible.is_none() && node.presence == Presence::InView;
    let may_be_hidden_page = node.role == Role::Group && node.profile.reading.lists_hidden_pages;
    only_holds
        || may_be_hidden_page
        || node.role == Role::Menu
        || (!is_content && (node.name.is_empty() || node.visible.is_none()))
}

/// What is unknown inside a dropped object, and its focus, pass to the element that holds it.
fn drop_into(parent: &mut Node, node: &Node, why: &str) {
    tracing::debug!("dropped {} {}: {why}", node.label(), node.id);
    parent.gap = Gap::worst(parent.gap.into_iter().chain(node.gap));
    parent.holds_focus |= node.holds_focus || node.flags.contains(Flags::FOCUSED);
}

fn add(branch: Branch, parent: Option<usize>, outer_scrollers: &[Scroller], nodes: &mut Vec<Node>) {
    let Branch { mut node, children, scrollers, .. } = branch;
    let scrollers = [outer_scrollers, &scrollers].concat();
    if let Some(above) = parent.filter(|above| is_noise(&node, &nodes[*above])) {
        drop_into(&mut nodes[above], &node, "it has no name, or repeats its parent");
        for child in children {
            add(child, parent, &scrollers, nodes);
        }
        return;
    }
    let index = nodes.len();
    node.parent = parent;
    node.scrollers = outer_scrollers.to_vec();
    nodes.push(node);
    for child in children {
        add(child, Some(index), &scrollers, nodes);
    }
    nodes[index].end = nodes.len();
    if let Some(above) = parent
        && nodes.len() == index + 1
        && let Some(empty) = nodes.pop_if(|node| needs_children(node))
    {
        drop_into(&mut nodes[above], &empty, "it is a container with nothing in it");
    }
}
