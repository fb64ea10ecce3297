//! A window's pixels as a second witness: of bounds that cannot be taken on trust, and of what a tree leaves out.

use aquarium_elements::{Found, Gap, Tree, blank, raw::Flags, target, toolkit::Witness};
use aquarium_protocols::{Rect, role::Role, selector::loose_name, window::WindowId};
use aquarium_sight::Picture;

use super::{Driver, perform::has_pressing_action};

/// A neighbour's edge may reach this far into an element's bounds.
const MARGIN: i32 = 3;

/// How an element can be pressed without trusting its bounds alone.
pub(super) enum Testimony {
    /// Anywhere that they say.
    Bounds,
    /// Only where it is seen to be drawn.
    Within(Rect),
    /// By its own action.
    Action,
    Unknown,
}

/// Whether a click on it does no more than its own action does.
fn only_presses(node: &Found) -> bool {
    let has_one_meaning = node.is_pressable() || node.role.is_menu_item() || node.role.is_checkable();
    let chooses = matches!(node.role, Role::Tab | Role::Option | Role::ListItem | Role::Combobox);
    (has_one_meaning || chooses) && (has_pressing_action(node) || node.role.is_checkable())
}

impl Driver<'_> {
    /// The window and its popups alone, whatever covers them.
    pub(super) async fn picture_of(&self, id: WindowId) -> Option<Picture> {
        let pixels = self.engine.screen.capture_window(id).await.ok()??;
        Some(Picture { area: pixels.area, bytes: pixels.bytes })
    }

    /// Says so if much of a window shows something that its tree does not describe, such as a canvas.
    pub async fn undescribed(&self, tree: &Tree) -> Option<String> {
        let area = blank::area_of(tree).filter(|_| tree.gap().is_none() && !tree.is_from_pixels())?;
        let window = tree.window.label();
        let is_drawn = self.picture_of(tree.window.id).await?.has_detail(area);
        let hint = "read it with source pixels, or look with agent_screenshot";
        is_drawn.then(|| format!("{window} does not describe what it shows in {area}: {hint}"))
    }

    /// `may_use_action` says that the input is a plain click.
    pub(super) async fn testimony(&self, node: &Found, may_use_action: bool) -> Testimony {
        let witness = node.profile.acting.witness;
        let may_be_left_over = target::may_be_left_over(node);
        let may_use_action = may_use_action && !may_be_left_over;
        let or_else = if may_use_action && only_presses(node) { Testimony::Action } else { Testimony::Unknown };
        let is_doubtful = node.visible.is_some() && target::sure_part(node).is_none();
        if is_doubtful
            || (witness == Witness::Action && may_use_action && only_presses(node) && has_pressing_action(node))
        {
            return or_else;
        }
        if witness == Witness::None || !(node.role.is_control() || node.role.is_static_text()) {
            return Testimony::Bounds;
        }
        let Some(area) = node.visible.filter(|_| target::is_in_view(node)) else {
            let claims_to_show = node.flags.contains(Flags::SHOWING);
            return if claims_to_show && matches!(or_else, Testimony::Action) { or_else } else { Testimony::Bounds };
        };
        let inside = if node.role.is_control() { area.grown_by(-MARGIN) } else { area };
        // An empty field may be drawn as nothing at all. Whether it got the focus is read back.
        let ink = match node.is_editable() {
            true => Some(area),
            false => self.picture_of(node.window().id).await.and_then(|picture| picture.ink(inside)),
        };
        match (ink, or_else) {
            (Some(ink), _) if target::rival_at(node, ink.centre()).is_none() => Testimony::Within(ink),
            (Some(_), Testimony::Unknown) if !may_be_left_over => {
                self.drawn_name(node, area).await.map_or(Testimony::Unknown, Testimony::Within)
            }
            (_, or_else) => or_else,
        }
    }

    /// False for what may be left of a removed row, unless it is seen to be drawn.
    pub async fn is_really_there(&self, node: &Found) -> bool {
        node.gap != Some(Gap::Removed) || matches!(self.testimony(node, false).await, Testimony::Within(_))
    }

    /// Where an element's own name is drawn in `area`. That settles which of two that claim it is really there.
    async fn drawn_name(&self, node: &Found, area: Rect) -> Option<Rect> {
        let (words, name) = (self.drawn_tree(node.window().id, vec![area]).await.ok()??, loose_name(&node.name));
        words.all().skip(1).find(|it| loose_name(&it.name) == name)?.bounds?.intersection(area)
    }
}
