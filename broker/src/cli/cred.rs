//! `aquarium cred`: the person's own commands for their credentials.

use std::io::{BufRead, IsTerminal, Read, stdin};

use aquarium_protocols::{
    Error, Result,
    answer::Answer,
    tools::{
        cred::{Credential, Terms},
        session::check_name,
    },
};
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
use serde_json::json;

use crate::{
    base::{address::WebAddress, paths},
    host::keyring::Keyring,
    tools,
};

const MAX_SECRET_BYTES: u64 = 16 << 10;

#[derive(clap::Subcommand)]
pub enum Cred {
    /// Store a secret, typed or piped in, with where it may be used
    Add(Add),
    /// List the credentials, without their secrets
    List,
    /// Remove one
    Remove { name: String },
}

#[derive(clap::Args)]
pub struct Add {
    name: String,
    /// A site whose password fields it may fill, as https://example.com; repeat for more
    #[arg(long)]
    origin: Vec<String>,
    /// A program whose password fields it may fill, and that may be lent it
    #[arg(long, value_name = "PROGRAM")]
    app: Vec<String>,
    /// How a command that may be run with it has to start, as 'gh issue list'
    #[arg(long)]
    command: Vec<String>,
    /// The variable that commands and apps get it in [default: the name, in capitals]
    #[arg(long, value_name = "VARIABLE")]
    env: Option<String>,
    /// The account that it is for. The agent may read this
    #[arg(long)]
    username: Option<String>,
}

fn whole_path(program: &str) -> Result<String> {
    let found = paths::find_program(program, &paths::search_path(), &std::env::current_dir().unwrap_or_default());
    let absent = || Error::invalid(format!("the program {program} is not installed"), "Give its name or its path.");
    Ok(found.and_then(|path| std::path::absolute(path).ok()).ok_or_else(absent)?.display().to_string())
}

fn read_secret() -> std::io::Result<String> {
    let (mut secret, mut input) = (String::new(), stdin().lock().take(MAX_SECRET_BYTES + 1));
    if stdin().is_terminal() {
        let usual = tcgetattr(stdin())?;
        let mut silent = usual.clone();
        silent.local_modes.remove(LocalModes::ECHO);
        silent.local_modes.insert(LocalModes::ECHONL);
        tcsetattr(stdin(), OptionalActions::Now, &silent)?;
        eprint!("Secret: ");
        let read = input.read_line(&mut secret);
        tcsetattr(stdin(), OptionalActions::Now, &usual)?;
        read?;
    } else {
        input.read_to_string(&mut secret)?;
    }
    Ok(secret.strip_suffix('\n').map_or(&*secret, |line| line.strip_suffix('\r').unwrap_or(line)).into())
}

impl Add {
    fn terms(self) -> Result<Terms> {
        check_name("credential", &self.name)?;
        if self.origin.is_empty() && self.app.is_empty() && self.command.is_empty() {
            return Err(Error::invalid("it could be used nowhere", "Give --origin, --app or --command."));
        }
        let variable =
            self.env.unwrap_or_else(|| self.name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        if variable.is_empty() || !variable.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(Error::invalid(
                format!("{variable} cannot name a variable"),
                "Give --env, with letters, digits and _.",
            ));
        }
        let command = |line: &String| {
            let words = shlex::split(line).filter(|words| !words.is_empty());
            let mut words =
                words.ok_or_else(|| Error::invalid(format!("{line:?} is not a command"), "Write it as in a shell."))?;
            words[0] = whole_path(&words[0])?;
            Ok(words)
        };
        Ok(Terms {
            origins: self.origin.iter().map(|url| Ok(WebAddress::parse(url)?.origin())).collect::<Result<_>>()?,
            apps: self.app.iter().map(|app| whole_path(app)).collect::<Result<_>>()?,
            commands: self.command.iter().map(command).collect::<Result<_>>()?,
            name: self.name,
            username: self.username,
            variable,
        })
    }
}

impl Cred {
    pub async fn run(self) -> Result<Answer> {
        match self {
            Self::List => tools::cred::host::stored().await?.into_answer(),
            Self::Remove { name } => {
                Keyring::open().await?.remove(&name).await?;
                Ok(Answer::new(json!({"name": name}), format!("removed {name}")))
            }
            Self::Add(add) => {
                let (terms, keyring) = (add.terms()?, Keyring::open().await?);
                let secret = read_secret().map_err(|cause| Error::io("read the secret", cause))?;
                if secret.is_empty() || secret.contains('\0') || secret.len() as u64 >= MAX_SECRET_BYTES {
                    return Err(Error::invalid(
                        "the secret is empty, holds a NUL, or is 16 KiB or longer",
                        "Type it, or pipe it in.",
                    ));
                }
                let credential = Credential { terms, secret };
                keyring.add(&credential).await?;
                Ok(Answer::new(&credential.terms, format!("stored {}", credential.terms.name)))
            }
        }
    }
}
