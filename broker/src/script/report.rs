//! A trace as one page that needs nothing else.

use std::collections::BTreeMap;

use aquarium_protocols::{
    error::json_name,
    locator::{Language, links_in},
    tools::Tool,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::export::command_line;
use crate::trace::format::{Origin, SourceLine, Still, Trace, TracedStep};

const PAGE: &str = include_str!("../../../assets/report/page.html");
const STYLE: &str = include_str!("../../../assets/report/style.css");
const SCRIPT: &str = include_str!("../../../assets/report/script.js");

fn step_row(step: &TracedStep) -> Value {
    let mut row = json!(step);
    let mut args = step.portable_args.as_ref().unwrap_or(&step.args).clone();
    for value in args.values_mut() {
        if let Some(Ok(links)) = value.as_str().and_then(links_in) {
            *value = Language::Python.chain(&links).into();
        }
    }
    row["title"] = command_line(step, &args).into();
    row["outcome"] = match (step.error, step.took_ms) {
        (Some(code), _) => json_name(code),
        (None, Some(_)) => "ok".into(),
        (None, None) => "unfinished".into(),
    }
    .into();
    row
}

fn still_row(title: &str, still: &Still) -> Value {
    json!({"title": title, "at_ms": still.at_ms, "after": still.frame, "output": still.output})
}

pub fn html(trace: &Trace) -> String {
    let origin = Origin::kept_in(&trace.dir).unwrap_or_default();
    let stills = trace.stills.iter().map(|still| still_row("The screen", still));
    let stop = trace.stop.iter().map(|still| still_row("The session stops", still));
    // Not every call is a step of the trace, and a batch is several.
    let mut places = origin.steps.as_slice();
    let placed = |step: &TracedStep| {
        let mut row = step_row(step);
        let is_traced = |it: &SourceLine| Tool::named(&it.tool).is_ok_and(|tool| tool.name == step.tool);
        if let Some(at) = places.iter().position(is_traced) {
            row["place"] = places[at].place.as_str().into();
            places = &places[at + 1..];
        }
        row
    };
    let mut rows: Vec<Value> = stills.chain(trace.steps.iter().map(placed)).collect();
    rows.extend(
        origin
            .never_ran
            .iter()
            .map(|it| json!({"title": it.source, "place": it.place, "never_ran": true, "output": []})),
    );
    rows.extend(stop);
    let mut frames = BTreeMap::new();
    for number in
        rows.iter().flat_map(|row| [&row["before"], &row["aim"]["frame"], &row["after"]]).flat_map(Value::as_u64)
    {
        frames.entry(number).or_insert_with(|| trace.frame(number as u32).map(|png| STANDARD.encode(png)));
    }
    let is_whole = trace.stop.is_some() && trace.damaged_lines == 0;
    let data =
        json!({"header": trace.header, "name": origin.name, "is_whole": is_whole, "rows": rows, "frames": frames});
    // With no `<` in it, nothing that an app said can end the element. The script only ever sets text.
    let data = data.to_string().replace('<', "\\u003c");
    PAGE.replace("/* style */", STYLE).replace("/* script */", SCRIPT).replace("\"data goes here\"", &data)
}
