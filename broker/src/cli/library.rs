//! The C library's end in this program: a line of JSON in, an envelope out.

use std::{path::PathBuf, sync::Arc};

use aquarium_protocols::{
    Error, Result,
    answer::{Answer, envelope},
    tools::Tool,
};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{
    base::{picture::save_picture, runtime::print_line, secrets},
    front::Front,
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
    answer_calls(&front).await;
    front.finish().await;
    Ok(Answer::new((), ""))
}

async fn answer_calls(front: &Arc<Front>) {
    print_line(envelope("open", &Ok(Answer::new((), ""))));
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let Request { tool, args, directory } = match serde_json::from_str(&line) {
            Ok(request) => request,
            Err(fault) => {
                let error = Error::invalid(format!("the arguments cannot be read: {fault}"), "Nest them less deeply.");
                print_line(envelope("call", &Err(error)));
                continue;
            }
        };
        let _ = directory.map(std::env::set_current_dir);
        let outcome = front.call_unasked(&tool, args).await;
        let outcome = outcome.and_then(|mut answer| save_picture(&mut answer, None).map(|()| answer));
        print_line(envelope(Tool::named(&tool).map_or(&tool, |tool| tool.name), &outcome));
    }
}
