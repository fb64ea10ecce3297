//! The Python and TypeScript packages' end in this program: one session, and the methods of their objects.
//!
//! A request is a line of JSON. Its answer is an envelope with the same `id`, and may overtake an earlier one's.

mod hints;
mod locators;
mod methods;
mod place;
mod session;

use std::{
    cell::{Cell, RefCell},
    os::unix::process::parent_id,
    path::PathBuf,
};

use aquarium_protocols::{
    Code, Error, Result,
    answer::{Answer, envelope},
    locator::{Language, Link},
    tools::{Tool, secret_in},
};
use futures_util::{StreamExt, stream::FuturesUnordered};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{
    base::{
        picture::save_picture,
        processes,
        runtime::{asked_to_end, print_line},
        secrets,
        settings::Settings,
    },
    front::Throwaway,
    trace::format::{Origin, SourceLine},
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    /// The chain of the object that the method is called on. The desktop's is empty.
    on: Vec<Link>,
    method: Link,
    /// `FILE:LINE` of the call.
    place: String,
    /// The calling program's, which may change from call to call.
    directory: Option<PathBuf>,
    /// The default that a test runner has now, in milliseconds. One that the test has set comes first.
    runners_timeout: Option<f64>,
}

#[derive(Default)]
struct Options {
    language: Language,
    /// A page's test ids are its `id` attributes.
    has_ids_in_pages: bool,
    /// In milliseconds.
    timeout: Option<f64>,
}

struct Client {
    session: Throwaway,
    /// What the command line says of the session.
    start: Map<String, Value>,
    options: RefCell<Options>,
    /// The apps that `open` has already reported.
    failed_to_open: RefCell<Vec<u64>>,
    problems_cursor: Cell<u64>,
    trace: RefCell<Option<PathBuf>>,
    origin: RefCell<Origin>,
}

/// One request, while it is answered.
struct Calling<'a> {
    client: &'a Client,
    request: &'a Request,
}

/// The session ends with standard input or with the parent, however that ends, and its HOME goes with it.
pub async fn serve(settings: Settings, start: Map<String, Value>) -> Result<Answer> {
    let (options, failed_to_open, problems_cursor, trace, origin) = Default::default();
    let session = Throwaway::new("test", settings)?;
    let client = Client { session, start, options, failed_to_open, problems_cursor, trace, origin };
    tokio::select! {
        () = client.answer_requests() => {}
        () = asked_to_end()? => {}
        () = processes::ended(parent_id()) => {}
    }
    client.session.end().await;
    let mut origin = client.origin.take();
    origin.name = secrets::masked(&origin.name);
    client.trace.take().map_or(Ok(()), |dir| origin.keep_in(&dir))?;
    Ok(Answer::new((), ""))
}

/// Those of a tool's arguments and of a batch's steps too. The session masks only its own answers.
fn keep_secrets(value: &Value) {
    match value {
        Value::Object(args) => {
            secret_in(args).into_iter().for_each(secrets::keep);
            args.values().for_each(keep_secrets);
        }
        Value::Array(items) => items.iter().for_each(keep_secrets),
        _ => {}
    }
}

impl Client {
    async fn answer_requests(&self) {
        let (mut lines, mut running) = (BufReader::new(tokio::io::stdin()).lines(), FuturesUnordered::new());
        loop {
            tokio::select! {
                biased;
                Some(()) = running.next() => {}
                line = lines.next_line() => match line {
                    Ok(Some(line)) => running.push(self.answer(line)),
                    _ => return,
                },
            }
        }
    }

    async fn answer(&self, line: String) {
        let read = serde_json::from_str::<Request>(&line);
        let unreadable =
            |fault| Error::invalid(format!("the arguments cannot be read: {fault}"), "Give plain text and numbers.");
        // The clients put the id first.
        let id = line.strip_prefix(r#"{"id":"#).and_then(|rest| rest.split(',').next()?.trim().parse::<u64>().ok());
        let outcome = match read.map_err(unreadable) {
            Ok(mut request) => {
                let _ = request.directory.take().map(std::env::set_current_dir);
                keep_secrets(&request.method.args.clone().into());
                let options = &self.options;
                let has_ids = options.borrow().has_ids_in_pages;
                request.on.iter_mut().chain([&mut request.method]).for_each(|link| place::normalise(link, has_ids));
                let outcome = Calling { client: self, request: &request }.run().await;
                outcome.map_err(|error| hints::for_client(error, &request, options.borrow().language))
            }
            Err(error) => Err(error),
        };
        let mut answer = envelope("call", &outcome.map(|value| Answer::new(value, "")));
        // An error may repeat an argument.
        secrets::mask_value(&mut answer["error"]);
        answer["id"] = id.into();
        print_line(answer);
    }
}

impl Calling<'_> {
    async fn tool(&self, tool: &str, args: Value) -> Result<Value> {
        self.tool_saving(tool, args, None).await
    }

    async fn tool_saving(&self, tool: &str, args: Value, picture: Option<PathBuf>) -> Result<Value> {
        let (client, tool) = (self.client, Tool::named(tool)?);
        let line = SourceLine { tool: tool.name.into(), place: self.request.place.clone(), ..SourceLine::default() };
        client.origin.borrow_mut().steps.push(line);
        let outcome = client.session.call(tool.name, args).await;
        if let Err(error) = &outcome
            && (tool.command, error.code) == ("open", Code::ActionFailed)
        {
            client.failed_to_open.borrow_mut().extend(error.details.get("pid").and_then(Value::as_u64));
        }
        let mut answer = outcome?;
        save_picture(&mut answer, picture.as_deref())?;
        Ok(answer.data)
    }
}
