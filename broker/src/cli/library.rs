//! The C library's end in this program: a line of JSON in, an envelope out.

use std::sync::Arc;

use aquarium_protocols::{
    Error, Result,
    answer::{Answer, envelope},
    tools::Tool,
};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{
    base::{picture::save_picture, runtime::print_line},
    front::Front,
};

#[derive(Deserialize)]
struct Request {
    tool: String,
    args: Value,
}

pub async fn serve(front: Arc<Front>) -> Result<Answer> {
    print_line(envelope("open", &Ok(Answer::new((), ""))));
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let Request { tool, args } = match serde_json::from_str(&line) {
            Ok(request) => request,
            Err(fault) => {
                let error = Error::invalid(format!("the arguments cannot be read: {fault}"), "Nest them less deeply.");
                print_line(envelope("call", &Err(error)));
                continue;
            }
        };
        let outcome = front.call_unasked(&tool, args).await;
        let outcome = outcome.and_then(|mut answer| save_picture(&mut answer, None).map(|()| answer));
        print_line(envelope(Tool::named(&tool).map_or(&tool, |tool| tool.name), &outcome));
    }
    front.finish().await;
    Ok(Answer::new((), ""))
}
