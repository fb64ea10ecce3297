//! A call that a front runs itself, on the person's machine.

use aquarium_engine::{
    gate::{Need, Piece, Purpose},
    time::Stage,
};
use aquarium_protocols::{
    Delivery, Error, Level, Result,
    answer::Answer,
    text::{prefix, quote, quote_short},
    tools::{Call, Toolset, host},
};

use super::{Running, Venue};
use crate::{
    base::{address::WebAddress, paths},
    policy::audit,
    tools::{self, HostContext},
};

/// The person is shown a command whole, or not asked at all.
const MAX_QUESTION_CHARS: usize = 600;

pub struct OnHost<'a> {
    pub context: HostContext<'a>,
    pub log: audit::Log,
}

impl Venue for OnHost<'_> {
    /// The whole call is one piece of input, unless the engine has each piece judged.
    async fn admit(&self, call: &Running<'_>) -> Result<impl Sized> {
        let (invocation, gate) = (call.invocation, &call.gate);
        let description = describe_for_log(&invocation.call).unwrap_or_else(|| format!("use {}", invocation.tool.name));
        if invocation.level() == Level::L0 || uses_the_engine(call) {
            return Ok(());
        }
        let need = Need {
            level: invocation.level(),
            commits: invocation.level() >= Level::L3 || gate.is_declared_irreversible(),
            // polkit does not ask root for anything.
            always_asks: matches!(invocation.call, Call::SystemPackageInstall(_)) && paths::uid() == 0,
        };
        let will_ask = gate.check(need, invocation.tool.name).await?;
        let in_full = if will_ask { Some(in_full(&invocation.call, &description).await?) } else { None };
        let piece = Piece { description, in_full, need, purpose: Purpose::Main, window: None, area: None };
        gate.redeem(gate.permit(&piece, ()).await?).await
    }

    fn subject(&self, call: &Running<'_>) -> Option<String> {
        describe_for_log(&call.invocation.call)
    }

    async fn handle(&self, call: &Running<'_>) -> Result<Answer> {
        // A copy, to shorten its lifetime to that of the handler.
        let relay = |credential| (self.context.relay)(credential);
        let context = HostContext { relay: &relay, ..self.context };
        match tools::handler_of(&call.invocation.call).on_host {
            Some(handler) => handler(&context).await,
            None => Box::pin(tools::host::run(&context, call.invocation)).await,
        }
    }

    fn time_limit(&self, call: &Running<'_>) -> Stage {
        if uses_the_engine(call) {
            return Stage::Backstop;
        }
        // A change to a file cannot be called off, so it is given the time to end and say what it did.
        let cannot_be_stopped = call.invocation.tool.set == Toolset::Files && !is_download(call);
        if cannot_be_stopped { Stage::Cutoff } else { Stage::Deadline }
    }

    /// A handler's own errors say how far it got.
    fn progress(&self, call: &Running<'_>, was_cut_off: bool) -> Delivery {
        if uses_the_engine(call) {
            return self.context.progress.get();
        }
        // A download that is given up leaves nothing behind.
        if was_cut_off && call.is_action() && !is_download(call) {
            Delivery::DeliveryUncertain
        } else {
            Delivery::NotDelivered
        }
    }

    fn requires_intent(&self) -> bool {
        self.context.settings.guards.require_intent
    }

    fn log(&self) -> &audit::Log {
        &self.log
    }
}

fn uses_the_engine(call: &Running<'_>) -> bool {
    call.invocation.tool.set == Toolset::Host
}

fn is_download(call: &Running<'_>) -> bool {
    matches!(call.invocation.call, Call::FilesDownload(_))
}

/// The log has no arguments, since they can hold secrets. The person has to see them.
async fn in_full(call: &Call, description: &str) -> Result<String> {
    let with_arguments = |command: &[String]| {
        command.iter().skip(1).fold(description.to_owned(), |text, word| format!("{text} {}", quote(word)))
    };
    let in_full = match call {
        Call::CredExec(args) => with_arguments(&args.command),
        Call::WmOpenApp(args) => with_arguments(&args.command),
        Call::WmCloseWindow(args) => {
            format!("{description}, {}", quote(prefix(&tools::title_of_host_window(args.id).await?, 100)))
        }
        _ => description.into(),
    };
    if in_full.chars().count() > MAX_QUESTION_CHARS {
        return Err(Error::invalid("that is too long to show the person, who has to agree to it", "Make it shorter."));
    }
    Ok(in_full)
}

/// For the audit log, so with no content, no query and no argument. It completes "The agent wants to …".
fn describe_for_log(call: &Call) -> Option<String> {
    let name = |text: &str| quote_short(text, 200);
    let place = |target: &str| {
        WebAddress::parse(target).map_or_else(|_| name(target.split('?').next().unwrap_or_default()), |it| it.origin())
    };
    Some(match call {
        Call::FilesRead(args) => format!("read {}", name(&args.path)),
        Call::FilesWrite(args) => format!("write {}", name(&args.path)),
        Call::FilesMkdir(args) => format!("make the folder {}", name(&args.path)),
        Call::FilesMove(args) => format!("move {} to {}", name(&args.source), name(&args.dest)),
        Call::FilesDelete(args) => format!("move {} to the trash", name(&args.path)),
        Call::FilesDownload(args) => format!("download from {}", place(&args.url)),
        Call::CredAutofill(args) => format!("fill in the credential {}", name(&args.cred)),
        Call::CredExec(args) => format!("give the credential {} to {}", name(&args.cred), name(&args.command[0])),
        Call::CredInject(args) => {
            format!("give the credential {} to its apps for {} s", name(&args.cred), args.seconds.unwrap_or(60))
        }
        Call::DesktopOpen(args) => format!("open {} on your desktop", place(&args.target)),
        Call::DesktopClipboardRead(_) => "read your clipboard".into(),
        Call::DesktopClipboardWrite(_) => "set your clipboard".into(),
        Call::WmFocusWindow(args) => format!("focus your window {}", args.id),
        Call::WmFocusWorkspace(args) => format!("switch you to the workspace {}", name(&args.workspace)),
        Call::WmMoveWindow(args) => format!("move your window {} to {}", args.id, name(&args.workspace)),
        Call::WmCloseWindow(args) => format!("close your window {}", args.id),
        Call::WmOpenApp(args) => format!("start on your desktop {}", name(&args.command[0])),
        Call::SystemPackageInstall(args) => format!("install the package {}", args.name),
        Call::HostSnapshot(host::Snapshot { app, .. })
        | Call::HostFind(host::Find { app, .. })
        | Call::HostRead(host::Read { app, .. })
        | Call::HostWait(host::Wait { app, .. })
        | Call::HostScreenshot(host::Screenshot { app, .. }) => {
            format!("look at {}", app.as_deref().map_or("your desktop".into(), |app| format!("your app {}", name(app))))
        }
        _ => return None,
    })
}
