//! What a web page needs: its tree brought level with its pixels, and its own hit test.
//!
//! Chromium holds back what has changed in a page for up to half a second, and sends no event when it lets it go. A hit
//! test makes it send all of that with its next frame.

use std::time::Duration;

use aquarium_elements::{Found, NodeId, build::vocabulary::plain_role, raw::RawRole, target::boxed_field};
use aquarium_engine::ports::{Landing, Reaches, Reply, Rest, Seat};
use aquarium_protocols::{Point, Rect, element::describe, role::Role, window::WindowInfo};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::{Atspi, optional};
use crate::base::activity;

/// A page's frames come by a clock of its own, whether or not they draw anything.
const FRAME: Duration = Duration::from_micros(16_700);
const MAX_GUESSES: usize = 3;
/// A browser that works for longer than this is not waited for. Its page has to show that it answers.
const SHORT_WORK: Duration = Duration::from_millis(100);
/// A busy page is given twice as long at each try, up to this.
const LONGEST_GAP: Duration = Duration::from_millis(500);
/// A page finds only its own document here.
const OUTSIDE: Point = Point::new(-30_000, -30_000);

/// What a page's hit test finds.
struct Hit {
    role: RawRole,
    name: String,
    extents: Option<Rect>,
    /// The object, and then its ancestors.
    lineage: Vec<NodeId>,
}

/// A screen point, in the coordinates that the browser gives the page's extents in.
pub(super) fn in_page_terms(page: &Found, point: Point) -> Option<Point> {
    let (bounds, (_, extents)) = page.bounds.zip(page.reported)?;
    let stretch = |at: i32, from: i32, to: i32| (i64::from(at) * i64::from(to) / i64::from(from.max(1))) as i32;
    let within = point.minus(bounds.origin());
    let within =
        Point::new(stretch(within.x, bounds.width, extents.width), stretch(within.y, bounds.height, extents.height));
    Some(extents.origin().plus(within))
}

/// Whether a page has made an element anew, just as it was and where it was. What is hit may be the words in it.
fn is_its_double(node: &Found, hit: &Hit) -> bool {
    let Some((now, (_, before))) = hit.extents.zip(node.reported) else { return false };
    let is_its_words = plain_role(hit.role).is_static_text() && before.encloses(now);
    let is_new = hit.lineage.first().is_some_and(|id| node.tree.find(id).is_none());
    is_new
        && !node.name.is_empty()
        && hit.name.trim() == node.name
        && (is_its_words || (hit.role, now) == (node.raw_role, before))
}

/// In a frame from another site, Chromium 156 is off by as much as the page around the frame has scrolled. It then finds
/// only the frame's document, or something that is not at the point.
fn is_lost_in_frame(node: &Found, hit: &Hit, point: Point) -> bool {
    let Some(frame) = node.ancestors().find(|it| it.role == Role::Document && it.is_in_page()) else { return false };
    let is_elsewhere =
        hit.extents.zip(in_page_terms(&frame, point)).is_some_and(|(it, at)| !it.grown_by(2).contains(at));
    let is_unclear = hit.lineage.first() == Some(&frame.id) || (is_elsewhere && hit.lineage.contains(&frame.id));
    is_unclear && node.profile.acting.hit_test.guesses_first
}

/// For a hit on something that is neither the element nor its label.
fn beside(node: &Found, hit: &Hit) -> Reaches {
    let role = plain_role(hit.role);
    let Some(around) = node.ancestors().find(|above| hit.lineage.first() == Some(&above.id)) else {
        let is_anonymous = hit.name.is_empty() && !role.is_control();
        // Nameless objects are not in the tree, so one may be around the element all the same.
        let parent = node.ancestors().next().filter(|parent| hit.lineage.contains(&parent.id));
        let encloses = hit.extents.zip(node.reported).is_some_and(|(outer, (_, inner))| outer.encloses(inner));
        if is_anonymous && encloses && parent.is_some_and(|it| it.role != Role::Document) && !node.role.is_control() {
            return Reaches::Probably;
        }
        return Reaches::CoveredBy((!is_anonymous).then(|| describe(role, &hit.name, None, &[])));
    };
    let is_coarse = node.profile.acting.hit_test.is_coarse && !matches!(node.role, Role::Button | Role::Link);
    // Words can be made transparent to the pointer, so that their holder gets the click.
    let is_its_holder = !node.role.is_control() && Some(around.index) == node.parent && around.role != Role::Document;
    let is_its_control = around.role.is_control() && !node.is_pressable();
    if is_coarse || is_its_holder || is_its_control { Reaches::Probably } else { Reaches::OnlyAround }
}

async fn rests_within(window: &WindowInfo, longest: Duration) -> bool {
    let Some(pid) = window.pid else { return true };
    timeout(longest, activity::until_idle(pid, &[])).await == Ok(Rest::Idle)
}

impl Atspi {
    pub(super) async fn sync_pages(&self, window: &WindowInfo, pages: &[Found]) -> Instant {
        for page in pages.iter().filter(|it| it.profile.acting.hit_test.guesses_first) {
            // A page's scroll bar is its own, whatever frames the page has.
            let edge = page.visible.map(|area| Point::new(area.right() - 3, area.centre().y));
            let _ =
                self.ask_what_is_at(page, edge.and_then(|edge| in_page_terms(page, edge)).unwrap_or_default()).await;
        }
        if let Some(pid) = window.pid {
            let _ = activity::until_idle(pid, &[]).await;
        }
        self.last_hit_test.set(Some(Instant::now()));
        Instant::now() + FRAME
    }

    pub(super) async fn landing(&self, node: &Found, point: Point, doubts_a_miss: bool) -> Reply<Landing> {
        let page = node.page().unwrap_or_else(|| node.clone());
        // When Chromium is late with a frame, it repeats its answer to an earlier test.
        let mut guesses = if doubts_a_miss && page.profile.acting.hit_test.guesses_first { MAX_GUESSES } else { 1 };
        loop {
            let hit = match node.is_of_browser() {
                true => self.hit_test(&page, point).await?,
                false => self.ask_what_is_at(&node.tree.root(), in_page_terms(node, point).unwrap_or_default()).await?,
            };
            let reaches = match &hit {
                Some(hit) if is_lost_in_frame(node, hit, point) => Reaches::Frame,
                Some(hit) => self.verdict(node, hit).await?,
                None => Reaches::CoveredBy(None),
            };
            guesses -= 1;
            if guesses == 0 || matches!(reaches, Reaches::Yes | Reaches::Remade | Reaches::Probably) {
                return Ok(Landing { reaches, top: hit.and_then(|hit| hit.lineage.into_iter().next()) });
            }
        }
    }

    /// The point is in the page's own terms. `None` if the page has gone.
    async fn ask_what_is_at(&self, page: &Found, point: Point) -> Reply<Option<Hit>> {
        let coordinates = page.profile.placement.coordinates;
        let asking = async {
            let top = self.object(page).await?.deepest_at(point, coordinates).await?;
            let (role, name, extents, lineage) =
                tokio::try_join!(top.role(), top.name(), top.extents(coordinates), top.lineage_up_to(&page.id))?;
            Ok(Hit { role, name, extents, lineage })
        };
        optional(asking.await)
    }

    async fn hit_test(&self, page: &Found, point: Point) -> Reply<Option<Hit>> {
        let Some(point) = in_page_terms(page, point) else { return Ok(None) };
        let (how, window) = (&page.profile.acting.hit_test, page.window());
        let scale = self.screen.as_ref().map_or(1.0, |screen| screen.screen().scale);
        if how.wants_device_pixels && scale != 1.0 {
            // Firefox may take the point in any of these units. The object that is really there has the point within
            // it, and is the deepest that does.
            let mut best: Option<Hit> = None;
            for factor in [scale.ceil(), scale, 1.0] {
                let hit = self.ask_what_is_at(page, Rect::new(point.x, point.y, 0, 0).scaled(factor).origin()).await?;
                let hit = hit.filter(|hit| hit.extents.is_some_and(|extents| extents.contains(point)));
                if hit.as_ref().map(|hit| hit.lineage.len()) > best.as_ref().map(|best| best.lineage.len()) {
                    best = hit;
                }
            }
            return Ok(best);
        }
        if how.guesses_first && window.pid.is_some() {
            let asked_at = Instant::now();
            self.ask_what_is_at(page, point).await?;
            let mut is_idle = rests_within(window, SHORT_WORK).await;
            // The real answer comes with a frame. A page runs one at once, unless it has just run one.
            let drawn = match &self.screen {
                Some(screen) => screen.last_redrawn(window.bounds).await.ok().flatten(),
                None => None,
            };
            if let Some(last) = drawn.max(self.last_hit_test.get()).filter(|last| *last + FRAME > asked_at)
                && is_idle
            {
                sleep_until(last + FRAME).await;
                is_idle = rests_within(window, SHORT_WORK).await;
            }
            if !is_idle && page.role == Role::Document {
                Box::pin(self.await_real_answer(page, point)).await?;
            }
        }
        let hit = self.ask_what_is_at(page, point).await;
        self.last_hit_test.set(Some(Instant::now()));
        hit
    }

    /// Until its page has answered, Chromium guesses by bounds, or repeats the last answer that has the point in it. No
    /// event tells those from an answer. So a busy page must first answer about a point outside it. From then on a guess
    /// is the document, which counts as a miss, and anything else is real.
    async fn await_real_answer(&self, page: &Found, point: Point) -> Reply<()> {
        let finds_only_the_page =
            async || self.ask_what_is_at(page, point).await.map(|hit| hit.is_none_or(|it| it.lineage[0] == page.id));
        let mut gap = FRAME;
        loop {
            self.ask_what_is_at(page, OUTSIDE).await?;
            sleep(gap).await;
            if finds_only_the_page().await? || rests_within(page.window(), gap).await {
                break;
            }
            gap = LONGEST_GAP.min(gap * 2);
        }
        // The document may be the real answer too.
        let end = Instant::now() + LONGEST_GAP;
        while Instant::now() < end && finds_only_the_page().await? {
            sleep(FRAME).await;
        }
        Ok(())
    }

    async fn verdict(&self, node: &Found, hit: &Hit) -> Reply<Reaches> {
        let is_hit = |id: &NodeId| hit.lineage.contains(id);
        // A date field answers for its boxes.
        let is_its_field = node.role.is_control() && boxed_field(node).is_some_and(|field| is_hit(&field.id));
        if is_hit(&node.id) {
            return Ok(Reaches::Yes);
        } else if is_its_double(node, hit) {
            return Ok(Reaches::Remade);
        } else if is_its_field {
            return Ok(Reaches::Yes);
        }
        if !node.is_pressable() && node.role.is_control() {
            let is_its_words =
                node.role.is_checkable() && plain_role(hit.role).is_static_text() && hit.name.trim() == node.name;
            // Without an answer about the label, the hit counts as a miss.
            let label = async { self.object(node).await.ok()?.label().await.ok()? };
            if is_its_words || label.await.is_some_and(|label| is_hit(&label.id)) {
                return Ok(Reaches::Yes);
            }
        }
        Ok(beside(node, hit))
    }
}
