//! Where the pointer has to go, once it is known that it would reach its target there.

use std::rc::Rc;

use aquarium_compositor::Hit;
use aquarium_elements::{
    Found, NodeId, Reach, Tree, effect,
    target::{self, Identity},
};
use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    role::Role,
    window::{WindowId, WindowInfo, WindowState},
};

use super::{
    Attempt, Driver, Target, hit_test::Verdict, input::Destination, not_actionable, settle::QUIET, witness::Testimony,
};
use crate::policy::refusals;

#[derive(Clone)]
pub enum Spot<'a> {
    Element(Target<'a>),
    Point(Point),
    /// A point of a picture that shows this window uncovered. The window is raised, so that the screen matches.
    InWindow(WindowId, Point),
}

impl Spot<'_> {
    pub(super) fn on(node: &Found) -> Self {
        Self::Element(Target::known(node))
    }
}

#[derive(Clone)]
pub struct Aim {
    pub point: Point,
    pub window: Option<WindowInfo>,
    pub element: Option<Found>,
    /// The caller named the element, and did not give a point.
    pub is_named: bool,
    /// What the app describes, even if the element is from pixels.
    pub(super) tree: Option<Rc<Tree>>,
    pub(super) hit: Option<Hit>,
    /// What a page's own hit test found at the point.
    pub(super) page_hit: Option<NodeId>,
    /// No point is known to reach the element, so it is pressed by its own action.
    pub(super) needs_action: bool,
}

impl Aim {
    pub(super) fn describe(&self) -> String {
        match &self.element {
            Some(element) if element.parent.is_some() => element.label(),
            _ => format!("at {}", self.point),
        }
    }

    pub(super) fn spot(&self) -> effect::Spot {
        effect::Spot { point: self.point, popup: self.hit.and_then(|hit| hit.popup) }
    }

    pub(super) fn named(&self) -> Option<&Found> {
        if self.is_named { self.element.as_ref() } else { None }
    }

    pub(super) fn page(&self) -> Option<Found> {
        let element = self.element.as_ref()?;
        element.page().or_else(|| (element.role == Role::Document && element.is_of_browser()).then(|| element.clone()))
    }

    pub(super) fn destination(&self) -> Destination {
        let window = self.window.as_ref().map(|window| (window.id, window.bounds));
        Destination { point: self.point, expected: Some((self.hit, window)) }
    }
}

/// How a spot is to be aimed at.
#[derive(Clone, Copy, Default)]
pub(super) struct Aiming {
    /// False for hovering and scrolling.
    pub will_operate: bool,
    /// A click in here would count as the second of a double click.
    pub avoid: Option<Rect>,
    /// The input is a plain click, for which an element's own action can stand in.
    pub may_use_action: bool,
}

/// What the earlier tries at one element found.
#[derive(Default)]
struct Tries {
    last_seen: Option<Rect>,
    times_covered: usize,
    /// The last thing in the way that had a name.
    named_cover: Option<String>,
    /// Set while all that has been seen at its points is something else. A slow page takes seconds to try them all.
    covered: Option<Error>,
}

impl Tries {
    fn refusal_of(&self, covered: &Found) -> Error {
        let cover = self.named_cover.as_deref().unwrap_or("something in the page");
        not_actionable(covered, &format!("is covered by {cover}"), "Close what is in the way.")
    }
}

pub(super) fn keeps_moving(node: &Found) -> Error {
    not_actionable(node, "keeps moving", "Wait until it is still.")
}

impl Driver<'_> {
    /// Waits until the spot can be reached.
    pub(super) async fn aim(&self, spot: &Spot<'_>, aiming: Aiming) -> Result<Aim> {
        match spot {
            Spot::Point(point) => self.aim_at_point(*point).await,
            Spot::InWindow(id, point) => {
                self.uncover(*id, *point).await?;
                self.aim_at_point(*point).await
            }
            Spot::Element(target) => {
                let mut tries = Tries::default();
                let aimed = self.until(async || self.aim_at_element(target, aiming, &mut tries).await).await;
                aimed.map_err(|error| tries.covered.filter(|_| error.code == Code::Timeout).unwrap_or(error))
            }
        }
    }

    async fn uncover(&self, id: WindowId, point: Point) -> Result<()> {
        let is_covered =
            async || self.look(move |desktop| desktop.hit(point).and_then(|hit| hit.window) != Some(id)).await;
        if !is_covered().await? {
            return Ok(());
        }
        let window = self.named_or_focused(Some(&id.to_string())).await?;
        self.raise(&window).await?;
        if is_covered().await? {
            let message = format!("{} is covered at {point}", window.label());
            return Err(Error::new(Code::NotActionable, message, "Take a new screenshot."));
        }
        Ok(())
    }

    pub async fn aim_at_point(&self, point: Point) -> Result<Aim> {
        let aim = self.what_is_at(point).await?;
        match aim.page() {
            Some(page) if self.await_page_positions(page.window()).await? => self.what_is_at(point).await,
            _ => Ok(aim),
        }
    }

    pub(super) async fn what_is_at(&self, point: Point) -> Result<Aim> {
        let (hit, window) =
            self.look(move |it| (it.hit(point), it.hit(point).and_then(|hit| it.window(hit.window?)))).await?;
        if hit.is_some_and(|hit| hit.excluded) {
            return Err(refusals::excluded(&format!("the app at {point}")));
        }
        let tree = match &window {
            Some(window) => self.ready_tree(window, Reach::InView).await?,
            None => None,
        };
        let element = tree.as_ref().and_then(|tree| tree.element_at(point, hit.and_then(|hit| hit.popup)));
        Ok(Aim { point, window, element, is_named: false, tree, hit, page_hit: None, needs_action: false })
    }

    /// The element again after the screen has changed. If it is no longer itself, the target is resolved anew.
    async fn follow(&self, node: &Found, target: &Target<'_>) -> Result<Attempt<Found>> {
        match self.refind(&Identity::of(node)).await? {
            Some(now) => Ok(Attempt::Done(now)),
            None => self.resolve(target).await,
        }
    }

    /// Resolves a target, and raises and scrolls until it is in view.
    async fn bring_forward(&self, target: &Target<'_>, aiming: Aiming) -> Result<Attempt<Found>> {
        // The target is most likely in that window, which then need not be read twice.
        let front = self.follow_front_page().await?;
        let mut found = self.resolve_by_scrolling(target).await?;
        if let Attempt::Done(node) = &found
            && node.is_in_page()
            && front.is_none_or(|front| front.id != node.window().id)
            && self.await_page_positions(node.window()).await?
        {
            found = self.follow(node, target).await?;
        }
        let Attempt::Done(mut node) = found else { return Ok(found) };
        if let Some(error) = self.obstacle(&node, aiming.will_operate).await? {
            return Ok(Attempt::NotYet(error));
        }
        let window = node.window().clone();
        if window.state == WindowState::Minimized
            || (!window.focused && self.exposed_points(&node, aiming).await?.is_empty())
        {
            self.raise(&window).await?;
            match self.follow(&node, target).await? {
                Attempt::Done(raised) => node = raised,
                not_yet => return Ok(not_yet),
            }
        }
        if let Some(label) = target::label_of(&node)
            && target::is_shrunk(&node)
        {
            node = label;
        }
        Ok(match self.reveal(&node).await? {
            Some(revealed) => Attempt::Done(revealed),
            None => {
                self.engine.changes.announce();
                Attempt::NotYet(not_actionable(&node, "changed while it was scrolled to", "Take a new snapshot."))
            }
        })
    }

    async fn aim_at_element(&self, target: &Target<'_>, aiming: Aiming, tries: &mut Tries) -> Result<Attempt<Aim>> {
        let node = match self.bring_forward(target, aiming).await? {
            Attempt::Done(node) => node,
            Attempt::NotYet(error) => return Ok(Attempt::NotYet(error)),
        };
        let aim = match self.reachable_point(&node, aiming, tries).await? {
            Attempt::Done(aim) => aim,
            not_yet => {
                // It may only have been scrolled under a page's fixed header or footer.
                self.scroll_clear_of_bars(&node, tries.times_covered).await?;
                tries.times_covered += 1;
                return Ok(not_yet);
            }
        };
        tries.covered = None;
        // Something that is being redrawn may be on the move. If so, it is not where it was last time.
        let area = node.visible.unwrap_or_default();
        let is_fresh =
            self.look(move |desktop| desktop.last_redrawn(area).is_some_and(|at| at.elapsed() < QUIET)).await?;
        if is_fresh && std::mem::replace(&mut tries.last_seen, node.bounds) != node.bounds && !self.stays(&node).await?
        {
            self.engine.changes.announce();
            return Ok(Attempt::NotYet(keeps_moving(&node)));
        }
        Ok(Attempt::Done(aim))
    }

    /// Whether an element is in the same place after the next frame. A page tells that only once it is aimed at anew.
    async fn stays(&self, node: &Found) -> Result<bool> {
        if node.is_of_browser() || node.reported.is_none() {
            return Ok(false);
        }
        self.await_next_frame(node.window()).await?;
        self.is_unchanged(node).await
    }

    /// The points of an element at which the compositor would give the pointer to its window or popup, best first.
    async fn exposed_points(&self, node: &Found, aiming: Aiming) -> Result<Vec<Point>> {
        self.exposed(node, target::points_on(node, aiming.avoid)).await
    }

    async fn exposed(&self, node: &Found, mut points: Vec<Point>) -> Result<Vec<Point>> {
        let own = Some(own_hit(node));
        self.look(move |desktop| {
            points.retain(|point| desktop.hit(*point) == own);
            points
        })
        .await
    }

    async fn reachable_point(&self, node: &Found, aiming: Aiming, tries: &mut Tries) -> Result<Attempt<Aim>> {
        let tree = match node.is_from_pixels() {
            true => self.tree(node.window().id, Reach::InView).await?,
            false => Some(node.tree.clone()),
        };
        let aim = |point: Point, page_hit: Option<NodeId>| Aim {
            point,
            window: Some(node.window().clone()),
            element: Some(node.clone()),
            is_named: true,
            tree: tree.clone(),
            hit: Some(own_hit(node)),
            page_hit,
            needs_action: false,
        };
        let mut points = self.exposed_points(node, aiming).await?;
        match self.testimony(node, aiming.may_use_action).await {
            Testimony::Bounds => {}
            Testimony::Within(ink) if points.iter().any(|point| ink.contains(*point)) => {
                points.retain(|point| ink.contains(*point))
            }
            Testimony::Within(ink) => points = self.exposed(node, vec![ink.centre()]).await?,
            Testimony::Action => {
                let point = node.visible.unwrap_or(node.window().bounds).centre();
                return Ok(Attempt::Done(Aim { needs_action: true, ..aim(point, None) }));
            }
            Testimony::Unknown => {
                let hint = "Use agent_perform; or take a screenshot, and act by x and y.";
                return Ok(Attempt::NotYet(not_actionable(node, "cannot be seen to be where its app says", hint)));
            }
        }
        if points.is_empty() {
            return Ok(Attempt::NotYet(self.why_unexposed(node).await?));
        }
        let is_shrunk = target::is_shrunk(node);
        let (mut probable, mut is_covered) = (None, false);
        for point in points {
            if let Some(bubble) = node.tree.bubble_at(point, node.popup).filter(|it| !it.is_or_contains(node)) {
                tries.named_cover = Some(bubble.label());
                continue;
            }
            let Some(page) = node.page() else { return Ok(Attempt::Done(aim(point, None))) };
            let hit = self.hit_test(&page, point).await?;
            let top = hit.as_ref().and_then(|hit| hit.lineage.first().cloned());
            match self.verdict(node, hit.as_ref()).await? {
                Verdict::Element => return Ok(Attempt::Done(aim(point, top))),
                // Nothing is in the way, and its label is not described.
                Verdict::Probably | Verdict::Around if is_shrunk && aiming.may_use_action => {
                    return Ok(Attempt::Done(Aim { needs_action: true, ..aim(point, top) }));
                }
                Verdict::Probably => probable = probable.or(Some(aim(point, top))),
                Verdict::Around => is_covered = true,
                Verdict::Other(cover) => {
                    tracing::debug!("at {point} the page has {cover:?} in place of {}", node.label());
                    is_covered = true;
                    tries.named_cover = cover.or(tries.named_cover.take());
                    tries.covered = Some(tries.refusal_of(node));
                }
            }
        }
        // A guess will not do once something has been seen in the way.
        if let Some(aim) = probable
            && !is_covered
            && !is_shrunk
        {
            return Ok(Attempt::Done(aim));
        }
        Ok(Attempt::NotYet(tries.refusal_of(node)))
    }

    async fn why_unexposed(&self, node: &Found) -> Result<Error> {
        let Some(centre) = node.visible.map(Rect::centre) else {
            return Ok(not_actionable(
                node,
                "is not on screen",
                "Open the tab or panel that it is in, or scroll to it. In a long list, give a longer timeout_ms.",
            ));
        };
        let over = self.look(move |it| it.hit(centre).and_then(|hit| Some((hit, it.window(hit.window?)?)))).await?;
        let why = match over {
            Some((hit, window)) if hit.popup.is_some() => format!("is covered by a popup of {}", window.label()),
            Some((_, window)) => format!("is covered by {}", window.label()),
            None => "is outside its window".into(),
        };
        Ok(not_actionable(node, &why, "Close or move what is in the way; Escape closes a popup."))
    }

    /// Reading a tree takes time, in which an element may move or become another. This asks the app about it alone.
    pub(super) async fn is_unchanged(&self, node: &Found) -> Result<bool> {
        if node.is_from_pixels() {
            return Ok(self.refind(&Identity::of(node)).await?.is_some_and(|now| now.bounds == node.bounds));
        }
        let Some(now) = self.ask(node, self.source().probe(node)).await? else {
            return self.is_remade_in_place(node).await;
        };
        let is_in_place = node.reported.is_none_or(|(_, extents)| now.extents == Some(extents));
        // Only a control's name says what a click does. Other names may be a clock's.
        let is_named_alike = now.name == node.raw_name || !node.role.is_control();
        Ok(is_in_place && is_named_alike && now.role == node.raw_role)
    }
}

fn own_hit(node: &Found) -> Hit {
    Hit { window: Some(node.window().id), popup: node.popup, excluded: false }
}
