//! Start, stop and status. The front has already started the session by the time a call gets here.

use aquarium_protocols::{
    Error, Result,
    answer::Answer,
    error::json_name,
    tools::{TOOLS, Tool, session::Start},
};
use serde_json::{Value, json};

use crate::dispatch::Context;

pub fn start(context: &Context<'_>, args: &Start) -> Result<Answer> {
    let (session, spec) = (context.session, &context.session.spec);
    let opened_viewer = !spec.settings.headless && session.viewer_fault.borrow().is_none();
    let settings = [
        ("width", json!(args.width), json!(spec.width)),
        ("height", json!(args.height), json!(spec.height)),
        ("scale", json!(args.scale), json!(spec.scale)),
        ("profile", json!(args.profile), json!(spec.profile)),
        ("trace", json!(context.caller.trace), json!(session.trace.get().and_then(|it| it.dir.parent()))),
        ("headless", json!(args.headless.filter(|headless| *headless)), json!(!opened_viewer)),
    ];
    match settings.into_iter().find(|(_, asked, actual)| *asked != Value::Null && asked != actual) {
        Some((name, asked, actual)) => Err(Error::invalid(
            format!("the session {} is running with {name} {actual}, not {asked}", spec.name),
            "Stop it first, or start another with a name of its own.",
        )),
        None => Ok(status(context)),
    }
}

pub fn stop(context: &Context<'_>) -> Answer {
    let name = &context.session.spec.name;
    context.session.stop_requested.notify_one();
    Answer::new(json!({"session": name, "running": false}), format!("stopped {name}"))
}

pub fn status(context: &Context<'_>) -> Answer {
    let (session, spec) = (context.session, &context.session.spec);
    let (ceiling, mode, guards) =
        (session.policy.ceiling_for(context.caller), session.policy.mode(), &spec.settings.guards);
    let ceiling_of = |tool: &Tool| if tool.set.acts_on_the_host() { context.caller.host_ceiling } else { ceiling };
    let gated_above: Vec<&str> = TOOLS
        .iter()
        .filter(|tool| tool.set.is_on(&context.caller.toolsets) && tool.levels.0 > ceiling_of(tool))
        .map(|tool| tool.name)
        .collect();
    let sessions = spec.runtime.running_sessions();
    let watched = match (session.feed.is_watched(), &*session.viewer_fault.borrow()) {
        (true, _) => "watched in a viewer".into(),
        (false, Some(fault)) => format!("headless ({fault})"),
        (false, None) => "headless".into(),
    };
    let confinement = match guards.sandbox {
        true => "sandboxed: apps see no files of the person's but those shared",
        false => "not sandboxed: the ceiling guards these tools only; apps run as the person, with their files",
    };
    let trace = session.trace.get().map(|recorder| &recorder.dir);
    let data = json!({
        "running": true,
        "session": spec.name,
        "pid": std::process::id(),
        "width": spec.width,
        "height": spec.height,
        "scale": spec.scale,
        "viewer": session.feed.is_watched(),
        "mode": mode,
        "ceiling": ceiling,
        "host_ceiling": context.caller.host_ceiling,
        "gated_above": gated_above,
        "sandboxed": guards.sandbox,
        "offline": guards.offline,
        "confinement": confinement,
        "profile": spec.profile,
        "home": session.environment.home.to_string_lossy(),
        "env": session.environment.joining,
        "trace": trace,
        "sessions": sessions,
    });
    let mut answer = Answer::new(
        data,
        format!("session {}: {}x{} at scale {}, {watched}", spec.name, spec.width, spec.height, spec.scale),
    );
    answer.add_line(format!("{}; ceiling {ceiling}: you may {}", json_name(mode).replace('_', " "), ceiling.meaning()));
    answer.add_line(confinement);
    trace.iter().for_each(|dir| answer.add_line(format!("traced in {}", dir.display())));
    let lists = [("above the ceiling", gated_above.join(", ")), ("allowed apps", guards.allow_app.join(", "))];
    let others =
        ("other sessions", sessions.iter().filter(|name| **name != spec.name).cloned().collect::<Vec<_>>().join(", "));
    for (title, list) in lists.into_iter().chain([others]).filter(|(_, list)| !list.is_empty()) {
        answer.add_line(format!("{title}: {list}"));
    }
    session.a11y.fault().into_iter().for_each(|fault| answer.add_line(fault.message));
    answer
}
