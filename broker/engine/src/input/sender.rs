//! The one way by which input reaches an app: judged, permitted, and then sent.

use std::{cell::Cell, rc::Rc};

use aquarium_elements::{Found, rows, target::Identity};
use aquarium_protocols::{Code, Delivery, Error, Result, keys::Key, tools::input::Button, window::WindowInfo};

use super::{Act, Delivered, Step, judge::Judge, receipt::Receipt};
use crate::{
    Look,
    gate::{Gate, Permit, Piece, Purpose},
    not_actionable,
    ports::{Fault, Held, Input, Keys, Processes, Request, Seat, Sent, Stroke},
};

pub(crate) struct Sender<'a> {
    pub(super) look: Rc<Look<'a>>,
    pub(super) seat: &'a dyn Seat,
    pub(super) processes: &'a dyn Processes,
    gate: &'a Gate<'a>,
    /// The answer will list what has changed.
    reports_changes: bool,
    /// How far the call's input has got. An error reports this.
    pub(super) progress: Cell<Delivery>,
}

/// `not_delivered` is a promise that no such input went out.
fn presses_something(input: &Input) -> bool {
    matches!(input, Input::Keyboard(..) | Input::Pointer(_, Stroke::Click { .. } | Stroke::Down { .. }))
}

fn scrolls(input: &Input) -> bool {
    match input {
        Input::Pointer(_, stroke) => matches!(stroke, Stroke::Wheel { .. }),
        Input::Keyboard(_, Keys::Chord(chord)) => chord.key.scrolls(),
        _ => false,
    }
}

fn scrolls_rows(node: &Found, request: &Request) -> bool {
    match request {
        Request::ScrollIntoView(_) | Request::ScrollToPoint(_) => {
            node.self_and_ancestors().any(|it| rows::is_of_a_row(it.role))
        }
        _ => matches!(request, Request::MoveBar(..)),
    }
}

fn changes_something(request: &Request) -> bool {
    matches!(request, Request::Action(..) | Request::SetNumber(_) | Request::SetText(_) | Request::Insert(_))
}

impl<'a> Sender<'a> {
    pub fn new(look: &Rc<Look<'a>>, gate: &'a Gate<'a>, reports_changes: bool) -> Self {
        let ((seat, processes), progress) = (look.desktop().ports(), Cell::new(Delivery::NotDelivered));
        Self { look: look.clone(), seat, processes, gate, reports_changes, progress }
    }

    pub fn progress(&self) -> Delivery {
        self.progress.get()
    }

    pub fn judge(&self) -> Judge<'_> {
        Judge { look: &self.look, gate: self.gate, memory: &self.look.engine().sent }
    }

    /// `None` if the person had to be asked, and has agreed. That took time, so the caller looks again and then brings
    /// the step back, which asks no second time.
    pub async fn permit(&self, step: &Step<'_>) -> Result<Option<Permit<Input>>> {
        self.gate.judge(&self.judge().piece(step).await?, step.act.input()?).await
    }

    /// Has the gate judge a step that will be taken later, so that a refusal comes before any other input.
    pub async fn authorize<'w>(&self, step: &Step<'w>) -> Result<Piece<'w>> {
        let piece = self.judge().piece(step).await?;
        self.gate.permit(&piece, ()).await?;
        Ok(piece)
    }

    /// Lets the answer that the person has just given cover a later step, which the question has named.
    pub async fn cover(&self, step: &Step<'_>) -> Result<()> {
        self.judge().piece(step).await.map(|piece| self.gate.cover(&piece))
    }

    /// If the caller has called its typing irreversible, asks one question for the text and for `enter`, before any
    /// of the text goes.
    pub async fn authorize_submit(&self, enter: &Step<'_>) -> Result<()> {
        let piece = self.judge().piece(enter).await?;
        let sets_off = piece.description.strip_prefix("press ").map(|what| format!(", which presses {what}"));
        let description = format!("{} and submit it with Enter{}", enter.description, sets_off.unwrap_or_default());
        self.authorize(&Act::Outside(piece.window).main(description)).await?;
        // Only the person's own answer covers the Enter. At L4 there is none, and none is needed.
        if !self.gate.is_declared_irreversible() && piece.need.commits {
            self.gate.cover(&piece);
        }
        Ok(())
    }

    /// Comes before the first input to a window. A frozen app is sent nothing that it could act on later.
    pub async fn approach(&self, window: Option<&WindowInfo>) -> Result<()> {
        if let Some(window) = window {
            window.pid.into_iter().for_each(|pid| self.processes.hold(pid));
            self.look.trees().round_trip(window).await?;
        }
        self.look.reaction().take_baseline(window, self.reports_changes).await
    }

    /// Gives up a permit, and notes that its input may be on its way. Returns how far the call had got before.
    async fn redeem<T>(&self, permit: Permit<T>, counts: impl FnOnce(&T) -> bool) -> Result<(T, Delivery)> {
        let (before, purpose) = (self.progress.get(), permit.purpose);
        let input = self.gate.redeem(permit).await?;
        self.look.trees().forget();
        if purpose == Purpose::Main || counts(&input) {
            self.progress.set(Delivery::DeliveryUncertain);
        }
        Ok((input, before))
    }

    /// Returns before the receipt.
    pub async fn send(&self, permit: Permit<Input>) -> Result<Sent> {
        self.send_as(permit, |input| input).await
    }

    async fn send_as(&self, permit: Permit<Input>, adapt: impl FnOnce(Input) -> Input) -> Result<Sent> {
        self.seat.check_input("that")?;
        let is_main = permit.purpose == Purpose::Main;
        let (input, before) = self.redeem(permit, presses_something).await?;
        if scrolls(&input) {
            self.look.refs().note_scrolling();
        }
        let is_progress = is_main || presses_something(&input);
        let press = match &input {
            Input::Pointer(destination, stroke) => stroke.button().map(|button| (destination.point, button)),
            _ => None,
        };
        let sent = self.look.desktop().ask(self.seat.send(adapt(input))).await?;
        if sent == Sent::Nothing {
            self.progress.set(before);
            return Ok(sent);
        }
        press.into_iter().for_each(|(point, button)| self.look.engine().sent.clicks.note(point, button));
        if is_progress {
            self.look.budget().progress();
        }
        Ok(sent)
    }

    /// Like [`Self::send`], for an app that may look at the buttons and the keys only once a frame, as a game does. A
    /// plain click or key stays down until the app has been round its loop, and then stays up for as long.
    pub async fn send_slowly(&self, permit: Permit<Input>, window: &WindowInfo) -> Result<Sent> {
        let held = Cell::new(None);
        let release =
            scopeguard::guard((), |()| held.get().into_iter().for_each(|it| self.seat.post(Input::Release(it))));
        let only_down = |input| match input {
            Input::Pointer(to, Stroke::Click { button, modifiers, is_repeat: false }) if modifiers.is_empty() => {
                held.set(Some(Held::Button(button)));
                Input::Pointer(to, Stroke::Down { button, modifiers })
            }
            Input::Keyboard(id, Keys::Chord(chord)) if chord.modifiers.is_empty() => {
                held.set(Some(Held::Key(chord.key)));
                Input::Keyboard(id, Keys::Down(chord.key))
            }
            other => other,
        };
        let sent = self.send_as(permit, only_down).await?;
        if sent != Sent::Nothing && held.get().is_some() {
            self.look.reaction().await_polling(window).await?;
            drop(release);
            self.look.reaction().await_polling(window).await?;
        }
        Ok(sent)
    }

    /// Judges and sends a step that means the same however long the person takes to answer. If it needs no more than
    /// `authorized` did, it passes as that.
    pub async fn send_step(&self, step: &Step<'_>, authorized: Option<&Piece<'_>>) -> Result<Sent> {
        let piece = self.judge().piece(step).await?;
        let piece = authorized.filter(|it| it.need == piece.need).unwrap_or(&piece);
        self.send(self.gate.permit(piece, step.act.input()?).await?).await
    }

    /// The same, and waits until `receiver` has reacted.
    pub async fn deliver(&self, step: &Step<'_>, receiver: Option<&WindowInfo>) -> Result<Delivered> {
        let permit = self.gate.permit(&self.judge().piece(step).await?, step.act.input()?).await?;
        self.approach(receiver).await?;
        if self.send(permit).await? == Sent::Nothing {
            let message = "the window changed just before the input, which was not sent";
            return Err(Error::new(Code::NotActionable, message, "Look at the windows, and try again."));
        }
        self.finish(receiver).await
    }

    /// Lets go of a button where it went down, and of the keys that were held with it. That needs no permit, since a
    /// button must not stay down whatever the gate says.
    pub fn abandon(&self, button: Button, modifiers: &[Key]) {
        self.seat.post(Input::Abandon(button, modifiers.into()));
    }

    /// Makes a request of an element, and takes the receipt. Returns whether the app claims to have done it.
    pub async fn request(&self, node: &Found, request: Request, description: String, purpose: Purpose) -> Result<bool> {
        let (look, window) = (&self.look, node.window());
        if matches!(request, Request::Focus) {
            self.seat.check_input(&format!("to focus {}", node.label()))?;
        }
        let piece = self.judge().piece(&Act::Request(node, request.clone()).step(description, purpose)).await?;
        let permit = loop {
            if let Some(permit) = self.gate.judge(&piece, request.clone()).await? {
                break permit;
            }
            if look.finder().refind(&Identity::of(node)).await?.is_none_or(|now| now.id != node.id) {
                return Err(not_actionable(node, "changed while the person was asked", "Look again."));
            }
        };
        self.approach(Some(window)).await?;
        let (clock, count_opened) = (look.clock(), async || look.desktop().ask(self.seat.count_opened()).await);
        let (mut watch, before) = (clock.watch(), count_opened().await?);
        let (request, _) = self.redeem(permit, changes_something).await?;
        if scrolls_rows(node, &request) {
            look.refs().note_scrolling();
        }
        self.seat.note_input();
        // An action that opens a dialog or a menu may get no reply until that has closed.
        let has_opened_something = async {
            loop {
                watch.changed_before(clock.next_poll()).await;
                if count_opened().await.is_ok_and(|now| now.0 > before.0 || now.1 > before.1) {
                    break;
                }
            }
        };
        let reply = tokio::select! {
            biased;
            reply = look.link().ask(window, look.link().source.request(node, &request)) => reply?,
            () = has_opened_something, if matches!(request, Request::Action(..)) => Ok(true),
        };
        // An app that has quit on the request gives no reply either.
        match (reply, self.receipt(Some(window)).await?) {
            // The app may have remade the element. The caller reads it again to see what came of a scroll or a focus.
            (Err(Fault::Missing), _) if !changes_something(&request) => Ok(false),
            (Err(fault), Receipt::Answered | Receipt::Lost) => {
                if self.progress.get() != Delivery::NotDelivered {
                    self.progress.set(Delivery::DeliveryUncertain);
                }
                let message = format!("the request to {} failed: {fault}", node.label());
                Err(Error::new(Code::ActionFailed, message, "Look at the window before you try again."))
            }
            (reply, _) => Ok(reply.unwrap_or(true)),
        }
    }

    /// For a step that goes by neither the seat nor the source. `work` sends it.
    pub async fn deliver_by<T>(
        &self,
        step: &Step<'_>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<(T, Delivered)> {
        let permit = self.gate.permit(&self.judge().piece(step).await?, ()).await?;
        self.approach(step.act.window()).await?;
        self.redeem(permit, |()| true).await?;
        let outcome = work.await?;
        self.receipt(step.act.window()).await?;
        Ok((outcome, Delivered::RECEIVED))
    }

    /// Like [`Self::deliver_by`], for work that needs no app to answer, and that has done nothing if it fails.
    pub async fn deliver_at_once<T>(
        &self,
        step: &Step<'_>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<(T, Delivered)> {
        let permit = self.gate.permit(&self.judge().piece(step).await?, ()).await?;
        self.approach(None).await?;
        let ((), before) = self.redeem(permit, |()| true).await?;
        let outcome = work();
        self.progress.set(if outcome.is_ok() { Delivery::DeliveredUnverified } else { before });
        Ok((outcome?, Delivered::RECEIVED))
    }
}
