//! What one of the clients' reads or assertions sees of the elements that it is about.

use aquarium_elements::{Found, Gap, locate, states, text, untold, words};
use aquarium_engine::Look;
use aquarium_protocols::{
    Code, Error, Rect, Result,
    element::State,
    error::json_name,
    locator::{Link, Words},
    role::Role,
    text::prefix,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::element::no_such_state;

#[derive(Default)]
pub(super) struct Seen {
    /// What a read returns, or what an assertion compares.
    pub value: Value,
    pub holds: bool,
}

/// `Err` is why it is not known.
type Known<T> = Result<Result<T, &'static str>>;

impl Seen {
    pub fn value(value: impl Serialize) -> Self {
        Self { value: json!(value), holds: true }
    }

    pub fn shown(&self) -> String {
        self.value["state"].as_str().map_or_else(|| prefix(&self.value.to_string(), 2000).into(), String::from)
    }

    /// A read gives the truth itself.
    fn state(link: &Link, holds: bool, [yes, no]: [&str; 2]) -> Self {
        let state = json!({"state": if holds { yes } else { no }});
        Self { value: if link.call.starts_with("is_") { holds.into() } else { state }, holds }
    }
}

fn untold(node: &Found, what: &str, hint: &str) -> Error {
    Error::new(Code::ActionNotSupported, format!("{} {what}", node.label()), hint)
}

pub(super) fn presence(link: &Link, node: Option<&Found>) -> Result<Seen> {
    let node = node.filter(|it| locate::is_visible(it));
    Ok(match &*link.call {
        "is_visible" | "to_be_visible" => Seen::state(link, node.is_some(), ["visible", "hidden"]),
        "to_be_in_viewport" => {
            let share = node.and_then(|it| Some(it.visible?.area() as f64 / it.bounds?.area() as f64)).unwrap_or(0.0);
            let holds = share > 0.0 && share >= link.get("ratio")?.unwrap_or(0.0);
            Seen { value: json!({"state": format!("{:.0}% in view", share * 100.0)}), holds }
        }
        _ => Seen::state(link, node.is_none(), ["hidden", "visible"]),
    })
}

/// An element with all that is in it, and its text as it is laid out.
struct Read {
    node: Found,
    text: String,
}

impl Read {
    async fn of(look: &Look<'_>, node: &Found, is_value: bool, must_be_all: bool) -> Known<Self> {
        if node.is(State::Password) {
            return Err(untold(node, "holds a password, which is never read", "Check what the app does with it."));
        }
        if !is_value && must_be_all && untold::hides_its_words(node) {
            return Err(untold(
                node,
                "has a role whose words a browser leaves out",
                "Ask for its name, or use `pixels`.",
            ));
        }
        let (node, gap) = look.elements().with_all_inside(node.clone()).await?;
        let whole = look.elements().whole_text(&node).await?;
        let of_page = locate::inner_text(&node).filter(|_| !is_value);
        let untold = text::untold_in(&node).filter(|_| must_be_all && of_page.is_none());
        let doubt = whole.doubt.filter(|it| *it != Gap::OnlyPixels.reason()).or(gap.map(Gap::reason)).or(untold);
        Ok(doubt.map_or(Ok(Self { node, text: of_page.unwrap_or(whole.text) }), Err))
    }

    fn fits(&self, link: &Link, expected: &Value) -> Known<bool> {
        let words = Words::of(expected, link.call == "to_have_text", link.get("ignore_case")?)?;
        Ok(match locate::tag_of(&self.node).is_some() && !link.is_on("use_inner_text")? {
            true if untold::may_be_restyled(&self.node, &self.text, &words) => Err(untold::RESTYLED),
            true => Ok(locate::has_text(&self.node, &words)),
            false => Ok(words::fit(&words, &self.text)),
        })
    }
}

pub(super) async fn of_all(look: &Look<'_>, link: &Link, found: &[Found]) -> Known<Seen> {
    if link.call.ends_with("count") {
        let holds = link.call == "count" || link.required::<usize>("count")? == found.len();
        return Ok(Ok(Seen { value: found.len().into(), holds }));
    }
    let mut reads = Vec::new();
    for node in found {
        match Read::of(look, node, false, true).await? {
            Ok(read) => reads.push(read),
            Err(doubt) => return Ok(Err(doubt)),
        }
    }
    // Each text is to fit a later element than the one before. With as many of both, that is one for one.
    let expected: Vec<Value> = link.get("expected")?.unwrap_or_default();
    let mut fitted = 0;
    for read in &reads {
        match expected.get(fitted).map_or(Ok(Ok(false)), |next| read.fits(link, next))? {
            Ok(fits) => fitted += usize::from(fits),
            Err(doubt) => return Ok(Err(doubt)),
        }
    }
    let holds = fitted == expected.len() && (link.call != "to_have_text" || reads.len() == fitted);
    Ok(Ok(Seen { value: reads.into_iter().map(|it| it.text).collect(), holds }))
}

/// From the corner of its page's view, or else of its window, in the pixels that the app counts.
fn bounding_box(look: &Look<'_>, node: &Found) -> Known<Seen> {
    let Some(Rect { x, y, width, height }) = node.bounds else {
        return Ok(if locate::is_visible(node) {
            Err("the app does not tell where it is")
        } else {
            Ok(Seen::value(()))
        });
    };
    let (outer, scale) =
        (node.page().and_then(|it| it.visible).unwrap_or(node.window().bounds), look.desktop().screen().scale);
    let [x, y, width, height] =
        [x - outer.x, y - outer.y, width, height].map(|it| (f64::from(it) / scale).round() as i32);
    Ok(Ok(Seen::value(Rect { x, y, width, height })))
}

pub(super) async fn of_one(look: &Look<'_>, link: &Link, node: &Found, wanted: Option<bool>) -> Known<Seen> {
    if matches!(&*link.call, "is_enabled" | "is_disabled" | "to_be_enabled" | "to_be_disabled")
        && let Some(doubt) = look.witness().doubt_about_enabled(node).await
    {
        return Ok(Err(doubt));
    }
    let in_state = |state: State, is_wanted: bool, words| match states::applies_to(node, state) {
        true => Ok(Seen::state(link, states::holds(node, state, is_wanted), words)),
        false => Err(no_such_state(node, &json_name(state))),
    };
    let compared = |name: &str, actual: &str| -> Result<Seen> {
        let expected = Words::of(&link.required(name)?, true, link.get("ignore_case")?)?;
        Ok(Seen { value: actual.into(), holds: words::fit(&expected, actual) })
    };
    Ok(Ok(match link.call.trim_start_matches("is_").trim_start_matches("to_be_") {
        "element" => Seen::value(look.refs().show(node)),
        "bounding_box" => return bounding_box(look, node),
        "checked" => in_state(State::Checked, true, ["checked", "not checked"])?,
        "enabled" => in_state(State::Disabled, false, ["enabled", "disabled"])?,
        "disabled" => in_state(State::Disabled, true, ["disabled", "enabled"])?,
        "focused" if node.is_from_pixels() => return Err(no_such_state(node, "focused")),
        "focused" => Seen::state(link, states::holds(node, State::Focused, true), ["focused", "not focused"]),
        "editable" if !text::holds_a_value(node) && !node.role.is_checkable() && !node.is_editable() => {
            return Err(no_such_state(node, "editable"));
        }
        "editable" => {
            Seen::state(link, !node.is(State::Disabled) && !node.is(State::Readonly), ["editable", "not editable"])
        }
        "to_have_accessible_name" => compared("name", locate::name_of(node))?,
        "to_have_accessible_description" => compared("description", &node.details.description)?,
        "to_have_id" => compared("id", &node.details.id)?,
        "to_have_role" => Seen { value: locate::role_of(node).into(), holds: locate::has_role(node, &link.role()?) },
        _ => return of_text(look, link, node, wanted != Some(true)).await,
    }))
}

async fn of_text(look: &Look<'_>, link: &Link, node: &Found, must_be_all: bool) -> Known<Seen> {
    let (call, is_field) = (&*link.call, text::holds_a_value(node));
    let is_value = call.ends_with("value") || (is_field && call == "to_be_empty");
    let html_value = locate::html_value(node).filter(|_| is_value);
    match (locate::tag_of(node), is_value) {
        (Some("input"), true) if html_value.is_some() => {}
        (Some("input"), true) if !is_field && node.value.is_none() => {
            return Err(untold(node, "does not tell its value", "Check what the app does with it."));
        }
        (Some("select"), true) => {
            let hint = "Assert on the text of `get_by_role` for an option, with `selected`.";
            return Err(untold(node, "tells the label of its option, and not the value", hint));
        }
        (Some(_), true) if !is_field && node.value.is_none() => {
            return Err(untold(node, "is no field", "Ask for its text."));
        }
        (Some("input" | "textarea"), false) => {
            return Err(untold(node, "has no text but its value", "Ask for its value."));
        }
        _ => {}
    }
    let read = match Read::of(look, node, is_value, must_be_all).await? {
        Ok(read) => Read { text: html_value.unwrap_or(read.text), ..read },
        Err(doubt) => return Ok(Err(doubt)),
    };
    let holds = match call {
        "to_be_empty" => {
            if is_field {
                read.text.is_empty()
            } else {
                read.text.trim().is_empty()
            }
        }
        "to_have_value" => {
            let expected = Words::of(&link.required("value")?, true, None)?;
            if node.role == Role::Textbox {
                words::pass_exactly(&expected.test, &read.text)
            } else {
                words::fit(&expected, &read.text)
            }
        }
        "to_have_text" | "to_contain_text" => match read.fits(link, &link.required("expected")?)? {
            Ok(fits) => fits,
            Err(doubt) => return Ok(Err(doubt)),
        },
        "inner_text" | "input_value" => true,
        _ => return Err(Error::invalid(format!("`{call}` is no read or assertion of a locator"), "Use its own tool.")),
    };
    Ok(Ok(Seen { value: read.text.into(), holds }))
}
