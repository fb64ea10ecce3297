//! Starting an app and waiting for its window; closing or ending one.

use std::{rc::Rc, time::Duration};

use aquarium_elements::{Reach, effect::Effect};
use aquarium_protocols::{Code, Error, Result, limits::MAX_WINDOWS, role::Role, window::WindowInfo};
use rustix::process::Signal;
use tokio::time::{Instant, timeout_at};

use super::{Delivered, Driver, input::Input};
use crate::{
    base::{activity, processes},
    policy::Purpose,
    session::apps::{App, last_lines},
};

/// A program that ends without error may have handed its work to one that already runs.
const HAND_OVER: Duration = Duration::from_millis(400);
const HAND_OVER_TO_TWIN: Duration = Duration::from_secs(2);
const SPLASH_WORDS: &[&str] = &["splash", "startup", "starting"];
/// An app may show its splash screen for a set time, doing nothing.
const SPLASH_IDLE: Duration = Duration::from_secs(3);

impl Driver<'_> {
    /// `launch` starts the process. Returns the app, and its window if `awaits_window`.
    pub async fn open_app(
        &self,
        description: String,
        awaits_window: bool,
        launch: impl FnOnce() -> Result<Rc<App>>,
    ) -> Result<(Rc<App>, Option<WindowInfo>, Delivered)> {
        let before = self.windows().await?;
        if before.len() >= MAX_WINDOWS {
            let message = format!("the session has {MAX_WINDOWS} windows, which is the most");
            return Err(Error::new(Code::ActionFailed, message, "Close some."));
        }
        let app = self.deliver_at_once(&self.piece(description, &Effect::EDITS, Purpose::Main, None), launch).await?;
        if !awaits_window {
            return Ok((app, None, Delivered::RECEIVED));
        }
        let first = self.first_window(&app, &before).await?;
        let first = self.past_splash(&app, first, before).await?;
        app.first_window.set(Some((first.id, first.pid)));
        // An app that is still loading cannot answer yet, and has opened all the same.
        let _ = timeout_at(self.deadline.at(), self.ready_tree(&first, Reach::InView)).await;
        self.settle(Some(&first)).await;
        let window = self.window(first.id).await.ok().flatten().unwrap_or(first);
        Ok((app, Some(window), Delivered::READ_BACK))
    }

    /// A splash screen is small, and has nothing to operate: not even a title bar.
    async fn is_splash(&self, window: &WindowInfo) -> bool {
        let title = window.title.to_lowercase();
        if SPLASH_WORDS.iter().any(|word| title.split(' ').any(|it| it == *word)) {
            return true;
        }
        let Ok(Ok(Some(tree))) = timeout_at(self.deadline.at(), self.ready_tree(window, Reach::InView)).await else {
            return false;
        };
        let is_bare = tree.all().all(|it| !it.is_interactive() && !matches!(it.role, Role::Canvas | Role::Document));
        let has_title_bar = tree
            .root()
            .reported
            .is_some_and(|(_, own)| own.scaled(self.engine.scale).height < window.bounds.height - 8);
        is_bare && !has_title_bar && window.bounds.area() * 2 < self.engine.area.area()
    }

    /// The window that follows a splash screen. If none comes while the app works, the first was no splash screen.
    async fn past_splash(&self, app: &App, first: WindowInfo, mut before: Vec<WindowInfo>) -> Result<WindowInfo> {
        if !self.is_splash(&first).await {
            return Ok(first);
        }
        before.push(first.clone());
        let (mut watch, mut usually_by) = (self.watch(), Instant::now() + SPLASH_IDLE);
        loop {
            let all = self.windows().await?;
            let is_its_own = |it: &&WindowInfo| it.pid.is_some_and(|pid| app.owns(pid) || it.pid == first.pid);
            if let Some(next) = all.iter().filter(is_its_own).rfind(|it| before.iter().all(|old| old.id != it.id)) {
                return Ok(next.clone());
            }
            if all.iter().all(|it| it.id != first.id) {
                return self.first_window(app, &before).await;
            }
            if app.processes().into_iter().any(activity::is_busy) {
                usually_by = Instant::now() + SPLASH_IDLE;
            }
            if !watch.next_before(usually_by.min(self.deadline.at())).await {
                return Ok(first);
            }
        }
    }

    pub async fn first_window(&self, app: &App, before: &[WindowInfo]) -> Result<WindowInfo> {
        // A single-instance app, or one that the bus starts, opens its window from another process.
        let program_of = |window: &WindowInfo| Some(self.engine.apps.owner_of(window.pid?)?.program.clone());
        let is_new = |window: &WindowInfo| before.iter().all(|old| old.id != window.id);
        let (mut watch, mut give_up) = (self.watch(), None);
        loop {
            let has_ended = !app.is_running();
            let all = self.windows().await?;
            if let Some(window) = all.iter().rfind(|it| is_new(it) && program_of(it).is_none_or(|it| it == app.program))
            {
                return Ok(window.clone());
            }
            let has_succeeded = app.exit_status() == Some(0);
            let twin = all.iter().find(|window| has_succeeded && program_of(window).as_ref() == Some(&app.program));
            if has_ended && give_up.is_none() {
                let grace = match (twin, has_succeeded) {
                    (Some(_), _) => HAND_OVER_TO_TWIN,
                    (None, true) => HAND_OVER,
                    (None, false) => Duration::ZERO,
                };
                give_up = Some(self.deadline.at().min(Instant::now() + grace));
            }
            if !watch.next_before(give_up.unwrap_or(self.deadline.at())).await {
                return twin
                    .filter(|it| has_ended && it.focused)
                    .cloned()
                    .ok_or_else(|| self.no_window(app, has_ended));
            }
        }
    }

    fn no_window(&self, app: &App, has_ended: bool) -> Error {
        let (name, output) = (app.name(), app.output());
        let last_lines = last_lines(&output);
        let wanted_x11 = output.to_lowercase().contains("display") && self.engine.screen.x11_display().is_none();
        let ending = if has_ended { app.ending() } else { None };
        let error = match ending {
            Some(ending) if wanted_x11 => {
                let missing = Error::missing("Xwayland", "xwayland");
                Error {
                    message: format!("{name} {ending}: it seems to need X11, and {}{last_lines}", missing.message),
                    ..missing
                }
            }
            Some(ending) => Error::new(
                Code::ActionFailed,
                format!("{name} {ending} before it opened a window{last_lines}"),
                "Mend the command. For a program that has no window, give wait: false, or run it in a terminal.",
            ),
            None => Error::new(
                Code::Timeout,
                format!("{name} (pid {}) is running, but has opened no window yet{last_lines}", app.pid),
                "Wait for its window with agent_wait, or end it with agent_close_app.",
            ),
        };
        error
            .with("pid", app.pid)
            .with("exit_status", app.exit_status())
            .with("signal", app.signal())
            .with("output", output)
    }

    /// `pids` are all of the app's processes. The delivery is verified if the app has closed.
    pub async fn close_app(&self, pid: u32, pids: &[u32], by_force: bool) -> Result<Delivered> {
        let own_windows = async || {
            let mut all = self.windows().await?;
            all.retain(|window| window.pid.is_some_and(|pid| pids.contains(&pid)));
            Ok::<_, Error>(all)
        };
        let (mut watch, asked) = (self.watch(), own_windows().await?);
        let description = format!("{} pid {pid}", if by_force { "kill" } else { "close" });
        let piece = self.piece(description, &Effect::EDITS, Purpose::Main, asked.first());
        if by_force || asked.is_empty() {
            check_is_in_session(pid, pids)?;
            if !asked.is_empty() && self.minds_commits().await {
                self.foresee(&piece).await?;
                self.close_before(&piece.description, |it| it.pid.is_some_and(|pid| pids.contains(&pid))).await?;
            }
            let signal = if by_force { Signal::KILL } else { Signal::TERM };
            let signal_all = || {
                let own = processes::descendants(std::process::id());
                pids.iter().filter(|pid| own.contains(pid)).for_each(|pid| processes::signal(*pid, signal));
                Ok(())
            };
            self.deliver_at_once(&piece, signal_all).await?;
        } else {
            let ids = asked.iter().filter(|window| window.parent.is_none() && !window.excluded).map(|window| window.id);
            self.deliver(&piece, Input::Close(ids.collect()), asked.first()).await?;
        }
        let app = self.engine.apps.all().into_iter().rfind(|app| app.pid == pid);
        app.iter().for_each(|app| app.is_dealt_with.set(true));
        let is_question = |window: &WindowInfo| asked.iter().all(|old| old.id != window.id);
        let mut left = own_windows().await?;
        while !left.is_empty() && !left.iter().any(is_question) && watch.next().await {
            left = own_windows().await?;
        }
        app.iter().for_each(|app| app.is_dealt_with.set(left.is_empty()));
        if let Some(first) = pids.first()
            && left.is_empty()
        {
            let _ = timeout_at(self.deadline.at(), processes::ended(*first)).await;
            // A turn of the event loop, in which the process is reaped.
            self.look(|_| ()).await?;
        }
        let runs_on = asked.is_empty() && pids.iter().any(|pid| processes::is_alive(*pid));
        Ok(Delivered::read_back_if(left.is_empty() && !runs_on))
    }
}

fn check_is_in_session(pid: u32, pids: &[u32]) -> Result<()> {
    if !processes::descendants(std::process::id()).contains(pids.first().unwrap_or(&pid)) {
        let message = format!("pid {pid} was not started in this session");
        return Err(Error::new(Code::ActionNotSupported, message, "Close it without force."));
    }
    Ok(())
}
