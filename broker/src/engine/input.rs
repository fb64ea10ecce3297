//! Input as data, and the one way by which it reaches an app: judged, permitted, and then sent.

use std::rc::Rc;

use aquarium_compositor::{Desktop, Hit, Selection};
use aquarium_elements::{Found, Reach, Tree, effect::Effect};
use aquarium_protocols::{
    Code, Delivery, Error, Point, Rect, Result,
    keys::{Chord, Key},
    tools::{input::Button, screen::Window},
    window::{WindowId, WindowInfo},
};

use super::{Delivered, Driver, Held, clipboard, window_actions};
use crate::{
    policy::{Need, Permit, Piece, Purpose},
    source::Request,
};

/// What the compositor can be told to do.
#[derive(Clone)]
pub(super) enum Input {
    /// Moves the pointer to a point, and acts there, if the point still leads where it did.
    Pointer(Destination, Stroke),
    /// Acts if the window still has the focus.
    Keyboard(WindowId, Keys),
    /// Lets go of a key or a button.
    Release(Held),
    Raise(WindowId),
    Arrange(WindowInfo, Window),
    MoveWindow(WindowId, Point),
    Close(Vec<WindowId>),
    /// No text clears it.
    SetClipboard {
        selection: Selection,
        mime: Option<String>,
        text: Option<String>,
    },
}

type PlacedWindow = (WindowId, Rect);

#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub point: Point,
    /// What the point led to when it was chosen. Absent in the middle of a drag.
    pub expected: Option<(Option<Hit>, Option<PlacedWindow>)>,
}

#[derive(Clone)]
pub(super) enum Stroke {
    Hover,
    /// `is_repeat` makes it the next click of a double or triple one.
    Click {
        button: Button,
        modifiers: Vec<Key>,
        is_repeat: bool,
    },
    Down {
        button: Button,
        modifiers: Vec<Key>,
    },
    Up {
        button: Button,
        modifiers: Vec<Key>,
    },
    /// Each notch is in 120ths; positive is right and down.
    Wheel {
        notch: Point,
        count: u32,
        modifiers: Vec<Key>,
    },
}

#[derive(Clone)]
pub(super) enum Keys {
    Chord(Chord),
    Down(Key),
    /// As much of its start as an app can take at once. With `by_word`, that ends before a space.
    Text {
        text: String,
        by_word: bool,
    },
    /// The same, through the input method alone.
    Insert(String),
}

/// What came of sending an input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sent {
    /// The point or the focus has moved, or the field has no input method. Nothing was sent.
    Nothing,
    /// With how many bytes of a text went.
    Done(usize),
}

impl Input {
    /// `not_delivered` is a promise that no such input went out.
    fn presses_something(&self) -> bool {
        matches!(self, Self::Keyboard(..) | Self::Pointer(_, Stroke::Click { .. } | Stroke::Down { .. }))
    }

    fn apply(self, desktop: &mut Desktop) -> Sent {
        match self {
            Self::Pointer(destination, stroke) if destination.holds(desktop) => {
                stroke.apply(destination.point, desktop)
            }
            Self::Keyboard(id, keys) if desktop.focused_window().is_some_and(|it| it.id == id) => {
                return keys.apply(desktop);
            }
            Self::Pointer(..) | Self::Keyboard(..) => return Sent::Nothing,
            Self::Release(held) => held.press(desktop, false),
            Self::Raise(id) => desktop.focus(id),
            Self::Arrange(window, how) => window_actions::apply(desktop, &window, &how),
            Self::MoveWindow(id, corner) => desktop.move_window(id, corner),
            Self::Close(ids) => {
                for id in ids {
                    desktop.close_window(id);
                }
            }
            Self::SetClipboard { selection, mime, text } => clipboard::offer(desktop, selection, mime, text),
        }
        Sent::Done(0)
    }
}

impl Destination {
    pub fn unchecked(point: Point) -> Self {
        Self { point, expected: None }
    }

    fn holds(self, desktop: &Desktop) -> bool {
        let Some((hit, window)) = self.expected else { return true };
        desktop.hit(self.point) == hit
            && window.is_none_or(|(id, bounds)| desktop.window(id).is_some_and(|now| now.bounds == bounds))
    }
}

/// Modifiers that were already held stay down.
fn with_modifiers(desktop: &mut Desktop, modifiers: Vec<Key>, act: impl FnOnce(&mut Desktop)) {
    let pressed: Vec<Key> = modifiers.into_iter().filter(|key| desktop.press_key(*key, true)).collect();
    act(desktop);
    for key in pressed.into_iter().rev() {
        desktop.press_key(key, false);
    }
}

impl Stroke {
    pub fn apply(self, point: Point, desktop: &mut Desktop) {
        if !matches!(self, Self::Click { is_repeat: true, .. } | Self::Up { .. }) || desktop.pointer_position() != point
        {
            desktop.move_pointer(point);
        }
        match self {
            Self::Hover => {}
            Self::Click { button, modifiers, is_repeat } => with_modifiers(desktop, modifiers, |desktop| {
                if is_repeat {
                    desktop.click_again(button);
                } else {
                    desktop.press_button(button, true);
                    desktop.press_button(button, false);
                }
            }),
            Self::Down { button, modifiers } => {
                for key in modifiers {
                    desktop.press_key(key, true);
                }
                desktop.press_button(button, true);
            }
            Self::Up { button, modifiers } => {
                desktop.press_button(button, false);
                for key in modifiers {
                    desktop.press_key(key, false);
                }
            }
            Self::Wheel { notch, count, modifiers } => with_modifiers(desktop, modifiers, |desktop| {
                for _ in 0..count {
                    desktop.turn_wheel(notch.x, notch.y);
                }
            }),
        }
    }
}

impl Keys {
    fn apply(self, desktop: &mut Desktop) -> Sent {
        match self {
            Self::Chord(chord) => desktop.press_chord(&chord),
            Self::Down(key) => _ = desktop.press_key(key, true),
            Self::Text { text, by_word: true } => return Sent::Done(desktop.type_portion_until(&text, |c| c == ' ')),
            Self::Text { text, by_word: false } => return Sent::Done(desktop.type_portion(&text)),
            Self::Insert(text) => return desktop.insert_portion(&text).map_or(Sent::Nothing, Sent::Done),
        }
        Sent::Done(0)
    }
}

impl Driver<'_> {
    /// Describes a piece of input to the gate. `description` completes "The agent wants to …".
    pub(super) fn piece<'w>(
        &self,
        description: impl Into<String>,
        effect: &Effect,
        purpose: Purpose,
        window: Option<&'w WindowInfo>,
    ) -> Piece<'w> {
        let mut description = description.into();
        if let Effect::Unknown(why) = effect {
            description += &format!(", with an unknown effect ({why})");
        }
        let words = &self.engine.commit_words;
        let committing = words.committing(effect);
        let area = committing.or(effect.presses().first()).and_then(|press| press.area);
        // An answer means nothing alone, and "allow for this session" must not pass to another question.
        let question = committing.and_then(|press| words.question_answered_by(press));
        let in_full = question.map(|question| format!("{description}, {question},"));
        Piece { description, in_full, need: Need::of(effect, committing), purpose, window, area }
    }

    /// Judges an input from what is in view, and from the whole window if that does not tell.
    pub(super) async fn effect(
        &self,
        tree: Option<&Rc<Tree>>,
        of: impl Fn(Option<&Rc<Tree>>) -> Effect,
    ) -> Result<Effect> {
        let effect = of(tree);
        let (Effect::Unknown(why), Some(tree)) = (&effect, tree) else { return Ok(effect) };
        if tree.reach == Reach::Everything || !self.minds_commits().await {
            return Ok(effect);
        }
        tracing::debug!("reading all of {}, because {why}", tree.window.id);
        Ok(self.tree(tree.window.id, Reach::Everything).await?.map_or(effect, |whole| of(Some(&whole))))
    }

    /// Comes before the first input to a window. A frozen app is sent nothing that it could act on later.
    pub(super) async fn approach(&self, window: Option<&WindowInfo>) -> Result<()> {
        if let Some(window) = window {
            self.hold_process_of(window);
            self.round_trip(window).await?;
        }
        self.take_baseline(window).await
    }

    /// Gives up a permit, and notes that its input may be on its way. Returns how far the call had got before.
    async fn redeem<T>(&self, permit: Permit<T>, counts: impl FnOnce(&T) -> bool) -> Result<(T, Delivery)> {
        let (before, purpose) = (self.progress.get(), permit.purpose);
        let input = self.gate.redeem(permit).await?;
        self.engine.reader.forget_trees();
        if purpose == Purpose::Main || counts(&input) {
            self.progress.set(Delivery::DeliveryUncertain);
        }
        Ok((input, before))
    }

    pub(super) async fn send(&self, permit: Permit<Input>) -> Result<Sent> {
        self.check_has_input("that")?;
        let (input, before) = self.redeem(permit, Input::presses_something).await?;
        let is_a_step = input.presses_something();
        let sending = self.drive(|desktop| {
            let sent = input.apply(desktop);
            desktop.note_input();
            desktop.hurry();
            sent
        });
        let sent = sending.await?;
        if sent == Sent::Nothing {
            self.progress.set(before);
        } else if is_a_step {
            self.deadline.renew();
        }
        Ok(sent)
    }

    /// Judges, sends and waits, for an input that does not depend on what is under the pointer or has the focus.
    pub(super) async fn deliver(
        &self,
        piece: &Piece<'_>,
        input: Input,
        receiver: Option<&WindowInfo>,
    ) -> Result<Delivered> {
        let permit = self.gate.permit(piece, input).await?;
        self.approach(receiver).await?;
        self.send(permit).await?;
        self.finish(receiver).await
    }

    /// Makes a request of an element. Returns whether the app claims to have done it.
    pub(super) async fn request(&self, node: &Found, piece: &Piece<'_>, request: Request) -> Result<bool> {
        if matches!(request, Request::Focus) {
            self.check_has_input(&format!("to focus {}", node.label()))?;
        }
        let permit = loop {
            if let Some(permit) = self.gate.judge(piece, request.clone()).await? {
                break permit;
            }
            if self.refind(&aquarium_elements::target::Identity::of(node)).await?.is_none_or(|now| now.id != node.id) {
                return Err(super::not_actionable(node, "changed while the person was asked", "Look again."));
            }
        };
        let window = node.window();
        self.approach(Some(window)).await?;
        let mut watch = self.watch();
        let before = self.count_opened().await?;
        let is_action = |request: &Request| {
            matches!(request, Request::Action(_) | Request::SetNumber(_) | Request::SetText(_) | Request::Insert(_))
        };
        let (request, _) = self.redeem(permit, is_action).await?;
        self.engine.screen.post(Desktop::note_input);
        // An action that opens a dialog or a menu may get no reply until that has closed.
        let has_opened_something = async {
            loop {
                watch.change().await;
                if self.count_opened().await.is_ok_and(|now| now.0 > before.0 || now.1 > before.1) {
                    break;
                }
            }
        };
        let reply = tokio::select! {
            biased;
            reply = self.within(window, self.source().request(node, &request)) => reply?,
            () = has_opened_something, if matches!(request, Request::Action(_)) => Ok(true),
        };
        // An app that has died gives no reply either, and the receipt says how it ended, if it was the session's.
        let is_there = self.receipt(Some(window)).await?;
        match reply {
            Err(fault) if is_there || self.is_on_host() => {
                self.progress.update(|progress| match progress {
                    Delivery::NotDelivered => progress,
                    _ => Delivery::DeliveryUncertain,
                });
                let message = format!("the request to {} failed: {fault}", node.label());
                Err(Error::new(Code::ActionFailed, message, "Look at the window before you try again."))
            }
            reply => Ok(reply.unwrap_or(true)),
        }
    }

    /// Two numbers, which grow as windows and popups open.
    async fn count_opened(&self) -> Result<(u32, usize)> {
        if self.is_on_host() {
            return Ok((0, self.windows().await?.len()));
        }
        self.look(|it| (it.windows_made(), it.windows().iter().map(|window| window.popups.len()).sum())).await
    }

    /// For input that goes by another way than the compositor or a tree: a signal, a bus, a browser's own protocol.
    /// `work` sends it, and says whether it has also read the result back.
    pub async fn deliver_by<T>(
        &self,
        description: String,
        effect: &Effect,
        window: Option<&WindowInfo>,
        work: impl Future<Output = Result<(T, bool)>>,
    ) -> Result<(T, Delivered)> {
        let permit = self.gate.permit(&self.piece(description, effect, Purpose::Main, window), ()).await?;
        self.approach(window).await?;
        self.redeem(permit, |()| true).await?;
        let (outcome, was_read_back) = work.await?;
        self.receipt(window).await?;
        Ok((outcome, Delivered::read_back_if(was_read_back)))
    }

    /// Like [`Self::deliver_by`], for work that takes no time and has done nothing if it fails.
    pub(super) async fn deliver_at_once<T>(&self, piece: &Piece<'_>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let permit = self.gate.permit(piece, ()).await?;
        self.approach(None).await?;
        let ((), before) = self.redeem(permit, |()| true).await?;
        let outcome = work();
        self.progress.set(if outcome.is_ok() { Delivery::DeliveredUnverified } else { before });
        outcome
    }

    /// Runs a step on the side, such as closing a menu, and leaves the audit log naming what the call was about.
    pub async fn keeping_target<T>(&self, step: impl Future<Output = T>) -> T {
        let (target, consent) = (self.gate.entry.borrow().target.clone(), self.gate.entry.borrow().consent);
        let outcome = step.await;
        if consent.is_some() {
            self.gate.entry.borrow_mut().consent = consent;
        }
        if let Some(target) = target {
            self.gate.note_target(&target);
        }
        outcome
    }

    /// Has the gate judge a piece that will be sent later, so that a refusal comes before any other input.
    pub(super) async fn foresee(&self, piece: &Piece<'_>) -> Result<()> {
        self.gate.permit(piece, ()).await.map(drop)
    }
}
