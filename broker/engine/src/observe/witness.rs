//! Evidence that an element is where its bounds say, and that does not come from those bounds.

use std::rc::Rc;

use aquarium_elements::{
    Found, Gap, Reach,
    raw::Flags,
    target::{self, Identity},
    toolkit,
};
use aquarium_protocols::{Point, Rect, Result, role::Role, selector::loose_name};

use super::{Aim, Desktop, Elements, Finder, Pages, Pixels, Trees};
use crate::{gate::refusals, ports::Reaches};

/// A neighbour's edge may reach this far into an element's bounds.
const MARGIN: i32 = 3;

/// How an element can be pressed.
pub(crate) enum Proof {
    /// Anywhere within its bounds.
    Bounds,
    /// Only where it is seen to be drawn.
    Within(Rect),
    /// By its own action.
    Action,
    Unknown,
}

pub struct Witness<'a> {
    desktop: Rc<Desktop<'a>>,
    trees: Rc<Trees<'a>>,
    elements: Rc<Elements<'a>>,
    pages: Rc<Pages<'a>>,
    pixels: Rc<Pixels<'a>>,
    finder: Rc<Finder<'a>>,
}

/// Whether a click on an element does no more than its own action does.
fn only_presses(node: &Found) -> bool {
    let has_one_meaning = node.is_pressable() || node.role.is_menu_item() || node.role.is_checkable();
    let chooses = matches!(node.role, Role::Tab | Role::Option | Role::ListItem | Role::Combobox);
    (has_one_meaning || chooses) && (target::has_pressing_action(node) || node.role.is_checkable())
}

impl<'a> Witness<'a> {
    pub(super) fn new(
        desktop: &Rc<Desktop<'a>>,
        trees: &Rc<Trees<'a>>,
        elements: &Rc<Elements<'a>>,
        pages: &Rc<Pages<'a>>,
        pixels: &Rc<Pixels<'a>>,
        finder: &Rc<Finder<'a>>,
    ) -> Self {
        let (desktop, trees, elements) = (desktop.clone(), trees.clone(), elements.clone());
        Self { desktop, trees, elements, pages: pages.clone(), pixels: pixels.clone(), finder: finder.clone() }
    }

    /// What the pointer would reach at a point, once a page there has caught up with its pixels.
    pub async fn aim_at(&self, point: Point) -> Result<Aim> {
        let aim = self.what_is_at(point).await?;
        match aim.page() {
            Some(page) if self.pages.sync_if_redrawn(page.window()).await? => self.what_is_at(point).await,
            _ => Ok(aim),
        }
    }

    pub(crate) async fn what_is_at(&self, point: Point) -> Result<Aim> {
        let (hit, window) = self.desktop.window_at(point).await?;
        if hit.is_some_and(|hit| hit.excluded) {
            return Err(refusals::excluded(&format!("the app at {point}")));
        }
        let tree = match &window {
            Some(window) => self.trees.ready(window, Reach::InView).await?,
            None => None,
        };
        let element = tree.as_ref().and_then(|tree| tree.element_at(point, hit.and_then(|hit| hit.popup)));
        Ok(Aim { point, window, element, is_named: false, tree, hit, page_hit: None, needs_action: false })
    }

    /// `may_use_action` says that the input is a plain click.
    pub(crate) async fn proof(&self, node: &Found, may_use_action: bool) -> Proof {
        let witness = node.profile.acting.witness;
        let may_be_left_over = target::may_be_left_over(node);
        let may_use_action = may_use_action && !may_be_left_over && only_presses(node);
        let or_else = if may_use_action { Proof::Action } else { Proof::Unknown };
        let is_doubtful = node.visible.is_some() && target::sure_part(node).is_none();
        if is_doubtful || (witness == toolkit::Witness::Action && may_use_action && target::has_pressing_action(node)) {
            return or_else;
        }
        if witness == toolkit::Witness::None || !(node.role.is_control() || node.role.is_static_text()) {
            return Proof::Bounds;
        }
        let Some(area) = node.visible.filter(|_| target::is_in_view(node)) else {
            return if may_use_action && node.flags.contains(Flags::SHOWING) { Proof::Action } else { Proof::Bounds };
        };
        let inside = if node.role.is_control() { area.grown_by(-MARGIN) } else { area };
        // An empty field may be drawn as nothing at all. Whether it got the focus is read back.
        let ink = match node.is_editable() {
            true => Some(area),
            false => self.desktop.picture(node.window().id).await.and_then(|picture| picture.ink(inside)),
        };
        match (ink, or_else) {
            (Some(ink), _) if target::rival_at(node, ink.centre()).is_none() => Proof::Within(ink),
            (Some(_), Proof::Unknown) if !may_be_left_over => {
                self.drawn_name(node, area).await.map_or(Proof::Unknown, Proof::Within)
            }
            (_, or_else) => or_else,
        }
    }

    /// False for what may be left of a removed row, unless it is seen to be drawn.
    pub async fn is_really_there(&self, node: &Found) -> bool {
        node.gap != Some(Gap::Removed) || matches!(self.proof(node, false).await, Proof::Within(_))
    }

    /// Where an element's own name is drawn in `area`. Of two elements that claim the area, that one is really there.
    async fn drawn_name(&self, node: &Found, area: Rect) -> Option<Rect> {
        let (words, name) = (self.pixels.tree(node.window().id, vec![area]).await.ok()??, loose_name(&node.name));
        words.all().skip(1).find(|it| loose_name(&it.name) == name)?.bounds?.intersection(area)
    }

    /// Reading a tree takes time, in which an element may move or become another. This asks the app about it alone.
    pub(crate) async fn is_unchanged(&self, node: &Found) -> Result<bool> {
        if node.is_from_pixels() {
            return Ok(self.finder.refind(&Identity::of(node)).await?.is_some_and(|now| now.bounds == node.bounds));
        }
        let Some(now) = self.elements.probe(node).await? else {
            let Some(area) = node.visible.filter(|_| node.is_in_page()) else { return Ok(false) };
            return Ok(self.pages.landing(node, area.centre()).await?.reaches == Reaches::Remade);
        };
        let is_in_place = node.reported.is_none_or(|(_, extents)| now.extents == Some(extents));
        // Only a control's name says what a click does. Another element may be a clock, whose name keeps changing.
        let is_named_alike = now.name == node.raw_name || !node.role.is_control();
        Ok(is_in_place && is_named_alike && now.role == node.raw_role)
    }
}
