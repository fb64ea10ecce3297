//! Evidence that an element is where its bounds say, and that does not come from those bounds.

use std::rc::Rc;

use aquarium_elements::{
    Found, Gap, Presence, Reach, Tree,
    cover::{self, Rival},
    rows::Kind,
    select,
    signs::Means,
    states,
    target::{self, Identity},
    text, toolkit,
    view::{self, View},
    words,
};
use aquarium_protocols::{Point, Rect, Result, role::Role};
use aquarium_sight::contrast;
use tokio::time::Instant;

use super::{Aim, Before, Desktop, Elements, Finder, Pages, Pixels, Trees};
use crate::{gate::refusals, ports::Reaches};

/// A neighbour's edge may reach this far into an element's bounds.
const MARGIN: i32 = 3;
/// A third of a text, or of this much of it, tells it from others.
const ENOUGH_LETTERS: usize = 30;

/// How an element can be pressed.
#[derive(PartialEq)]
pub(crate) enum Proof {
    /// Anywhere within its bounds.
    Bounds,
    /// Only where it is seen to be drawn.
    Within(Rect),
    /// By its own action.
    Action,
    /// Not at all, because something else is drawn in its place. With that thing's label, if it has one.
    Covered(Option<String>),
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

impl Proof {
    /// What is left where the pointer is not known to reach an element. Its action will do if a click does no more.
    pub fn or_action(node: &Found, may_use_action: bool) -> Self {
        let has_one_meaning = node.is_pressable() || node.role.is_menu_item() || node.role.is_checkable();
        let chooses = matches!(node.role, Role::Tab | Role::Option | Role::ListItem | Role::Combobox);
        let only_presses =
            (has_one_meaning || chooses) && (target::has_pressing_action(node) || node.role.is_checkable());
        let only_presses = only_presses || node.role == Role::Tab;
        let will_do = may_use_action && (only_presses || node.is_text_field()) && !target::may_be_left_over(node);
        if will_do { Self::Action } else { Self::Unknown }
    }
}

/// Where an element's name is among the words that are drawn in an area.
fn places_of(element: &Found, words: &Rc<Tree>, area: Rect) -> Vec<Rect> {
    let named = select::named(words.all().skip(1), &element.name).into_iter().filter(|_| !element.name.is_empty());
    named.filter_map(|it| it.bounds.filter(|bounds| area.contains(bounds.centre()))?.intersection(area)).collect()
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
        let (means, before) = (Means::Pointer, Before::Time(Instant::now()));
        Ok(Aim { point, window, element, is_named: false, tree, hit, page_hit: None, means, before })
    }

    /// `may_use_action` says that the input is a plain click.
    pub(crate) async fn proof(&self, node: &Found, may_use_action: bool) -> Proof {
        let witness = node.profile.acting.witness;
        let or_else = Proof::or_action(node, may_use_action);
        let is_doubtful = node.visible.is_some() && target::sure_part(node).is_none();
        let prefers_action = witness == toolkit::Witness::Action && target::has_pressing_action(node);
        if is_doubtful || (prefers_action && or_else == Proof::Action) {
            return or_else;
        }
        if !node.role.is_control() && !node.role.is_static_text() {
            return Proof::Bounds;
        }
        let trusts_bounds = witness == toolkit::Witness::Tree;
        let Some(area) = node.visible.filter(|_| target::is_in_view(node)) else {
            let is_offered =
                target::is_offered_unseen(node) || (!trusts_bounds && node.presence != Presence::InClosedMenu);
            return if is_offered && or_else == Proof::Action { or_else } else { Proof::Bounds };
        };
        let points = target::points_on(node, None);
        let Some(point) = points.first().copied() else { return Proof::Bounds };
        if self.app_denies(node, point).await {
            return self.proof_by_words(node, area, &[]).await.unwrap_or(or_else);
        }
        if let Some(title) = target::title_of_group(node) {
            return self.proof_by_words(node, title, &[]).await.unwrap_or(or_else);
        }
        // What shows of a tab may be only its cross, which no toolkit has to describe.
        let is_part_of_a_tab = node.role == Role::Tab
            && (cover::may_be_under_a_bar(node, point) || (target::is_cut(node, false) && !node.is_in_page()));
        let may_mislead_the_hit_test = || {
            is_part_of_a_tab
                || cover::is_piled(node)
                || cover::may_be_under_a_link(node, point)
                || cover::may_be_under_a_header(node)
        };
        if or_else == Proof::Action && may_mislead_the_hit_test() {
            return or_else;
        }
        let is_a_box = node.role.is_checkable() && node.is_in_page() && !target::is_shrunk(node);
        // Firefox's hit test goes through a cover that is no object, such as an empty box.
        let may_be_covered = node.profile.acting.hit_test.is_coarse
            && node.is_in_page()
            && (node.is_pressable() || is_a_box || matches!(node.role, Role::Label | Role::Tab))
            && !node.name.is_empty()
            && cover::rivals(node).is_empty();
        // A label may be far wider than its words, so that other ink in it is a cover's.
        if may_be_covered
            && node.role == Role::Label
            && let Some(words) = self.proof_by_words(node, area, &[]).await
        {
            return words;
        }
        let responding = target::responds_where_drawn(node);
        // A page's own hit test settles which of two is on top.
        let rivals_at = |point| if node.is_in_page() { Vec::new() } else { cover::rivals_at(node, point) };
        if trusts_bounds && rivals_at(point).is_empty() && responding.is_none() && !may_be_covered {
            return Proof::Bounds;
        }
        // The click's sign then tells. A label leaves none.
        let may_try = may_be_covered && or_else == Proof::Unknown && node.role != Role::Label;
        let or_else = if may_try { Proof::Bounds } else { or_else };
        let inside = responding.map_or(area, |part| part.intersection(area).unwrap_or_default());
        // An empty tick box is nothing but its border.
        let inside = if node.role.is_control() && !is_a_box { inside.grown_by(-MARGIN) } else { inside };
        // An empty field may be drawn as nothing at all. Whether it got the focus is read back.
        let ink = match node.is_editable() {
            true => Some(area),
            false => self.desktop.picture(node.window().id).await.and_then(|picture| picture.ink(inside)),
        };
        let aimed_at = |ink: Rect| points.iter().copied().find(|it| ink.contains(*it)).unwrap_or(ink.centre());
        let rivals = rivals_at(ink.map_or(point, aimed_at));
        match ink {
            Some(ink) if rivals.is_empty() && !view::has_untold_view(node) => Proof::Within(ink),
            Some(ink) if rivals.is_empty() && target::may_be_left_over(node) => Proof::Within(ink),
            _ if target::may_be_left_over(node) => Proof::Unknown,
            // It is in no list, so it has been folded away or has faded out.
            None if node.profile.placement.only_bars_tell_views && rivals.is_empty() && self.is_undrawn(node).await => {
                Proof::Unknown
            }
            // Qt Quick clips a row without saying so, and its rivals are then no covers.
            None if rivals.is_empty() || !trusts_bounds || node.visible != node.bounds => or_else,
            None => Proof::Covered(None),
            Some(_) => match self.proof_by_words(node, area, &rivals).await {
                // A part of it shows, though not its name.
                Some(Proof::Covered(_))
                    if or_else == Proof::Action && points.iter().any(|it| rivals_at(*it).is_empty()) =>
                {
                    or_else
                }
                proof => proof.unwrap_or(or_else),
            },
        }
    }

    /// A row or a tab that has scrolled away may keep its old bounds. The app's own hit test goes by what is there now.
    async fn app_denies(&self, node: &Found, point: Point) -> bool {
        let may_be_stale = node.self_and_ancestors().any(|it| it.is_row() || it.role == Role::Tab);
        if !may_be_stale || !node.profile.placement.recycles_rows || node.popup.is_some() {
            return false;
        }
        let landing = self.pages.landing(node, point).await;
        landing.is_ok_and(|it| matches!(it.reaches, Reaches::CoveredBy(_) | Reaches::OnlyAround))
    }

    /// For an element whose bounds have been shown to be wrong.
    pub(crate) async fn proof_without_bounds(&self, node: &Found, may_use_action: bool) -> Proof {
        let room = node.popup.unwrap_or(node.window().bounds);
        self.proof_by_words(node, room, &[]).await.unwrap_or(Proof::or_action(node, may_use_action))
    }

    /// Of the elements that claim an area, the one whose name is drawn in it is really there.
    async fn proof_by_words(&self, node: &Found, area: Rect, rivals: &[Rival]) -> Option<Proof> {
        let areas = std::iter::once(area).chain(rivals.iter().map(|rival| rival.area)).collect();
        let words = self.pixels.tree(node.window().id, areas).await.ok()??;
        if let [only] = places_of(node, &words, area)[..] {
            return Some(Proof::Within(only));
        }
        let mut covers = rivals.iter().flat_map(|rival| &rival.element);
        // A wide cover's words may only start in the area.
        let is_drawn_over = |it: &&Found| {
            let places = places_of(it, &words, it.visible.unwrap_or(area));
            places.iter().any(|place| {
                place.intersection(area).is_some_and(|it| it.area() * 3 >= place.area().min(area.area() / 2))
            })
        };
        let cover = covers.find(is_drawn_over)?;
        Some(Proof::Covered(Some(cover.label())))
    }

    /// The view of a list that does not say where it ends. It is where the names of the rows are drawn.
    pub(crate) async fn view_by_sight(&self, row: &Found) -> Option<View> {
        let rows = Kind::of(row).filter(|_| view::has_untold_view(row))?.rows_in(&row.tree);
        let claimed = rows.iter().filter_map(|it| it.visible).reduce(Rect::union)?;
        let words = self.pixels.tree(row.window().id, vec![claimed]).await.ok()??;
        let drawn = rows.iter().filter_map(|it| it.visible.filter(|area| !places_of(it, &words, *area).is_empty()));
        Some(View::of_rows(Some(drawn.reduce(Rect::union)?)))
    }

    /// False for what may be left of a removed row, unless it is seen to be drawn.
    pub async fn is_really_there(&self, node: &Found) -> bool {
        node.gap != Some(Gap::Removed) || matches!(self.proof(node, false).await, Proof::Within(_))
    }

    /// Whether nothing at all is drawn where some words say that they show, as with a notice that has faded out.
    pub async fn is_undrawn(&self, words: &Found) -> bool {
        let Some(area) = cover::sure_place_of(words) else { return false };
        self.desktop.picture(words.window().id).await.is_some_and(|picture| picture.ink(area).is_none())
    }

    /// Firefox says that whatever takes no clicks is out of view, such as a notice or a tooltip.
    pub async fn is_drawn_anyway(&self, node: &Found) -> bool {
        let may_be = node.profile.acting.hit_test.is_coarse && node.presence == Presence::ScrolledAway;
        let Some(area) = node.bounds.filter(|it| may_be && node.window().bounds.encloses(*it)) else { return false };
        let (own, words) = (text::of(node).text, self.pixels.tree_if_legible(node.window().id, vec![area]).await);
        let is_its_own =
            |it: Found| it.name.len() * 3 >= own.len().min(ENOUGH_LETTERS) && words::contains(&own, &it.name);
        words.ok().flatten().is_some_and(|words| words.all().skip(1).any(is_its_own))
    }

    /// Why an element may be disabled, though it does not say so.
    pub async fn doubt_about_enabled(&self, node: &Found) -> Option<&'static str> {
        let (sample, picture) = (states::faint_if_disabled(node)?, self.desktop.picture(node.window().id).await);
        match picture.zip(sample.visible).and_then(|(it, area)| contrast::is_faint(&it, area.grown_by(-MARGIN))) {
            Some(false) => None,
            Some(true) => Some("it is drawn faint, and its toolkit does not say whether it is disabled"),
            None => Some("it is out of view, and its toolkit does not say whether it is disabled"),
        }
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
