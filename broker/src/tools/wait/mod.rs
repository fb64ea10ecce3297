//! Waiting for an element, a window, some text, a line of output, a notification, a file or a still screen.

mod element;
mod file;
mod locator;
mod proof;
mod property;
mod session;
mod text;
mod window;

use std::cell::RefCell;

use aquarium_elements::Found;
use aquarium_engine::{Look, time::Attempt};
use aquarium_protocols::{
    Code, Error, Result,
    selector::Test,
    text::quote_short,
    tools::{
        ElementSource,
        flow::{Awaited, Wait, Waited},
    },
    window::WindowInfo,
};
pub use locator::locate;
use serde::Serialize;
use tokio::time::Instant;

use super::{Context, Done};
use crate::session::apps::Apps;

type Outcome = Result<Attempt<Done<Waited>>>;

struct Waiting<'a> {
    look: &'a Look<'a>,
    /// The person's own desktop has none that were opened for the agent.
    apps: Option<&'a Apps>,
    args: &'a Wait,
    state: Awaited,
    /// The windows whose trees have shown, during this wait, what is to go away.
    seen_in: RefCell<Vec<WindowInfo>>,
    /// The caller has left the source open.
    may_read_pixels: bool,
}

pub async fn wait(context: &Context<'_>, args: &Wait) -> Result<Done<Waited>> {
    if let Some(path) = &args.file {
        return file::written(context, path).await;
    }
    let in_session = async || match args {
        Wait { output: Some(part), .. } => session::output(context, part),
        Wait { notification: Some(part), .. } => session::notification(context, part),
        _ => session::stillness(context).await.map(Attempt::Done),
    };
    until(context.actor, Some(&context.session.apps), args, in_session).await
}

/// `otherwise` tries what no tree and no window tells.
pub(super) async fn until(
    look: &Look<'_>,
    apps: Option<&Apps>,
    args: &Wait,
    otherwise: impl AsyncFn() -> Outcome,
) -> Result<Done<Waited>> {
    let (began, waiting) = (Instant::now(), Waiting::new(look, apps, args));
    let state = waiting.state;
    let test = args.comparison()?;
    let condition = async || match (args, &test) {
        (Wait { target: Some(target), count: Some(count), .. }, _) => waiting.for_count(target, *count).await,
        (Wait { target: Some(target), .. }, None) if state.is_absence() => waiting.for_absence(target).await,
        (Wait { target: Some(target), .. }, None) if state == Awaited::Visible => waiting.for_any(target).await,
        (Wait { target: Some(target), .. }, test) => waiting.for_one(target, test.as_ref()).await,
        (Wait { text: Some(text), .. }, _) => waiting.for_text(text).await,
        (Wait { window: Some(window), .. }, Some(test)) => waiting.for_title(window, test).await,
        (Wait { window: Some(window), .. }, None) => waiting.for_window(window).await,
        _ => otherwise().await,
    };
    // A page's tree may be half a second behind what it draws. What is waited for comes in time; what is denied does not.
    let denies = (state.is_absence() || args.count.is_some()) && (args.target.is_some() || args.text.is_some());
    let attempt = async || {
        if denies {
            look.pages().sync_front().await?;
        }
        condition().await
    };
    let mut done = look.waits().until(attempt).await?;
    done.data.waited_ms = began.elapsed().as_millis() as u64;
    Ok(done)
}

fn done(waited: Waited, text: String) -> Outcome {
    Ok(Attempt::Done(Done::new(waited, text)))
}

fn timed_out(look: &Look<'_>, how_things_stand: &str) -> Error {
    let message = format!("after {} ms, {how_things_stand}", look.budget().timeout().as_millis());
    Error::new(Code::Timeout, message, "Look at the window, or wait again with a longer timeout_ms.")
}

/// `last_seen` completes "expected …, but".
fn unexpected(look: &Look<'_>, expected: &str, last_seen: &str, actual: impl Serialize) -> Error {
    let error = timed_out(look, &format!("expected {expected}, but {last_seen}"));
    error.with("expected", expected).with("actual", actual)
}

fn partial(error: Error, doubt: &str) -> Error {
    error.with("complete", false).with("reason", doubt)
}

impl<'a> Waiting<'a> {
    fn new(look: &'a Look<'a>, apps: Option<&'a Apps>, args: &'a Wait) -> Self {
        let (state, may_read_pixels) = (args.state.unwrap_or_default(), look.pixels().source() == ElementSource::Auto);
        look.trees().read_texts();
        look.pixels().count_all_words();
        if args.target.is_some() {
            look.trees().read_details();
        }
        // Pixels tell no state, and prove no absence and no count unless the caller has asked for them.
        if (state != Awaited::Visible || args.count.is_some()) && may_read_pixels {
            look.pixels().use_source(ElementSource::Tree);
        }
        Self { look, apps, args, state, seen_in: RefCell::default(), may_read_pixels }
    }

    /// With a comparison or a count.
    fn is_negated(&self) -> bool {
        self.state == Awaited::Gone
    }

    fn expected_of(&self, subject: &str, test: &Test) -> String {
        let not = if self.is_negated() { "not " } else { "" };
        match test {
            Test::Matches(pattern) if pattern.as_str().is_empty() => subject.into(),
            Test::Matches(pattern) => format!("{subject} {not}to match /{}/", pattern.as_str()),
            Test::Equals(text) | Test::Contains(text) => format!("{subject} {not}to be {}", quote_short(text, 300)),
        }
    }

    fn not_yet(&self, how_things_stand: &str) -> Outcome {
        Ok(Attempt::NotYet(timed_out(self.look, how_things_stand)))
    }

    fn arrived(&self, node: &Found) -> Outcome {
        let element = self.look.refs().show(node);
        let text = format!("found {element}");
        done(Waited { element: Some(element), ..Waited::default() }, text)
    }

    /// Words that are not drawn are neither visible nor gone.
    async fn is_undrawn(&self, node: &Found) -> bool {
        matches!(self.state, Awaited::Visible | Awaited::Hidden) && self.look.witness().is_undrawn(node).await
    }

    /// What is waited for, or what is to go away, is in a tree. `still` comes before its label.
    async fn found(&self, node: &Found, still: &str) -> Outcome {
        if !self.look.witness().is_really_there(node).await {
            let doubt = aquarium_elements::Gap::Removed.reason();
            let message = format!("{} is in the tree, and is not seen to be drawn: {doubt}", node.label());
            let error = Error { suggestion: "Give source pixels.".into(), ..timed_out(self.look, &message) };
            return Ok(Attempt::NotYet(partial(error, doubt)));
        }
        if !self.state.is_absence() {
            return self.arrived(node);
        }
        self.note_seen(node);
        self.not_yet(&format!("{still} {}", node.label()))
    }
}
