//! What goes round each handler of the `host` toolset.

use std::{cell::RefCell, rc::Rc, time::Duration};

use aquarium_protocols::{
    Code, Error, Result,
    answer::Answer,
    tools::{ElementSource, Invocation, Observe, TOOLS, Toolset, screen::Screenshot},
};

use super::{InApps, not_on_host, saved_refs, screenshot};
use crate::{
    engine::{Driver, Engine, host::USE_THE_AQUARIUM},
    tools::{HostContext, handler_of, observe},
};

/// A pause is a file that any process may write, and none of them tells us.
const PAUSE_POLL: Duration = Duration::from_millis(250);

thread_local! {
    /// With the apps that it hides. Refs last as long as it does.
    static ENGINE: RefCell<Option<(Vec<String>, Rc<Engine>)>> = const { RefCell::new(None) };
}

/// The bus is joined on first use, and again after it has died.
pub(super) async fn engine(context: &HostContext<'_>) -> Result<Rc<Engine>> {
    let excluded = &context.settings.outside.host_exclude;
    let current = || {
        let (hides, engine) = ENGINE.with_borrow(Clone::clone)?;
        (hides == *excluded && engine.tree_fault().is_none()).then_some(engine)
    };
    if let Some(engine) = current() {
        return Ok(engine);
    }
    let joined = Rc::new(Engine::on_host(context.settings).await?);
    // Another call may have got there meanwhile, and given out refs.
    let engine = current().unwrap_or(joined);
    ENGINE.set(Some((excluded.clone(), engine.clone())));
    Ok(engine)
}

/// The engine's hints are written for a session.
fn with_hint_for_host(mut error: Error) -> Error {
    if error.suggestion.contains(USE_THE_AQUARIUM) {
        return error;
    }
    let is_for_a_session =
        |hint: &str| ["agent_", "x and y", "Escape", "pixels"].iter().any(|word| hint.contains(word));
    for tool in TOOLS.iter().filter(|tool| tool.set == Toolset::Host) {
        error.suggestion = error.suggestion.replace(&tool.name.replace("host_", "agent_"), tool.name);
    }
    if is_for_a_session(&error.suggestion) && error.code != Code::PolicyDenied {
        error.suggestion = match error.code {
            Code::AppUnresponsive => "Give it time, and look again.",
            Code::NotActionable => "Deal with that first, or ask the person to.",
            Code::ActionNotSupported => USE_THE_AQUARIUM,
            _ => "host_list_apps shows what is open, and host_snapshot what is in it.",
        }
        .into();
    }
    error
}

async fn until_paused(context: &HostContext<'_>) -> Result<Answer> {
    loop {
        tokio::time::sleep(PAUSE_POLL).await;
        context.gate.check_is_not_paused().await?;
    }
}

pub async fn run(context: &HostContext<'_>, invocation: &Invocation) -> Result<Answer> {
    context.gate.check_is_not_paused().await?;
    if context.common.source == ElementSource::Pixels {
        return Err(not_on_host("reading from pixels"));
    }
    let (engine, observe) = (engine(context).await?, context.common.observe.unwrap_or_default());
    let driver = Driver::new(&engine, context.gate, context.deadline, None, observe != Observe::None);
    scopeguard::defer! {
        context.progress.set(driver.progress());
        if context.is_one_command {
            saved_refs::save(&engine.refs);
        }
    }
    driver.use_source(ElementSource::Tree);
    driver.ask_about_desktop().await?;
    let in_apps = InApps { driver: &driver };
    let handler = handler_of(&invocation.call).in_their_apps.ok_or_else(|| Error::internal("a tool has no handler"))?;
    if !invocation.acts() {
        let outcome = tokio::select! {
            outcome = handler(&in_apps) => outcome.map_err(with_hint_for_host),
            refusal = until_paused(context) => refusal,
        };
        // An error too may tell what was seen since the pause.
        return context.gate.check_is_not_paused().await.and(outcome);
    }
    let mut answer = handler(&in_apps).await.map_err(with_hint_for_host)?;
    if observe != Observe::None {
        let mut changes = driver.changes().await;
        changes.other_window = None;
        answer.add_line(observe::describe(&changes, None, "nothing changed in its tree"));
        answer.set("changes", changes);
    }
    if observe == Observe::Screenshot {
        let picture = driver.keeping_target(screenshot::of_screen(context, None, &Screenshot::default())).await;
        observe::add_screenshot(&mut answer, picture);
    }
    Ok(answer)
}
