//! Decides, for one object, where it is and whether it is in view.

use aquarium_protocols::{Point, Rect, role::Role};

use super::{
    Anchor, Layout,
    vocabulary::{self, Ancestry},
};
use crate::{
    Presence, Reach,
    raw::{Coordinates, Flags, RawNode, RawRole},
    toolkit::{self, PopupOrigin, Profile},
};

/// What an object inherits from its ancestors.
#[derive(Clone, Copy)]
pub struct Scope {
    pub anchor: Anchor,
    pub clip: Rect,
    /// The parent's bounds.
    pub holder: Rect,
    pub ancestry: Ancestry,
    pub can_scroll: bool,
    pub depth: u32,
    presence: Presence,
    in_open_combo: bool,
    /// The parent is a tab that is not selected.
    in_other_tab: bool,
    /// There is a split pane between here and the nearest viewport.
    in_split: bool,
    /// The parent has been folded up to no height, or to no width.
    is_folded: bool,
    /// A top-level object that is no window, and so must be a popup to count.
    is_loose: bool,
    /// The parent's.
    pub profile: &'static Profile,
}

impl Scope {
    /// The parent's, unless the object is the top of what another toolkit embeds.
    fn profile_of(self, node: &RawNode) -> &'static Profile {
        toolkit::embedding(&node.id).unwrap_or(self.profile)
    }

    /// Whether an object is an embedded page, or lies between one and the widget that holds it. Those lack flags, and
    /// move as the page scrolls.
    fn is_joint(self, node: &RawNode) -> bool {
        let reading = &self.profile_of(node).reading;
        reading.embedded_as.is_some() && reading.is_browser && !self.ancestry.in_page
    }

    fn is_embedded(self) -> bool {
        self.profile.reading.embedded_as.is_some()
    }
}

/// Whether a toolkit draws a widget only within what holds it.
fn is_in_its_holder(profile: &Profile) -> bool {
    profile.acting.witness == toolkit::Witness::Tree && !profile.reading.is_browser
}

/// Where an object is.
#[derive(Clone)]
pub struct Place {
    pub profile: &'static Profile,
    pub role: Role,
    pub ancestry: Ancestry,
    pub visible: Option<Rect>,
    /// The scope of its children.
    pub inner: Scope,
    pub(super) bounds: Option<Rect>,
    pub(super) doubt: Point,
    pub(super) reported: Option<(Coordinates, Rect)>,
    pub(super) popup: Option<Rect>,
    pub(super) presence: Presence,
}

/// Why an object is not in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    Hidden,
    ScrolledAway,
    InClosedMenu,
    NotInAPopup,
    Undrawn,
}

impl Dropped {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Hidden => "the app says that it does not show, or gives it no size",
            Self::ScrolledAway => "it is scrolled out of view",
            Self::InClosedMenu => "it is in a closed menu",
            Self::NotInAPopup => "it is neither a window nor the content of an open popup",
            Self::Undrawn => "it is a second menu bar that the app does not draw",
        }
    }
}

impl Layout {
    pub fn root_scope(&self) -> Scope {
        Scope {
            anchor: self.base,
            clip: self.screen,
            holder: self.window_bounds,
            ancestry: Ancestry { parent: RawRole::Application, in_combo: false, in_page: false, in_cell: false },
            can_scroll: false,
            depth: 0,
            presence: Presence::InView,
            in_open_combo: false,
            in_other_tab: false,
            in_split: false,
            is_folded: false,
            is_loose: false,
            profile: self.profile,
        }
    }

    pub fn bubble_scope(&self) -> Scope {
        Scope { depth: 1, ..self.root_scope() }
    }

    pub fn loose_scope(&self) -> Scope {
        Scope { is_loose: true, ..self.bubble_scope() }
    }

    fn is_showing(&self, node: &RawNode, scope: Scope) -> bool {
        // A notebook may hide its tabs, and still shows the page of the one that is selected.
        let is_current_page = scope.ancestry.parent == RawRole::PageTabList && node.flags.contains(Flags::SELECTED);
        // Chromium says that a tick box does not show if the page gives it no size, and draws its label in its place.
        let is_drawn_by_label =
            scope.ancestry.in_page && scope.ancestry.parent == RawRole::Label && node.flags.contains(Flags::VISIBLE);
        // GTK 3.24 takes all that is in a split pane for scrolled away, once the viewport around that has scrolled.
        let may_be_mistaken =
            scope.in_split && scope.can_scroll && !scope.in_other_tab && node.flags.contains(Flags::VISIBLE);
        let claims_to_show = is_current_page
            || (may_be_mistaken && node.extents(scope.anchor.coordinates).is_none())
            || is_drawn_by_label
            || scope.is_joint(node)
            || (scope.profile_of(node).placement.is_showing)(node.flags, scope.ancestry.parent);
        scope.depth == 0 || (claims_to_show && self.is_open_to_view(node, scope) && !node.has_stale_extents)
    }

    /// In a page, what is fixed or overflows may show though its holder has scrolled away.
    fn is_open_to_view(&self, node: &RawNode, scope: Scope) -> bool {
        let shows_by_itself = scope.ancestry.in_page && node.flags.contains(Flags::SHOWING);
        scope.presence == Presence::InView || (scope.presence == Presence::ScrolledAway && shows_by_itself)
    }

    /// Whether scrolling could show an object, if it does not show now.
    fn may_scroll_in(&self, node: &RawNode, scope: Scope) -> bool {
        let is_in_list = matches!(scope.ancestry.parent, RawRole::List | RawRole::Table | RawRole::Tree);
        let placement = &scope.profile_of(node).placement;
        let extents = node.extents(scope.anchor.coordinates).filter(|extents| !extents.is_empty());
        let is_outside = |extents: Rect| self.on_screen(scope.anchor, extents).intersection(scope.clip).is_none();
        let only_looks_hidden = placement.scrolled_rows_look_hidden && is_in_list && extents.is_some();
        // A bar hides the tabs and the tools that it has no room for. Qt disables those that the app has hidden.
        let overflows = matches!(scope.ancestry.parent, RawRole::PageTabList | RawRole::ToolBar)
            && !scope.profile.reading.is_browser
            && (node.flags.contains(Flags::VISIBLE)
                || (placement.scrolled_rows_look_hidden && node.flags.contains(Flags::SENSITIVE)));
        overflows
            || (placement.only_scrolling_hides && extents.is_some())
            || (scope.can_scroll && (node.flags.contains(Flags::VISIBLE) || only_looks_hidden))
            || (placement.outside_looks_hidden && extents.is_some_and(is_outside))
    }

    /// Whether something in an object may show, though the object says that it does not.
    fn may_hold_shown(&self, node: &RawNode, scope: Scope) -> bool {
        let is_in_view = |extents: Rect| self.on_screen(scope.anchor, extents).intersection(scope.clip).is_some();
        scope.profile.placement.holders_look_hidden
            && scope.ancestry.in_page
            && scope.presence == Presence::InView
            && node.flags.contains(Flags::VISIBLE)
            && node.extents(scope.anchor.coordinates).is_some_and(is_in_view)
    }

    /// Whether an object is wanted even if it is out of view.
    pub fn keeps_anywhere(&self, node: &RawNode) -> bool {
        self.reach == Reach::Everything || node.is_sought
    }

    /// Drops what can be dropped by its flags and extents alone, which saves asking for its role.
    pub fn check_shows(&self, node: &RawNode, scope: Scope) -> Result<(), Dropped> {
        if self.keeps_anywhere(node) || self.is_showing(node, scope) || self.may_hold_shown(node, scope) {
            return Ok(());
        }
        // The hidden children of a scroll pane are its scroll bars.
        let is_content =
            !scope.ancestry.in_combo && !scope.in_other_tab && scope.ancestry.parent != RawRole::ScrollPane;
        Err(if is_content && self.may_scroll_in(node, scope) { Dropped::ScrolledAway } else { Dropped::Hidden })
    }

    /// The coordinates in which [`Self::locate`] will want an object's extents. A popup may have its own.
    pub fn coordinates_for(&self, node: &RawNode, scope: Scope) -> Coordinates {
        self.anchor_for(node, scope).coordinates
    }

    pub fn locate(&self, node: &RawNode, scope: Scope) -> Result<Place, Dropped> {
        self.check_shows(node, scope)?;
        let profile = scope.profile_of(node);
        let role = vocabulary::role((profile.reading.true_role)(node, scope.ancestry), node.flags, scope.ancestry);
        let anchor = self.anchor_for(node, scope);
        let is_popup = anchor.popup != scope.anchor.popup;
        if scope.is_loose && !is_popup {
            return Err(Dropped::NotInAPopup);
        }
        if scope.is_folded && !is_popup {
            return Err(Dropped::Hidden);
        }
        // A submenu that has no popup of its own is not drawn, whatever it says. Its items would lie on its opener's.
        let lacks_its_popup = (scope.ancestry.parent, node.role) == (RawRole::MenuItem, RawRole::Menu)
            && anchor.popup.is_some()
            && !is_popup;
        let presence = if lacks_its_popup { Presence::InClosedMenu } else { scope.presence };
        let scope = Scope { anchor, presence, clip: if is_popup { self.room(anchor) } else { scope.clip }, ..scope };
        let extents = self.usable_extents(node, scope);
        let bounds = extents.map(|extents| self.on_screen(anchor, extents)).filter(|bounds| !bounds.is_empty());
        // A page may give a tick box no size, and draw its label in its place.
        let is_its_label = role.is_checkable() && scope.ancestry.in_page && scope.ancestry.parent == RawRole::Label;
        let dot = Rect::new(scope.holder.centre().x, scope.holder.centre().y, 1, 1);
        let bounds = bounds.or(extents.filter(|_| is_its_label).map(|_| dot));
        let visible =
            if self.is_showing(node, scope) { bounds.and_then(|it| it.intersection(scope.clip)) } else { None };
        let presence = self.presence(node, role, bounds, visible.is_some(), scope)?;
        match presence {
            _ if self.keeps_anywhere(node) => {}
            Presence::InView => {}
            Presence::ScrolledAway => return Err(Dropped::ScrolledAway),
            Presence::InClosedMenu => return Err(Dropped::InClosedMenu),
        }
        if visible.is_some() {
            self.note_used(anchor);
        }
        let mut place = Place {
            profile,
            doubt: anchor.doubt,
            role,
            ancestry: scope.ancestry,
            visible,
            inner: scope,
            bounds: if presence == Presence::InClosedMenu { None } else { bounds },
            reported: extents.map(|extents| (anchor.coordinates, extents)),
            popup: self.popup_bounds(anchor),
            presence,
        };
        place.inner = self.inner_scope(node, &place, scope);
        Ok(place)
    }

    pub fn reads_children(&self, node: &RawNode, place: &Place) -> bool {
        let is_closed = place.inner.presence == Presence::InClosedMenu && !self.keeps_anywhere(node);
        let is_open_menu = node.role == RawRole::Menu && node.flags.contains(Flags::CHECKED);
        let are_listed_elsewhere = is_open_menu && place.profile.placement.misplaces_menu_items;
        self.reach != Reach::Frame
            && !is_closed
            && !are_listed_elsewhere
            && !(place.profile.reading.is_leaf)((place.profile.reading.true_role)(node, place.ancestry))
    }

    /// Where an object is reported to be, unless it lies apart from its parent or is another toolkit's.
    pub(super) fn bounds_within(&self, node: &RawNode, scope: Scope) -> Option<Rect> {
        let is_apart = self.anchor_for(node, scope).popup != scope.anchor.popup
            || scope.profile_of(node).reading.embedded_as.is_some();
        let extents = self.usable_extents(node, scope).filter(|extents| !extents.is_empty() && !is_apart)?;
        Some(self.on_screen(scope.anchor, extents))
    }

    fn usable_extents(&self, node: &RawNode, scope: Scope) -> Option<Rect> {
        let is_stale = node.has_stale_extents
            || (scope.is_joint(node) && node.role != RawRole::DocumentWeb)
            || (scope.profile_of(node).placement.recycles_rows
                && scope.presence == Presence::ScrolledAway
                && scope.holder.is_empty());
        let moves_with_holder = scope.presence == Presence::ScrolledAway && node.flags.contains(Flags::SHOWING);
        let is_somewhere = self.is_showing(node, scope) || self.may_scroll_in(node, scope) || moves_with_holder;
        if is_somewhere && !is_stale { node.extents(scope.anchor.coordinates) } else { None }
    }

    fn presence(
        &self,
        node: &RawNode,
        role: Role,
        bounds: Option<Rect>,
        is_visible: bool,
        scope: Scope,
    ) -> Result<Presence, Dropped> {
        let (placement, Ancestry { in_combo, in_page, .. }) = (&scope.profile_of(node).placement, scope.ancestry);
        if placement.has_undrawn_menu_bar && role == Role::MenuBar && bounds.is_none() {
            return Err(Dropped::Undrawn);
        }
        // Where a row that is scrolled away keeps its bounds, one with none is in a hidden row or column.
        if placement.scrolled_rows_look_hidden && scope.ancestry.parent == RawRole::Table && bounds.is_none() {
            return Err(Dropped::Hidden);
        }
        // GTK 3 puts a tab's page inside the tab.
        if scope.in_other_tab && !(placement.is_showing)(node.flags, scope.ancestry.parent) {
            return Err(Dropped::Hidden);
        }
        let is_menu = role == Role::Menu || (role == Role::Listbox && in_combo);
        let is_in_menu = is_menu || role.is_menu_item() || (role == Role::Option && in_combo);
        // An item that is only disabled has a size.
        let has_no_size = node.extents(scope.anchor.coordinates).is_some_and(Rect::is_empty);
        if placement.closed_menus_show && role.is_menu_item() && has_no_size && !vocabulary::is_enabled(node.flags) {
            return Err(Dropped::Hidden);
        }
        let may_scroll_in = self.may_scroll_in(node, scope);
        match scope.presence {
            Presence::InView => {}
            _ if is_visible => {}
            Presence::ScrolledAway if !node.flags.contains(Flags::VISIBLE) && !is_in_menu && !may_scroll_in => {
                return Err(Dropped::Hidden);
            }
            _ if is_in_menu && in_combo && in_page && !scope.in_open_combo => return Ok(Presence::InClosedMenu),
            inherited => return Ok(inherited),
        }
        let is_in_popup = scope.anchor.popup.is_some();
        let is_item = scope.ancestry.parent == RawRole::Menu && is_in_menu;
        if placement.closed_menus_show && (is_menu || is_item) && !is_in_popup {
            return Ok(Presence::InClosedMenu);
        }
        // A container may have no size, or lie elsewhere, while its children show. That includes the combo box under
        // which a browser draws the list of another.
        let is_container = (!role.is_control() && (!role.is_static_text() || in_page))
            || (bounds.is_none()
                && (role == Role::Combobox || (role == Role::Tab && node.flags.contains(Flags::SELECTED))));
        let only_holds = is_container && (bounds.is_none() || is_menu || (in_page && !role.is_static_text()));
        let is_showing = self.is_showing(node, scope);
        if scope.depth == 0 || (is_showing && (is_visible || only_holds)) {
            return Ok(Presence::InView);
        }
        if !role.is_control() && !role.is_static_text() && !is_menu && self.may_hold_shown(node, scope) {
            return Ok(Presence::InView);
        }
        let is_beyond_its_list = placement.outside_looks_hidden && may_scroll_in && !is_menu;
        let is_drawn_in_page = in_page && bounds.is_some() && !in_combo;
        if is_in_menu && !is_in_popup && !scope.in_open_combo && !is_drawn_in_page && !is_beyond_its_list {
            return Ok(Presence::InClosedMenu);
        }
        // A window does not scroll. Qt parks a dock outside it while another tab of that dock shows.
        let is_parked = scope.depth == 1 && role == Role::Group && is_in_its_holder(scope.profile);
        if may_scroll_in || is_in_menu || (is_showing && bounds.is_some() && !is_parked) {
            return Ok(Presence::ScrolledAway);
        }
        Err(Dropped::Hidden)
    }

    fn anchor_for(&self, node: &RawNode, scope: Scope) -> Anchor {
        let (profile, ancestry) = (scope.profile_of(node), scope.ancestry);
        let placement = &profile.placement;
        if profile.reading.embedded_as.is_some() && !scope.is_embedded() {
            return self.embedded_in(scope.anchor, placement.coordinates, scope.holder);
        }
        let Some(extents) = self.usable_extents(node, scope) else { return scope.anchor };
        // A toolbar's button may hold the panel that it drops down.
        let drops_down =
            node.role == RawRole::Panel && matches!(ancestry.parent, RawRole::Button | RawRole::ToggleButton);
        let looks_like_popup = scope.is_loose
            || drops_down
            || matches!(node.role, RawRole::Menu | RawRole::PopupMenu | RawRole::ToolTip | RawRole::Window)
            || (ancestry.in_combo && matches!(node.role, RawRole::List | RawRole::ListBox))
            || (placement.popup_roles.contains(&node.role) && scope.depth > 1);
        let may_be_popup =
            scope.depth > 0 && (scope.is_loose || drops_down || placement.popup_origin != PopupOrigin::Surface);
        if looks_like_popup
            && may_be_popup
            && let Some(anchor) = self.filled_popup(scope.anchor, extents)
        {
            return anchor;
        }
        match node.role {
            RawRole::MenuItem if scope.in_open_combo && ancestry.in_page && scope.anchor.popup.is_none() => {
                self.popup_around(scope.anchor, extents)
            }
            _ if placement.popup_origin == PopupOrigin::SurfaceOfItems && ancestry.parent == RawRole::Menu => {
                self.spanned_popup(scope.anchor, extents).unwrap_or(scope.anchor)
            }
            RawRole::DocumentWeb if !ancestry.in_page && !scope.is_embedded() => {
                self.in_page(scope.anchor, extents, scope.holder)
            }
            _ if placement.content_ignores_bars && scope.anchor.popup.is_none() => {
                self.aligned_with_holder(scope.anchor, extents, scope.holder)
            }
            _ => scope.anchor,
        }
    }

    fn inner_scope(&self, node: &RawNode, place: &Place, scope: Scope) -> Scope {
        let placement = &place.profile.placement;
        let in_page = scope.ancestry.in_page || node.role == RawRole::DocumentWeb;
        let is_combo = place.role == Role::Combobox;
        let scrolls = in_page
            || matches!(place.role, Role::Table | Role::Tree | Role::List | Role::Listbox)
            || matches!(node.role, RawRole::ScrollPane | RawRole::Viewport);
        let is_embedding = place.profile.reading.embedded_as.is_some() && !scope.is_embedded();
        let scope = if is_embedding {
            Scope { clip: scope.holder.intersection(scope.clip).unwrap_or_default(), ..scope }
        } else {
            scope
        };
        let clips =
            if scope.depth == 0 { placement.window_clips } else { (placement.clips)(node.role, place.role, in_page) };
        // What is inside a row with stale extents is nowhere either.
        let holder = if node.has_stale_extents { Rect::default() } else { place.bounds.unwrap_or(scope.holder) };
        let mut inner = Scope {
            anchor: scope.anchor,
            clip: if clips { place.visible.unwrap_or(scope.clip) } else { scope.clip },
            holder,
            ancestry: Ancestry {
                parent: node.role,
                in_combo: scope.ancestry.in_combo || is_combo,
                in_page,
                in_cell: scope.ancestry.in_cell || place.role == Role::Cell,
            },
            can_scroll: scope.can_scroll || scrolls,
            depth: scope.depth + 1,
            presence: place.presence,
            in_open_combo: scope.in_open_combo || (is_combo && node.flags.contains(Flags::EXPANDED)),
            in_other_tab: node.role == RawRole::PageTab && !node.flags.contains(Flags::SELECTED) && !in_page,
            in_split: node.role == RawRole::SplitPane || (scope.in_split && node.role != RawRole::Viewport),
            is_folded: is_in_its_holder(place.profile)
                && matches!(place.role, Role::Generic | Role::Group)
                && place.reported.is_some_and(|(_, it)| (it.width == 0) != (it.height == 0)),
            is_loose: false,
            profile: place.profile,
        };
        let opens_next_popup = placement.popup_origin == PopupOrigin::Surface
            && node.role == RawRole::Menu
            && scope.ancestry.parent != RawRole::Window;
        if opens_next_popup {
            let is_open = place.role != Role::MenuItem || node.flags.contains(Flags::SELECTED);
            match self.on_popup_surface(scope.anchor.popup.map_or(0, |index| index + 1)) {
                Some(anchor) if is_open => {
                    inner.anchor = anchor;
                    inner.clip = self.room(anchor);
                }
                _ => inner.presence = Presence::InClosedMenu,
            }
        }
        inner
    }
}
