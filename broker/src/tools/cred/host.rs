//! What is done with credentials on the host.

use std::{fs, path::PathBuf};

use aquarium_protocols::{
    Code, Error, Refusal, Result,
    answer::Answer,
    text::{prefix, quote_short},
    tools::cred::{Credential, Creds, Exec, Exited, List, Terms},
};
use tokio::time::timeout;

use crate::{
    base::{masks::Masks, paths, secrets},
    host::{keyring::Keyring, program},
    policy::CONSENT_TIMEOUT,
    tools::{Done, HostContext, context::lines_or},
};

const MAX_SHOWN_BYTES: usize = 64 << 10;

fn line(terms: &Terms) -> String {
    let commands =
        terms.commands.iter().filter_map(|words| shlex::try_join(words.iter().map(String::as_str)).ok()).collect();
    let uses = [
        ("user", terms.username.iter().cloned().collect()),
        ("origins", terms.origins.clone()),
        ("apps", terms.apps.clone()),
        ("commands", commands),
    ];
    let uses = uses.into_iter().filter(|(_, list): &(_, Vec<String>)| !list.is_empty());
    uses.fold(format!("{} (${})", terms.name, terms.variable), |line, (kind, list)| {
        format!("{line}; {kind}: {}", list.join(", "))
    })
}

pub async fn stored() -> Result<Done<Creds>> {
    let creds = Keyring::open().await?.list().await?;
    let text = lines_or(&creds, line, "no credential is stored");
    Ok(Done::new(Creds { creds }, text))
}

pub async fn list(_: &HostContext<'_>, _: &List) -> Result<Done<Creds>> {
    stored().await
}

/// The keyring may ask the person to unlock it, and their time does not count.
async fn fetch(host: &HostContext<'_>, name: &str) -> Result<Credential> {
    let fetching = timeout(CONSENT_TIMEOUT, async { Keyring::open().await?.get(name).await });
    let locked =
        |_| Error::new(Code::Timeout, "the keyring did not hand the credential over", "Ask the person to unlock it.");
    let credential = host.budget.excluding(fetching).await.map_err(locked)??;
    secrets::keep(&credential.secret);
    Ok(credential)
}

/// The first half of a tool that uses a credential in a session. The session keeps the time of the second.
pub async fn relay(host: &HostContext<'_>, name: &str) -> Result<Answer> {
    let credential = fetch(host, name).await?;
    host.budget.excluding((host.relay)(credential)).await
}

/// The program as the person named it, if `command` starts as one that they allowed.
fn allowed_program(terms: &Terms, command: &[String]) -> Option<PathBuf> {
    let (asked, arguments) = command.split_first()?;
    let real = paths::find_installed(asked).and_then(|path| fs::canonicalize(path).ok());
    let is_meant = |program: &String| {
        program.rsplit('/').next() == Some(asked) || (real.is_some() && fs::canonicalize(program).ok() == real)
    };
    let mut allowed = terms.commands.iter().filter_map(|words| words.split_first());
    allowed
        .find(|(program, first)| is_meant(program) && arguments.starts_with(first))
        .map(|(program, _)| program.into())
}

pub async fn exec(host: &HostContext<'_>, args: &Exec) -> Result<Done<Exited>> {
    let credential = fetch(host, &args.cred).await?;
    let program = allowed_program(&credential.terms, &args.command).ok_or_else(|| {
        let message =
            format!("the credential {} is not for that command of {}", args.cred, quote_short(&args.command[0], 60));
        Error::refused(Refusal::Excluded, message, "cred_list shows how a command has to start.")
    })?;
    let mut masks = Masks::default();
    masks.add(&credential.secret);
    let mut output = program::run(
        program::at(&program).args(&args.command[1..]).env(&credential.terms.variable, &credential.secret),
    )
    .await?;
    let mut is_whole = output.is_whole;
    for text in [&mut output.stdout, &mut output.stderr] {
        // More than can be shown is not worth searching.
        let searched = prefix(text, 4 * MAX_SHOWN_BYTES).len();
        let is_cut = !output.is_whole || searched < text.len();
        text.truncate(searched);
        masks.text(text);
        // Where it was cut, the start of a secret may be left.
        let kept =
            prefix(text, MAX_SHOWN_BYTES.min(text.len().saturating_sub(if is_cut { 3 * masks.longest() } else { 0 })))
                .len();
        is_whole &= kept == text.len();
        text.truncate(kept);
    }
    let program::Output { status, stdout, stderr, .. } = output;
    let ending = status.map_or("was ended by a signal".into(), |status| format!("exited with status {status}"));
    let text = format!("it {ending}\n{stdout}{stderr}{}", if is_whole { "" } else { "\n(cut here)" });
    let data = Exited { exit_status: status, stdout, stderr, complete: is_whole };
    if status == Some(0) {
        return Ok(Done::new(data, text.trim_end()));
    }
    let details = Box::new(serde_json::json!(data).as_object().cloned().unwrap_or_default());
    let error = Error::new(
        Code::ActionFailed,
        prefix(text.trim_end(), 8000),
        "The command ran, so look at what it did before you retry.",
    );
    Err(Error { details, ..error.after(aquarium_protocols::Delivery::DeliveredUnverified) })
}
