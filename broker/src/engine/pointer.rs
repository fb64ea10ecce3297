//! Clicking and hovering.

use std::time::Duration;

use aquarium_elements::{
    Found,
    effect::{self, Effect},
    target::Identity,
};
use aquarium_protocols::{Code, Error, Point, Rect, Result, keys::Key, role::Role, tools::input::Button};
use tokio::time::Instant;

use super::{
    Aim, Delivered, Driver, Spot,
    aim::{Aiming, keeps_moving},
    input::{Input, Sent, Stroke},
    not_actionable,
};
use crate::policy::{Piece, Purpose};

/// Toolkits take two clicks this close, in time and in logical pixels, for a double click.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(510);
const DOUBLE_CLICK_REACH: f64 = 7.0;
const OUTLINE_RADIUS: i32 = 16;
const MAX_ESCAPES: u32 = 5;

#[derive(Clone, Copy)]
pub(super) struct LastClick {
    point: Point,
    button: Button,
    at: Instant,
}

impl LastClick {
    pub fn is_at(self, point: Point) -> bool {
        self.point == point
    }
}

impl Stroke {
    pub(super) fn left_click() -> Self {
        Self::Click { button: Button::Left, modifiers: Vec::new(), is_repeat: false }
    }

    /// The button that it puts down.
    fn button(&self) -> Option<Button> {
        match self {
            Self::Click { button, .. } | Self::Down { button, .. } => Some(*button),
            Self::Hover | Self::Up { .. } | Self::Wheel { .. } => None,
        }
    }
}

pub(super) fn keeps_changing(aim: &Aim) -> Error {
    match aim.named() {
        Some(node) => keeps_moving(node),
        None => Error::new(
            Code::NotActionable,
            format!("what is at {} keeps changing", aim.point),
            "Wait until it is still.",
        ),
    }
}

impl Driver<'_> {
    pub(super) async fn effect_at(&self, aim: &Aim, stroke: &Stroke) -> Result<Effect> {
        let spot = aim.spot();
        let input = match stroke {
            Stroke::Hover => return Ok(Effect::Nothing),
            Stroke::Click { button, .. } | Stroke::Down { button, .. } => {
                let target = aim.named().filter(|it| !it.is_from_pixels());
                effect::Input::Press { spot, button: *button, target, is_on_top: aim.page_hit.is_some() }
            }
            Stroke::Up { .. } => effect::Input::Release(spot),
            Stroke::Wheel { .. } => effect::Input::Wheel(spot),
        };
        let effect = self.effect(aim.tree.as_ref(), |tree| effect::effect(tree, input)).await?;
        let opens_a_menu = stroke.button() == Some(Button::Right) && spot.popup.is_none();
        match &aim.window {
            Some(window) if !opens_a_menu => {
                self.with_drawn_questions(self.with_drawn_words(effect, aim).await?, window).await
            }
            _ => Ok(effect),
        }
    }

    pub(super) async fn piece_at<'w>(
        &self,
        aim: &'w Aim,
        verb: &str,
        stroke: &Stroke,
        purpose: Purpose,
    ) -> Result<Piece<'w>> {
        let effect = self.effect_at(aim, stroke).await?;
        let is_unnamed = aim.element.as_ref().is_none_or(|it| it.parent.is_none() || it.name.is_empty());
        let words = if is_unnamed { self.engine.commit_words.committing(&effect) } else { None };
        let on = words.map(|press| format!(", on {}", press.label)).unwrap_or_default();
        let piece = self.piece(format!("{verb} {}{on}", aim.describe()), &effect, purpose, aim.window.as_ref());
        let around_the_point = Rect::new(aim.point.x, aim.point.y, 1, 1).grown_by(OUTLINE_RADIUS);
        let area = piece.area.or(aim.named().and_then(|node| node.visible)).or(Some(around_the_point));
        Ok(Piece { area, ..piece })
    }

    /// Aims, has the gate judge what is there, and sends the stroke. It returns before the receipt.
    pub(super) async fn stroke(&self, spot: &Spot<'_>, verb: &str, stroke: Stroke, purpose: Purpose) -> Result<Aim> {
        let (mut watch, button) = (self.watch(), stroke.button());
        let may_use_action =
            matches!(&stroke, Stroke::Click { button: Button::Left, modifiers, .. } if modifiers.is_empty());
        let mut escapes = 0;
        loop {
            let aiming =
                Aiming { will_operate: button.is_some(), avoid: self.double_click_area(button), may_use_action };
            let aim = self.aim(spot, aiming).await?;
            if let Some(node) = aim.named()
                && aim.needs_action
            {
                self.press_by_action(node).await?;
                return Ok(aim);
            }
            if self.waits_out_double_click(&aim, button).await {
                continue;
            }
            let piece = self.piece_at(&aim, verb, &stroke, purpose).await?;
            let input = Input::Pointer(aim.destination(), stroke.clone().suited_to(aim.tree.as_deref()));
            let Some(permit) = self.gate.judge(&piece, input).await? else { continue };
            self.approach(aim.window.as_ref()).await?;
            let bounds = aim.named().and_then(|node| node.visible);
            if let Some(observer) = self.observer {
                observer.aimed(self, aim.point, bounds).await;
            }
            if button.is_some() && self.changes_on_hover(&aim).await? {
                continue;
            }
            if button.is_some() && self.closes_suggestions(&aim, escapes < MAX_ESCAPES).await? {
                escapes += 1;
                continue;
            }
            let is_unchanged = match aim.named() {
                Some(node) => self.is_unchanged(node).await?,
                None => true,
            };
            if is_unchanged && self.send(permit).await? != Sent::Nothing {
                self.overlook_fading(&aim);
                self.engine.set_highlight(button.map(|_| aim.point), bounds);
                self.note_click(aim.point, button);
                return Ok(aim);
            }
            tracing::debug!("aiming anew, because what is at {} has changed", aim.point);
            self.engine.reader.forget_trees();
            self.engine.changes.announce();
            if !watch.next().await {
                return Err(keeps_changing(&aim));
            }
        }
    }

    /// A plain button fades as the pointer comes and goes, which is no result of the input.
    fn overlook_fading(&self, aim: &Aim) {
        let is_plain = |it: &&Found| it.role == Role::Button && !it.is_toggle() && !it.is_of_browser();
        let entered = aim.named().filter(is_plain).and_then(|button| button.visible);
        let left = self.engine.last_button.replace(entered);
        if let Some((baseline, entered)) = self.baseline.borrow_mut().as_mut().zip(entered) {
            baseline.mark.ignore(entered);
            // Neighbours' damage comes merged.
            let is_near = |left: &Rect| left.grown_by(left.height).intersection(entered).is_some();
            left.into_iter()
                .for_each(|left| baseline.mark.ignore(if is_near(&left) { left.union(entered) } else { left }));
        }
    }

    /// A page may put a button under the pointer as it arrives. So the pointer goes first, and the page is asked again.
    async fn changes_on_hover(&self, aim: &Aim) -> Result<bool> {
        let Some(page) = aim.page() else { return Ok(false) };
        if self.look(|desktop| desktop.pointer_position()).await? == aim.point {
            return Ok(false);
        }
        let top = async || {
            Ok::<_, Error>(self.hit_test(&page, aim.point).await?.and_then(|hit| hit.lineage.first().cloned()))
        };
        let before = if aim.page_hit.is_some() { aim.page_hit.clone() } else { top().await? };
        let piece = self.piece(
            format!("point at {}", aim.describe()),
            &Effect::Nothing,
            Purpose::Preparation,
            aim.window.as_ref(),
        );
        let permit =
            self.keeping_target(self.gate.permit(&piece, Input::Pointer(aim.destination(), Stroke::Hover))).await?;
        let sent = self.send(permit).await?;
        self.receipt(aim.window.as_ref()).await?;
        // Otherwise the hit test sees to that.
        if !page.profile.acting.hit_test.guesses_first {
            self.catch_up(page.window()).await;
        }
        Ok(sent != Sent::Nothing && top().await? != before)
    }

    /// A browser's own suggestions for the field that has the focus would take the click. Says whether there were any.
    async fn closes_suggestions(&self, aim: &Aim, may_try: bool) -> Result<bool> {
        let may_be_covered = |it: &&Found| it.profile.reading.has_undescribed_suggestions && it.is_in_page();
        let (Some(node), point) = (aim.named().filter(may_be_covered), aim.point) else { return Ok(false) };
        if node.is_in_drawn_list() || !self.look(move |desktop| desktop.is_on_overlay(point)).await? {
            return Ok(false);
        }
        if !may_try || !node.tree.focused().is_some_and(|it| it.is_editable()) {
            return Err(not_actionable(node, "is covered by a popup of the browser", "Close that, as with Escape."));
        }
        self.keeping_target(self.press_named("Escape", "close the suggestions".into(), Purpose::Preparation)).await?;
        Ok(true)
    }

    fn note_click(&self, point: Point, button: Option<Button>) {
        if let Some(button) = button {
            self.engine.last_click.set(Some(LastClick { point, button, at: Instant::now() }));
        }
    }

    /// Calls come faster than a hand could click, and two single clicks must not become a double one.
    fn double_click_area(&self, button: Option<Button>) -> Option<Rect> {
        let last = self.engine.last_click.get()?;
        let reach = (DOUBLE_CLICK_REACH * self.engine.scale) as i32;
        (Some(last.button) == button && last.at.elapsed() < DOUBLE_CLICK_TIME)
            .then(|| Rect::new(last.point.x, last.point.y, 1, 1).grown_by(reach - 1))
    }

    /// Says whether it had to wait. A button counts each click, however quick.
    async fn waits_out_double_click(&self, aim: &Aim, button: Option<Button>) -> bool {
        let counts_each =
            aim.element.as_ref().is_some_and(|node| node.role == Role::Button || node.role.is_checkable());
        let is_too_close = self.double_click_area(button).is_some_and(|area| area.contains(aim.point));
        if !is_too_close || counts_each {
            return false;
        }
        let Some(last) = self.engine.last_click.get() else { return false };
        self.sleep_until(last.at + DOUBLE_CLICK_TIME, "so that two clicks do not count as a double click").await;
        true
    }

    pub async fn hover(&self, spot: &Spot<'_>) -> Result<(Aim, Delivered)> {
        self.stroke_and_finish(spot, "hover over", Stroke::Hover, Purpose::Main).await
    }

    pub(super) async fn stroke_and_finish(
        &self,
        spot: &Spot<'_>,
        verb: &str,
        stroke: Stroke,
        purpose: Purpose,
    ) -> Result<(Aim, Delivered)> {
        let aim = self.stroke(spot, verb, stroke, purpose).await?;
        let delivered = self.finish(aim.window.as_ref()).await?;
        Ok((aim, delivered))
    }

    /// One left click on an element that has been found already.
    pub(super) async fn click_on(&self, node: &Found, purpose: Purpose) -> Result<Delivered> {
        if self.is_on_host() {
            return Box::pin(self.click_by_action(node)).await;
        }
        Ok(self.stroke_and_finish(&Spot::on(node), "click", Stroke::left_click(), purpose).await?.1)
    }

    pub async fn click(
        &self,
        spot: &Spot<'_>,
        button: Button,
        modifiers: &[Key],
        count: u32,
    ) -> Result<(Aim, Delivered)> {
        let click = |is_repeat: bool| Stroke::Click { button, modifiers: modifiers.into(), is_repeat };
        let first = self.stroke(spot, "click", click(false), Purpose::Main).await?;
        let mut last = first.clone();
        for _ in 1..count {
            let window_is_there = self.receipt(last.window.as_ref()).await?;
            if !window_is_there || self.has_closed(&last).await? {
                // The rest would go to whatever lay beneath.
                break;
            }
            last = match last.needs_action {
                true => self.stroke(spot, "click", click(false), Purpose::Main).await?,
                false => self.click_again(&last, click(true)).await?,
            };
        }
        let delivered = self.finish(last.window.as_ref()).await?;
        Ok((first, delivered))
    }

    async fn has_closed(&self, aim: &Aim) -> Result<bool> {
        let Some(window) = &aim.window else { return Ok(false) };
        Ok(self.window(window.id).await?.is_none())
    }

    /// The earlier click may have changed what is under the pointer, so each later one is judged by itself.
    async fn click_again(&self, earlier: &Aim, stroke: Stroke) -> Result<Aim> {
        let mut watch = self.watch();
        // Some toolkits time a double click by the clock, so a whole tree is read only where it has to be.
        let mut aim = if self.is_as_before(earlier).await? { Some(earlier.clone()) } else { None };
        loop {
            let now = match aim.take() {
                Some(aim) => aim,
                None => {
                    self.settle(earlier.window.as_ref()).await;
                    self.what_is_at(earlier.point).await?
                }
            };
            let piece = self.piece_at(&now, "click", &stroke, Purpose::Main).await?;
            let Some(permit) = self.gate.judge(&piece, Input::Pointer(now.destination(), stroke.clone())).await? else {
                continue;
            };
            if let (Some(named), Some(there)) = (earlier.named(), &now.element)
                && there.is_pressable()
                && there.name != named.name
                && there.self_and_ancestors().all(|it| it.id != named.id)
                && Identity::of(named).find_in(&there.tree).is_none_or(|named| !there.contains(&named))
            {
                let message = format!("after one click, {} is where {} was", there.label(), named.label());
                return Err(Error::new(
                    Code::ActionFailed,
                    message,
                    "The other clicks were not sent. Look at the window.",
                ));
            }
            if self.send(permit).await? != Sent::Nothing {
                self.note_click(now.point, stroke.button());
                return Ok(now);
            }
            if !watch.next().await {
                return Err(keeps_changing(&now));
            }
        }
    }

    /// Whether an aim at a row, a field or a window with no tree still holds. A button is always looked at anew.
    async fn is_as_before(&self, aim: &Aim) -> Result<bool> {
        let point = aim.point;
        if self.look(move |desktop| desktop.hit(point)).await? != aim.hit {
            return Ok(false);
        }
        let Some(node) = aim.element.as_ref().filter(|it| !it.is_from_pixels()) else { return Ok(true) };
        let is_data = node.self_and_ancestors().any(|it| it.is_row() || it.is_editable() || it.role == Role::Canvas);
        Ok(is_data && !node.is_pressable() && aim.page().is_none() && self.is_unchanged(node).await?)
    }

    /// Ends a long run of input whose time is up. `done` says how far it got.
    pub(super) fn check_time(&self, done: &str) -> Result<()> {
        if Instant::now() + Duration::from_millis(750) < self.deadline.cutoff() {
            return Ok(());
        }
        let message = format!("the time ran out after {done}");
        Err(Error::new(Code::Timeout, message, "Look at what arrived, and send the rest with a longer timeout_ms."))
    }
}
