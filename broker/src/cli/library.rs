//! The C library's and the Python package's end in this program: a line of JSON in, an envelope out.

use std::{os::unix::process::parent_id, path::PathBuf, sync::Arc};

use aquarium_protocols::{
    Error, Result,
    answer::{Answer, envelope},
    tools::Tool,
};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::throwaway::Screen;
use crate::{
    base::{
        picture::save_picture,
        processes,
        runtime::{asked_to_end, print_line},
        secrets,
        settings::Flags,
    },
    front::{Front, Throwaway},
};

#[derive(Deserialize)]
struct Request {
    tool: String,
    args: Value,
    /// The calling program's, which may change from call to call.
    directory: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Report {
    secrets: Vec<String>,
    value: Value,
}

/// The secrets come on standard input, since any user can read a command line.
pub fn mask() -> Result<Answer> {
    let Report { secrets, mut value } = serde_json::from_reader(std::io::stdin().lock()).map_err(Error::internal)?;
    secrets.iter().for_each(|secret| secrets::keep(secret));
    secrets::mask_value(&mut value);
    Ok(Answer::new(value, ""))
}

pub async fn serve(front: Arc<Front>) -> Result<Answer> {
    answer_calls(&front, &Map::new()).await;
    front.finish().await;
    Ok(Answer::new((), ""))
}

#[derive(clap::Args)]
pub struct Client {
    #[command(flatten)]
    screen: Screen,
    /// Keep the apps' HOME as this profile. Otherwise it goes with the session
    #[arg(long)]
    profile: Option<String>,
}

impl Client {
    pub async fn serve(self, flags: Flags) -> Result<Answer> {
        let mut start = self.screen.arguments()?;
        start.insert("profile".into(), self.profile.into());
        let session = Throwaway::new("test", self.screen.settings(flags)?)?;
        // Its standard input is not read during a call, which may be a long one.
        tokio::select! {
            () = answer_calls(&session.front, &start) => {}
            () = asked_to_end()? => {}
            () = processes::ended(parent_id()) => {}
        }
        session.end().await;
        Ok(Answer::new((), ""))
    }
}

/// `start` has what `agent_session_start` takes where its call gives nothing.
async fn answer_calls(front: &Arc<Front>, start: &Map<String, Value>) {
    print_line(envelope("open", &Ok(Answer::new((), ""))));
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let Request { tool, mut args, directory } = match serde_json::from_str(&line) {
            Ok(request) => request,
            Err(fault) => {
                let error = Error::invalid(format!("the arguments cannot be read: {fault}"), "Nest them less deeply.");
                print_line(envelope("call", &Err(error)));
                continue;
            }
        };
        let _ = directory.map(std::env::set_current_dir);
        if let Some(given) = args.as_object_mut()
            && Tool::named(&tool).is_ok_and(|tool| tool.command == "start")
        {
            let unset = |name: &String| given.get(name).is_none_or(Value::is_null);
            given.extend(start.clone().into_iter().filter(|(name, _)| unset(name)).collect::<Vec<_>>());
        }
        let outcome = front.call_unasked(&tool, args).await;
        let outcome = outcome.and_then(|mut answer| save_picture(&mut answer, None).map(|()| answer));
        print_line(envelope(Tool::named(&tool).map_or(&tool, |tool| tool.name), &outcome));
    }
}
