//! Start, stop and status. The front has already started the session by the time a call gets here.

use aquarium_engine::actions;
use aquarium_protocols::{
    Error, Result,
    error::json_name,
    tools::{
        TOOLS, Tool,
        session::{Running, SessionState, Start, Status, Stop, Stopped, locale_name},
    },
    window::WindowInfo,
};
use serde_json::{Value, json};

use super::{Context, Done, Windows};

pub async fn start(context: &Context<'_>, args: &Start) -> Result<Done<SessionState>> {
    let (session, spec) = (context.session, &context.session.spec);
    let opened_viewer = !spec.settings.headless && session.viewer_fault.borrow().is_none();
    let settings = [
        ("width", json!(args.width), json!(spec.width)),
        ("height", json!(args.height), json!(spec.height)),
        ("scale", json!(args.scale), json!(spec.scale)),
        ("profile", json!(args.profile), json!((spec.keeps_profile || spec.is_throwaway).then_some(&spec.profile))),
        ("from", json!(args.from), json!(spec.from)),
        ("locale", json!(args.locale.as_deref().map(locale_name).transpose()?), json!(spec.locale)),
        ("dark", json!(args.dark), json!(spec.is_dark)),
        ("trace", json!(context.caller.trace), json!(session.trace.get().and_then(|it| it.dir.parent()))),
        ("headless", json!(args.headless.filter(|headless| *headless)), json!(!opened_viewer)),
    ];
    match settings.into_iter().find(|(_, asked, actual)| *asked != Value::Null && asked != actual) {
        Some((name, asked, actual)) => Err(Error::invalid(
            format!("the session {} is running with {name} {actual}, not {asked}", spec.name),
            "Stop it first, or start another with a name of its own.",
        )),
        None => status(context, &Status {}).await,
    }
}

pub async fn stop(context: &Context<'_>, _: &Stop) -> Result<Done<Stopped>> {
    let name = &context.session.spec.name;
    let ended = actions::window::close_before(context.actor, "stop the session", |_| true).await?.open;
    context.session.stop(Windows::AreDealtWith);
    let labels: Vec<String> = ended.iter().map(WindowInfo::label).collect();
    let still_open = if ended.is_empty() { String::new() } else { format!(", and ended {}", labels.join(", ")) };
    Ok(Done::new(Stopped { session: name.clone(), running: false, ended }, format!("stopped {name}{still_open}")))
}

pub async fn status(context: &Context<'_>, _: &Status) -> Result<Done<SessionState>> {
    let (session, spec) = (context.session, &context.session.spec);
    let (ceiling, mode, guards) =
        (session.oversight.ceiling_for(context.caller), session.oversight.mode(), &spec.settings.guards);
    let ceiling_of = |tool: &Tool| if tool.set.acts_on_the_host() { context.caller.host_ceiling } else { ceiling };
    let gated_above: Vec<String> = TOOLS
        .iter()
        .filter(|tool| tool.set.is_on(&context.caller.toolsets) && tool.levels.0 > ceiling_of(tool))
        .map(|tool| tool.name.into())
        .collect();
    let sessions = spec.runtime.running_sessions();
    let is_watched = session.oversight.questions.is_watched();
    let watched = match (is_watched, &*session.viewer_fault.borrow()) {
        (true, _) => "watched in a viewer".into(),
        (false, Some(fault)) => format!("headless ({fault})"),
        (false, None) => "headless".into(),
    };
    let confinement = match guards.sandbox {
        true => "sandboxed: apps see no files of the person's but those shared",
        false => "not sandboxed: the ceiling guards these tools only; apps run as the person, with their files",
    };
    let trace = session.trace.get().map(|recorder| recorder.dir.display().to_string());
    let mut lines = vec![
        format!("session {}: {}x{} at scale {}, {watched}", spec.name, spec.width, spec.height, spec.scale),
        format!("{}; ceiling {ceiling}: you may {}", json_name(mode).replace('_', " "), ceiling.meaning()),
        confinement.into(),
    ];
    let fate = if spec.keeps_profile { format!("is kept as {}", spec.profile) } else { "goes with it".into() };
    lines.extend(spec.from.as_ref().map(|from| format!("its copy of the profile {from} {fate}")));
    let kept = session.kept.borrow().clone();
    lines.extend(kept.as_ref().map(|why| format!("kept: {why}")));
    lines.extend(trace.as_ref().map(|dir| format!("traced in {dir}")));
    let others: Vec<String> = sessions.iter().filter(|name| **name != spec.name).cloned().collect();
    for (title, list) in
        [("above the ceiling", &gated_above), ("allowed apps", &guards.allow_app), ("other sessions", &others)]
    {
        if !list.is_empty() {
            lines.push(format!("{title}: {}", list.join(", ")));
        }
    }
    lines.extend(session.engine.tree_fault().map(|fault| fault.message));
    let running = Running {
        running: true,
        session: spec.name.clone(),
        pid: std::process::id(),
        width: spec.width,
        height: spec.height,
        scale: spec.scale,
        viewer: is_watched,
        mode,
        ceiling,
        host_ceiling: context.caller.host_ceiling,
        gated_above,
        sandboxed: guards.sandbox,
        offline: guards.offline,
        confinement: confinement.into(),
        profile: spec.profile.clone(),
        from: spec.from.clone(),
        locale: spec.locale.clone(),
        dark: spec.is_dark,
        home: session.environment.home.to_string_lossy().into(),
        env: session.environment.joining.iter().map(|(name, value)| ((*name).into(), value.clone())).collect(),
        trace,
        kept,
        sessions,
    };
    Ok(Done::new(SessionState::Running(Box::new(running)), lines.join("\n")))
}
