//! Input to one window, and the receipts for it.

use std::{pin::pin, time::Duration};

use aquarium_compositor::Desktop;
use aquarium_protocols::{Code, Delivery, Error, Result, window::WindowInfo};
use tokio::time::{Instant, timeout, timeout_at};

use super::{Baseline, settle};
use crate::{
    a11y,
    dispatch::Context,
    policy::gate::{self, Permit},
    session::processes,
};

/// A healthy app gets this long to answer, however little of the call's time is left.
const LEAST_PATIENCE: Duration = Duration::from_millis(500);
const DEATH_NOTICE: Duration = Duration::from_millis(100);
const LONGEST_DEATH: Duration = Duration::from_secs(5);

pub fn unresponsive(window: &WindowInfo) -> Error {
    let state = if window.pid.is_some_and(processes::is_stopped) { "is stopped" } else { "does not answer" };
    let hint = "Give it time and look again, or end it with agent_close_app and force.";
    Error::new(Code::AppUnresponsive, format!("the app of {} {state}", window.label()), hint).with("window", window)
}

/// The only way to send anything to an app.
pub struct Input<'a> {
    context: &'a Context<'a>,
    /// Absent for input that goes to the bare desktop.
    window: Option<WindowInfo>,
}

impl<'a> Input<'a> {
    /// Checks first that the app is listening, so that a frozen one is sent nothing to act on later.
    pub async fn begin(context: &'a Context<'a>, _permit: Permit, window: Option<&WindowInfo>) -> Result<Self> {
        if let Some(window) = window {
            round_trip(context, window).await?;
        }
        Baseline::take_once(context, window).await?;
        Ok(Self { context, window: window.cloned() })
    }

    /// For a command that may find that it has nothing to send, and then returns `None`.
    pub async fn try_send<R: Send + 'static>(
        &self,
        command: impl FnOnce(&mut Desktop) -> Option<R> + Send + 'static,
    ) -> Result<Option<R>> {
        let before = self.note_sending()?;
        let sent = self.context.session.desktop(|desktop| command(desktop).inspect(|_| desktop.hurry())).await?;
        if sent.is_none() {
            self.context.delivery.set(before);
        }
        Ok(sent)
    }

    pub async fn send(&self, command: impl FnOnce(&mut Desktop) + Send + 'static) -> Result<()> {
        self.try_send(|desktop| {
            command(desktop);
            Some(())
        })
        .await
        .map(drop)
    }

    /// Makes a request over the accessibility bus, and waits for the app to draw what came of it.
    pub async fn request<R>(&self, request: impl Future<Output = R>) -> Result<R> {
        self.note_sending()?;
        let reply = match &self.window {
            Some(window) => a11y::ask(self.context, window, request).await?,
            None => request.await,
        };
        self.finish().await.map(|()| reply)
    }

    /// For raising and scrolling on the way to a target. If the action then fails, it is still safe to retry.
    pub async fn prepare(&self, step: impl AsyncFnOnce() -> Result<()>) -> Result<()> {
        let before = self.context.delivery.get();
        let mut outcome = step().await;
        if self.context.delivery.get() == Delivery::DeliveryUncertain && outcome.is_ok() {
            outcome = self.finish().await;
        }
        self.context.delivery.set(before);
        outcome
    }

    fn note_sending(&self) -> Result<Delivery> {
        gate::admit(self.context)?;
        self.context.session.a11y.forget_trees();
        Ok(self.context.delivery.replace(Delivery::DeliveryUncertain))
    }

    /// Returns once the app has handled all that was sent. False if the app or its window has gone.
    pub async fn receipt(&self) -> Result<bool> {
        let mut is_there = true;
        if let Some(window) = &self.window {
            // The first answer shows that it has read the input; the second, that it has been
            // round its event loop since.
            is_there = round_trip(self.context, window).await? && round_trip(self.context, window).await?;
            // Not every X11 app answers for itself, so its silence can pass for an answer.
            if !is_there || window.x11 {
                self.check_for_loss(window).await?;
            }
            if !is_there {
                self.check_for_crash(window).await?;
            }
        }
        self.context.delivery.set(Delivery::DeliveredUnverified);
        Ok(is_there)
    }

    async fn check_for_loss(&self, window: &WindowInfo) -> Result<()> {
        let asked_about = window.clone();
        let Some(cause) = self.context.session.desktop(move |desktop| desktop.cause_of_loss(&asked_about)).await?
        else {
            return Ok(());
        };
        let message = format!("{} was lost during the action, because {cause}", window.label());
        Err(Error::new(Code::ActionFailed, message, "Open the app again. agent_list_apps shows its last output."))
    }

    /// An app that quits on a click got the click. One that crashed may not have.
    async fn check_for_crash(&self, window: &WindowInfo) -> Result<()> {
        let session = self.context.session;
        let Some(app) = session.apps.all().into_iter().rfind(|app| Some(app.pid) == window.pid) else { return Ok(()) };
        let mut news = session.news.subscribe();
        let mut ended = pin!(async { while app.ending().is_none() && news.changed().await.is_ok() {} });
        // On a busy machine, a process takes longer than that to be cleared away.
        if timeout(DEATH_NOTICE, &mut ended).await.is_err() && processes::is_ending(app.pid) {
            let _ = timeout(LONGEST_DEATH, ended).await;
        }
        let (Some(ending), Some(_)) = (app.ending(), app.signal()) else { return Ok(()) };
        let message = format!("the app of {} {ending} during the action", window.label());
        Err(Error::new(Code::ActionFailed, message, "agent_list_apps shows its last output."))
    }

    /// The receipt, and then the wait for drawing to end.
    pub async fn finish(&self) -> Result<()> {
        self.receipt().await?;
        settle(self.context, self.window.as_ref()).await
    }
}

/// False if there was nobody left to answer.
pub(super) async fn round_trip(context: &Context<'_>, window: &WindowInfo) -> Result<bool> {
    let (session, id) = (context.session, window.id);
    let answered = async {
        let Some(receipt) = session.desktop(move |desktop| desktop.ping(id)).await? else { return Ok(false) };
        if receipt.await.is_err() {
            return Ok(false);
        }
        if !window.x11 {
            return Ok(true);
        }
        let mut news = session.news.subscribe();
        let Some(mut receipt) = session.desktop(move |desktop| desktop.ping_x11(id)).await? else {
            // The X server has woken it, so when it is next asleep it has read its events.
            if let Some(pid) = window.pid {
                processes::until_asleep(pid, &processes::x_servers()).await;
            }
            return Ok(true);
        };
        // A ping to an X11 window that is then destroyed is neither answered nor refused.
        while session.desktop(move |desktop| desktop.window(id)).await?.is_some() {
            tokio::select! {
                answer = &mut receipt => return Ok(answer.is_ok()),
                _ = news.changed() => {}
            }
        }
        Ok(false)
    };
    timeout_at(context.deadline().max(Instant::now() + LEAST_PATIENCE), answered)
        .await
        .map_err(|_| unresponsive(window))?
}
