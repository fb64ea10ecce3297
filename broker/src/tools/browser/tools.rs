//! `browser_open`, `browser_eval` and `browser_screenshot`.

use std::time::Duration;

use aquarium_compositor::Pixels;
use aquarium_elements::Reach;
use aquarium_engine::{Delivered, actions, time::Stage};
use aquarium_protocols::{
    Code, Delivery, Error, Rect, Result,
    text::{quote, quote_short},
    tools::browser::{BrowserState, Dialog, Eval, Evaluated, Loaded, Open, PagePicture, Screenshot},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Page, Running, eval::evaluate};
use crate::{
    base::{
        address::WebAddress,
        picture::encode::{EncodeOptions, encode},
        secrets,
    },
    tools::{Context, Done},
};

const STUCK_AFTER: Duration = Duration::from_secs(2);
const MAX_PAGE_SIDE: f64 = 16_000.0;
const MAX_PAGE_PIXELS: f64 = 24e6;

/// It ends after the deadline, so that the browser's own limit on a script comes first, and frees the page.
async fn within<T>(context: &Context<'_>, what: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = || {
        let message = format!("{what} did not end within {} ms", context.actor.budget().timeout().as_millis());
        Error::new(Code::Timeout, message, "Give a longer timeout_ms. If the page is stuck, browser_open leaves it.")
    };
    match context.actor.budget().limit(Stage::WrapUp, work).await {
        // That is how it says that it has cut a script off.
        Some(Err(_)) if context.actor.budget().has_passed(Stage::Deadline) => Err(late()),
        outcome => outcome.unwrap_or_else(|| Err(late())),
    }
}

/// Runs `work` on the current tab, as one piece of input.
async fn act<T>(
    context: &Context<'_>,
    description: String,
    work: impl AsyncFnOnce(&Running) -> Result<T>,
) -> Result<(T, BrowserState, Delivered)> {
    let (browser, actor) = (&context.session.browser, context.actor);
    let window = match browser.running() {
        Some(running) => running.window(context).await?,
        None => super::find(context).map(|_| None)?,
    };
    let working = async {
        let running = browser.start_unless_running(context).await?;
        let _clear = running.pages.keep_clear(&running.cdp);
        let outcome = work(&running).await?;
        let _ = actor.reaction().settle(running.window(context).await?.as_ref()).await;
        let state = BrowserState { dialogs: running.pages.take_closed(), window: running.window(context).await? };
        Ok((outcome, state))
    };
    let ((outcome, state), delivered) =
        actions::outside::deliver(actor, description, None, window.as_ref(), working).await?;
    Ok((outcome, state, delivered))
}

fn dialog_lines(state: &BrowserState) -> Vec<String> {
    let line = |dialog: &Dialog| {
        let how = if dialog.accepted { "accepted" } else { "cancelled" };
        format!("{how} the page's {}: {}", dialog.kind, quote(&dialog.message))
    };
    state.dialogs.iter().map(line).collect()
}

async fn load(page: &Page<'_>, url: &str) -> Result<Value> {
    // A page that is stuck in a loop would never let go of its tab.
    if timeout(STUCK_AFTER, page.call("Runtime.evaluate", json!({"expression": "0"}))).await.is_err() {
        page.cdp.post(Some(&page.id), "Runtime.terminateExecution", json!({}));
    }
    // A new tab has the focus in its address bar, and would keep it there.
    page.cdp.call(Some(&page.id), "Page.bringToFront", json!({})).await?;
    let mut events = page.cdp.events();
    let begun = page.cdp.call(Some(&page.id), "Page.navigate", json!({"url": url})).await?;
    if let Some(fault) =
        begun["errorText"].as_str().filter(|it| !["", "net::ERR_HTTP_RESPONSE_CODE_FAILURE"].contains(it))
    {
        let hint = if begun["isDownload"] == true { "It is a download, and not a page." } else { "Check the address." };
        return Err(Error::new(Code::ActionFailed, format!("the page did not load: {fault}"), hint)
            .after(Delivery::DeliveredUnverified));
    }
    // A move within the page has no loader. A page that sends us on before it has loaded is followed.
    let (mut has_begun, mut has_loaded) = (false, begun["loaderId"].is_null());
    while !has_loaded {
        let event = page.next_event(&mut events).await?;
        if event["method"] == "Page.lifecycleEvent" && event["params"]["frameId"] == begun["frameId"] {
            has_begun |= event["params"]["loaderId"] == begun["loaderId"];
            has_loaded = has_begun && event["params"]["name"] == "load";
        }
    }
    let facts = "({url: location.href.slice(0, 2000), title: document.title, \
        status: performance.getEntriesByType('navigation')[0]?.responseStatus || null})";
    let ask = async || page.call("Runtime.evaluate", json!({"expression": facts, "returnByValue": true})).await;
    // It may be going somewhere else just now.
    let mut reply = match ask().await {
        Ok(reply) => reply,
        Err(_) => ask().await?,
    };
    Ok(Some(reply["result"]["value"].take()).filter(Value::is_object).unwrap_or(json!({"url": url})))
}

pub async fn open(context: &Context<'_>, args: &Open) -> Result<Done<Loaded>> {
    // The rest of an address can hold a secret, so the log has its origin alone.
    let place = WebAddress::parse(&args.url).map_or("a local page".into(), |address| address.origin());
    let opening = async |running: &Running| {
        let loading = async { load(&running.pages.current(&running.cdp).await?, args.url.trim()).await };
        let facts = within(context, "loading", loading).await?;
        if let Some(window) = running.window(context).await? {
            let actor = context.actor;
            if !window.focused {
                actor.aside(actions::window::raise(actor, &window)).await?;
            }
            let _ = actor.trees().ready(&window, Reach::InView).await;
        }
        Ok(facts)
    };
    let (facts, browser, delivered) = act(context, format!("open {place} in the browser"), opening).await?;
    let [url, title] = ["url", "title"].map(|key| facts[key].as_str().map(String::from));
    // The page has told its address after its load event.
    let delivered = delivered.compared(true, url.is_some());
    let (url, status) = (url.unwrap_or_default(), facts["status"].as_u64());
    let failure = status.filter(|status| *status >= 400).map(|status| format!(", with status {status}"));
    let quoted_title = quote_short(title.as_deref().unwrap_or_default(), 200);
    let text = format!("loaded {quoted_title} from {}{}", quote_short(&url, 200), failure.unwrap_or_default());
    let lines = dialog_lines(&browser);
    Ok(Done::new(Loaded { url, title, status, browser }, text).with_lines(lines).delivered(delivered))
}

/// A page can also return one as a number or a key, and then the value goes as masked text.
fn without_secrets(mut value: Value) -> Value {
    secrets::mask_value(&mut value);
    let plain = value.to_string();
    let masked = secrets::masked(&plain);
    if masked == plain { value } else { masked.into() }
}

pub async fn eval(context: &Context<'_>, args: &Eval) -> Result<Done<Evaluated>> {
    let running_it = async |running: &Running| {
        let timeout = context.actor.budget().timeout();
        let work = async { evaluate(&running.pages.current(&running.cdp).await?, &args.code, timeout).await };
        match within(context, "the script", work).await {
            Err(error) if error.details.contains_key("exception") => Err(error.after(Delivery::DeliveredUnverified)),
            outcome => outcome,
        }
    };
    let ((value, complete), browser, delivered) =
        act(context, "run a script in the browser".into(), running_it).await?;
    let value = without_secrets(value);
    let text =
        format!("{value}{}", if complete { "" } else { "\n(incomplete: the value is too long, or refers to itself)" });
    let lines = dialog_lines(&browser);
    Ok(Done::new(Evaluated { value, complete, browser }, text).with_lines(lines).delivered(delivered))
}

/// The picture in base64, and whether it shows all that was asked for.
async fn capture(page: &Page<'_>, is_full_page: bool, scale: f64) -> Result<(Value, bool)> {
    let (mut how, mut is_whole) = (json!({"optimizeForSpeed": true, "captureBeyondViewport": is_full_page}), true);
    if is_full_page {
        let metrics = page.call("Page.getLayoutMetrics", json!({})).await?;
        let [wide, high] =
            ["width", "height"].map(|side| metrics["cssContentSize"][side].as_f64().unwrap_or(1.0).max(1.0));
        let width = wide.min(MAX_PAGE_SIDE / scale);
        let height = high.min(MAX_PAGE_SIDE / scale).min(MAX_PAGE_PIXELS / width / scale / scale).floor();
        (how["clip"], is_whole) = (
            json!({"x": 0, "y": 0, "width": width, "height": height, "scale": 1}),
            width == wide && height + 1.0 > high,
        );
    }
    Ok((page.call("Page.captureScreenshot", how).await?["data"].take(), is_whole))
}

pub async fn screenshot(context: &Context<'_>, args: &Screenshot) -> Result<Done<PagePicture>> {
    let absent = || Error::new(Code::AppNotFound, "the browser is not open", "Open a page with browser_open.");
    let running = context.session.browser.running().ok_or_else(absent)?;
    // Looking answers nothing for the agent, so a dialog stays, and ends the call instead.
    let mut events = running.cdp.events();
    let blocked = async {
        loop {
            if let Some(dialog) = running.pages.open_dialog() {
                let message = format!("the page is blocked by its {}: {}", dialog.kind, quote(&dialog.message));
                return Err(Error::new(
                    Code::NotActionable,
                    message,
                    "Answer it with agent_click, or look with agent_screenshot.",
                ));
            }
            let _ = events.recv().await;
        }
    };
    let taking = async {
        capture(&running.pages.current(&running.cdp).await?, args.full_page, context.session.spec.scale).await
    };
    let (data, is_whole) = tokio::select! {
        biased;
        blocked = blocked => blocked,
        taken = within(context, "the screenshot", taking) => taken,
    }?;
    let options = EncodeOptions { format: None, max_width: None, must_fit_client: context.caller.fit_pictures };
    let fitting = tokio::task::spawn_blocking(move || {
        let png = STANDARD.decode(data.as_str().unwrap_or_default()).map_err(Error::internal)?;
        let picture = image::load_from_memory(&png).map_err(Error::internal)?.into_rgba8();
        let mut pixels = Pixels {
            area: Rect::new(0, 0, picture.width() as i32, picture.height() as i32),
            bytes: picture.into_raw(),
        };
        for pixel in pixels.bytes.as_chunks_mut::<4>().0 {
            pixel.swap(0, 2);
        }
        encode(&pixels, options)
    });
    let encoded = fitting.await.map_err(Error::internal)??;
    let (width, height, cut) = (encoded.width, encoded.height, if is_whole { "" } else { ", cut short" });
    let text = format!("the page, {width}x{height}{cut}; its pixels are not the screen's x and y");
    Ok(Done::new(PagePicture { width, height, complete: is_whole }, text).with_picture(Some(encoded.picture)))
}
