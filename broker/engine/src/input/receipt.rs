//! Receipts: knowing that an app has handled its input, and did not die of it.

use aquarium_protocols::{Code, Delivery, Error, Result, window::WindowInfo};
use tokio::time::Instant;

use super::{Delivered, Sender};
use crate::{
    ports::{Ending, Loss},
    time::Stage,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Receipt {
    Answered,
    /// The app has closed its window, or has quit. So it got the input.
    Closed,
    /// The window has gone, and the seat cannot tell why.
    Lost,
}

impl Sender<'_> {
    /// The receipt, and then the wait for drawing to end.
    pub async fn finish(&self, window: Option<&WindowInfo>) -> Result<Delivered> {
        self.receipt(window).await?;
        Ok(self.settle(window).await)
    }

    /// For input that has had its receipt. If the app stays busy, the call's changes say so.
    pub async fn settle(&self, window: Option<&WindowInfo>) -> Delivered {
        let _ = self.look.reaction().settle(window).await;
        Delivered::RECEIVED
    }

    /// Returns once the app has handled all that was sent. Fails if it has crashed.
    pub async fn receipt(&self, window: Option<&WindowInfo>) -> Result<Receipt> {
        let mut receipt = Receipt::Answered;
        if let Some(window) = window {
            let is_there = self.answers_twice(window).await?;
            // Not every X11 app answers for itself, so its silence can pass for an answer.
            if !is_there || window.x11 {
                receipt = Box::pin(self.check_for_loss(window, is_there)).await?;
            }
        }
        if self.progress.get() == Delivery::DeliveryUncertain {
            self.progress.set(Delivery::DeliveredUnverified);
            self.look.engine().sent.last_receipt.set(Some(Instant::now()));
        }
        Ok(receipt)
    }

    /// The first answer shows that the app has read the input; the second, that it has been round its event loop since.
    /// Qt may give both in one pass over Wayland's events.
    async fn answers_twice(&self, window: &WindowInfo) -> Result<bool> {
        Ok(self.look.trees().round_trip(window).await? && self.look.trees().round_trip(window).await?)
    }

    /// An app that quits on a click got the click. One that crashed may not have.
    async fn check_for_loss(&self, window: &WindowInfo, is_there: bool) -> Result<Receipt> {
        let loss = async || self.look.desktop().ask(self.seat.loss(window)).await;
        if let Loss::Taken(cause) = loss().await? {
            let message = format!("{} was lost during the action, because {cause}", window.label());
            let hint = "Open the app again. agent_list_apps shows its last output.";
            return Err(Error::new(Code::ActionFailed, message, hint));
        }
        if is_there && !window.pid.is_some_and(|pid| self.processes.is_ending(pid)) {
            return Ok(Receipt::Answered);
        }
        let how = match (self.ending_of(window).await, loss().await?) {
            (Ending::Signal(signal), _) => format!("was ended by signal {signal}"),
            (Ending::Unknown, Loss::Abandoned) => "ended without closing its window".into(),
            (_, Loss::Unknown) => return Ok(Receipt::Lost),
            _ => return Ok(Receipt::Closed),
        };
        let message = format!("the app of {} {how} during the action", window.label());
        Err(Error::new(Code::ActionFailed, message, "agent_list_apps shows its last output."))
    }

    async fn ending_of(&self, closed: &WindowInfo) -> Ending {
        let Some(pid) = closed.pid else { return Ending::Unknown };
        let serves_another_window = async {
            let is_sibling = |it: &WindowInfo| it.pid == closed.pid && it.id != closed.id && !it.x11;
            let sibling = self.look.desktop().windows().await.ok()?.into_iter().find(is_sibling)?;
            self.answers_twice(&sibling).await.ok()
        };
        tokio::select! {
            biased;
            ending = self.look.budget().limit(Stage::Cutoff, self.processes.ending(pid)) => ending.unwrap_or(Ending::Unknown),
            Some(true) = serves_another_window => Ending::Orderly,
        }
    }
}
