//! An error as a test's author needs it: in their language, and about their own call.

use aquarium_protocols::{
    Code, Error,
    locator::{Language, compile, methods::Kind},
    tools::TOOLS,
};

use super::{Request, place::Place};

/// What the tools' hints say, and the same for a locator. Each is also met with a capital.
const PHRASES: &[(&str, &str)] = &[
    ("give window to look in one window alone", "look in one `window` alone"),
    ("wait for the state hidden", "assert `not_to_be_in_viewport`"),
    ("give source pixels", "use `pixels`"),
    ("source pixels", "`pixels`"),
    ("agent_menu with no path", "`desktop.tools.menu` with no path"),
    ("agent_key", "`press`"),
    ("agent_type", "`type`"),
    ("give window", "use that app's locators"),
    ("wait for its window to be gone", "ask whether its window `is_closed`"),
    ("wait again with a longer timeout_ms", "give a longer `timeout`"),
    ("timeout_ms", "`timeout`"),
    ("take a new snapshot", "print `aria_snapshot`"),
    ("take a snapshot", "print `aria_snapshot`"),
    ("a snapshot shows", "`aria_snapshot` shows"),
    ("use a ref", "use other words"),
    ("agent_screenshot", "`screenshot`"),
    ("agent_snapshot", "`aria_snapshot`"),
    ("agent_open_app", "`desktop.open`"),
    ("agent_list_apps", "`desktop.apps`"),
    ("agent_choose_file", "`choose_file`"),
    ("agent_set_value", "`fill`, `check` or `select_option`"),
    ("agent_click", "`click`"),
    ("agent_menu", "`menu`"),
];
const NARROW_IT: &str =
    "Narrow it with `exact`, `filter` or a locator that it is in, or pick one with `first` or `nth`.";

fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub(super) fn for_client(mut error: Error, request: &Request, language: Language) -> Error {
    let (method, locator) = (&request.method, Place::of(&request.on).unwrap_or_default().locator);
    if method.call != "tool" {
        // A doubt may come with its own advice.
        error.message = error.message.replace("source pixels", "`pixels`").replace("agent_screenshot", "`screenshot`");
        for (ours, theirs) in PHRASES {
            error.suggestion = error.suggestion.replace(ours, theirs).replace(&capitalised(ours), &capitalised(theirs));
        }
    }
    for tool in TOOLS.iter().filter(|tool| tool.set.is_on(&[])).rev() {
        let theirs = format!("desktop.tools.{}", language.name(&tool.command.replace('-', "_")));
        error.suggestion = error.suggestion.replace(tool.name, &theirs);
    }
    if error.code == Code::AmbiguousTarget && !locator.is_empty() {
        error.suggestion = NARROW_IT.into();
    }
    error.suggestion = language.text(&error.suggestion);
    // Other messages may quote an app's own backticks.
    if matches!(error.code, Code::InvalidArgs | Code::ActionNotSupported) {
        error.message = language.text(&error.message);
    }
    let subject = if locator.is_empty() { "…".into() } else { language.chain(&locator) };
    if let Some(selector) = compile(&locator).ok().filter(|it| it.is_locator()) {
        error.message = error.message.replace(&selector.to_string(), &subject);
    }
    let is_unmet =
        matches!(error.code, Code::Timeout | Code::WindowNotFound | Code::ElementNotFound | Code::AmbiguousTarget);
    if is_unmet && method.method().is_ok_and(|it| it.kind == Kind::Assertion) {
        error.message = format!("expect({subject}).{} failed: {}", language.link(method), error.message);
        return error.with("is_unmet", true);
    }
    if error.code == Code::Timeout && !locator.is_empty() && !error.message.contains(&subject) {
        error.message = format!("{subject}: {}", error.message);
    }
    error
}
