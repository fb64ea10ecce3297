//! From a chain of calls to a selector.

use serde_json::Value;

use super::{ARIA_ROLES, By, Link, Words};
use crate::{
    Code, Error, Result,
    element::State,
    error::json_name,
    limits::MAX_SELECTOR_STEPS,
    role::Role,
    selector::{Field, Filter, Selector, Step, Test},
    text::{did_you_mean, quote_short},
};

const NO_CSS: &str = "A desktop has no DOM, so no CSS and no XPath. Use `get_by_role`, `get_by_text` or `get_by_label`; \
    for an id, write [id=\"title\"]; for a name, put it in double quotes.";

/// The links that say where to look, such as `app`, are passed over.
pub fn compile(links: &[Link]) -> Result<Selector> {
    let mut steps = Vec::new();
    for link in links {
        link.method()?;
        add(&mut steps, link)?;
    }
    if steps.is_empty() || steps.len() > MAX_SELECTOR_STEPS {
        let message = format!("a locator has 1 to {MAX_SELECTOR_STEPS} steps, and this has {}", steps.len());
        return Err(Error::invalid(message, "Start it with `get_by_role` or the like."));
    }
    Ok(Selector(steps))
}

fn inner(link: &Link, name: &str) -> Result<Selector> {
    compile(&link.required::<Vec<Link>>(name)?)
}

/// The role and the name say which rows and tabs are worth bringing into view.
fn step(by: By) -> Step {
    let role = if let By::Role { role, .. } = &by { Role::parse(role) } else { None };
    Step { role, name: by.words().and_then(Words::plain).map(String::from), by: Some(by), ..Step::default() }
}

fn add(steps: &mut Vec<Step>, link: &Link) -> Result<()> {
    let text = || link.required::<Value>("text").and_then(|_| link.words("text")).map(Option::into_iter);
    match link.call.as_str() {
        "get_by_role" => steps.push(by_role(link)?),
        "get_by_text" => steps.extend(text()?.map(By::Text).map(step)),
        "get_by_label" => steps.extend(text()?.map(By::Label).map(step)),
        "get_by_placeholder" => steps.extend(text()?.map(By::Placeholder).map(step)),
        "get_by_alt_text" => steps.extend(text()?.map(By::AltText).map(step)),
        call @ ("get_by_test_id" | "get_by_id") => {
            let id = Words::of(&link.required("test_id")?, true, None)?;
            steps.push(step(By::TestId { id, in_pages: call == "get_by_id" }));
        }
        "locator" => steps.extend(match link.args.get("selector") {
            Some(Value::String(text)) => without_css(text)?.0,
            _ => match inner(link, "selector")? {
                // Its index counts within each of the outer matches, as the halves of a pair do.
                it if it.0.iter().any(|step| step.index.is_some()) && !steps.is_empty() => {
                    vec![step(By::Both(it.clone(), it))]
                }
                it => it.0,
            },
        }),
        call @ ("or_" | "and_") => {
            let (one, other) = (Selector(std::mem::take(steps)), inner(link, "locator")?);
            steps.push(step(if call == "or_" { By::Either(one, other) } else { By::Both(one, other) }));
        }
        _ => {}
    }
    steps.last_mut().map_or(Ok(()), |last| narrow(last, link))
}

fn narrow(step: &mut Step, link: &Link) -> Result<()> {
    let filters = if step.index.is_some() { &mut step.checks } else { &mut step.filters };
    let not = |filter| Filter::Not(Box::new(filter));
    let has = |name: &str| link.args.contains_key(name).then(|| inner(link, name).map(Filter::Has)).transpose();
    filters.extend(link.words("has_text")?.map(Filter::HasText));
    filters.extend(link.words("has_not_text")?.map(Filter::HasText).map(not));
    filters.extend(has("has")?.into_iter().chain(has("has_not")?.map(not)));
    if link.get("visible")? == Some(false) || link.is_on("include_hidden")? {
        let message = "an app does not describe what it hides, so no locator matches that";
        return Err(Error::new(Code::ActionNotSupported, message, "Assert `to_be_hidden`."));
    }
    let index: i32 = match link.call.as_str() {
        "near" => return link.required("text").map(|words| filters.push(Filter::Near(words))),
        "nth" => link.required("index")?,
        "first" => 0,
        "last" => -1,
        _ => return Ok(()),
    };
    match step.index {
        None => {
            (step.index, step.counts_back) = (Some(index.unsigned_abs() as usize + usize::from(index >= 0)), index < 0)
        }
        Some(_) if matches!(index, 0 | -1) => {}
        Some(_) => {
            return Err(Error::invalid(format!("one element has no `nth`({index})"), "Take out the first index."));
        }
    }
    Ok(())
}

impl Link {
    /// Its argument `role`, as a tree spells it.
    pub fn role(&self) -> Result<String> {
        let role = self.required::<String>("role")?.to_lowercase();
        let role = if role == "image" { "img".into() } else { role };
        if ["generic", "none", "presentation", "rowgroup"].contains(&role.as_str()) {
            let message = format!("browsers leave most elements with the role {role} out of their trees");
            return Err(Error::new(Code::ActionNotSupported, message, "Locate what is in them, or what they are in."));
        }
        let known = || Role::ALL.iter().map(|it| it.name()).chain(ARIA_ROLES.iter().copied());
        if known().all(|it| it != role) {
            let hint = did_you_mean(&role, known()) + "`aria_snapshot` shows the roles that an app has.";
            return Err(Error::invalid(format!("{} is not a role", quote_short(&role, 40)), hint));
        }
        Ok(role)
    }
}

fn by_role(link: &Link) -> Result<Step> {
    let mut step = step(By::Role { role: link.role()?, name: link.words("name")?, level: link.get("level")? });
    for state in [State::Checked, State::Disabled, State::Expanded, State::Pressed, State::Selected] {
        step.filters.extend(link.get(&json_name(state))?.map(|is_wanted| Filter::State(state, is_wanted)));
    }
    Ok(step)
}

/// Read as a selector of ours, `#title` or `h1` is a name that nothing has, and so is always hidden.
fn without_css(text: &str) -> Result<Selector> {
    const TAGS: &str = "A BODY BUTTON DIV FORM H1 H2 H3 H4 H5 H6 IMG INPUT LI OL P SELECT SPAN TABLE TD TH TR UL";
    let selector = Selector::parse(text)
        .map_err(|error| Error { suggestion: format!("{NO_CSS} {}", error.suggestion), ..error })?;
    let may_be_css = |name: &String| {
        let is_bare = !text.contains(&crate::text::quote(name)) && Role::parse(name).is_none();
        let is_tag = TAGS.split(' ').any(|tag| tag == name);
        is_bare && (is_tag || name.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_punctuation()))
    };
    // In CSS, that is the name under which a form sends a field.
    let is_attribute = |it: &Filter| matches!(it, Filter::Field(Field::Name, Test::Equals(_)));
    match selector.0.iter().flat_map(|step| &step.name).any(may_be_css) || selector.has_filter(&is_attribute) {
        true => Err(Error::invalid(format!("{} looks like CSS or XPath", quote_short(text, 120)), NO_CSS)),
        false => Ok(selector),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{Result, selector::Target};

    fn compiled(links: serde_json::Value) -> Result<String> {
        Target::parse(&links.to_string()).map(|it| it.to_string())
    }

    #[test]
    fn css_and_xpath_are_refused_with_what_to_write() {
        let locator = |selector: &str| compiled(json!([{"call": "locator", "selector": selector}]));
        for css in [
            "#title",
            ".card",
            "h1",
            "H1",
            "div > span",
            "ul li",
            "//button",
            "(//a)[1]",
            "xpath=//a",
            "css=a",
            "text=Save",
            "*",
            "button.primary",
            "input[type=text]",
            "[data-testid=x]",
            r#"[name="q"]"#,
            r#"a:has-text("x")"#,
            "button >> nth=0",
        ] {
            assert!(locator(css).unwrap_err().suggestion.contains("get_by_role"), "{css}");
        }
        for ours in ["Save", "Save As...", r##""#general""##, r#"button "ok""#, r#"[id="title"]"#, "main > link"] {
            locator(ours).unwrap();
        }
    }

    #[test]
    fn a_filter_after_an_index_is_asked_of_that_one() {
        let filter = json!({"call": "filter", "has_not_text": "x"});
        let links =
            json!([{"call": "get_by_role", "role": "row"}, filter, {"call": "last"}, filter, {"call": "first"}]);
        assert_eq!(compiled(links).unwrap(), r#"role(row)[not [has text("x")]][-1][not [has text("x")]]"#);
    }

    #[test]
    fn what_has_no_meaning_here_says_why() {
        for (link, why) in [
            (json!({"call": "get_by_role", "role": "buton"}), "Did you mean"),
            (json!({"call": "get_by_role", "role": "button", "include_hidden": true}), "hides"),
            (json!({"call": "get_by_role", "role": "button", "nmae": "x"}), "no option"),
            (json!({"call": "get_by_text", "text": {"pattern": "a(?=b)"}}), "look-around"),
            (json!({"call": "get_by_text", "text": 3}), "no text"),
            (json!({"call": "get_by_text"}), "needs"),
            (json!({"call": "get_by_title", "text": "x"}), "a desktop has no"),
            (json!({"call": "nth", "index": 1}), "steps"),
        ] {
            let error = compiled(json!([link])).unwrap_err();
            assert!(format!("{} {}", error.message, error.suggestion).contains(why), "{error}");
        }
    }
}
