//! The one path of a call that needs no session: gate, consent, run, audit.

use std::time::Duration;

use aquarium_protocols::{
    Code, Delivery, Error, Level, Refusal, Result,
    answer::Answer,
    error::json_name,
    feed::{Choice, Question, QuestionKind},
    text::{prefix, quote},
    tools::{Call, Invocation, Toolset, cred::Credential, desktop::Confirm},
    wire::Request,
};
use futures_util::future::join_all;
use serde_json::json;
use tokio::time::{Instant, timeout};

use super::{Exchange, Front, Progress};
use crate::{
    files,
    host::{self, keyring::Keyring},
    masks::Masks,
    policy::{
        audit::{self, Entry},
        gate::{self, CONSENT_PATIENCE},
        host_gate, restraints,
    },
};

/// What the audit log has as the session of a call that has none.
const NO_SESSION: &str = "-";
const GLANCE_PATIENCE: Duration = Duration::from_secs(5);
/// The person is shown a command whole, or not asked at all.
const MAX_QUESTION_CHARS: usize = 600;

/// It is written to the audit log when it is dropped, however the call has ended.
pub struct Pending {
    invocation: Invocation,
    session: Option<String>,
    can_ask: bool,
    /// What the person is asked, which completes "The agent wants to …".
    deed: String,
    pub lapses_at: Instant,
    entry: Entry,
}

impl Drop for Pending {
    fn drop(&mut self) {
        audit::Log::new(self.session.as_deref().unwrap_or(NO_SESSION)).write(std::mem::take(&mut self.entry));
    }
}

impl Pending {
    fn end(mut self: Box<Self>, outcome: Result<Answer>) -> Progress {
        self.entry.note_outcome(&outcome);
        Progress::Done(outcome)
    }
}

/// The log has no arguments, since they can hold secrets; the person has to see them.
async fn in_full(call: &Call, description: &str) -> Result<String> {
    let with = |command: &[String]| {
        command.iter().skip(1).fold(description.to_owned(), |text, word| format!("{text} {}", quote(word)))
    };
    let deed = match call {
        Call::CredExec(args) => with(&args.command),
        Call::WmOpenApp(args) => with(&args.command),
        Call::WmCloseWindow(args) => {
            format!("{description}, {}", quote(prefix(&host::wm::title_of(args.id).await?, 100)))
        }
        _ => description.into(),
    };
    if deed.chars().count() > MAX_QUESTION_CHARS {
        return Err(Error::invalid("that is too long to show the person, who has to agree to it", "Make it shorter."));
    }
    Ok(deed)
}

impl Front {
    pub(super) async fn begin_outside(
        &self,
        invocation: Invocation,
        session: Option<String>,
        can_ask: bool,
    ) -> Progress {
        let begun = Entry::begun(&self.id, invocation.tool, invocation.shared.intent.as_deref());
        let entry = Entry { target: host_gate::describe(&invocation.call), ..begun };
        let is_running = |name: &String| self.runtime.is_running(name);
        // Its questions go to the viewer of the session that it names, or else of one that it drives.
        let session = match session.filter(is_running) {
            None if !matches!(invocation.call, Call::CredAutofill(_) | Call::CredInject(_)) => {
                self.own_sessions().await.pop()
            }
            named => named,
        };
        let lapses_at = Instant::now() + CONSENT_PATIENCE;
        let mut pending = Box::new(Pending { invocation, session, can_ask, deed: String::new(), lapses_at, entry });
        match self.ask_if_need_be(&mut pending).await {
            Ok(None) => self.run_outside(pending).await,
            Ok(Some(question)) => Progress::Asking(question, Exchange::Outside(pending)),
            Err(error) => pending.end(Err(error)),
        }
    }

    async fn admit(&self, pending: &Pending) -> Result<bool> {
        let mut sessions = self.driven_sessions().await;
        sessions.extend(pending.session.clone().filter(|named| !sessions.contains(named)));
        let restraint = restraints::binding(&self.runtime, &self.id, pending.session.as_deref());
        let needs_consent = host_gate::admit(&pending.invocation, &self.settings, restraint)?;
        if pending.invocation.level() > Level::L0 {
            // Whichever session the call names, since naming another must be no way round the person.
            let glances = sessions
                .iter()
                .map(|name| within(GLANCE_PATIENCE, self.request(name, &Request::Glance { thumbnail_width: None })));
            let glances = join_all(glances)
                .await
                .into_iter()
                .filter(|it| !it.as_ref().is_err_and(|error| error.code == Code::SessionNotFound));
            let states = glances.map(|glance| glance.map(|answer| answer.data)).collect::<Result<Vec<_>>>()?;
            if states.iter().any(|state| state["mode"] == "person_in_control") {
                return Err(gate::in_control());
            }
            if self.settings.guards.require_viewer && states.iter().all(|state| state["watched"] != true) {
                return Err(gate::unwatched());
            }
        }
        Ok(needs_consent)
    }

    /// Returns a question that is left for the caller to put.
    async fn ask_if_need_be(&self, pending: &mut Pending) -> Result<Option<Question>> {
        if !self.admit(pending).await? {
            return Ok(None);
        }
        pending.deed = in_full(&pending.invocation.call, pending.entry.target.as_deref().unwrap_or_default()).await?;
        if let Some(choice) = self.standing_answers.get(&pending.deed) {
            return self.take_answer(pending, Ok(choice)).map(|()| None);
        }
        let question = Question {
            id: 0,
            kind: QuestionKind::Consent,
            text: gate::consent_question(&pending.deed),
            intent: pending.entry.intent.clone(),
        };
        let in_a_viewer = match &pending.session {
            Some(session) => self.request(session, &Request::Ask(question.clone())).await.ok(),
            None => None,
        };
        match in_a_viewer
            .and_then(|answer| serde_json::from_value(answer.data).ok())
            .unwrap_or(Err(Refusal::NobodyToAsk))
        {
            Err(Refusal::NobodyToAsk) if pending.can_ask => Ok(Some(question)),
            answer => self.take_answer(pending, answer).map(|()| None),
        }
    }

    fn take_answer(&self, pending: &mut Pending, answer: Result<Choice, Refusal>) -> Result<()> {
        // The error is logged by whoever gets it, so it has the description without arguments.
        let description = pending.entry.target.clone().unwrap_or_default();
        let choice = answer.map_err(|reason| gate::no_consent(reason, &description))?;
        pending.entry.consent = Some(choice);
        self.standing_answers.note(&pending.deed, choice);
        if choice.allows() { Ok(()) } else { Err(gate::no_consent(Refusal::Declined, &description)) }
    }

    pub(super) async fn resume_outside(&self, mut pending: Box<Pending>, choice: Option<Choice>) -> Progress {
        let answer = if Instant::now() < pending.lapses_at {
            choice.ok_or(Refusal::NobodyToAsk)
        } else {
            Err(Refusal::NoAnswer)
        };
        match self.take_answer(&mut pending, answer) {
            Ok(()) => self.run_outside(pending).await,
            Err(error) => pending.end(Err(error)),
        }
    }

    async fn run_outside(&self, mut pending: Box<Pending>) -> Progress {
        let acts = pending.invocation.level() > Level::L0;
        let ready = async {
            if pending.entry.consent.is_some() {
                // The person may have changed their mind while they were being asked.
                self.admit(&pending).await?;
            }
            if acts { audit::Log::new(NO_SESSION).reserve() } else { Ok(()) }
        };
        if let Err(error) = ready.await {
            return pending.end(Err(error));
        }
        if matches!(pending.invocation.call, Call::CredAutofill(_) | Call::CredInject(_)) {
            let outcome = self.lend_to_the_session(&pending).await;
            return pending.end(outcome);
        }
        let patience = match pending.invocation.call {
            // They keep their own time, and the person's does not count.
            Call::FilesDownload(_) | Call::DesktopConfirm(_) => Duration::from_secs(90),
            Call::SystemPackageInstall(_) => Duration::from_secs(1800),
            _ => pending.invocation.timeout(),
        };
        let mut outcome = within(patience, self.handle(&pending.invocation)).await;
        let mut masks = Masks::default();
        self.secrets().iter().for_each(|secret| masks.add(secret));
        masks.outcome(&mut outcome);
        let outcome = match outcome {
            Ok(mut answer) if acts && answer.data["delivery"].is_null() => {
                answer.set(
                    "delivery",
                    if pending.invocation.tool.set == Toolset::Files {
                        Delivery::DeliveredVerified
                    } else {
                        Delivery::DeliveredUnverified
                    },
                );
                Ok(answer)
            }
            Err(error) if acts && error.code == Code::Timeout && pending.invocation.tool.set != Toolset::Files => {
                Err(error.after(Delivery::DeliveryUncertain))
            }
            outcome => outcome,
        };
        let delivery = outcome.as_ref().map_or_else(
            |error| Some(error.disposition.delivery),
            |it| serde_json::from_value(it.data["delivery"].clone()).ok(),
        );
        pending.entry.delivery = delivery.filter(|_| acts);
        pending.end(outcome)
    }

    async fn credential(&self, name: &str) -> Result<Credential> {
        let credential = within(CONSENT_PATIENCE, async { Keyring::open().await?.get(name).await }).await?;
        if let Some(mut secrets) = self.secrets.lock().ok().filter(|secrets| !secrets.contains(&credential.secret)) {
            secrets.push(credential.secret.clone());
        }
        Ok(credential)
    }

    async fn lend_to_the_session(&self, pending: &Pending) -> Result<Answer> {
        let Invocation { tool, args, .. } = &pending.invocation;
        let session =
            pending.session.as_deref().ok_or_else(|| self.not_running(pending.invocation.shared.session.as_deref()))?;
        let name = args.get("cred").and_then(|name| name.as_str()).unwrap_or_default();
        let credential = self.credential(name).await?;
        let mut args = args.clone();
        // That has been judged here, and must not be asked about twice.
        args.shift_remove("reversible");
        let mut caller = self.caller(false);
        caller.credential = Some(credential);
        self.request(session, &Request::Call { tool: tool.name.into(), args: args.into(), caller }).await
    }

    async fn handle(&self, Invocation { tool, call, .. }: &Invocation) -> Result<Answer> {
        match (tool.set, call) {
            (Toolset::Files, _) => files::run(&self.settings, call).await,
            (Toolset::Wm, _) => host::wm::run(call).await,
            (Toolset::System, _) => host::system::run(call).await,
            (_, Call::CredList(_)) => host::cred::list().await,
            (_, Call::CredExec(args)) => host::cred::exec(args, self.credential(&args.cred).await?).await,
            (_, Call::DesktopNotify(args)) => host::desktop::notify(&self.settings, args).await,
            (_, Call::DesktopConfirm(args)) => self.confirm(args).await,
            (_, Call::DesktopOpen(args)) => host::desktop::open(&self.settings, args).await,
            (_, Call::DesktopClipboardRead(_)) => host::desktop::read_clipboard().await,
            (_, Call::DesktopClipboardWrite(args)) => host::desktop::write_clipboard(&args.text).await,
            _ => Err(Error::internal(format_args!("{} runs in a session", tool.name))),
        }
    }

    async fn confirm(&self, args: &Confirm) -> Result<Answer> {
        let subject = format!("confirm {:?} {:?}", args.tier, args.summary.trim());
        let choice = match self.standing_answers.get(&subject) {
            Some(choice) => choice,
            None => {
                host::desktop::confirm(args).await?.ok_or_else(|| gate::no_consent(Refusal::NoAnswer, "do that"))?
            }
        };
        self.standing_answers.note(&subject, choice);
        if !choice.allows() {
            return Err(gate::no_consent(Refusal::Declined, "do that").with("answer", choice));
        }
        Ok(Answer::new(json!({"answer": choice}), format!("the person answered: {}", json_name(choice))))
    }
}

async fn within<T>(patience: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| {
        Error::new(
            Code::Timeout,
            format!("it did not end within {} ms", patience.as_millis()),
            "See whether something waits for the person, or give a longer timeout_ms.",
        )
    };
    timeout(patience, work).await.map_err(late)?
}
