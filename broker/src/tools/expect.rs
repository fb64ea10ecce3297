//! Waits that compare: an exact value, a pattern, a count, a line of output or a notification.

use aquarium_elements::{Found, Gap, Presence, select};
use aquarium_protocols::{
    Code, Error, Result,
    selector::Test,
    text::{quote, quote_short},
    tools::flow::{Awaited, Wait, Waited},
};
use serde::Serialize;

use super::{Context, Done, notifications};
use crate::{
    engine::{Attempt, Driver, Target, windows},
    session::apps::last_lines,
};

type Outcome = Result<Attempt<Done<Waited>>>;

/// `last_seen` completes "expected …, but".
fn not_yet(driver: &Driver<'_>, expected: &str, last_seen: &str, actual: impl Serialize) -> Outcome {
    let message = format!("after {} ms, expected {expected}, but {last_seen}", driver.deadline.timeout.as_millis());
    let error = Error::new(Code::Timeout, message, "Look at the window, or wait again with a longer timeout_ms.");
    Ok(Attempt::NotYet(error.with("expected", expected).with("actual", actual)))
}

fn done(waited: Waited, text: String) -> Outcome {
    Ok(Attempt::Done(Done::new(waited, text)))
}

pub(super) struct Comparison<'a> {
    pub driver: &'a Driver<'a>,
    pub args: &'a Wait,
    pub test: Test,
}

impl Comparison<'_> {
    fn is_negated(&self) -> bool {
        self.args.state == Some(Awaited::Gone)
    }

    fn expected_of(&self, subject: &str) -> String {
        let not = if self.is_negated() { "not " } else { "" };
        match &self.test {
            Test::Matches(pattern) if pattern.as_str().is_empty() => subject.into(),
            Test::Matches(pattern) => format!("{subject} {not}to match /{}/", pattern.as_str()),
            Test::Equals(text) | Test::Contains(text) => format!("{subject} {not}to be {}", quote_short(text, 300)),
        }
    }

    /// Its value, or else its text; and why there may be more of that.
    async fn words_of(&self, node: &Found) -> Result<(String, Option<&'static str>)> {
        if matches!(&self.test, Test::Matches(pattern) if pattern.as_str().is_empty()) {
            return Ok((String::new(), None));
        }
        if node.is(aquarium_protocols::element::State::Password) {
            let message = format!("{} holds a password, which is never read", node.label());
            return Err(Error::new(Code::ActionNotSupported, message, "Wait for what the app does with it."));
        }
        if node.value.is_some() || node.is_spreadsheet_cell() {
            let own = self.driver.own_text(node).await?;
            // A blank cell is named after its address.
            return Ok((if node.value.is_some() { own.text } else { String::new() }, own.doubt));
        }
        let (whole, gap) = self.driver.with_all_inside(node.clone()).await?;
        let inside = self.driver.whole_text(&whole).await?;
        Ok((inside.text, inside.doubt.or(gap.map(Gap::reason))))
    }

    /// Exactly one element has to match, since a second might read otherwise.
    pub async fn of_element(&self, target: &str) -> Outcome {
        let (driver, expected) = (self.driver, self.expected_of(target));
        let node = match driver.resolve_under_any_name(&Target::parse(target, self.args.window.as_deref())?).await? {
            Attempt::Done(node) => node,
            Attempt::NotYet(error) if error.code == Code::AmbiguousTarget => return Ok(Attempt::NotYet(error)),
            Attempt::NotYet(error) => return not_yet(driver, &expected, &error.message, ()),
        };
        let element = driver.engine.refs.show(&node);
        let state = self.args.state.unwrap_or_default();
        if !super::wait::holds(&node, state) {
            let expected = format!("{expected} to be {}", aquarium_protocols::error::json_name(state));
            return not_yet(driver, &expected, &format!("it is {element}"), &element.states);
        }
        let (words, doubt) = self.words_of(&node).await?;
        let is_as_asked = self.test.passes(&words) != self.is_negated();
        match doubt {
            Some(doubt) => not_yet(driver, &expected, &format!("not all of it could be read ({doubt})"), words),
            None if is_as_asked => {
                let text = format!("found {element}");
                done(Waited { element: Some(element), ..Waited::default() }, text)
            }
            None => not_yet(driver, &expected, &format!("it is {}", quote_short(&words, 300)), words),
        }
    }

    pub async fn of_title(&self, wanted: &str) -> Outcome {
        let (all, expected) = (self.driver.windows().await?, self.expected_of(&format!("the title of {wanted}")));
        match windows::matching(&all, wanted)[..] {
            [window] if self.test.passes(&window.title) != self.is_negated() => {
                done(Waited { window: Some(window.clone()), ..Waited::default() }, format!("found {window}"))
            }
            [window] => not_yet(self.driver, &expected, &format!("it is {}", quote(&window.title)), &window.title),
            ref others => not_yet(self.driver, &expected, &format!("{} windows go by that", others.len()), ()),
        }
    }
}

/// Only a complete look proves a count.
pub(super) async fn count(driver: &Driver<'_>, args: &Wait, target: &str, wanted: usize) -> Outcome {
    let Target::Selector(selector, window) = Target::parse(target, args.window.as_deref())? else {
        return Err(Error::invalid("a ref is always one element", "Give a selector to count."));
    };
    let search = driver.search_all(&selector, window).await?;
    driver.check_has_a_source()?;
    let count = search.found.iter().filter(|node| node.presence != Presence::InClosedMenu).count();
    let gap = search.trees.iter().find_map(|tree| select::doubt_about_absence(tree, &selector));
    let doubt = match (search.passed_over.first(), gap) {
        (Some(window), _) => Some(format!("the app of {} is stopped", window.label())),
        (_, Some(gap)) => Some(gap.reason().into()),
        _ if search.trees.is_empty() => search.treeless.first().map(|it| format!("{} has no tree", it.label())),
        _ => driver.doubt_about_host_apps(),
    };
    let is_negated = args.state == Some(Awaited::Gone);
    let expected = format!("{}{wanted} of {selector}", if is_negated { "other than " } else { "" });
    match doubt {
        Some(doubt) => not_yet(driver, &expected, &format!("only {count} could be counted: {doubt}"), count),
        None if (count == wanted) == is_negated => not_yet(driver, &expected, &format!("there are {count}"), count),
        None => done(Waited { count: Some(count), ..Waited::default() }, format!("there are {count} of {selector}")),
    }
}

/// The line may have come before the wait.
pub(super) fn output(driver: &Driver<'_>, part: &str) -> Outcome {
    let outputs: Vec<String> = driver.engine.apps.all().iter().map(|app| app.output()).collect();
    if let Some(line) = outputs.iter().flat_map(|output| output.lines()).rfind(|line| line.contains(part)) {
        return done(Waited { line: Some(line.into()), ..Waited::default() }, format!("printed: {line}"));
    }
    let last: String = outputs.iter().map(|output| last_lines(output)).collect();
    let seen = if last.is_empty() { "no app has printed anything".into() } else { format!("the last were:{last}") };
    not_yet(driver, &format!("a line with {}", quote_short(part, 300)), &seen, last)
}

pub(super) fn notification(context: &Context<'_>, part: &str) -> Outcome {
    let all = notifications::visible(context);
    if let Some(found) = all.iter().rfind(|it| it.summary.contains(part) || it.body.contains(part)) {
        return done(Waited { notification: Some(found.clone()), ..Waited::default() }, notifications::line(found));
    }
    let seen = all.last().map_or("there is none".into(), |last| format!("the last is {}", notifications::line(last)));
    not_yet(context.driver, &format!("a notification with {}", quote_short(part, 300)), &seen, all)
}
