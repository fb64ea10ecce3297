//! What goes round each handler of the `host` toolset.

use std::{cell::RefCell, rc::Rc, time::Duration};

use aquarium_engine::{Actor, actions::request::USE_THE_AQUARIUM};
use aquarium_protocols::{
    Code, Error, Result,
    answer::Answer,
    tools::{ElementSource, Invocation, Observe, TOOLS, Toolset, screen::Screenshot},
};

use super::{InApps, not_on_host, saved_refs, screenshot};
use crate::{
    adapters::host::Host,
    tools::{HostContext, handler_of, observe},
};

/// A pause is a file that any process may write, and none of them tells us.
const PAUSE_POLL: Duration = Duration::from_millis(250);

thread_local! {
    /// With the apps that it hides. Refs last as long as it does.
    static HOST: RefCell<Option<(Vec<String>, Rc<Host>)>> = const { RefCell::new(None) };
}

/// The bus is joined on first use, and again after it has died.
pub(super) async fn host(context: &HostContext<'_>) -> Result<Rc<Host>> {
    let excluded = &context.settings.outside.host_exclude;
    let current = || {
        let (hides, host) = HOST.with_borrow(Clone::clone)?;
        (hides == *excluded && host.engine.tree_fault().is_none()).then_some(host)
    };
    if let Some(host) = current() {
        return Ok(host);
    }
    let joined = Rc::new(Host::join(context.settings).await?);
    // Another call may have got there meanwhile, and given out refs.
    let host = current().unwrap_or(joined);
    HOST.set(Some((excluded.clone(), host.clone())));
    Ok(host)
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
    if error.code == Code::ActionFailed && error.details.contains_key("element") {
        error.suggestion = USE_THE_AQUARIUM.into();
    } else if is_for_a_session(&error.suggestion) && error.code != Code::PolicyDenied {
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
    let (host, observe) = (host(context).await?, context.common.observe.unwrap_or_default());
    let seat = host.seat(context.budget);
    let actor = Actor::new(seat.look(), context.gate, None, observe != Observe::None);
    scopeguard::defer! {
        context.progress.set(actor.progress());
        if context.is_one_command {
            saved_refs::save(actor.refs());
        }
    }
    actor.pixels().use_source(ElementSource::Tree);
    host.ask_about_desktop().await;
    let in_apps = InApps { actor: &actor, seat: &seat };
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
        let mut changes = actor.reaction().changes().await;
        changes.other_window = None;
        answer.add_line(observe::describe(&changes, None, "nothing changed in its tree"));
        answer.set("changes", changes);
    }
    if observe == Observe::Screenshot {
        let picture = actor.aside(screenshot::of_screen(context, None, &Screenshot::default())).await;
        observe::add_screenshot(&mut answer, picture);
    }
    Ok(answer)
}
