//! Opening an app, and waiting for its window.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use aquarium_engine::gate::refusals;
use aquarium_protocols::{
    Code, Error, Result,
    text::{did_you_mean, quote_short},
    tools::app::{Open, Opened},
};

use super::{Context, Done, Session};
use crate::{
    base::paths,
    session::{
        apps::{App, Extras},
        desktop_entries, packaged,
    },
};

/// Each with the flag that its command follows.
const TERMINALS: &[(&str, &str)] = &[("foot", "--"), ("xterm", "-e"), ("x-terminal-emulator", "-e")];

struct Launch {
    program: PathBuf,
    command: Vec<String>,
    /// Where its desktop entry wants it started.
    directory: Option<PathBuf>,
}

/// Arguments can hold secrets, so the log has the program alone.
fn describe(program: &Path) -> String {
    format!("open {}", program.display())
}

fn check_allowed(context: &Context<'_>, program: &Path, command: &[String]) -> Result<()> {
    context.gate.note_target(&describe(program));
    check_admitted(context.session, program, command)
}

fn check_admitted(session: &Session, program: &Path, command: &[String]) -> Result<()> {
    match session.oversight.allowed_apps.admits_command(program, command) {
        true => Ok(()),
        false => Err(refusals::excluded(&program.display().to_string())),
    }
}

fn in_terminal(session: &Session, launch: Launch) -> Result<Launch> {
    let found = TERMINALS.iter().find_map(|(name, flag)| Some((paths::find_installed(name)?, [name, flag])));
    let (program, start) = found.ok_or_else(|| Error::missing("a terminal, which this app runs in,", "foot"))?;
    packaged::refuse_snap(&launch.program, &launch.command)?;
    let command: Vec<String> = start.map(ToString::to_string).into_iter().chain(launch.command).collect();
    check_admitted(session, &program, &command)?;
    Ok(Launch { program, command, ..launch })
}

fn resolve(context: &Context<'_>, args: &Open, directory: &Path) -> Result<Launch> {
    let own_path = args.env.iter().rev().find_map(|pair| pair.strip_prefix("PATH="));
    let find = |name: &str| paths::find_program(name, &own_path.map_or_else(paths::search_path, Into::into), directory);
    let name = &args.command[0];
    if let Some(program) = find(name) {
        check_allowed(context, &program, &args.command)?;
        return Ok(Launch { program, command: args.command.clone(), directory: None });
    }
    let entries = desktop_entries::installed();
    if let Some(entry) = entries.iter().find(|entry| entry.is_called(name))
        && let Some(program) = find(&entry.command[0])
    {
        check_allowed(context, &program, &entry.command)?;
        let launch =
            Launch { program, command: entry.command_for(&args.command[1..]), directory: entry.directory.clone() };
        return if entry.needs_terminal { in_terminal(context.session, launch) } else { Ok(launch) };
    }
    context.gate.note_target(&format!("open {}", quote_short(name.split(' ').next().unwrap_or_default(), 80)));
    let known =
        entries.iter().flat_map(|entry| [entry.id.as_str(), entry.command[0].rsplit('/').next().unwrap_or_default()]);
    let hint = match name.contains(' ') {
        true => r#"No shell reads the command: give each word apart, as in ["foot", "-e", "top"]."#.into(),
        false => format!("{}agent_list_apps with installed lists the apps.", did_you_mean(name, known)),
    };
    let fault =
        if name.contains('/') && directory.join(name).exists() { "is not executable" } else { "is not installed" };
    Err(Error::new(Code::AppNotFound, format!("the program {} {fault}", quote_short(name, 80)), hint))
}

pub async fn open(context: &Context<'_>, args: &Open) -> Result<Done<Opened>> {
    let session = context.session;
    let environment = &session.environment;
    let usual = environment.start_of(context.caller.directory.as_deref());
    let directory = args.cwd.as_ref().map_or_else(|| usual.clone(), |cwd| usual.join(cwd));
    if !directory.is_dir() {
        return Err(Error::invalid(format!("cwd {} is not a directory", directory.display()), "Give one that exists."));
    }
    let Launch { program, command, directory: of_entry } = resolve(context, args, &directory)?;
    let may_be_relative = |word: &String| !word.starts_with(['/', '-']) && !word.contains("://");
    let keeps_directory = args.cwd.is_some() || args.command[1..].iter().any(may_be_relative);
    let directory = of_entry.filter(|_| !keeps_directory).unwrap_or(directory);
    if !directory.is_dir() {
        let message = format!("the app's desktop entry starts it in {}, which is not a directory", directory.display());
        return Err(Error::invalid(message, "Give cwd."));
    }
    let is_earlier_run =
        |app: &Rc<App>| args.restart && app.command == command && app.directory == directory && app.is_running();
    for earlier in session.apps.all().into_iter().filter(is_earlier_run) {
        super::launching::close_for_restart(context, &earlier).await?;
    }
    let description = describe(&program);
    let file = args.command[1..].iter().map(|word| directory.join(word)).rfind(|path| path.is_file());
    let document = file.as_ref().and_then(|path| path.file_stem()?.to_str());
    let launch = || {
        let extras = Extras { variables: &args.env, secrets: session.credentials.due_to(&program), pipes: None };
        session.apps.launch(environment, program, command, extras, &directory)
    };
    let (app, window, delivered) =
        super::launching::open(context, description, args.wait != Some(false), document, launch).await?;
    let place = window.as_ref().map(|window| format!(", in {}", window.label())).unwrap_or_default();
    let text = format!("started {} as pid {}{place}", app.name(), app.pid);
    Ok(Done::new(Opened { pid: app.pid, window }, text).delivered(delivered))
}

/// An installed app, by its id. It passes no gate, but has to be among the allowed apps.
pub fn open_for_the_person(session: &Session, id: &str) -> Result<Rc<App>> {
    let entry = desktop_entries::installed().into_iter().find(|entry| entry.id == id);
    let Some((program, entry)) = entry.and_then(|entry| Some((paths::find_installed(&entry.command[0])?, entry)))
    else {
        return Err(Error::new(
            Code::AppNotFound,
            format!("{} is not installed", quote_short(id, 80)),
            "Choose another.",
        ));
    };
    check_admitted(session, &program, &entry.command)?;
    session.oversight.audit.note_person("open", program.display().to_string());
    let launch = Launch { program, command: entry.command_for(&[]), directory: entry.directory.clone() };
    let Launch { program, command, directory } =
        if entry.needs_terminal { in_terminal(session, launch)? } else { launch };
    let environment = &session.environment;
    let directory = [directory, Some(environment.directory.clone())].into_iter().flatten().find(|it| it.is_dir());
    session.apps.launch(
        environment,
        program,
        command,
        Extras::default(),
        directory.as_ref().unwrap_or(&environment.home),
    )
}
