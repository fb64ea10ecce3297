//! Reads a window's tree: many objects at once, and none that is out of reach.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
};

use aquarium_protocols::{Rect, element::State, role::Role, window::WindowInfo};
use atspi::{Role as Raw, State as Flag};
use futures_util::{
    FutureExt,
    future::{LocalBoxFuture, join_all},
};
use tokio::{sync::Semaphore, time::Instant};

use super::{
    Node, Object, Presence, Reach, Toolkit, Tree,
    app::Tops,
    content::{self, Branch},
    object::{Facts, Flags, Key},
    place::{Anchor, Stage},
    sheet,
    tree::Scroller,
    vocabulary::{self, Setting},
};

const MAX_OBJECTS: usize = 20_000;
const MAX_DEPTH: u32 = 150;
const OBJECTS_AT_ONCE: usize = 64;
/// Above this, one `GetChildren` can hang an app: a spreadsheet claims two billion.
const MAX_LISTED_CHILDREN: usize = 10_000;
/// A list this long is sampled to find the part that is in view.
const LONG_LIST: usize = 40;

pub(super) struct Walk {
    pub stage: Stage,
    reach: Reach,
    has_secret_focus: bool,
    stop_at: Instant,
    slots: Semaphore,
    seen: RefCell<HashSet<Key>>,
    complete: Cell<bool>,
    out_of_view: Cell<usize>,
}

/// What an object inherits from its ancestors.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub anchor: Anchor,
    pub clip: Rect,
    /// The parent's bounds.
    holder: Rect,
    setting: Setting,
    presence: Presence,
    can_scroll: bool,
    in_open_combo: bool,
    /// A top-level object that is no window, and so must be a popup to count.
    is_loose: bool,
    depth: u32,
}

pub(super) async fn read(window: &WindowInfo, tops: Tops, stage: Stage, reach: Reach, stop_at: Instant) -> Tree {
    let scope = Scope {
        anchor: stage.base,
        clip: stage.screen,
        holder: window.bounds,
        setting: Setting { parent: Raw::Application, in_combo: false, in_web: false },
        presence: Presence::InView,
        can_scroll: false,
        in_open_combo: false,
        is_loose: false,
        depth: 0,
    };
    let read_at = Instant::now();
    let (seen, out_of_view) = Default::default();
    let (slots, has_secret_focus) = (Semaphore::new(OBJECTS_AT_ONCE), tops.has_secret_focus);
    let walk = Walk { stage, reach, has_secret_focus, stop_at, slots, seen, complete: Cell::new(true), out_of_view };
    let mut root = walk.visit(tops.frame, scope).await;
    if let Some(root) = root.as_mut().filter(|_| reach != Reach::Frame) {
        for bubble in &tops.bubbles {
            root.children.extend(walk.visit(bubble.clone(), Scope { depth: 1, ..scope }).await);
        }
        for loose in tops.loose {
            if walk.stage.has_unexplained_popup() {
                root.children.extend(walk.visit(loose, Scope { is_loose: true, depth: 1, ..scope }).await);
            }
        }
    }
    let nodes = root.map(|root| content::flatten(root, window)).unwrap_or_default();
    let is_bubble = |index: &usize| tops.bubbles.iter().any(|bubble| bubble.key == nodes[*index].object.key);
    Tree {
        bubbles: (0..nodes.len()).filter(is_bubble).collect(),
        window: window.clone(),
        reach,
        read_at,
        nodes,
        complete: walk.complete.get(),
        out_of_view: walk.out_of_view.get(),
    }
}

impl Walk {
    fn visit(&self, object: Object, scope: Scope) -> LocalBoxFuture<'_, Option<Branch>> {
        async move {
            let slot = self.slots.acquire().await;
            let is_spent =
                self.seen.borrow().len() >= MAX_OBJECTS || scope.depth > MAX_DEPTH || Instant::now() > self.stop_at;
            if is_spent {
                self.complete.set(false);
            }
            if is_spent || !self.seen.borrow_mut().insert(object.key.clone()) {
                return None;
            }
            let (mut node, facts, inner) = self.locate(object, scope).await?;
            let (object, flags) = (node.object.clone(), node.flags);
            let (children, ()) = tokio::join!(
                self.children_of(&object, &facts, flags, inner),
                content::read_own(&mut node, &facts, scope.setting, self.has_secret_focus)
            );
            drop(slot);
            node.opens_menu |= facts.role == Raw::Menu && node.role == Role::MenuItem;
            let children = join_all(children.into_iter().map(|child| self.visit(child, inner))).await;
            let mut branch = Branch { node, children: children.into_iter().flatten().collect(), scrollers: Vec::new() };
            content::read_after_children(&mut branch, scope.setting).await;
            branch.scrollers = Self::scrollers_in(&branch, inner);
            Some(branch)
        }
        .boxed_local()
    }

    fn is_showing(&self, flags: Flags, scope: Scope) -> bool {
        // GTK 4 sets SHOWING on the window alone, and a GTK 3 viewport loses it once it has scrolled.
        let is_unreliable = self.stage.toolkit == Toolkit::Gtk4
            || (self.stage.toolkit == Toolkit::Gtk3 && scope.setting.parent == Raw::ScrollPane);
        // A notebook may hide its tabs, and still shows the page of the one that is selected.
        let is_current_page = scope.setting.parent == Raw::PageTabList && flags.has(Flag::Selected);
        is_current_page || flags.has(if is_unreliable { Flag::Visible } else { Flag::Showing })
    }

    /// Places an object, and works out the scope of its children. `None` if it is out of reach.
    async fn locate(&self, object: Object, scope: Scope) -> Option<(Node, std::rc::Rc<Facts>, Scope)> {
        let (flags, extents) = tokio::join!(object.flags(), object.extents(scope.anchor.coordinates));
        let flags = flags?;
        let is_showing = scope.depth == 0 || (self.is_showing(flags, scope) && scope.presence == Presence::InView);
        let may_scroll_in = scope.can_scroll && flags.has(Flag::Visible);
        if !is_showing && self.reach != Reach::Everything {
            self.out_of_view.update(|count| {
                count + usize::from(may_scroll_in && !scope.setting.in_combo && scope.setting.parent != Raw::ScrollPane)
            });
            return None;
        }
        let facts = object.facts().await?;
        let (raw, role) = (facts.role, vocabulary::role(facts.role, flags, scope.setting));
        let (anchor, extents) =
            self.anchor_for(&object, raw, extents.filter(|_| is_showing || may_scroll_in), scope).await;
        let is_popup = anchor.popup != scope.anchor.popup;
        if scope.is_loose && !is_popup {
            return None;
        }
        let clip = if is_popup { self.stage.room(anchor) } else { scope.clip };
        let bounds = extents.map(|extents| self.stage.on_screen(anchor, extents)).filter(|bounds| !bounds.is_empty());
        let visible = bounds.and_then(|bounds| bounds.intersection(clip)).filter(|_| is_showing);
        let is_menu = matches!(role, Role::Menu | Role::Listbox) && (role == Role::Menu || scope.setting.in_combo);
        let is_in_menu = is_menu || role.is_menu_item() || (role == Role::Option && scope.setting.in_combo);
        // A container may have no size, or lie elsewhere, while its children show. Firefox draws a
        // combo box's list under a second combo box, which is nowhere.
        let is_container = (!role.is_control() && (!role.is_static_text() || scope.setting.in_web))
            || (matches!(role, Role::Combobox | Role::Tab) && bounds.is_none());
        let only_holds =
            is_container && (bounds.is_none() || is_menu || (scope.setting.in_web && !role.is_static_text()));
        let toolkit = self.stage.toolkit;
        let presence = match scope.presence {
            // LibreOffice describes its menu bar twice: as GTK draws it, and as one that it does not draw.
            _ if toolkit == Toolkit::LibreOffice && role == Role::MenuBar && bounds.is_none() => return None,
            // Qt says that a closed list shows.
            Presence::InView if toolkit == Toolkit::Qt && is_menu && anchor.popup.is_none() => Presence::InClosedMenu,
            Presence::InView if is_showing && (visible.is_some() || only_holds) => Presence::InView,
            Presence::InView
                if is_in_menu
                    && anchor.popup.is_none()
                    && !scope.in_open_combo
                    && !(scope.setting.in_web && bounds.is_some() && !scope.setting.in_combo) =>
            {
                Presence::InClosedMenu
            }
            Presence::InView if may_scroll_in || is_in_menu || (is_showing && bounds.is_some()) => {
                Presence::ScrolledAway
            }
            Presence::InView => return None,
            _ if !flags.has(Flag::Visible) && !is_in_menu && scope.presence == Presence::ScrolledAway => return None,
            inherited => inherited,
        };
        if presence != Presence::InView && self.reach != Reach::Everything {
            self.out_of_view.update(|count| count + usize::from(presence == Presence::ScrolledAway));
            return None;
        }
        if visible.is_some() {
            self.stage.note_used(anchor);
        }
        let mut states = vocabulary::states(raw, role, flags, self.stage.toolkit);
        states.extend((presence != Presence::InView).then_some(State::Offscreen));
        let node = Node {
            object,
            role,
            name: String::new(),
            value: None,
            states,
            actions: facts.actions.clone(),
            bounds: bounds.filter(|_| presence != Presence::InClosedMenu),
            visible,
            popup: self.stage.popup_bounds(anchor),
            presence,
            has_text: facts.has_text,
            opens_menu: flags.has(Flag::HasPopup) && role != Role::Textbox,
            scrollers: Vec::new(),
            parent: None,
            reported: extents.map(|extents| (anchor.coordinates, extents)),
            stays_in: raw == Raw::ToggleButton,
            flags,
            end: 0,
        };
        let inner = self.inner_scope(&node, raw, Scope { anchor, clip, ..scope });
        Some((node, facts, inner))
    }

    async fn anchor_for(
        &self,
        object: &Object,
        raw: Raw,
        extents: Option<Rect>,
        scope: Scope,
    ) -> (Anchor, Option<Rect>) {
        let (stage, Some(known)) = (&self.stage, extents) else { return (scope.anchor, None) };
        let is_combo_list = scope.setting.in_combo && matches!(raw, Raw::List | Raw::ListBox);
        let is_gtk4_popover = stage.toolkit == Toolkit::Gtk4 && raw == Raw::Filler && scope.depth > 1;
        let may_be_popup = scope.depth > 0 && (scope.is_loose || !stage.has_gtk3_menus());
        let popup = may_be_popup
            .then(|| stage.filled_popup(scope.anchor, raw, known, scope.is_loose || is_combo_list || is_gtk4_popover));
        match popup.flatten() {
            Some(anchor) if anchor.coordinates != scope.anchor.coordinates => {
                (anchor, object.extents(anchor.coordinates).await)
            }
            Some(anchor) => (anchor, extents),
            None if raw == Raw::MenuItem
                && scope.in_open_combo
                && scope.setting.in_web
                && scope.anchor.popup.is_none() =>
            {
                (stage.popup_around(scope.anchor, known), extents)
            }
            None if raw == Raw::DocumentWeb && !scope.setting.in_web => {
                (stage.in_web_document(scope.anchor, known, scope.holder), extents)
            }
            None => (stage.in_office_content(scope.anchor, known, scope.holder), extents),
        }
    }

    fn inner_scope(&self, node: &Node, raw: Raw, scope: Scope) -> Scope {
        let in_web = scope.setting.in_web || raw == Raw::DocumentWeb;
        let mut inner = Scope {
            holder: node.bounds.unwrap_or(scope.holder),
            setting: Setting { parent: raw, in_combo: scope.setting.in_combo || raw == Raw::ComboBox, in_web },
            presence: node.presence,
            can_scroll: scope.can_scroll
                || in_web
                || matches!(node.role, Role::Table | Role::Tree | Role::List | Role::Listbox),
            in_open_combo: scope.in_open_combo || (raw == Raw::ComboBox && node.is(State::Expanded)),
            is_loose: false,
            depth: scope.depth + 1,
            ..scope
        };
        inner.can_scroll |= matches!(raw, Raw::ScrollPane | Raw::Viewport);
        let clips = match self.stage.toolkit {
            _ if scope.depth == 0 => self.stage.toolkit != Toolkit::Gtk3,
            Toolkit::Qt => {
                matches!(node.role, Role::Generic | Role::Group | Role::Table | Role::Tree | Role::List | Role::Listbox)
            }
            _ => {
                matches!(raw, Raw::ScrollPane | Raw::Viewport | Raw::DocumentWeb)
                    || (node.role == Role::Table && !in_web)
            }
        };
        if clips {
            inner.clip = node.visible.unwrap_or(scope.clip);
        }
        if self.stage.has_gtk3_menus() && raw == Raw::Menu && scope.setting.parent != Raw::Window {
            match self.stage.in_gtk3_popup(scope.anchor.popup.map_or(0, |index| index + 1)) {
                Some(anchor) if node.role != Role::MenuItem || node.flags.has(Flag::Selected) => {
                    (inner.anchor, inner.clip) = (anchor, self.stage.room(anchor));
                }
                _ => inner.presence = Presence::InClosedMenu,
            }
        }
        inner
    }

    async fn children_of(&self, object: &Object, facts: &Facts, flags: Flags, scope: Scope) -> Vec<Object> {
        let is_closed = scope.presence == Presence::InClosedMenu && self.reach != Reach::Everything;
        if self.reach == Reach::Frame || is_closed || !content::may_have_children(facts.role, self.stage.toolkit) {
            return Vec::new();
        }
        if self.stage.toolkit == Toolkit::Chromium && scope.depth == 1 {
            // Chromium takes these two calls as the sign that someone wants its tree.
            tokio::join!(object.attribute(""), object.label());
        }
        if facts.has_table || flags.has(Flag::ManagesDescendants) {
            let count = object.child_count().await;
            if count > MAX_LISTED_CHILDREN || (facts.has_table && count > 10 * LONG_LIST && self.reach == Reach::InView)
            {
                let cells = match facts.has_table {
                    true => sheet::cells_in_view(self, object, scope).await,
                    false => join_all((0..10 * LONG_LIST).map(|index| object.child(index)))
                        .await
                        .into_iter()
                        .flatten()
                        .collect(),
                };
                self.out_of_view.update(|so_far| so_far + count.saturating_sub(cells.len()).min(Tree::COUNTLESS));
                self.complete.update(|so_far| so_far && facts.has_table && self.reach == Reach::InView);
                return cells;
            }
        }
        // Listing a long GTK 3 box takes time that grows with the square of its length.
        // A page can fix any child in view, so its children are all looked at.
        let may_be_long = self.reach == Reach::InView
            && scope.can_scroll
            && !scope.setting.in_web
            && scope.holder.height > 2 * scope.clip.height;
        let count = if may_be_long { object.child_count().await } else { 0 };
        if count > LONG_LIST {
            return self.part_in_view(object, count, scope).await;
        }
        object.children().await.unwrap_or_default()
    }

    pub async fn bounds_of(&self, object: &Object, scope: Scope) -> Option<Rect> {
        Some(self.stage.on_screen(scope.anchor, object.extents(scope.anchor.coordinates).await?))
    }

    /// Tries every so many, and keeps the stretches around those that show, and the last.
    async fn part_in_view(&self, list: &Object, count: usize, scope: Scope) -> Vec<Object> {
        let shows =
            async |index: usize| self.bounds_of(&list.child(index).await?, scope).await?.intersection(scope.clip);
        // About two to a screenful, if they are all of one height.
        let mut stride = (count * scope.clip.height as usize / scope.holder.height.max(1) as usize / 2).clamp(1, count);
        let nearest =
            count * scope.clip.y.saturating_sub(scope.holder.y).max(0) as usize / scope.holder.height.max(1) as usize;
        let mut range = nearest.saturating_sub(2 * stride)..count.min(nearest + 5 * stride);
        let wanted: Vec<usize> = loop {
            let probes: Vec<usize> = range.clone().step_by(stride).collect();
            let hits: Vec<usize> = probes
                .iter()
                .zip(join_all(probes.iter().copied().map(shows)).await)
                .filter_map(|(index, hit)| hit.map(|_| *index))
                .collect();
            let is_cut_short = |hit: &usize| {
                (Some(hit) == probes.first() && range.start > 0) || (Some(hit) == probes.last() && range.end < count)
            };
            if range.len() < count && (hits.is_empty() || hits.iter().any(is_cut_short)) {
                range = 0..count;
            } else if hits.is_empty() && stride > 1 {
                stride = stride.div_ceil(4);
            } else {
                break (0..count)
                    .filter(|index| *index + 1 == count || hits.iter().any(|hit| hit.abs_diff(*index) < stride))
                    .collect();
            }
        };
        self.out_of_view.update(|so_far| so_far + count - wanted.len());
        join_all(wanted.into_iter().map(|index| list.child(index))).await.into_iter().flatten().collect()
    }

    /// The scroll bars that belong to this object. Qt wraps each in a container, and in GTK 4 each wraps its value.
    fn scrollers_in(branch: &Branch, scope: Scope) -> Vec<Scroller> {
        let wrapped =
            branch.children.iter().filter(|child| child.children.len() == 1).flat_map(|child| &child.children);
        let bars = branch.children.iter().chain(wrapped).filter(|it| it.node.role == Role::ScrollBar);
        let is_vertical = |bar: &Node| bar.bounds.map_or(bar.flags.has(Flag::Vertical), |it| it.height > it.width);
        let viewport = branch.node.visible.unwrap_or(scope.clip);
        bars.map(|bar| {
            let movable = bar.children.first().unwrap_or(bar).node.object.clone();
            Scroller { bar: movable, is_vertical: is_vertical(&bar.node), viewport }
        })
        .collect()
    }
}
