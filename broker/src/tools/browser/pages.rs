//! The browser's tabs, and the dialogs that would block them.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use aquarium_protocols::{Result, text::prefix, tools::browser::Dialog};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Page, cdp::Cdp};

const MAX_REPORTED_DIALOGS: usize = 10;
/// A tab that is stuck must not keep us from the others.
const ASKING_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Pages {
    /// Oldest first, each with the dialog that is open in it.
    tabs: RefCell<Vec<(String, Option<Dialog>)>>,
    /// While there is none, a dialog is left for the person and the element tools.
    calls: Cell<usize>,
    closed: RefCell<Vec<Dialog>>,
}

impl Pages {
    pub fn follow(&self, cdp: &Cdp, event: &Value) {
        let (params, mut tabs) = (&event["params"], self.tabs.borrow_mut());
        let text = |key: &str| params[key].as_str().unwrap_or_default();
        let dialog = match event["method"].as_str().unwrap_or_default() {
            "Target.attachedToTarget" => {
                cdp.post(Some(text("sessionId")), "Page.enable", json!({}));
                cdp.post(Some(text("sessionId")), "Page.setLifecycleEventsEnabled", json!({"enabled": true}));
                return tabs.push((text("sessionId").into(), None));
            }
            "Target.detachedFromTarget" => return tabs.retain(|(id, _)| id != text("sessionId")),
            // Nobody has agreed to what a page asks, but leaving it is what the call is for.
            "Page.javascriptDialogOpening" => Some(Dialog {
                kind: text("type").into(),
                message: prefix(text("message"), 500).into(),
                accepted: matches!(text("type"), "alert" | "beforeunload"),
            }),
            "Page.javascriptDialogClosed" => None,
            _ => return,
        };
        if let Some((_, open)) = tabs.iter_mut().find(|(id, _)| event["sessionId"] == **id) {
            *open = dialog;
        }
        drop(tabs);
        if self.calls.get() > 0 {
            self.close_dialogs(cdp);
        }
    }

    fn close_dialogs(&self, cdp: &Cdp) {
        for (id, dialog) in self.tabs.borrow_mut().iter_mut().filter_map(|(id, open)| Some((&*id, open.take()?))) {
            cdp.post(Some(id), "Page.handleJavaScriptDialog", json!({"accept": dialog.accepted}));
            let mut closed = self.closed.borrow_mut();
            if closed.len() < MAX_REPORTED_DIALOGS {
                closed.push(dialog);
            }
        }
    }

    /// Until the result is dropped, dialogs are closed as they come.
    pub fn keep_clear(&self, cdp: &Cdp) -> impl Sized {
        self.calls.update(|count| count + 1);
        self.close_dialogs(cdp);
        scopeguard::guard((), |()| self.calls.update(|count| count - 1))
    }

    pub fn open_dialog(&self) -> Option<Dialog> {
        self.tabs.borrow().iter().find_map(|(_, open)| open.clone())
    }

    pub fn take_closed(&self) -> Vec<Dialog> {
        self.closed.take()
    }

    /// The tab that the person sees.
    pub async fn current<'a>(&self, cdp: &'a Cdp) -> Result<Page<'a>> {
        let mut events = cdp.events();
        while self.tabs.borrow().is_empty() {
            if events.recv().await.is_ok_and(|event| event.is_null()) {
                return Err(super::cdp::gone());
            }
        }
        let pages: Vec<Page<'_>> = self.tabs.borrow().iter().map(|(id, _)| Page { cdp, id: id.clone() }).collect();
        let rank = async |page: &Page<'_>| {
            let asking =
                page.call("Runtime.evaluate", json!({"expression": "1 + 2 * !document.hidden + document.hasFocus()"}));
            // One that is too busy to say is more likely in front than one that says it is hidden.
            timeout(ASKING_TIMEOUT, asking).await.map_or(Some(2), |answer| answer.ok()?["result"]["value"].as_u64())
        };
        let ranks = if pages.len() > 1 { join_all(pages.iter().map(rank)).await } else { vec![None] };
        pages.into_iter().zip(ranks).max_by_key(|(_, rank)| *rank).map(|(page, _)| page).ok_or_else(super::cdp::gone)
    }
}
