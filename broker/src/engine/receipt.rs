//! Receipts: knowing that an app has handled its input, and did not die of it.

use std::{os::unix::process::ExitStatusExt, rc::Rc, time::Duration};

use aquarium_elements::Reach;
use aquarium_protocols::{Code, Delivery, Error, Result, window::WindowInfo};
use tokio::time::{Instant, timeout};

use super::{Delivered, Driver};
use crate::{
    base::{
        activity,
        processes::{self, Process},
    },
    session::apps::App,
};

/// A process whose window has gone is given this long to show that it is ending too.
const DEATH_NOTICE: Duration = Duration::from_millis(100);
/// A shell reports a command that a signal has ended with this plus the signal's number.
const SIGNAL_STATUS: i32 = 128;
const LAST_SIGNAL: i32 = 64;

/// A process that is sent input. Neither its handle nor its app can be had any more once it has ended.
#[derive(Clone)]
pub(super) struct Receiver {
    process: Rc<Process>,
    app: Option<Rc<App>>,
}

enum Ending {
    /// It runs on, or has exited of its own accord.
    Orderly,
    Signal(i32),
    Unknown,
}

impl Driver<'_> {
    pub(super) fn hold_process_of(&self, window: &WindowInfo) {
        let mut held = self.processes.borrow_mut();
        if let Some(pid) = window.pid.filter(|pid| !held.contains_key(pid))
            && let Some(process) = Process::open(pid)
        {
            held.insert(pid, Receiver { process: Rc::new(process), app: self.engine.apps.owner_of(pid) });
        }
    }

    /// The receipt, and then the wait for drawing to end.
    pub(super) async fn finish(&self, window: Option<&WindowInfo>) -> Result<Delivered> {
        self.receipt(window).await?;
        self.settle(window).await;
        Ok(Delivered::RECEIVED)
    }

    /// Returns once the app has handled all that was sent. False if the app or its window has gone.
    pub(super) async fn receipt(&self, window: Option<&WindowInfo>) -> Result<bool> {
        let mut is_there = true;
        if let Some(window) = window {
            // The first answer shows that it has read the input; the second, that it has been
            // round its event loop since.
            is_there = self.round_trip(window).await? && self.round_trip(window).await?;
            // Not every X11 app answers for itself, so its silence can pass for an answer.
            if (!is_there || window.x11) && !self.is_on_host() {
                self.check_for_loss(window).await?;
            }
            if !is_there || window.pid.is_some_and(|pid| window.x11 && processes::is_ending(pid)) {
                self.check_for_crash(window).await?;
            }
        }
        if self.progress.get() == Delivery::DeliveryUncertain {
            self.progress.set(Delivery::DeliveredUnverified);
        }
        Ok(is_there)
    }

    async fn check_for_loss(&self, window: &WindowInfo) -> Result<()> {
        let asked_about = window.clone();
        let Some(cause) = self.look(move |desktop| desktop.cause_of_loss(&asked_about)).await? else { return Ok(()) };
        let message = format!("{} was lost during the action, because {cause}", window.label());
        Err(Error::new(Code::ActionFailed, message, "Open the app again. agent_list_apps shows its last output."))
    }

    /// An app that quits on a click got the click. One that crashed may not have.
    async fn check_for_crash(&self, window: &WindowInfo) -> Result<()> {
        let asked_about = window.clone();
        let how = match self.ending_of(window).await {
            Ending::Signal(signal) => format!("was ended by signal {signal}"),
            Ending::Unknown if self.is_on_host() => return Ok(()),
            Ending::Unknown if self.look(move |desktop| desktop.was_abandoned(&asked_about)).await? => {
                "ended without closing its window".into()
            }
            Ending::Orderly | Ending::Unknown => return Ok(()),
        };
        let message = format!("the app of {} {how} during the action", window.label());
        Err(Error::new(Code::ActionFailed, message, "agent_list_apps shows its last output."))
    }

    /// Whether the app of a window that has closed goes on serving another.
    async fn answers_elsewhere(&self, closed: &WindowInfo) -> Result<bool> {
        let is_sibling = |it: &WindowInfo| it.pid == closed.pid && it.id != closed.id && !it.x11;
        let Some(sibling) = self.windows().await?.into_iter().find(is_sibling) else { return Ok(false) };
        Ok(self.round_trip(&sibling).await? && self.round_trip(&sibling).await?)
    }

    async fn ending_of(&self, window: &WindowInfo) -> Ending {
        let Some(pid) = window.pid else { return Ending::Unknown };
        let Some(Receiver { process, app }) = self.processes.borrow().get(&pid).cloned() else {
            return Ending::Unknown;
        };
        let ended = tokio::select! {
            biased;
            ended = timeout(DEATH_NOTICE, process.ended()) => ended,
            Ok(true) = self.answers_elsewhere(window) => return Ending::Orderly,
        };
        if ended.is_err() {
            // On a busy machine, a process takes longer than that to be cleared away.
            if !processes::is_ending(pid) {
                return Ending::Orderly;
            }
            let _ = self.within(window, process.ended()).await;
        }
        if let Some(status) = process.exit_status() {
            return status.signal().map_or(Ending::Orderly, Ending::Signal);
        }
        // The kernel does not tell. The program that was started, such as a shell or the sandbox, may pass it on.
        let Some(app) = app else { return Ending::Unknown };
        let (mut watch, give_up) = (self.watch(), Instant::now() + 3 * DEATH_NOTICE);
        while app.ending().is_none() && watch.next_before(give_up).await {}
        match (app.signal(), app.exit_status().map(|status| status - SIGNAL_STATUS)) {
            (Some(signal), _) => Ending::Signal(signal),
            (_, Some(signal @ 1..=LAST_SIGNAL)) if app.pid != pid => Ending::Signal(signal),
            (_, Some(_)) => Ending::Orderly,
            (None, None) => Ending::Unknown,
        }
    }

    /// False if there was nobody left to answer.
    pub(super) async fn round_trip(&self, window: &WindowInfo) -> Result<bool> {
        let (began, id) = (Instant::now(), window.id);
        if let Some(host) = &self.engine.host {
            let Some(frame) = host.frame_of(id) else { return Ok(false) };
            return Ok(!self.within(window, self.source().is_gone(&frame)).await?);
        }
        let Some(receipt) = self.drive(move |desktop| desktop.ping(id)).await? else { return Ok(false) };
        let is_answered = self.within(window, receipt).await?.is_ok()
            && (!window.x11 || self.within(window, self.x11_round_trip(window)).await??);
        tracing::debug!("waited {:?} for {id} to answer a ping", began.elapsed());
        Ok(is_answered)
    }

    /// The rest of the way, from the X server to the app.
    async fn x11_round_trip(&self, window: &WindowInfo) -> Result<bool> {
        let (id, mut changes) = (window.id, self.engine.changes.subscribe());
        let Some(mut receipt) = self.drive(move |desktop| desktop.ping_x11(id)).await? else {
            // The X server has woken it, so when it is next asleep it has read its events.
            if let Some(pid) = window.pid {
                activity::until_asleep(pid, &processes::x_servers()).await;
                // One that compiles as it runs is seldom asleep. It answers about its window after the events before.
                if self.has_tree(&[pid]).await {
                    self.engine.reader.forget_trees();
                    let _ = Box::pin(self.tree(id, Reach::Frame)).await;
                }
            }
            return Ok(true);
        };
        // A ping to an X11 window that is then destroyed is neither answered nor refused.
        while self.window(id).await?.is_some() {
            tokio::select! {
                answer = &mut receipt => return Ok(answer.is_ok()),
                _ = changes.changed() => {}
            }
        }
        Ok(false)
    }
}
