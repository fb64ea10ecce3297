//! Running a script in a page, as its console would.

use std::time::Duration;

use aquarium_protocols::{Code, Error, Result, text::prefix};
use serde_json::{Value, json};

use super::Page;

const GROUP: &str = "aquarium";
const MAX_JSON_CHARS: usize = 1 << 20;

/// Runs in the page. As JSON, since the protocol's own copy loses dates, elements and maps.
const TO_JSON: &str = "function (most) {
    const plain = (_, it) =>
        typeof it === 'bigint' || typeof it === 'function' || it instanceof Error || it instanceof RegExp ? String(it)
        : typeof it === 'number' && !isFinite(it) ? String(it)
        : typeof it === 'string' ? it.toWellFormed()
        : it instanceof Node ? it.outerHTML ?? it.textContent
        : it instanceof Map || it instanceof Set || it instanceof NodeList || it instanceof HTMLCollection ? [...it]
        : it;
    return (JSON.stringify(this, plain) ?? 'null').slice(0, most + 1);
}";

fn thrown(reply: &Value) -> Option<String> {
    let details = reply.get("exceptionDetails")?;
    let exception = &details["exception"];
    let said =
        [&exception["description"], &exception["value"], &details["text"]].into_iter().find(|it| !it.is_null())?;
    Some(prefix(&said.as_str().map_or_else(|| said.to_string(), String::from), 4000).into())
}

/// The value, and whether that is all of it.
pub async fn evaluate(page: &Page<'_>, code: &str, longest: Duration) -> Result<(Value, bool)> {
    let _release = scopeguard::guard((), |()| {
        _ = page.cdp.post(Some(&page.id), "Runtime.releaseObjectGroup", json!({"objectGroup": GROUP}))
    });
    let run = async |code: &str| {
        let how = json!({"expression": code, "replMode": true, "awaitPromise": true, "userGesture": true, "objectGroup": GROUP, "timeout": longest.as_millis() as u64});
        page.call("Runtime.evaluate", how).await
    };
    let mut reply = run(code).await?;
    if thrown(&reply).is_some_and(|text| text.starts_with("SyntaxError: Illegal return")) {
        reply = run(&format!("(async () => {{\n{code}\n}})()")).await?;
    }
    // In a console's mode, only a top-level `await` is awaited.
    if reply["result"]["subtype"] == "promise" && thrown(&reply).is_none() {
        reply = page.call("Runtime.awaitPromise", json!({"promiseObjectId": reply["result"]["objectId"]})).await?;
    }
    if let Some(exception) = thrown(&reply) {
        return Err(Error::new(Code::ActionFailed, format!("the script threw {exception}"), "Mend the script.")
            .with("exception", exception));
    }
    let result = &reply["result"];
    let described = || result.get("unserializableValue").or(result.get("description")).cloned().unwrap_or_default();
    if result["objectId"].is_null() {
        return Ok(match result.get("value") {
            Some(Value::String(text)) => (prefix(text, MAX_JSON_CHARS).into(), text.len() <= MAX_JSON_CHARS),
            value => (value.cloned().unwrap_or_else(described), true),
        });
    }
    let how = json!({"objectId": result["objectId"], "functionDeclaration": TO_JSON, "arguments": [{"value": MAX_JSON_CHARS}]});
    let copied = page.call("Runtime.callFunctionOn", how).await?;
    Ok(match copied["result"]["value"].as_str() {
        Some(json) if thrown(&copied).is_none() => {
            serde_json::from_str(json).map_or_else(|_| (json.into(), false), |value| (value, true))
        }
        // It refers to itself.
        _ => (described(), false),
    })
}
