//! Turns a raw tree into a placed one.
//!
//! A source calls [`Layout`] and [`content`] while it reads, to skip what [`build`] would drop.

mod children;
pub mod content;
mod flatten;
pub(crate) mod labels;
mod layout;
mod locate;
pub(crate) mod markup;
mod overlays;
pub mod padding;
mod prose;
mod rows;
mod scrollers;
mod sets;
pub mod values;
mod views;
pub mod vocabulary;

use std::collections::VecDeque;

use aquarium_protocols::{
    Rect,
    role::Role,
    window::{Frames, WindowInfo},
};
use aquarium_sight::Picture;
pub use layout::{Anchor, Layout};
pub use locate::{Dropped, Place, Scope};
pub use rows::overlap;
use serde::{Deserialize, Serialize};

use self::{flatten::Branch, padding::Correction, vocabulary::plain_role};
use crate::{
    Gap, Node, Presence, Reach, Tree,
    raw::{Flags, RawNode, RawRole, RawTree},
    toolkit, words,
};

/// What is known of a window apart from its tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scene {
    pub window: WindowInfo,
    /// Absent where no compositor of ours shows the window. Bounds then count from its corner.
    pub frames: Option<Frames>,
    pub screen: Rect,
    pub scale: f64,
    pub reach: Reach,
}

/// Whether the positions in a raw tree have to be corrected from the window's pixels.
pub fn needs_picture(raw: &RawTree, scene: &Scene) -> bool {
    toolkit::named(&raw.toolkit).placement.may_omit_padding && scene.reach != Reach::Frame && padding::is_omitted(raw)
}

/// `None` if the raw tree lacks the window's own object. `picture` is the window's, and counts only if [`needs_picture`].
pub fn build(raw: &RawTree, scene: &Scene, picture: Option<&Picture>) -> Option<Tree> {
    let profile = toolkit::named(&raw.toolkit);
    let layout = Layout::new(scene, profile, raw.nodes.get(raw.frame)?);
    let (omits_padding, places) = (needs_picture(raw, scene), vec![None; raw.nodes.len()]);
    let mut builder =
        Builder { raw, layout: &layout, omits_padding, picture, places, out_of_view: 0, shows_stop_button: false };
    let mut root = builder.branch(raw.frame, layout.root_scope())?;
    if scene.reach != Reach::Frame {
        for bubble in &raw.bubbles {
            root.children.extend(builder.branch(*bubble, layout.bubble_scope()));
        }
        for loose in &raw.loose {
            if layout.has_unexplained_popup() {
                root.children.extend(builder.branch(*loose, layout.loose_scope()));
            }
        }
    }
    let mut flat = flatten::flatten(root, &scene.window);
    labels::name_fields(&mut flat.nodes, &flat.forms);
    values::doubt_covered_choices(&mut flat.nodes);
    let panes = std::mem::take(&mut flat.panes);
    let mut nodes = if raw.has_texts { flat.with_holders() } else { flat.nodes };
    let is_bubble = |index: &usize| {
        raw.bubbles.iter().flat_map(|bubble| raw.nodes.get(*bubble)).any(|it| it.id == nodes[*index].id)
    };
    let mut bubbles: Vec<usize> = (0..nodes.len()).filter(is_bubble).collect();
    bubbles.extend(overlays::mark(&mut nodes));
    if builder.shows_stop_button {
        // A page that has not been laid out yet is no element, so the window stands for it.
        let page = nodes.iter().position(Node::is_shown_document);
        nodes[page.unwrap_or(0)].gap = Some(Gap::Loading);
    }
    let out_of_view = builder.out_of_view;
    let embedded = raw.nodes.iter().find_map(|node| toolkit::embedding(&node.id));
    Some(Tree {
        window: scene.window.clone(),
        profile,
        embedded,
        reach: scene.reach,
        nodes,
        bubbles,
        panes,
        scale: scene.scale,
        out_of_view,
    })
}

struct Builder<'a> {
    raw: &'a RawTree,
    layout: &'a Layout,
    omits_padding: bool,
    picture: Option<&'a Picture>,
    /// By raw index, with the index of the parent that it was placed under.
    places: Vec<Option<(Place, Option<usize>)>>,
    out_of_view: usize,
    shows_stop_button: bool,
}

impl Builder<'_> {
    fn branch(&mut self, top: usize, scope: Scope) -> Option<Branch> {
        // Level by level, as a source reads them: of two objects that could fill a popup, the outer one gets it.
        let mut queue = VecDeque::from([(top, None, scope)]);
        while let Some((index, parent, scope)) = queue.pop_front() {
            // An app may list one object twice, or inside itself.
            let (Some(node), Some(None)) = (self.raw.nodes.get(index), self.places.get(index)) else { continue };
            match self.layout.locate(node, scope) {
                Ok(mut place) => {
                    if self.layout.reads_children(node, &place) {
                        if self.omits_padding {
                            self.add_padding(node, parent, &mut place);
                        }
                        if node.role == RawRole::PopupMenu && place.profile.placement.misplaces_menu_items {
                            self.centre_children(node, &mut place);
                        }
                        queue.extend(node.children.iter().map(|child| (*child, Some(index), place.inner)));
                    }
                    self.out_of_view += node.out_of_view;
                    self.shows_stop_button |= content::is_stop_button(node, &place);
                    self.places[index] = Some((place, parent));
                }
                Err(why) => self.out_of_view += usize::from(why == Dropped::ScrolledAway),
            }
        }
        self.assemble(top, None)
    }

    /// The rectangle around an object's children, as they are reported.
    fn around_children(&self, node: &RawNode, place: &Place) -> Option<Rect> {
        let children = node.children.iter().filter_map(|child| self.raw.nodes.get(*child));
        // A hidden page is a named group with nothing in it, and its extents are whatever was in memory.
        let is_real =
            |it: &&RawNode| !it.children.is_empty() || it.name.is_empty() || plain_role(it.role) != Role::Group;
        let unread = node.unread_extents.map(|it| self.layout.on_screen(place.inner.anchor, it));
        let read = children.filter(is_real).filter_map(|it| self.layout.bounds_within(it, place.inner));
        read.chain(unread).reduce(Rect::union)
    }

    /// Moves a menu's items into its middle, which they fill but for its border.
    fn centre_children(&self, node: &RawNode, place: &mut Place) {
        let has_items = node
            .children
            .iter()
            .flat_map(|child| self.raw.nodes.get(*child))
            .any(|it| plain_role(it.role).is_menu_item());
        if let Some((menu, items)) = place.bounds.zip(self.around_children(node, place)).filter(|_| has_items) {
            let correction = Correction { shift: menu.centre().minus(items.centre()), doubt: place.doubt };
            place.inner.anchor = self.layout.corrected(place.inner.anchor, correction);
        }
    }

    /// Where the scroll bars of an object are, and those of all that it is in.
    fn bars_from(&self, index: Option<usize>) -> impl Iterator<Item = Rect> {
        let placed = |at: usize| Some((at, self.places[at].as_ref()?));
        let holders = std::iter::successors(index.and_then(placed), move |(_, (_, parent))| parent.and_then(placed));
        holders.filter(|(at, _)| self.raw.nodes[*at].role == RawRole::ScrollPane).flat_map(|(at, (place, _))| {
            let children = self.raw.nodes[at].children.iter().filter_map(|child| self.raw.nodes.get(*child));
            children
                .filter(|it| it.role == RawRole::ScrollBar)
                .filter_map(|it| self.layout.bounds_within(it, place.inner))
        })
    }

    /// Moves the origin of a container's children by its padding.
    fn add_padding(&self, node: &RawNode, parent: Option<usize>, place: &mut Place) {
        let Some((bounds, children)) = place.bounds.zip(self.around_children(node, place)) else { return };
        // A scroll bar that lies over it would be taken for a part of its children.
        let uncovered = |area: Rect, bar: Rect| area.intersection(bar).map_or(area, |_| views::beside(area, bar));
        let visible = self.bars_from(parent).fold(place.visible.unwrap_or_default(), uncovered);
        let scale = self.layout.scale;
        let picture = self.picture.filter(|_| place.visible.is_some());
        let correction =
            padding::Container { bounds, visible, children, doubt: place.doubt, picture, scale }.correction();
        place.inner.anchor = self.layout.corrected(place.inner.anchor, correction);
    }

    fn assemble(&mut self, index: usize, parent: Option<usize>) -> Option<Branch> {
        let (mut place, _) = self.places.get_mut(index)?.take_if(|(_, placed_under)| *placed_under == parent)?;
        let raw = &self.raw.nodes[index];
        let children: Vec<Branch> =
            raw.children.iter().filter_map(|child| self.assemble(*child, Some(index))).collect();
        // It was let in for the sake of what it might hold.
        if place.profile.placement.holders_look_hidden
            && place.ancestry.in_page
            && place.presence == Presence::InView
            && !raw.flags.contains(Flags::SHOWING)
            && children.iter().all(|child| child.node.presence != Presence::InView)
        {
            place.presence = Presence::ScrolledAway;
            if !self.layout.keeps_anywhere(raw) {
                self.out_of_view += 1;
                return None;
            }
        }
        let is_whole = self.layout.reach == Reach::Everything;
        let mut branch = children::branch(raw, &place, children, is_whole);
        if place.ancestry.in_page || raw.role == RawRole::DocumentWeb {
            prose::read(raw, &place, &mut branch, self.raw.has_texts);
            markup::read(raw, &mut branch);
            if sets::has_unmade_rows(raw, &branch, is_whole) {
                branch.node.gap.get_or_insert(Gap::FarRows);
            }
        } else if self.raw.has_texts && branch.node.role.is_static_text() {
            let drawn = branch.node.own_text.iter().map(|own| words::normalised(&own.text));
            branch.node.phrases = drawn.filter(|it| !it.is_empty() && *it != branch.node.name).collect();
        }
        if place.profile.reading.reuses_parts_of_rows {
            views::mark_removed_rows(&mut branch);
        }
        if place.profile.placement.only_bars_tell_views && !branch.scrollers.is_empty() {
            views::cut_to_bars(&mut branch);
            self.out_of_view += if is_whole { 0 } else { views::drop_hidden(&mut branch) };
        }
        if let Some(cache) = place.profile.placement.row_cache.filter(|_| is_whole) {
            views::mark_far_rows(&mut branch, cache * self.layout.scale);
        }
        if place.profile.placement.recycles_rows
            && let Some((list, count)) = rows::far_rows(&mut branch, self.layout.scale)
        {
            match self.layout.reach {
                Reach::Everything => _ = list.node.gap.get_or_insert(Gap::FarRows),
                _ => self.out_of_view = self.out_of_view.max(count.min(Tree::COUNTLESS - 1)),
            }
        }
        Some(branch)
    }
}
