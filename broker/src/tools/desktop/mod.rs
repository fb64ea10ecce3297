//! The `desktop` toolset: opening, notifying, confirming, and the person's clipboard.

pub mod notify;

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Stdio,
};

use aquarium_engine::gate::refusals::no_consent;
use aquarium_protocols::{
    Code, Error, Refusal, Result,
    error::json_name,
    feed::{Choice, QuestionKind},
    text::{quote, quote_short},
    tools::desktop::{
        ClipboardRead, ClipboardText, ClipboardWrite, Confirm, Confirmed, Copied, HandedOver, Notified, Notify, Open,
        Urgency,
    },
};
use tokio::{io::AsyncWriteExt, process::Command, time::timeout};

use self::notify::{Note, Offer};
use super::{Done, HostContext, files::Root};
use crate::{
    base::{address::WebAddress, paths, settings::Settings},
    host::{display, program},
    policy::CONSENT_TIMEOUT,
};

/// What a desktop runs or installs when it is opened.
const RUNNABLE: &[&str] =
    &["desktop", "appimage", "jar", "jnlp", "exe", "msi", "bat", "sh", "deb", "rpm", "flatpakref"];

fn check_harmless(root: &Path, file: &Path) -> Result<()> {
    let real =
        fs::canonicalize(file).ok().filter(|real| fs::canonicalize(root).is_ok_and(|root| real.starts_with(root)));
    let is_harmless = |real: PathBuf| {
        let mut start = [0; 4096];
        let count =
            if real.is_file() { std::io::Read::read(&mut fs::File::open(&real).ok()?, &mut start).ok()? } else { 0 };
        let is_launcher = String::from_utf8_lossy(&start[..count]).lines().any(|line| line.trim() == "[Desktop Entry]");
        let is_executable = real.is_file() && fs::metadata(&real).ok()?.permissions().mode() & 0o111 != 0;
        let is_runnable = real.extension().is_some_and(|own| RUNNABLE.iter().any(|it| own.eq_ignore_ascii_case(it)));
        (!is_launcher && !is_executable && !is_runnable).then_some(())
    };
    real.and_then(is_harmless).ok_or_else(|| {
        Error::refused(
            Refusal::Excluded,
            format!("opening {} could run it", quote_short(&file.to_string_lossy(), 200)),
            "Show documents, and not programs.",
        )
    })
}

/// A web address or a whole path, so that no program takes it for an option; and for a path, the folder that it is in.
fn openable(settings: &Settings, target: &str) -> Result<(String, Option<PathBuf>)> {
    let path = target.strip_prefix("file://").unwrap_or(target);
    if path.contains("://") {
        return WebAddress::parse(target).map(|_| (target.trim().into(), None));
    }
    let root = Root::open(settings)?;
    let file = root.locate(path)?;
    check_harmless(&root.path, &file).map(|()| (file.to_string_lossy().into(), Some(root.path)))
}

fn opener(settings: &Settings, app: Option<&str>) -> Result<PathBuf> {
    let allowed = &settings.outside.host_apps;
    let Some(app) = app else {
        return paths::find_installed("xdg-open").ok_or_else(|| Error::missing("xdg-open", "xdg-utils"));
    };
    let Some(listed) = allowed.iter().find(|listed| *listed == app || listed.rsplit('/').next() == Some(app)) else {
        let hint = format!("Leave app out. The person lists apps as host-apps in the config file; it has {allowed:?}.");
        return Err(Error::refused(
            Refusal::Excluded,
            format!("{} is not among the allowed apps", quote_short(app, 60)),
            hint,
        ));
    };
    paths::find_installed(listed)
        .ok_or_else(|| Error::new(Code::AppNotFound, format!("{listed} is not installed"), "Leave app out."))
}

pub async fn open(host: &HostContext<'_>, args: &Open) -> Result<Done<HandedOver>> {
    let settings = host.settings;
    let (target, _) = openable(settings, &args.target)?;
    let app = opener(settings, args.app.as_deref())?;
    let mut command = program::at(&app);
    command.arg(&target);
    program::launch(command).await?;
    let text = format!("handed {} to {}", quote(&target), app.display());
    Ok(Done::new(HandedOver { target, app: app.to_string_lossy().into() }, text))
}

pub async fn notify(host: &HostContext<'_>, args: &Notify) -> Result<Done<Notified>> {
    let settings = host.settings;
    let (summary, body) = (args.summary.trim().into(), args.body.clone().unwrap_or_default());
    let mut note = Note { summary, body, urgency: args.urgency.unwrap_or_default(), buttons: Vec::new() };
    let id = match &args.open {
        None => note.show(None).await?.id,
        Some(target) => {
            let (target, root) = openable(settings, target)?;
            // The person should know where a click leads.
            let place = WebAddress::parse(&target)
                .map_or_else(|_| target.rsplit('/').next().unwrap_or_default().into(), |it| it.origin());
            note.body = format!("{}\nClick to open {place}", note.body).trim().into();
            note.buttons.push(("default".into(), "Open".into()));
            Offer { note, opener: opener(settings, None)?, target, root }.show().await?
        }
    };
    Ok(Done::new(Notified { id }, "the notification is shown"))
}

pub async fn confirm(host: &HostContext<'_>, args: &Confirm) -> Result<Done<Confirmed>> {
    let subject = format!("confirm {:?} {:?}", args.tier, args.summary.trim());
    let answer = match host.standing_answers.get(&subject) {
        Some(choice) => choice,
        None => ask(host, args).await?.ok_or_else(|| no_consent(Refusal::NoAnswer, "do that"))?,
    };
    host.standing_answers.note(&subject, answer);
    if !answer.allows() {
        return Err(no_consent(Refusal::Declined, "do that").with("answer", answer));
    }
    Ok(Done::new(Confirmed { answer }, format!("the person answered: {}", json_name(answer))))
}

/// `None` is silence.
async fn ask(host: &HostContext<'_>, args: &Confirm) -> Result<Option<Choice>> {
    let choices = QuestionKind::Consent.choices();
    let tier = args.tier.as_deref().map(|tier| format!(" ({})", tier.trim())).unwrap_or_default();
    let buttons = choices.iter().map(|choice| (json_name(choice), choice.label().into())).collect();
    let note = Note {
        summary: format!("An agent asks for your consent{tier}"),
        body: args.summary.trim().into(),
        urgency: Urgency::Critical,
        buttons,
    };
    let mut shown = note.show(Some(CONSENT_TIMEOUT)).await?;
    let pressed = host.budget.excluding(timeout(CONSENT_TIMEOUT, shown.pressed())).await;
    shown.close().await;
    Ok(match pressed {
        Ok(Ok(key)) => Some(choices.iter().copied().find(|choice| json_name(choice) == key).unwrap_or(Choice::Refuse)),
        Ok(Err(true)) => Some(Choice::Refuse),
        Ok(Err(false)) | Err(_) => None,
    })
}

fn clipboard_program(on_wayland: &[&str], direction: &str) -> Result<Command> {
    let is_x11 = display::find().is_some_and(|variables| variables.iter().any(|(name, _)| *name == "DISPLAY"));
    let mut command =
        if is_x11 { program::command("xclip", "xclip")? } else { program::command(on_wayland[0], "wl-clipboard")? };
    if is_x11 {
        command.args(["-selection", "clipboard", direction])
    } else {
        command.args(&on_wayland[1..])
    };
    program::on_the_desktop(command)
}

pub async fn read_clipboard(_: &HostContext<'_>, _: &ClipboardRead) -> Result<Done<ClipboardText>> {
    let output = program::run(&mut clipboard_program(&["wl-paste", "--no-newline", "--type", "text"], "-out")?).await?;
    let said = output.stderr.to_lowercase();
    if ["no selection", "nothing is copied", "no suitable type", "not available"]
        .iter()
        .any(|words| said.contains(words))
    {
        return Ok(Done::new(ClipboardText { text: None, complete: true }, "the clipboard holds no text"));
    }
    let is_whole = output.is_whole;
    let text = output.or_error("reading the clipboard")?;
    let quoted = quote(&text);
    Ok(Done::new(ClipboardText { text: Some(text), complete: is_whole }, quoted))
}

pub async fn write_clipboard(_: &HostContext<'_>, ClipboardWrite { text }: &ClipboardWrite) -> Result<Done<Copied>> {
    let mut command = clipboard_program(&["wl-copy", "--type", "text/plain;charset=utf-8"], "-in")?;
    // It leaves a process behind, which serves the text.
    let copy = async {
        let mut child = command.stdin(Stdio::piped()).spawn()?;
        child.stdin.take().ok_or(std::io::ErrorKind::BrokenPipe)?.write_all(text.as_bytes()).await?;
        if child.wait().await?.success() { Ok(()) } else { Err(std::io::Error::other("the desktop did not take it")) }
    };
    copy.await.map_err(|cause| {
        Error::new(Code::ActionFailed, format!("could not set the clipboard: {cause}"), "Try again.")
    })?;
    let characters = text.chars().count();
    Ok(Done::new(Copied { characters }, format!("put {characters} characters on the person's clipboard")))
}
