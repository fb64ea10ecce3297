//! Recording one call.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use aquarium_elements::{NodeId, Reach, Tree, outline};
use aquarium_engine::{Look, Tracer, time::Budget};
use aquarium_protocols::{
    Level, Point, Rect, Result,
    answer::{Answer, compact_text},
    tools::{Call, Invocation, Kind, element::Snapshot, flow::Wait},
    window::WindowInfo,
};
use async_trait::async_trait;

use super::{
    Recorder,
    format::{Aim, Record, TracedStep, Withheld},
    portable,
};
use crate::base::processes;

/// The trace's own looks have their own time.
const LOOK_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_TREE_LINES: usize = 500;

/// One call, as it is being recorded.
pub struct Recording<'a> {
    recorder: &'a Recorder,
    aim: Cell<Option<Aim>>,
    /// What the call types is a secret.
    is_secret: Cell<bool>,
    /// How long the text of each secret field was before the latest text was typed.
    secret_lengths: RefCell<Vec<(NodeId, usize)>>,
}

async fn quick_tree(look: &Look<'_>, window: &WindowInfo) -> Option<Rc<Tree>> {
    if window.pid.is_some_and(processes::is_stopped) {
        return None;
    }
    look.trees().read(window.id, Reach::InView).await.ok()?
}

/// The argument that may be a password.
fn typed_argument(call: &Call) -> Option<&'static str> {
    match call {
        Call::Type(_) => Some("text"),
        Call::Wait(Wait { text: Some(_), .. }) => Some("text"),
        Call::Wait(Wait { equals: Some(_), .. }) => Some("equals"),
        Call::Clipboard(args) => args.text.as_ref().map(|_| "text"),
        Call::SetValue(_) => Some("value"),
        Call::Key(_) => Some("keys"),
        Call::Hold(args) => args.key.as_ref().map(|_| "key"),
        _ => None,
    }
}

#[async_trait(?Send)]
impl Tracer for Recording<'_> {
    /// Finding the target may have scrolled or opened a menu, so the point belongs on a frame of its own.
    async fn aimed(&self, look: &Look<'_>, point: Point, bounds: Option<Rect>) {
        self.aim.set(self.frame(look).await.map(|frame| Aim { frame, point, bounds }));
    }

    async fn before_text(&self, look: &Look<'_>, window: &WindowInfo) {
        if !self.is_secret.get() {
            self.secret_lengths.replace(self.watch_secret_fields(look, window).await);
        }
    }

    /// An app may move the focus to a password field in the middle of a text, and out of it again.
    async fn after_text(&self, look: &Look<'_>, window: &WindowInfo) {
        if self.is_secret.get() {
            return;
        }
        look.pages().sync(window).await;
        let lengths = self.watch_secret_fields(look, window).await;
        if lengths.iter().any(|field| field.1 > 0 && !self.secret_lengths.borrow().contains(field)) {
            self.sent_secret(window);
        }
    }

    fn sent_secret(&self, window: &WindowInfo) {
        self.is_secret.set(true);
        self.recorder.secrets.note_window(window.id);
    }
}

impl<'a> Recording<'a> {
    pub fn new(recorder: &'a Recorder) -> Self {
        Self { recorder, aim: Cell::default(), is_secret: Cell::default(), secret_lengths: RefCell::default() }
    }

    /// Notes whether a secret field has the focus, and returns the length of each one's text. A window that cannot be
    /// read may hold one.
    async fn watch_secret_fields(&self, look: &Look<'_>, window: &WindowInfo) -> Vec<(NodeId, usize)> {
        let secrets = &self.recorder.secrets;
        let tree = look.trees().read(window.id, Reach::InView).await;
        let fields = tree.iter().flatten().flat_map(|tree| secrets.fields_in(tree)).collect::<Vec<_>>();
        let focused = tree.iter().flatten().flat_map(Tree::focus_candidates).collect::<Vec<_>>();
        let has_the_focus = fields.iter().any(|field| focused.iter().any(|it| it.id == field.id));
        if has_the_focus || tree.is_err() || look.desktop().state().await.map(|it| it.is_typing_secret) != Ok(false) {
            self.sent_secret(window);
        }
        let mut lengths = Vec::new();
        for field in fields.iter().filter(|field| field.is_editable()) {
            lengths.push((field.id.clone(), look.elements().text_length(field).await.ok().flatten().unwrap_or(0)));
        }
        lengths
    }

    /// Looks where the secret fields are now. A window that does not answer keeps its last places.
    async fn locate_secrets(&self, look: &Look<'_>) {
        let secrets = &self.recorder.secrets;
        let Ok(open) = (if secrets.may_show() { look.desktop().windows().await } else { return }) else { return };
        for window in secrets.windows_among(&open) {
            if let Some(tree) = quick_tree(look, window).await {
                secrets.locate_in(&tree);
            }
        }
    }

    async fn frame(&self, look: &Look<'_>) -> Option<u32> {
        self.locate_secrets(look).await;
        self.recorder.frame().await
    }

    /// Without refs: giving them out would change which of the agent's are stale.
    async fn tree_text(&self, look: &Look<'_>) -> Option<String> {
        let tree = quick_tree(look, &look.desktop().named_or_focused(None).await.ok()?).await?;
        // So that a password field is still known for one after it has been made to show its text.
        self.recorder.secrets.fields_in(&tree);
        let lines = outline::lines(&tree.root(), &Snapshot::default());
        let (shown, rest) = lines.split_at(lines.len().min(MAX_TREE_LINES));
        let more = if rest.is_empty() { String::new() } else { format!("({} more)", rest.len()) };
        Some(self.recorder.secrets.scrub(&outline::plain_text(shown)) + &more)
    }

    /// Runs `work` as a step of the trace. A tool that calls others is recorded as those.
    pub async fn record(
        &self,
        look: &Look<'_>,
        invocation: &Invocation,
        work: impl Future<Output = Result<Answer>>,
    ) -> Result<Answer> {
        let Invocation { tool, common, call, .. } = invocation;
        if tool.kind == Kind::Plain || matches!(call, Call::Batch(_) | Call::Computer(_)) {
            return work.await;
        }
        let (recorder, secrets) = (self.recorder, &self.recorder.secrets);
        let asserts = matches!(call, Call::Wait(_)) || matches!(call, Call::Locate(it) if it.is_assertion());
        let is_replayed = invocation.level() > Level::L0 || asserts;
        let mut args = invocation.args.clone();
        args.retain(|name, _| !["session", "intent"].contains(&name.as_str()));
        let typed = typed_argument(call).and_then(|name| Some((name, args.shift_remove(name)?.as_str()?.to_owned())));
        let mut portable_args = args.clone();
        secrets.scrub_arguments(&mut args);
        let mut step = TracedStep {
            step: recorder.next_step(),
            tool: tool.name.into(),
            withheld: typed.as_ref().map(|(name, _)| Withheld { argument: (*name).into(), secret: None }),
            at_ms: recorder.now_ms(),
            args,
            ..TracedStep::default()
        };
        let look_before = async {
            let budget = Budget::given(LOOK_TIMEOUT, Duration::ZERO);
            let looker = look.with_budget(&budget);
            step.before = self.frame(&looker).await;
            recorder.write(&Record::Begin(step.clone()));
            if is_replayed {
                portable::rename_before(&looker, &recorder.apps, call, &mut portable_args).await;
            }
        };
        look.budget().excluding(look_before).await;

        let began = recorder.now_ms();
        let mut outcome = work.await;
        step.took_ms = Some(recorder.now_ms() - began);

        let budget = Budget::given(LOOK_TIMEOUT, Duration::ZERO);
        let looker = look.with_budget(&budget);
        if is_replayed {
            portable::rename_after(&looker, &recorder.apps, &mut portable_args, outcome.as_ref().ok()).await;
            step.portable_args = Some(portable_args);
        }
        step.intent.clone_from(&common.intent);
        if let Some((name, text)) = typed {
            // What failed may have been meant for a password field that it never reached.
            self.note_typed(&mut step, name, text, outcome.is_ok() || invocation.level() == Level::L0);
        }
        // This finds what secret fields show now, so it comes before the texts are scrubbed.
        step.after = self.frame(&looker).await;
        step.tree = self.tree_text(&looker).await;
        step.intent = step.intent.map(|intent| secrets.scrub(&intent));
        for args in std::iter::once(&mut step.args).chain(&mut step.portable_args) {
            secrets.scrub_arguments(args);
        }
        step.error = outcome.as_ref().err().map(|error| error.code);
        step.answer = match (call, &step.withheld, &outcome) {
            (Call::Key(_) | Call::Hold(_), Some(_), Ok(_)) => "pressed keys".into(),
            _ => secrets.scrub(&compact_text(&outcome)),
        };
        step.aim = self.aim.get();
        step.output = recorder.new_output();
        recorder.write(&Record::End(step));
        if let (Some(fault), Ok(answer)) = (recorder.take_fault(), &mut outcome) {
            answer.add_line(format!("the trace could not be written: {fault}"));
            answer.set("trace_fault", fault);
        }
        outcome
    }

    /// Puts the typed text in the step, if it is known not to be a secret.
    fn note_typed(&self, step: &mut TracedStep, name: &str, text: String, has_arrived: bool) {
        let is_declared = step.args.get("secret").is_some_and(|secret| *secret == true);
        if is_declared || self.is_secret.get() {
            // However short it is.
            step.intent.take_if(|intent| !text.is_empty() && intent.contains(&text));
            step.withheld = Some(Withheld { argument: name.into(), secret: Some(self.recorder.secrets.number(&text)) });
        } else if has_arrived {
            step.withheld = None;
            for args in std::iter::once(&mut step.args).chain(&mut step.portable_args) {
                args.insert(name.into(), text.as_str().into());
            }
        }
    }
}
