//! What all fronts share: choosing a session, starting it, and carrying a call to it.

mod host_call;
mod launch;
mod leases;
mod order;
mod throwaway;

use std::{
    env,
    fs::File,
    io::IsTerminal,
    sync::{Arc, Mutex},
    time::Duration,
};

use aquarium_engine::gate::StandingAnswers;
use aquarium_protocols::{
    Code, Delivery, Error, Result,
    answer::Answer,
    feed::Question,
    limits::{MAX_REQUEST_BYTES, MAX_SESSIONS, MAX_TIMEOUT_MS},
    text::quote,
    tools::{
        Call, Invocation, Kind, Tool,
        session::{Absent, SessionState, Start, check_name},
    },
    wire::{Caller, Opening, Reply, Request, Response},
};
pub use order::Order;
use serde_json::Value;
pub use throwaway::Throwaway;
use tokio::{
    net::UnixStream,
    time::{Instant, timeout},
};

use self::host_call::HostCall;
use crate::{
    base::{
        frames, logging,
        paths::{self, Runtime},
        random, secrets,
        settings::Settings,
    },
    call,
};

const DEFAULT_SESSION: &str = "default";
/// All runs of the CLI count as one front.
pub const CLI_FRONT: &str = "cli";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Cli,
    /// The sessions that it starts end with it, unless `keep`.
    Server {
        keep: bool,
    },
    /// Like a server, but for a program, which takes pictures of any size.
    Library {
        keep: bool,
    },
    /// Its one session ends with it, and so does that session's profile, unless one is named.
    Throwaway,
    Http {
        max_sessions: usize,
    },
}

pub struct Front {
    pub runtime: Runtime,
    id: String,
    role: Role,
    pub settings: Settings,
    /// From `--session` or the environment.
    named: Option<String>,
    /// A server's own default session, with the lock that reserves its name.
    claimed: Mutex<Option<(String, File)>>,
    leases: tokio::sync::Mutex<Vec<leases::Lease>>,
    /// Held from counting its sessions until the new one is among them.
    starting: tokio::sync::Mutex<()>,
    standing_answers: StandingAnswers,
}

/// How answers are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    pub fn for_tools() -> Self {
        if std::io::stdout().is_terminal() { Self::Text } else { Self::Json }
    }
}

/// The connection that a call came by.
#[derive(Default)]
pub struct Client<'a> {
    /// Its own default session, in place of the front's.
    pub session: Option<&'a str>,
    /// It can put a question to the person.
    pub can_ask: bool,
    /// Absent if it makes one call at a time.
    pub order: Option<&'a Order>,
}

/// One call in progress. Dropping it cancels the call.
pub enum Exchange {
    InSession(Carried),
    OnHost(HostCall),
}

pub struct Carried {
    connection: UnixStream,
    /// The session that this call stops.
    stopping: Option<String>,
    acts: bool,
}

pub enum Progress {
    Asking(Question, Exchange),
    Done(Result<Answer>),
}

impl Progress {
    fn unasked(self) -> Result<Answer> {
        match self {
            Self::Done(outcome) => outcome,
            Self::Asking(..) => Err(Error::internal("the session asked a question out of turn")),
        }
    }
}

impl Exchange {
    /// Resolves when the call has gone on without an answer to its question.
    pub async fn lapsed(&mut self) {
        let connection = match self {
            Self::InSession(carried) => &carried.connection,
            Self::OnHost(call) => return call.lapsed().await,
        };
        // Readiness is left over from reading the question, so it has to be checked with a peek.
        let peek = || Ok(rustix::net::recv(connection, &mut [0], rustix::net::RecvFlags::PEEK)?);
        let _ = connection.async_io(tokio::io::Interest::READABLE, peek).await;
    }
}

impl Front {
    pub fn new(role: Role, settings: Settings, session: Option<String>) -> Result<Arc<Self>> {
        let tagged = |kind: &str| format!("{kind}-{}", random::tag(8));
        let id = match role {
            Role::Cli => CLI_FRONT.into(),
            Role::Server { .. } => tagged("mcp"),
            Role::Library { .. } => tagged("library"),
            Role::Http { .. } => tagged("http"),
            Role::Throwaway => session.clone().unwrap_or_default(),
        };
        let named = session.or_else(|| env::var(paths::SESSION_VARIABLE).ok()).filter(|name| !name.is_empty());
        let (claimed, leases, starting, standing_answers) = Default::default();
        settings.secrets.iter().for_each(|secret| secrets::keep(secret));
        Ok(Arc::new(Self {
            runtime: Runtime::open()?,
            id,
            role,
            settings,
            named,
            claimed,
            leases,
            starting,
            standing_answers,
        }))
    }

    /// `will_start` reserves a name for a server that has none yet.
    pub fn choose_session(&self, given: Option<&str>, will_start: bool) -> Result<Option<String>> {
        if let Some(name) = given.filter(|name| !name.is_empty()).or(self.named.as_deref()) {
            return check_name("session", name).map(|()| Some(name.into()));
        }
        if self.role != Role::Cli {
            return self.own_default(will_start);
        }
        match &self.runtime.running_sessions()[..] {
            [] => Ok(Some(DEFAULT_SESSION.into())),
            [only] => Ok(Some(only.clone())),
            _ => Ok(None),
        }
    }

    fn own_default(&self, will_start: bool) -> Result<Option<String>> {
        let mut claimed = self.claimed.lock().map_err(Error::internal)?;
        let mut names =
            (1..=MAX_SESSIONS + 1).map(|n| if n == 1 { DEFAULT_SESSION.into() } else { format!("default-{n}") });
        while will_start
            && claimed.is_none()
            && let Some(name) = names.next()
        {
            let lock = paths::open_lock(&self.runtime.side_file(&name, "claim"))?;
            if lock.try_lock().is_ok() && !self.runtime.is_running(&name) {
                *claimed = Some((name, lock));
            }
        }
        Ok(claimed.as_ref().map(|(name, _)| name.clone()))
    }

    pub fn not_running(&self, session: Option<&str>) -> Error {
        let running = self.runtime.running_sessions();
        let (start, name_one) = match self.role {
            Role::Cli => ("`aquarium start`", "--session"),
            _ => ("agent_session_start or agent_open_app", "session"),
        };
        let message = match session {
            Some(name) => format!("the session {} is not running", quote(name)),
            None if self.role == Role::Cli => "several sessions are running, and none was named".into(),
            None => "no session has been started".into(),
        };
        let suggestion = match &running[..] {
            [] => format!("Start one with {start}."),
            _ => format!("Start one with {start}, or give {name_one} as one of: {}.", running.join(", ")),
        };
        Error::new(Code::SessionNotFound, message, suggestion).with("sessions", running)
    }

    pub fn overlong() -> Error {
        Error::invalid(format!("a request may be {MAX_REQUEST_BYTES} bytes at most"), "Send it in parts.")
    }

    pub async fn call(self: &Arc<Self>, tool: &str, args: Value, client: Client<'_>) -> Progress {
        self.begin(tool, args, client).await.unwrap_or_else(|error| Progress::Done(Err(error)))
    }

    /// For a front that has no way to put a question to the person.
    pub async fn call_unasked(self: &Arc<Self>, tool: &str, args: Value) -> Result<Answer> {
        self.call(tool, args, Client::default()).await.unasked()
    }

    async fn begin(self: &Arc<Self>, tool: &str, args: Value, client: Client<'_>) -> Result<Progress> {
        Tool::named(tool)?.check_is_on(&self.settings.toolsets)?;
        let invocation = Invocation::parse(tool, &args)?;
        if self.role != Role::Throwaway {
            invocation.check_timeout()?;
        }
        let (tool, named) = (invocation.tool, invocation.common.session.as_deref());
        let opens = matches!(invocation.call, Call::OpenApp(_) | Call::BrowserOpen(_));
        let mut start =
            if let Call::Start(start) = &invocation.call { Some(start.clone()) } else { opens.then(Start::default) };
        let session = self.choose_session(named.filter(|name| !name.is_empty()).or(client.session), start.is_some())?;

        let arrived = Instant::now();
        let is_ordered = invocation.acts() || start.is_some();
        let queue = if tool.set.needs_no_session() { None } else { session.as_deref() };
        let mut place = if is_ordered { client.order.map(|order| order.join(queue)) } else { None };
        if let Some(place) = &mut place {
            let longest = Duration::from_millis(invocation.common.timeout_ms.unwrap_or(MAX_TIMEOUT_MS));
            timeout(longest, place.reached()).await.map_err(|_| call::still_busy())?;
        }
        let queued = arrived.elapsed();
        if tool.set.needs_no_session() {
            return Ok(HostCall::start(self.clone(), invocation, session, client.can_ask, queued).follow().await);
        }

        // A mistyped name must not open the app on a second desktop.
        let is_default =
            |name: &str| name == DEFAULT_SESSION || self.choose_session(client.session, false) == Ok(Some(name.into()));
        if opens && !named.is_none_or(is_default) {
            start = None;
        }
        let Some(name) = &session else { return self.without_session(&invocation.call, None) };
        if let Some(start) = &start {
            self.start_unless_running(name, start).await?;
        }
        let caller = Box::new(Caller { queued_ms: queued.as_millis() as u64, ..*self.caller(client.can_ask) });
        let _echo = caller.debug.then(|| logging::echo_from_now(self.runtime.side_file(name, "log")));
        let Some(connection) = self.connect(name, &Request::Call { tool: tool.name.into(), args, caller }).await?
        else {
            return self.without_session(&invocation.call, Some(name));
        };
        let stopping = matches!(invocation.call, Call::Stop(_)).then(|| name.clone());
        if stopping.is_none() {
            self.hold_lease(name, false).await;
        }
        Ok(self.follow(Carried { connection, stopping, acts: tool.kind == Kind::Acts }).await)
    }

    /// Only the status can be told of a session that is not running.
    fn without_session(&self, call: &Call, session: Option<&str>) -> Result<Progress> {
        let absent = self.not_running(session);
        if !matches!(call, Call::Status(_)) {
            return Err(absent);
        }
        let state =
            Absent { running: false, session: session.map(Into::into), sessions: self.runtime.running_sessions() };
        Ok(Progress::Done(Ok(Answer::new(
            SessionState::Absent(state),
            format!("{}. {}", absent.message, absent.suggestion),
        ))))
    }

    fn caller(&self, can_ask: bool) -> Box<Caller> {
        Box::new(Caller {
            front: self.id.clone(),
            ceiling: self.settings.cap,
            host_ceiling: self.settings.outside.host_ceiling,
            guards: self.settings.guards.clone(),
            toolsets: self.settings.toolsets.clone(),
            can_ask,
            fit_pictures: matches!(self.role, Role::Server { .. } | Role::Http { .. }),
            trace: self.settings.trace.clone(),
            directory: paths::working_dir(),
            credential: None,
            secrets: secrets::all(),
            queued_ms: 0,
            debug: logging::wants_debug(),
        })
    }

    async fn start_unless_running(&self, name: &str, start: &Start) -> Result<()> {
        let _turn = self.starting.lock().await;
        if let Role::Http { max_sessions } = self.role
            && self.own_sessions().await.len() >= max_sessions
            && !self.runtime.is_running(name)
        {
            let message = format!("the server runs {max_sessions} sessions, which is its --max-sessions");
            return Err(Error::new(Code::ActionFailed, message, "Stop one first."));
        }
        if launch::start_unless_running(self, name, start).await? {
            self.hold_lease(name, true).await;
        }
        Ok(())
    }

    /// `None` if the session is not running.
    async fn connect(&self, session: &str, request: &Request) -> Result<Option<UnixStream>> {
        let head = aquarium_protocols::wire::frame_head(&Opening::new(request), 0).map_err(Error::internal)?;
        if head.len() > MAX_REQUEST_BYTES {
            return Err(Self::overlong());
        }
        let Ok(mut connection) = UnixStream::connect(self.runtime.control_socket(session)).await else {
            return Ok(None);
        };
        Ok(tokio::io::AsyncWriteExt::write_all(&mut connection, &head).await.ok().map(|()| connection))
    }

    /// For what asks no question back.
    pub async fn request(&self, session: &str, request: &Request) -> Result<Answer> {
        let connection = self.connect(session, request).await?.ok_or_else(|| self.not_running(Some(session)))?;
        self.follow(Carried { connection, stopping: None, acts: matches!(request, Request::Call { .. }) })
            .await
            .unasked()
    }

    pub async fn respond(&self, exchange: Exchange, response: Response) -> Progress {
        let mut exchange = match exchange {
            Exchange::InSession(carried) => carried,
            Exchange::OnHost(mut call) => {
                call.answer(response);
                return call.follow().await;
            }
        };
        // If the question has lapsed, the outcome is already on its way.
        let _ = frames::send(&mut exchange.connection, &response, &[]).await;
        self.follow(exchange).await
    }

    async fn follow(&self, mut exchange: Carried) -> Progress {
        match frames::receive(&mut exchange.connection, usize::MAX).await {
            Ok((Reply::Ask(question), _)) => Progress::Asking(question, Exchange::InSession(exchange)),
            Ok((Reply::Done(mut outcome), blob)) => {
                if let Some(picture) = outcome.as_mut().ok().and_then(|answer| answer.picture.as_mut()) {
                    picture.bytes = blob;
                }
                if let (Some(session), Ok(_)) = (&exchange.stopping, &outcome) {
                    launch::wait_until_gone(&self.runtime, session).await;
                    self.let_go_of(session).await;
                }
                Progress::Done(outcome)
            }
            Err(_) => {
                let error = Error::new(Code::SessionNotFound, "the session ended during the call", "Start it again.");
                Progress::Done(Err(if exchange.acts { error.after(Delivery::DeliveryUncertain) } else { error }))
            }
        }
    }
}
