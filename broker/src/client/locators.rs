//! Which tools each method of a locator calls.

use aquarium_protocols::{Code, Error, Result, locator::Link};
use serde_json::{Value, json};

use super::{
    Calling,
    methods::{merged, object},
    place::Place,
};

/// A tree in the form of the stored baselines.
fn outline(element: &Value, depth: usize, lines: &mut String) {
    let quoted = |key: &str| {
        let text = element[key].as_str().filter(|it| !it.is_empty())?;
        Some(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")))
    };
    let list = |key: &str| element[key].as_array().into_iter().flatten();
    let states = list("states").flat_map(Value::as_str).filter(|it| !["focused", "offscreen"].contains(it));
    let words =
        [element["role"].as_str().map(String::from), quoted("name"), quoted("value").map(|it| format!("= {it}"))];
    let words: Vec<String> = words.into_iter().flatten().chain(states.map(|it| format!("[{it}]"))).collect();
    *lines += &format!("{}- {}\n", "  ".repeat(depth), words.join(" "));
    list("children").for_each(|child| outline(child, depth + 1, lines));
}

impl Calling<'_> {
    pub(super) async fn aria_snapshot(&self, at: Value) -> Result<String> {
        let args = json!({"root": at["target"], "window": at["window"], "source": at["source"], "max_nodes": 100_000});
        let (mut lines, mut answer) = (String::new(), self.timed("snapshot", args).await?);
        loop {
            if answer["tree"].is_object() {
                outline(&answer["tree"], 0, &mut lines);
            }
            if answer["cursor"].is_null() {
                let reason = answer["reason"].as_str().filter(|_| answer["complete"] != true);
                return Ok(lines + &reason.map(|it| format!("# incomplete: {it}\n")).unwrap_or_default());
            }
            answer = self.tool("snapshot", json!({"cursor": answer["cursor"]})).await?;
        }
    }

    pub(super) async fn of_locator(&self, place: &Place) -> Result<Value> {
        let (link, at) = (self.link(), self.at(place)?);
        let act = async |tool: &str, args: Value| self.timed(tool, merged(at.clone(), args)).await;
        let set = async |kind: &str, value: Value| {
            act("set", json!({"kind": kind, "value": value, "secret": self.given("secret")})).await
        };
        let perform = async |action: &str| act("perform", json!({"action": action})).await;
        let click = |count: Value| json!({"button": self.given("button"), "count": count, "modifiers": self.given("modifiers")});
        match &*link.call {
            "click" => act("click", click(self.given("click_count"))).await?,
            "dblclick" => act("click", click(2.into())).await?,
            "hover" => act("hover", json!({})).await?,
            "fill" => set("field", link.required::<String>("value")?.into()).await?,
            "clear" => set("field", "".into()).await?,
            "check" | "uncheck" => set("checkbox", (link.call == "check").into()).await?,
            "set_checked" => set("checkbox", link.required::<bool>("checked")?.into()).await?,
            "select_option" => set("choice", self.label_of_option()?.into()).await?,
            "focus" => perform("focus").await?,
            "scroll_into_view_if_needed" => perform("scroll_to").await?,
            "press" => {
                perform("focus").await?;
                self.press().await?
            }
            "press_sequentially" => {
                act("type", json!({"text": self.given("text"), "secret": self.given("secret")})).await?
            }
            "select_text" => {
                let text = if link.args.contains_key("text") {
                    self.given("text")
                } else {
                    self.ask("input_value", at.clone()).await?
                };
                act("select-text", json!({"text": text})).await?
            }
            "drag_to" => {
                let to = Place::of(&link.required::<Vec<Link>>("target")?)?;
                // The tool looks for a destination in every window.
                let to = match to.windows() {
                    None if to.is_in_pixels == place.is_in_pixels => json!(to.target()?),
                    _ => {
                        let found = self.timed("locate", merged(self.at(&to)?, json!({"call": "element"}))).await?;
                        found["value"]["ref"].clone()
                    }
                };
                act("drag", json!({"to_target": to})).await?
            }
            "wait_for" => match link.get::<String>("state")?.as_deref() {
                None | Some("visible" | "attached") => self.ask("to_be_visible", at).await?,
                Some("hidden") => self.ask("to_be_hidden", at).await?,
                Some(state) => {
                    let message = format!("an app does not tell what is {state} from what is hidden");
                    return Err(Error::new(Code::ActionNotSupported, message, "Wait for \"hidden\" or \"visible\"."));
                }
            },
            "all" => {
                let count = self.ask("count", at).await?.as_u64().unwrap_or(0);
                let own = self.request.on.iter().map(|it| json!(it));
                let nth = |index| object("Locator", own.clone().chain([json!({"call": "nth", "index": index})]));
                return Ok((0..count).map(nth).collect());
            }
            call => return self.ask(call, at).await,
        };
        Ok(Value::Null)
    }

    /// JavaScript gives it as `{ label }`.
    fn label_of_option(&self) -> Result<String> {
        let value = self.given("value");
        let label =
            [&self.given("label"), &value["label"], &value].into_iter().find_map(|it| it.as_str().map(String::from));
        label.ok_or_else(|| {
            Error::new(Code::ActionNotSupported, "one option is chosen at a time, by its label", "Give `label`.")
        })
    }
}
