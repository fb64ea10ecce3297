//! Which tools each method calls.

use aquarium_protocols::{
    Code, Error, Result,
    limits::NO_TIMEOUT_MS,
    locator::{Link, methods::Kind},
};
use serde_json::{Value, json};

use super::{Calling, place::Place};

/// Playwright's, in milliseconds.
const ACTION_TIMEOUT: f64 = 30_000.0;
const ASSERTION_TIMEOUT: f64 = 5_000.0;
/// These answer with what is there now. They try again only while that cannot be known.
const AT_ONCE: [&str; 7] = ["all", "all_inner_texts", "count", "is_closed", "is_hidden", "is_visible", "windows"];

pub(super) fn merged(mut all: Value, more: Value) -> Value {
    if let (Some(all), Value::Object(more)) = (all.as_object_mut(), more) {
        all.extend(more);
    }
    all
}

/// A client makes one of its objects of this.
pub(super) fn object(class: &str, chain: impl IntoIterator<Item = Value>) -> Value {
    json!({"$class": class, "chain": chain.into_iter().collect::<Vec<_>>()})
}

impl Calling<'_> {
    pub(super) fn link(&self) -> &Link {
        &self.request.method
    }

    pub(super) fn given(&self, name: &str) -> Value {
        self.link().args.get(name).cloned().unwrap_or_default()
    }

    /// A method that has none of Playwright's names has its tool's default, which grows while it makes progress.
    pub(super) fn timeout_ms(&self) -> Result<Option<u64>> {
        let (link, chosen) = (self.link(), self.client.options.borrow().timeout.or(self.request.runners_timeout));
        let timeout = match &*link.call {
            call if AT_ONCE.contains(&call) => None,
            _ if link.args.contains_key("timeout") => link.get("timeout")?,
            _ if link.method()?.kind == Kind::Assertion => Some(ASSERTION_TIMEOUT),
            "open" | "menu" | "choose_file" | "close" => chosen,
            "how_things_stand" => None,
            _ => chosen.or(Some(ACTION_TIMEOUT)),
        };
        let in_range = |it: f64| match it {
            0.0 => Ok(NO_TIMEOUT_MS),
            0.0.. => Ok((it.ceil() as u64).min(NO_TIMEOUT_MS)),
            _ => Err(Error::invalid(format!("`timeout` is {it}"), "Give milliseconds, or 0 for no limit.")),
        };
        timeout.map(in_range).transpose()
    }

    pub(super) async fn timed(&self, tool: &str, args: Value) -> Result<Value> {
        self.tool(tool, merged(args, json!({"timeout_ms": self.timeout_ms()?}))).await
    }

    /// The arguments that say where.
    pub(super) fn at(&self, place: &Place) -> Result<Value> {
        let (target, source) = (place.target()?, place.is_in_pixels.then_some("pixels"));
        Ok(json!({"target": target, "window": place.windows(), "source": source}))
    }

    /// A read or an assertion.
    pub(super) async fn ask(&self, call: &str, at: Value) -> Result<Value> {
        let mut with = self.link().args.clone();
        with.retain(|name, _| !["timeout", "state"].contains(&name.as_str()));
        let with = (!with.is_empty()).then_some(with);
        Ok(self.timed("locate", merged(at, json!({"call": call, "with": with}))).await?["value"].take())
    }

    pub(super) async fn run(&self) -> Result<Value> {
        let (link, place) = (self.link(), Place::of(&self.request.on)?);
        link.method()?;
        match &*link.call {
            "screenshot" => {
                let args = merged(self.at(&place)?, json!({"timeout_ms": self.timeout_ms()?}));
                let taken = self.tool_saving("screenshot", args, link.get("path")?).await?;
                Ok(json!({"$file": taken["path"]}))
            }
            "aria_snapshot" => self.aria_snapshot(self.at(&place)?).await.map(Value::from),
            _ if place.locator.is_empty() => self.of_windows(&place).await,
            _ => self.of_locator(&place).await,
        }
    }

    async fn close(&self, place: &Place) -> Result<Value> {
        let is_closed = if let Some(window) = &place.window {
            self.timed("window", json!({"window": window, "action": "close"})).await?;
            let asked = json!({"call": "is_closed", "window": window});
            self.tool("locate", asked).await?["value"].take()
        } else {
            self.timed("close", json!({"app": place.pid, "force": self.given("force")})).await?["closed"].take()
        };
        if is_closed == false && !self.link().is_on("run_before_unload")? {
            let hint = "If the app is expected to ask first, give `run_before_unload`, and answer its question.";
            return Err(Error::new(Code::ActionFailed, "it was asked to close, and is still open", hint));
        }
        Ok(Value::Null)
    }

    async fn of_windows(&self, place: &Place) -> Result<Value> {
        let (call, own) = (&*self.link().call, json!({"window": place.windows()}));
        let app = place.pid.map(|pid| json!({"call": "app", "pid": pid}));
        let window =
            |id: Value| object("Window", app.clone().into_iter().chain([json!({"call": "in_window", "id": id})]));
        match call {
            "windows" => {
                return Ok(self.ask(call, own).await?.as_array().into_iter().flatten().cloned().map(window).collect());
            }
            "window" | "first_window" => return self.ask(call, own).await.map(window),
            "title" | "is_closed" | "to_have_title" | "not_to_have_title" => return self.ask(call, own).await,
            "menu" => self.timed("menu", json!({"path": self.given("path"), "window": place.windows()})).await?,
            "bring_to_front" => self.timed("window", merged(own, json!({"action": "focus"}))).await?,
            "close" => self.close(place).await?,
            "press" | "type" => {
                if let Some(window) = place.windows() {
                    self.timed("window", json!({"window": window, "action": "focus"})).await?;
                }
                match call {
                    "press" => self.press().await?,
                    _ => {
                        self.timed("type", json!({"text": self.given("text"), "secret": self.given("secret")})).await?
                    }
                }
            }
            "to_have_output" => self.timed("wait", json!({"output": self.given("text")})).await?,
            "to_have_notification" => self.timed("wait", json!({"notification": self.given("text")})).await?,
            "not_to_have_output" | "not_to_have_notification" => {
                return Err(Error::new(
                    Code::ActionNotSupported,
                    "it may still come",
                    "Read `apps` or `desktop.tools`.",
                ));
            }
            _ => return self.of_session(place).await,
        };
        Ok(Value::Null)
    }

    pub(super) async fn press(&self) -> Result<Value> {
        let key: String = self.link().required("key")?;
        self.timed("key", json!({"keys": if key == " " { "Space" } else { &key }})).await
    }
}
