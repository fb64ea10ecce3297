//! The gate for tools that a front runs itself: those of the host, and `files`.

use aquarium_protocols::{
    Error, Level, Refusal, Result,
    text::quote_short,
    tools::{Call, Invocation, Toolset},
};

use super::restraints::Restraint;
use crate::{address::WebAddress, settings::Settings};

fn ceiling_of(set: Toolset, settings: &Settings) -> Level {
    if set.acts_on_the_host() { settings.outside.host_ceiling } else { settings.ceiling }
}

/// Says whether the person has to consent.
pub fn admit(invocation: &Invocation, settings: &Settings, restraint: Restraint) -> Result<bool> {
    let (tool, level) = (invocation.tool, invocation.level());
    if level == Level::L0 {
        return Ok(false);
    }
    if restraint.paused {
        return Err(super::gate::paused());
    }
    let level = if invocation.shared.reversible == Some(false) { level.max(Level::L3) } else { level };
    let own = ceiling_of(tool.set, settings);
    let ceiling = restraint.ceiling.into_iter().chain(settings.outside.cap).fold(own, Level::min);
    if level > ceiling {
        let (which, how) = match tool.set.acts_on_the_host() && ceiling == own {
            true => ("host ceiling", "with --host-ceiling"),
            false => ("ceiling", "in the viewer, or with --ceiling"),
        };
        let message = format!("{} needs {level}, and the {which} is {ceiling}", tool.name);
        let refusal = Error::refused(Refusal::AboveCeiling, message, format!("Only the person can raise it, {how}."));
        return Err(refusal.with("level", level).with("ceiling", ceiling));
    }
    // polkit does not ask root for anything.
    let bypasses_polkit = matches!(invocation.call, Call::SystemPackageInstall(_)) && crate::paths::uid() == 0;
    Ok(bypasses_polkit || (level == Level::L3 && ceiling == Level::L3))
}

/// For the audit log, so with no content, no query and no argument. It completes "The agent wants to …".
pub fn describe(call: &Call) -> Option<String> {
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
        _ => return None,
    })
}
