//! Recording one call.

use std::{cell::Cell, rc::Rc, time::Duration};

use aquarium_protocols::{
    Level, Point, Rect, Result,
    answer::{Answer, compact_text},
    element::{State, describe},
    tools::{Call, Kind, element::Snapshot},
    window::WindowInfo,
};
use tokio::time::timeout;

use super::{
    Recorder,
    format::{Aim, Arguments, Record, Step, Withheld},
    lasting,
};
use crate::{
    a11y::{self, Reach, Tree, outline},
    action::windows,
    dispatch::Context,
    session::processes,
};

const TREE_PATIENCE: Duration = Duration::from_secs(2);
const MAX_TREE_LINES: usize = 500;

/// What the code that acts tells the trace.
#[derive(Default)]
pub struct Notes {
    aim: Cell<Option<Aim>>,
    is_secret: Cell<bool>,
}

impl Notes {
    pub fn keep_secret(&self, context: &Context<'_>, window: &WindowInfo) {
        self.is_secret.set(true);
        context.session.trace.get().into_iter().for_each(|recorder| recorder.secrets.note_window(window.id));
    }
}

/// Finding the target may have scrolled or opened a menu, so the point belongs on a frame of its own.
pub async fn note_aim(context: &Context<'_>, point: Point, bounds: Option<Rect>) {
    if let Some(recorder) = context.session.trace.get() {
        context.traced.aim.set(frame(context, recorder).await.map(|frame| Aim { frame, point, bounds }));
    }
}

/// Text is about to go to whatever has the focus.
pub async fn note_keys(context: &Context<'_>) -> Result<()> {
    if context.session.trace.get().is_none() || context.traced.is_secret.get() {
        return Ok(());
    }
    let window = windows::named_or_focused(context, None).await?;
    let focused = a11y::ready_tree(context, &window, Reach::InView).await?.and_then(|tree| tree.focused());
    if focused.is_some_and(|it| it.is(State::Password)) || context.session.desktop(|it| it.is_typing_secret()).await? {
        context.traced.keep_secret(context, &window);
    }
    Ok(())
}

pub(super) async fn quick_tree(context: &Context<'_>, window: &WindowInfo) -> Option<Rc<Tree>> {
    if window.pid.is_some_and(processes::is_stopped) {
        return None;
    }
    timeout(TREE_PATIENCE, a11y::tree(context, window.id, Reach::InView)).await.ok()?.ok()?
}

async fn frame(context: &Context<'_>, recorder: &Recorder) -> Option<u32> {
    recorder.secrets.locate(context).await;
    recorder.frame(context.session).await
}

/// Without refs: giving them out would change which of the agent's are stale.
async fn tree_text(context: &Context<'_>) -> Option<String> {
    let root = quick_tree(context, &windows::named_or_focused(context, None).await.ok()?).await?.all().next()?;
    let lines = outline::lines(&root, &Snapshot::default());
    let line = |outline::Line { node, depth, .. }: &outline::Line| {
        format!("{}{}\n", "  ".repeat(*depth), describe(node.role, &node.name, node.value.as_deref(), &node.states))
    };
    let rest = (lines.len() > MAX_TREE_LINES).then(|| format!("({} more)", lines.len() - MAX_TREE_LINES));
    Some(lines.iter().take(MAX_TREE_LINES).map(line).chain(rest).collect())
}

/// The argument that may be a password.
fn typed_argument(call: &Call) -> Option<&'static str> {
    match call {
        Call::Type(_) => Some("text"),
        Call::Wait(args) => args.text.as_ref().map(|_| "text"),
        Call::Clipboard(args) => args.text.as_ref().map(|_| "text"),
        Call::SetValue(_) => Some("value"),
        Call::Key(_) => Some("keys"),
        Call::Hold(args) => args.key.as_ref().map(|_| "key"),
        _ => None,
    }
}

/// Runs `work`, as a step of the session's trace if it has one. A tool that calls others is recorded as those.
pub async fn record(
    context: &Context<'_>,
    call: &Call,
    mut args: Arguments,
    work: impl Future<Output = Result<Answer>>,
) -> Result<Answer> {
    let is_step = context.tool.kind != Kind::Plain && !matches!(call, Call::Batch(_) | Call::Computer(_));
    let Some(recorder) = context.session.trace.get().filter(|_| is_step) else { return work.await };
    let secrets = &recorder.secrets;
    args.retain(|name, _| !["session", "intent"].contains(&name.as_str()));
    let typed = typed_argument(call).and_then(|name| Some((name, args.shift_remove(name)?.as_str()?.to_owned())));
    let (given, mut lasting_args) = (args.clone(), args.clone());
    args.values_mut().for_each(|value| secrets.scrub_argument(value));
    let mut step = Step {
        step: recorder.next_step(),
        tool: context.tool.name.into(),
        withheld: typed.as_ref().map(|(name, _)| Withheld { argument: (*name).into(), secret: None }),
        at_ms: recorder.now_ms(),
        before: frame(context, recorder).await,
        args,
        ..Step::default()
    };
    recorder.write(&Record::Begin(step.clone()));

    let is_replayed = context.level > Level::L0 || matches!(call, Call::Wait(_));
    if is_replayed {
        lasting::rename_before(context, call, &mut lasting_args).await;
    }
    context.renew_deadline();
    let began = recorder.now_ms();
    let mut outcome = work.await;
    step.took_ms = Some(recorder.now_ms() - began);
    if is_replayed {
        lasting::rename_after(context, &given, &mut lasting_args, outcome.as_ref().ok()).await;
        step.lasting_args = Some(lasting_args);
    }
    step.intent = context.shared.intent.clone();
    typed.into_iter().for_each(|(name, text)| admit_typed(context, recorder, &mut step, name, text, &outcome));
    step.intent = step.intent.map(|intent| secrets.scrub(&intent));
    for args in [&mut step.args].into_iter().chain(&mut step.lasting_args) {
        args.values_mut().for_each(|value| secrets.scrub_argument(value));
    }
    step.error = outcome.as_ref().err().map(|error| error.code);
    step.answer = match (call, &step.withheld, &outcome) {
        (Call::Key(_) | Call::Hold(_), Some(_), Ok(_)) => "pressed keys".into(),
        _ => secrets.scrub(&compact_text(&outcome)),
    };
    step.aim = context.traced.aim.get();
    step.after = frame(context, recorder).await;
    step.tree = tree_text(context).await.map(|tree| secrets.scrub(&tree));
    step.output = recorder.new_output(context.session);
    recorder.write(&Record::End(step));
    if let (Some(fault), Ok(answer)) = (recorder.take_fault(), &mut outcome) {
        answer.add_line(format!("the trace could not be written: {fault}"));
        answer.set("trace_fault", fault);
    }
    outcome
}

/// Puts the typed text in the step, if it is known not to be a secret.
fn admit_typed(
    context: &Context<'_>,
    recorder: &Recorder,
    step: &mut Step,
    name: &str,
    text: String,
    outcome: &Result<Answer>,
) {
    let is_declared = step.args.get("secret").is_some_and(|secret| *secret == true);
    if is_declared || context.traced.is_secret.get() {
        // However short it is.
        step.intent.take_if(|intent| !text.is_empty() && intent.contains(&text));
        step.withheld = Some(Withheld { argument: name.into(), secret: Some(recorder.secrets.number(&text)) });
    } else if outcome.is_ok() || context.level == Level::L0 {
        // What failed may have been meant for a password field that it never reached.
        step.withheld = None;
        for args in [&mut step.args].into_iter().chain(&mut step.lasting_args) {
            args.insert(name.into(), text.as_str().into());
        }
    }
}
