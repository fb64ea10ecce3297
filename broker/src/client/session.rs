//! The methods that are about the session and its apps, and what the fixtures ask when a test ends.

use std::{
    collections::BTreeMap,
    env,
    path::{self, PathBuf},
};

use aquarium_protocols::{Error, Result};
use serde_json::{Value, json};

use super::{
    Calling,
    methods::{merged, object},
    place::Place,
};
use crate::session::environment;

const SHOWN_OUTPUT_LINES: usize = 30;

fn items(mut answer: Value, key: &str) -> Vec<Value> {
    if let Value::Array(items) = answer[key].take() { items } else { Vec::new() }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Calling<'_> {
    pub(super) async fn of_session(&self, place: &Place) -> Result<Value> {
        let link = self.link();
        Ok(match &*link.call {
            "start" => self.start().await?,
            "tool" => self.tool(&link.required::<String>("name")?, self.given("arguments")).await?,
            "open" => {
                let variables = link.get::<BTreeMap<String, Value>>("env")?.unwrap_or_default();
                let written = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
                let given = variables.iter().filter(|(_, value)| !value.is_null());
                let env: Vec<String> = given.map(|(name, value)| format!("{name}={}", written(value))).collect();
                let [command, cwd, restart] = ["command", "cwd", "restart"].map(|name| self.given(name));
                let opened =
                    self.timed("open", json!({"command": command, "env": env, "cwd": cwd, "restart": restart})).await?;
                object("App", [json!({"call": "app", "pid": opened["pid"]})])
            }
            "choose_file" => {
                let paths = link.required::<Vec<PathBuf>>("paths")?;
                let paths: Vec<PathBuf> = paths.into_iter().map(|it| path::absolute(&it).unwrap_or(it)).collect();
                self.timed("choose-file", json!({"paths": paths})).await.map(|_| Value::Null)?
            }
            "set_default_timeout" => {
                self.timeout_ms()?;
                self.client.options.borrow_mut().timeout = link.get("timeout")?;
                Value::Null
            }
            "apps" => self.apps().await?.into(),
            "output" => {
                let apps = self.apps().await?;
                apps.iter()
                    .filter(|app| app["pid"] == json!(place.pid))
                    .map(|app| text(&app["output"]))
                    .collect::<String>()
                    .into()
            }
            "problems" => self.problems().await?.into(),
            "faults" => {
                let problems = self.problems().await?;
                let faults = problems.iter().filter(|line| line["problem"] != "warning");
                let lines: String =
                    faults.map(|line| format!("  {}: {}\n", text(&line["problem"]), text(&line["text"]))).collect();
                let hint = "If that is meant to happen, call desktop.problems() after it.";
                (!lines.is_empty()).then(|| format!("An app went wrong:\n{lines}{hint}")).into()
            }
            "how_things_stand" => self.how_things_stand().await,
            call => {
                return Err(Error::invalid(
                    format!("`{call}` is a locator's"),
                    "Start with `get_by_role` or the like.",
                ));
            }
        })
    }

    async fn start(&self) -> Result<Value> {
        let (client, link) = (self.client, self.link());
        client.options.borrow_mut().language = link.get("language")?.unwrap_or_default();
        client.options.borrow_mut().has_ids_in_pages = self.given("test_id_attribute") == "id";
        client.origin.borrow_mut().name = link.get("name")?.unwrap_or_default();
        let mut args = link.args.clone();
        args.retain(|name, _| !["language", "name", "test_id_attribute"].contains(&name.as_str()));
        let status = self.tool("start", merged(client.start.clone().into(), args.into())).await?;
        client.trace.replace(status["trace"].as_str().map(PathBuf::from));
        let own = env::vars_os().filter(|(name, _)| !environment::leads_to_the_host(name));
        let own: Value =
            own.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())).collect();
        Ok(json!({"home": status["home"], "trace": status["trace"], "env": merged(own, status["env"].clone())}))
    }

    async fn apps(&self) -> Result<Vec<Value>> {
        Ok(items(self.tool("apps", json!({})).await?, "apps"))
    }

    async fn problems(&self) -> Result<Vec<Value>> {
        let (client, mut lines) = (self.client, Vec::new());
        loop {
            let log = self.tool("logs", json!({"level": "problems", "cursor": client.problems_cursor.get()})).await?;
            client.problems_cursor.set(log["cursor"].as_u64().unwrap_or(0));
            let has_more = log["more"] != 0;
            lines.extend(items(log, "lines"));
            if !has_more {
                lines.retain(|line| client.failed_to_open.borrow().iter().all(|pid| line["pid"] != *pid));
                return Ok(lines);
            }
        }
    }

    /// Titles, each with its text.
    async fn how_things_stand(&self) -> Value {
        let mut sections = Vec::new();
        for app in self.apps().await.unwrap_or_default() {
            let lines: Vec<&str> = text(&app["output"]).trim().lines().collect();
            let command: Vec<&str> = app["command"].as_array().into_iter().flatten().map(text).collect();
            let shown = lines[lines.len().saturating_sub(SHOWN_OUTPUT_LINES)..].join("\n");
            sections.extend((!shown.is_empty()).then(|| (format!("Output of {}", command.join(" ")), shown)));
        }
        let tree =
            self.aria_snapshot(json!({})).await.unwrap_or_else(|error| format!("It cannot be read: {}", error.message));
        sections.push(("Tree of the focused window".into(), tree));
        json!(sections)
    }
}
