//! A browser's own hit test. It sees what covers an element within a page, which the compositor cannot.

use aquarium_elements::{Found, NodeId, build::vocabulary::plain_role};
use aquarium_protocols::{Point, Rect, Result, element::describe, role::Role};

use tokio::time::Instant;

use super::{Driver, pages::PAGE_FRAME};
use crate::{base::activity, source::Hit};

const MAX_GUESSES: usize = 3;

/// What a click at a point would reach, as far as one element is concerned.
pub(super) enum Verdict {
    Element,
    /// Something around it, where the hit test cannot be expected to find the element itself.
    Probably,
    /// Only what is around it.
    Around,
    /// With what is there instead, if that has a name or a role.
    Other(Option<String>),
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

/// A screen point, in the coordinates that the browser gives the page's extents in.
pub(super) fn in_page_terms(page: &Found, point: Point) -> Option<Point> {
    let (bounds, (_, extents)) = page.bounds.zip(page.reported)?;
    let stretch = |at: i32, from: i32, to: i32| (i64::from(at) * i64::from(to) / i64::from(from.max(1))) as i32;
    let within = point.minus(bounds.origin());
    let within =
        Point::new(stretch(within.x, bounds.width, extents.width), stretch(within.y, bounds.height, extents.height));
    Some(extents.origin().plus(within))
}

impl Driver<'_> {
    /// `None` if the page has gone.
    pub(super) async fn hit_test(&self, page: &Found, point: Point) -> Result<Option<Hit>> {
        let Some(point) = in_page_terms(page, point) else { return Ok(None) };
        let (how, scale) = (&page.profile.acting.hit_test, self.engine.scale);
        let test = async |point: Point| self.ask(page, self.source().hit_test(page, point)).await;
        if how.wants_device_pixels && scale != 1.0 {
            // What is really there has the point within it, and is the smallest that does.
            let mut best: Option<Hit> = None;
            for factor in [scale.ceil(), scale, 1.0] {
                let hit = test(Rect::new(point.x, point.y, 0, 0).scaled(factor).origin()).await?;
                let hit = hit.filter(|hit| hit.extents.is_some_and(|extents| extents.contains(point)));
                if hit.as_ref().map(|hit| hit.lineage.len()) > best.as_ref().map(|best| best.lineage.len()) {
                    best = hit;
                }
            }
            return Ok(best);
        }
        if let Some(pid) = page.window().pid
            && how.guesses_first
        {
            let (window, asked_at) = (page.window(), Instant::now());
            test(point).await?;
            self.when_free(window, activity::until_asleep(pid, &[])).await?;
            // The real answer comes with a frame. A page runs that at once, unless it has just run one.
            let bounds = window.bounds;
            let drawn = self.look(move |desktop| desktop.last_redrawn(bounds)).await?.map(Instant::from_std);
            if let Some(last) = drawn.max(self.engine.last_hit_test.get()).filter(|last| *last + PAGE_FRAME > asked_at)
            {
                self.await_frame_after(last, window).await?;
            }
        }
        let hit = test(point).await;
        self.engine.last_hit_test.set(Some(Instant::now()));
        hit
    }

    /// A browser that is late with a frame repeats the answer to an earlier test, so a miss is tried again.
    pub(super) async fn is_hit_at(&self, node: &Found, page: &Found, point: Point) -> Result<bool> {
        for _ in 0..if page.profile.acting.hit_test.guesses_first { MAX_GUESSES } else { 1 } {
            let hit = self.hit_test(page, point).await?;
            if matches!(self.verdict(node, hit.as_ref()).await?, Verdict::Element | Verdict::Probably) {
                return Ok(true);
            }
            tracing::debug!("at {point} the page has {:?} in place of {}", hit.map(|hit| hit.role), node.label());
        }
        Ok(false)
    }

    pub(super) async fn is_remade_in_place(&self, node: &Found) -> Result<bool> {
        let Some((page, area)) = node.page().zip(node.visible) else { return Ok(false) };
        Ok(self.hit_test(&page, area.centre()).await?.is_some_and(|hit| is_its_double(node, &hit)))
    }

    pub(super) async fn verdict(&self, node: &Found, hit: Option<&Hit>) -> Result<Verdict> {
        let Some(hit) = hit else { return Ok(Verdict::Other(None)) };
        let is_hit = |id: &NodeId| hit.lineage.contains(id);
        if is_hit(&node.id) || is_its_double(node, hit) {
            return Ok(Verdict::Element);
        }
        // A date field answers for its boxes.
        if node.role.is_control() && super::date::boxed_field(node).is_some_and(|field| is_hit(&field.id)) {
            return Ok(Verdict::Element);
        }
        let role = plain_role(hit.role);
        if !node.is_pressable() && node.role.is_control() {
            let is_its_words = node.role.is_checkable() && role.is_static_text() && hit.name.trim() == node.name;
            if is_its_words || self.ask(node, self.source().label(node)).await?.flatten().as_ref().is_some_and(is_hit) {
                return Ok(Verdict::Element);
            }
        }
        let Some(around) = node.ancestors().find(|above| hit.lineage.first() == Some(&above.id)) else {
            let is_anonymous = hit.name.is_empty() && !role.is_control();
            // Nameless objects are not in the tree, so one may be around the element all the same.
            let parent = node.ancestors().next().filter(|parent| is_hit(&parent.id));
            let encloses = hit.extents.zip(node.reported).is_some_and(|(outer, (_, inner))| outer.encloses(inner));
            if is_anonymous && encloses && parent.is_some_and(|it| it.role != Role::Document) && !node.role.is_control()
            {
                return Ok(Verdict::Probably);
            }
            return Ok(Verdict::Other((!is_anonymous).then(|| describe(role, &hit.name, None, &[]))));
        };
        let is_coarse = node.profile.acting.hit_test.is_coarse && !matches!(node.role, Role::Button | Role::Link);
        // Words can be made transparent to the pointer, so that their holder gets the click.
        let is_its_holder =
            !node.role.is_control() && Some(around.index) == node.parent && around.role != Role::Document;
        Ok(if is_coarse || is_its_holder || around.role.is_control() && !node.is_pressable() {
            Verdict::Probably
        } else {
            Verdict::Around
        })
    }
}
