//! The `browser` toolset: a browser in the session, driven over a pipe.

mod cdp;
mod eval;
mod pages;
pub mod tools;

use std::{cell::RefCell, path::PathBuf, rc::Rc};

use aquarium_elements::toolkit::{self, DevTools};
use aquarium_engine::gate::refusals;
use aquarium_protocols::{Code, Error, Result, window::WindowInfo};
use serde_json::{Value, json};

use self::{cdp::Cdp, pages::Pages};
use super::Context;
use crate::{
    base::paths,
    session::apps::{App, Extras},
};

#[derive(Default)]
pub struct Browser(RefCell<Option<Rc<Running>>>);

struct Running {
    cdp: Rc<Cdp>,
    pages: Rc<Pages>,
    app: Rc<App>,
}

/// How the browser is started.
struct Launcher {
    program: PathBuf,
    command: Vec<String>,
    devtools: &'static DevTools,
}

fn find(context: &Context<'_>) -> Result<Launcher> {
    let (devtools, usual) =
        toolkit::scriptable_browser().ok_or_else(|| Error::internal("no profile has a scriptable browser"))?;
    let configured = &context.session.spec.settings.browser;
    let usual = usual.iter().map(|name| vec![(*name).to_owned()]);
    let commands: Vec<_> = if configured.is_empty() { usual.collect() } else { vec![configured.clone()] };
    let found = commands.into_iter().find_map(|command| Some((paths::find_installed(&command[0])?, command)));
    let (program, command) =
        found.ok_or_else(|| Error::missing(configured.first().map_or(devtools.title, |it| it), devtools.package))?;
    if !context.session.oversight.allowed_apps.admits_program(&program) {
        return Err(refusals::excluded(&program.display().to_string()));
    }
    Ok(Launcher { program, command, devtools })
}

impl Browser {
    fn running(&self) -> Option<Rc<Running>> {
        self.0.borrow().clone().filter(|running| running.cdp.is_open())
    }

    async fn start_unless_running(&self, context: &Context<'_>) -> Result<Rc<Running>> {
        if let Some(running) = self.running() {
            return Ok(running);
        }
        let (session, environment) = (context.session, &context.session.environment);
        let Launcher { program, mut command, devtools } = find(context)?;
        let folder = environment.home.join(".config/aquarium-browser");
        if !folder.exists() {
            paths::write_file(&folder.join(devtools.first_file.0), devtools.first_file.1.as_bytes())?;
        }
        command.push(format!("{}={}", devtools.folder_flag, folder.display()));
        command.extend(devtools.flags.iter().copied().chain(["about:blank"]).map(String::from));
        let pages = Rc::new(Pages::default());
        let following = pages.clone();
        let (cdp, pipes) =
            Cdp::new(move |cdp, event| following.follow(cdp, event)).map_err(|it| Error::io("make a pipe", it))?;
        let before = context.actor.desktop().windows().await?;
        let extras = Extras { pipes: Some(pipes), ..Extras::default() };
        let app = session.apps.launch(environment, program, command, extras, &environment.home)?;
        let attach =
            json!({"autoAttach": true, "flatten": true, "waitForDebuggerOnStart": false, "filter": [{"type": "page"}]});
        cdp.post(None, "Target.setAutoAttach", attach);
        let running = Rc::new(Running { cdp, pages, app });
        self.0.replace(Some(running.clone()));
        super::launching::first_window(context, &running.app, &before).await?;
        context.actor.budget().progress();
        Ok(running)
    }
}

impl Running {
    async fn window(&self, context: &Context<'_>) -> Result<Option<WindowInfo>> {
        let is_its_own =
            |window: &WindowInfo| window.parent.is_none() && window.pid.is_some_and(|pid| self.app.owns(pid));
        Ok(context.actor.desktop().windows().await?.into_iter().find(is_its_own))
    }
}

/// A tab.
struct Page<'a> {
    cdp: &'a Cdp,
    id: String,
}

impl Page<'_> {
    /// A closed or crashed tab never answers, so that is listened for too.
    async fn call(&self, method: &str, params: Value) -> Result<Value> {
        let mut events = self.cdp.events();
        let ended = async {
            loop {
                self.next_event(&mut events).await?;
            }
        };
        tokio::select! {
            biased;
            result = self.cdp.call(Some(&self.id), method, params) => result,
            ended = ended => ended,
        }
    }

    async fn next_event(&self, events: &mut tokio::sync::broadcast::Receiver<Rc<Value>>) -> Result<Rc<Value>> {
        loop {
            let Ok(event) = events.recv().await else { continue };
            let is_its_own = event["sessionId"] == *self.id;
            match event["method"].as_str() {
                None if !self.cdp.is_open() => return Err(cdp::gone()),
                Some("Target.detachedFromTarget") if event["params"]["sessionId"] == *self.id => {
                    return Err(Error::new(Code::ActionFailed, "the tab has closed", "Open the page again."));
                }
                Some("Inspector.targetCrashed") if is_its_own => {
                    return Err(Error::new(Code::ActionFailed, "the page has crashed", "Open it again."));
                }
                _ if is_its_own => return Ok(event),
                _ => {}
            }
        }
    }
}
