//! Finding a point at which the pointer would reach a target, and raising and scrolling until there is one.

use aquarium_elements::{
    Found, NodeId, Reach, cover,
    signs::Means,
    target::{self, Identity},
};
use aquarium_protocols::{
    Code, Delivery, Error, Point, Rect, Result,
    window::{WindowId, WindowState},
};

use super::{Actor, scroll, window};
use crate::{
    not_actionable,
    observe::{Aim, Proof, Target},
    ports::{Reaches, Rest},
    time::{Attempt, durations::QUIET},
};

const MAX_TURNS_BY_SIGHT: usize = 6;

#[derive(Clone)]
pub enum Spot<'a> {
    Element(Target<'a>),
    Point(Point),
    /// A point of a picture that shows this window uncovered. The window is raised, so that the screen matches.
    InWindow(WindowId, Point),
}

impl Spot<'_> {
    pub(crate) fn on(node: &Found) -> Self {
        Self::Element(Target::known(node))
    }
}

/// What an aim is for.
#[derive(Clone, Copy, Default)]
pub(super) struct Intent {
    /// False for hovering and scrolling.
    pub will_operate: bool,
    /// A click in here would count as the second of a double click.
    pub avoid: Option<Rect>,
    /// The input is a plain click, so the element's own action would do as well.
    pub may_use_action: bool,
    /// The app has shown that the element is not where its bounds say.
    pub is_misplaced: bool,
}

pub(super) fn keeps_moving(node: &Found) -> Error {
    not_actionable(node, "keeps moving", "Wait until it is still.")
}

/// Waits until the element is there, enabled, and not behind a modal dialog or an open menu.
pub async fn unobstructed(actor: &Actor<'_>, target: &Target<'_>) -> Result<Found> {
    let attempt = async || match scroll::resolve(actor, target).await? {
        Attempt::Done(node) => {
            Ok(actor.obstacles().of(&node, true).await?.map_or(Attempt::Done(node), Attempt::NotYet))
        }
        not_yet => Ok(not_yet),
    };
    actor.waits().until(attempt).await
}

/// The control that a label names. One that is scrolled away may have no name until it shows beside its label.
pub(crate) async fn control_of(actor: &Actor<'_>, words: Found) -> Result<Found> {
    if !target::may_be_a_label(&words) {
        return Ok(words);
    }
    let named = async || actor.finder().control_named_by(&words).await;
    if let Some(control) = named().await? {
        return Ok(control);
    }
    let has_moved = scroll::reveal_with_room(actor, &words).await?;
    Ok(if has_moved { named().await? } else { None }.unwrap_or(words.clone()))
}

/// Acts on a target once it is unobstructed. If the app has remade the element before any input, an error is about an
/// object that has gone, so the target is resolved again.
pub(crate) async fn act_on<T>(
    actor: &Actor<'_>,
    target: &Target<'_>,
    act: impl AsyncFn(Found) -> Result<T>,
) -> Result<T> {
    let is_about_element = |error: &Error| matches!(error.code, Code::NotActionable | Code::ActionNotSupported);
    let attempt = async || {
        let node = unobstructed(actor, target).await?;
        match Box::pin(act(node.clone())).await {
            Err(error) if is_about_element(&error) && actor.progress() == Delivery::NotDelivered => {
                if actor.elements().has_gone(&node).await { Ok(Attempt::NotYet(error)) } else { Err(error) }
            }
            outcome => outcome.map(Attempt::Done),
        }
    };
    actor.waits().until(attempt).await
}

/// Waits until the spot can be reached.
pub(super) async fn aim(actor: &Actor<'_>, spot: &Spot<'_>, intent: Intent) -> Result<Aim> {
    match spot {
        Spot::Point(point) => actor.witness().aim_at(*point).await,
        Spot::InWindow(id, point) => {
            uncover(actor, *id, *point).await?;
            actor.witness().aim_at(*point).await
        }
        Spot::Element(target) => {
            let (last_seen, times_covered, named_cover, covered) = Default::default();
            let mut aiming = Aiming { actor, target, intent, last_seen, times_covered, named_cover, covered };
            let aimed = actor.waits().until(async || aiming.attempt().await).await;
            aimed.map_err(|error| aiming.covered.filter(|_| error.code == Code::Timeout).unwrap_or(error))
        }
    }
}

async fn uncover(actor: &Actor<'_>, id: WindowId, point: Point) -> Result<()> {
    let is_covered = async || actor.desktop().hit(point).await.map(|hit| hit.and_then(|hit| hit.window) != Some(id));
    if !is_covered().await? {
        return Ok(());
    }
    let window = actor.desktop().named_or_focused(Some(&id.to_string())).await?;
    window::raise(actor, &window).await?;
    if is_covered().await? {
        let message = format!("{} is covered at {point}", window.label());
        return Err(Error::new(Code::NotActionable, message, "Take a new screenshot."));
    }
    Ok(())
}

/// The tries at one element, and what the earlier ones found.
struct Aiming<'a> {
    actor: &'a Actor<'a>,
    target: &'a Target<'a>,
    intent: Intent,
    last_seen: Option<Rect>,
    times_covered: usize,
    /// The last thing in the way that had a name.
    named_cover: Option<String>,
    /// Set while every point that has been tried was covered. A slow page takes seconds to try them all.
    covered: Option<Error>,
}

impl Aiming<'_> {
    async fn attempt(&mut self) -> Result<Attempt<Aim>> {
        let actor = self.actor;
        let node = match self.bring_forward().await? {
            Attempt::Done(node) => node,
            Attempt::NotYet(error) => return Ok(Attempt::NotYet(error)),
        };
        // A list that reuses its rows names them anew before it moves them. On a busy machine, that lasts for seconds.
        let may_be_moving = node.profile.placement.recycles_rows
            && node.self_and_ancestors().any(|it| it.is_row())
            && actor.reaction().is_unsettled();
        if may_be_moving && actor.reaction().settle(Some(node.window())).await == Rest::Idle {
            actor.clock().retry_at_once();
            return Ok(Attempt::NotYet(keeps_moving(&node)));
        }
        let aim = self.reachable_point(&node, may_be_moving || self.intent.is_misplaced).await?;
        if !aim.is_done() {
            // It may only have been scrolled under a page's fixed header or footer.
            scroll::clear_of_bars(actor, &node, self.times_covered).await?;
            if self.times_covered < MAX_TURNS_BY_SIGHT && scroll::reveal_by_sight(actor, &node).await? {
                actor.budget().progress();
            }
            self.times_covered += 1;
            return Ok(aim);
        }
        self.covered = None;
        // An element that is being redrawn may be on the move. If so, it is not where it was at the last try.
        let redrawn = actor.desktop().last_redrawn(node.visible.unwrap_or_default()).await?;
        if redrawn.is_some_and(|at| at.elapsed() < QUIET)
            && std::mem::replace(&mut self.last_seen, node.bounds) != node.bounds
            && !self.stays(&node).await?
        {
            actor.clock().retry_at_once();
            return Ok(Attempt::NotYet(keeps_moving(&node)));
        }
        Ok(aim)
    }

    /// The element again after the screen has changed. If it is no longer itself, the target is resolved anew.
    async fn follow(&self, node: &Found) -> Result<Attempt<Found>> {
        match self.actor.finder().refind(&Identity::of(node)).await? {
            Some(now) => Ok(Attempt::Done(now)),
            None => self.actor.finder().resolve(self.target).await,
        }
    }

    /// Resolves the target, and raises and scrolls until it is in view.
    async fn bring_forward(&self) -> Result<Attempt<Found>> {
        let actor = self.actor;
        // The target is most likely in the window in front, which then need not be read twice.
        let front = actor.pages().sync_front().await?;
        let mut found = scroll::resolve(actor, self.target).await?;
        if let Attempt::Done(node) = &found
            && node.is_in_page()
            && front.is_none_or(|front| front.id != node.window().id)
            && actor.pages().sync_if_redrawn(node.window()).await?
        {
            found = self.follow(node).await?;
        }
        let Attempt::Done(mut node) = found else { return Ok(found) };
        if let Some(error) = actor.obstacles().of(&node, self.intent.will_operate).await? {
            return Ok(Attempt::NotYet(error));
        }
        let window = node.window().clone();
        if window.state == WindowState::Minimized || (!window.focused && self.exposed_points(&node).await?.is_empty()) {
            window::raise(actor, &window).await?;
            match self.follow(&node).await? {
                Attempt::Done(raised) => node = raised,
                not_yet => return Ok(not_yet),
            }
        }
        let stands_in = |label: &Found| {
            target::is_shrunk(&node)
                || (node.role.is_checkable() && node.is_in_page() && node.visible.is_none() && label.visible.is_some())
        };
        let node = target::label_of(&node).filter(stands_in).unwrap_or(node);
        Ok(match scroll::reveal_as(actor, &node, scroll::Wanted::APoint).await? {
            Some(revealed) => Attempt::Done(revealed),
            None => {
                actor.clock().retry_at_once();
                Attempt::NotYet(not_actionable(&node, "changed while it was scrolled to", "Take a new snapshot."))
            }
        })
    }

    /// Whether an element is in the same place after the next frame. A page tells that only at the next try.
    async fn stays(&self, node: &Found) -> Result<bool> {
        if node.is_of_browser() || node.reported.is_none() {
            return Ok(false);
        }
        self.actor.reaction().await_next_frame(node.window()).await?;
        self.actor.witness().is_unchanged(node).await
    }

    /// The points of an element at which the seat would give the pointer to its window or popup, best first.
    async fn exposed_points(&self, node: &Found) -> Result<Vec<Point>> {
        self.exposed(node, target::points_on(node, self.intent.avoid)).await
    }

    async fn exposed(&self, node: &Found, points: Vec<Point>) -> Result<Vec<Point>> {
        let (hits, own) = (self.actor.desktop().hits(points.clone()).await?, Some(Aim::hit_of(node)));
        Ok(points.into_iter().zip(hits).filter(|(_, hit)| *hit == own).map(|(point, _)| point).collect())
    }

    async fn reachable_point(&mut self, node: &Found, is_misplaced: bool) -> Result<Attempt<Aim>> {
        let (actor, may_use_action) = (self.actor, self.intent.may_use_action);
        let tree = match node.is_from_pixels() {
            true => actor.trees().read(node.window().id, Reach::InView).await?,
            false => Some(node.tree.clone()),
        };
        let aim = |point: Point, page_hit: Option<NodeId>| Aim { tree: tree.clone(), page_hit, ..Aim::at(node, point) };
        let mut points = self.exposed_points(node).await?;
        let proof = match is_misplaced {
            true => actor.witness().proof_without_bounds(node, may_use_action).await,
            false => actor.witness().proof(node, may_use_action).await,
        };
        match proof {
            Proof::Bounds => {}
            Proof::Covered(cover) => {
                self.named_cover = cover;
                return Ok(Attempt::NotYet(self.refusal_of(node)));
            }
            Proof::Within(ink) if points.iter().any(|it| ink.contains(*it)) => points.retain(|it| ink.contains(*it)),
            Proof::Within(ink) => points = self.exposed(node, vec![cover::clear_middle(node, ink)]).await?,
            Proof::Action => {
                let point = node.visible.unwrap_or(node.window().bounds).centre();
                return Ok(Attempt::Done(Aim { means: Means::Action, ..aim(point, None) }));
            }
            Proof::Unknown => {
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
                self.named_cover = Some(bubble.label());
                continue;
            }
            if !node.is_in_page() {
                return Ok(Attempt::Done(aim(point, None)));
            }
            let landing = actor.pages().landing(node, point).await?;
            // What is left of it may be under the scroll bar of its pane, which a coarse hit test does not see.
            let may_be_clipped =
                is_covered && self.times_covered < scroll::WAYS_TO_CLEAR && node.profile.acting.hit_test.is_coarse;
            match landing.reaches {
                Reaches::Yes if may_be_clipped => break,
                Reaches::Yes | Reaches::Remade => return Ok(Attempt::Done(aim(point, landing.top))),
                // Nothing is in the way, and the label that stands for the element is not described.
                Reaches::Probably | Reaches::OnlyAround if is_shrunk && may_use_action => {
                    return Ok(Attempt::Done(Aim { means: Means::Action, ..aim(point, landing.top) }));
                }
                Reaches::Frame if Proof::or_action(node, may_use_action) == Proof::Action && !node.is_editable() => {
                    return Ok(Attempt::Done(Aim { means: Means::Action, ..aim(point, landing.top) }));
                }
                // No hit test tells what a box in such a frame cuts off.
                Reaches::Frame if !cover::is_within_its_holders(node) && self.times_covered < scroll::WAYS_TO_CLEAR => {
                    break;
                }
                Reaches::Frame if cover::rivals_at(node, point).is_empty() => {
                    return Ok(Attempt::Done(aim(point, landing.top)));
                }
                Reaches::Frame => is_covered = true,
                Reaches::Probably if cover::is_outside_a_holder(node, point) && node.role.is_control() => {}
                Reaches::Probably => probable = probable.or(Some(aim(point, landing.top))),
                Reaches::OnlyAround => is_covered = true,
                Reaches::CoveredBy(cover) => {
                    tracing::debug!("at {point} the page has {cover:?} in place of {}", node.label());
                    is_covered = true;
                    self.named_cover = cover.or(self.named_cover.take());
                    self.covered = Some(self.refusal_of(node));
                }
            }
        }
        // A guess will not do once something has been seen in the way.
        let probable = probable.filter(|_| !is_covered && !is_shrunk);
        Ok(probable.map_or_else(|| Attempt::NotYet(self.refusal_of(node)), Attempt::Done))
    }

    fn refusal_of(&self, covered: &Found) -> Error {
        let cover = self.named_cover.as_deref().unwrap_or(if covered.is_in_page() {
            "something in the page"
        } else {
            "something else"
        });
        not_actionable(covered, &format!("is covered by {cover}"), "Close what is in the way.")
    }

    async fn why_unexposed(&self, node: &Found) -> Result<Error> {
        let Some(centre) = node.visible.map(Rect::centre) else {
            let hint =
                "Open the tab or panel that it is in, or scroll to it. In a long list, give a longer timeout_ms.";
            return Ok(not_actionable(node, "is not on screen", hint));
        };
        let why = match self.actor.desktop().window_at(centre).await? {
            (Some(hit), Some(window)) if hit.popup.is_some() => format!("is covered by a popup of {}", window.label()),
            (_, Some(window)) => format!("is covered by {}", window.label()),
            (_, None) => "is outside its window".into(),
        };
        Ok(not_actionable(node, &why, "Close or move what is in the way; Escape closes a popup."))
    }
}
