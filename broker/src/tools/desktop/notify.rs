//! Notifications on the person's desktop, and what they press in them.

use std::{
    collections::HashMap,
    path::PathBuf,
    process::{ExitCode, Stdio},
    time::Duration,
};

use aquarium_protocols::{Code, Error, Result, tools::desktop::Urgency};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    time::timeout,
};
use zbus::{Proxy, proxy::SignalStream, zvariant::Value};

use crate::{
    base::runtime::{NOTIFIER, block_on, print_line},
    host::{bus, program},
};

const NAME: &str = "org.freedesktop.Notifications";
const MEND: &str = "Install and start one, such as mako or dunst.";
/// How long a notification's click still opens its file.
const LONGEST_WAIT: Duration = Duration::from_secs(12 * 3600);

#[derive(Serialize, Deserialize)]
pub struct Note {
    pub summary: String,
    pub body: String,
    pub urgency: Urgency,
    /// Each with its key and its label. It stays until one is pressed.
    pub buttons: Vec<(String, String)>,
}

pub struct Shown {
    pub id: u32,
    daemon: Proxy<'static>,
    signals: SignalStream<'static>,
}

fn absent(cause: zbus::Error) -> Error {
    Error::new(Code::MissingDependency, format!("no notification daemon answers: {cause}"), MEND)
        .with("package", "dunst")
}

impl Note {
    pub async fn show(&self, lasts: Option<Duration>) -> Result<Shown> {
        let connection = bus::connect("notification daemon", MEND).await?;
        let daemon = Proxy::new(&connection, NAME, "/org/freedesktop/Notifications", NAME).await.map_err(absent)?;
        let abilities: Vec<String> = daemon.call("GetCapabilities", &()).await.map_err(absent)?;
        let can = |ability: &str| abilities.iter().any(|it| it == ability);
        if self.buttons.len() > 1 && !can("actions") {
            return Err(Error::new(Code::MissingDependency, "the notification daemon shows no buttons", MEND));
        }
        let escaped = || self.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let body = if can("body-markup") { escaped() } else { self.body.clone() };
        let buttons: Vec<&String> = self.buttons.iter().flat_map(|(key, label)| [key, label]).collect();
        let hints = HashMap::from([("urgency", Value::U8(self.urgency as u8))]);
        let lasts = lasts.map_or(-1, |time| time.as_millis() as i32);
        let signals = daemon.receive_all_signals().await.map_err(absent)?;
        let id = daemon
            .call("Notify", &("Aquarium", 0_u32, "", &self.summary, body, buttons, hints, lasts))
            .await
            .map_err(absent)?;
        Ok(Shown { id, daemon, signals })
    }
}

impl Shown {
    /// The key of the button that was pressed. `Err` says whether the person closed it instead.
    pub async fn pressed(&mut self) -> Result<String, bool> {
        const DISMISSED: u32 = 2;
        while let Some(signal) = self.signals.next().await {
            match (signal.header().member().map(|name| name.as_str()), signal.body()) {
                (Some("ActionInvoked"), body) => match body.deserialize::<(u32, String)>() {
                    Ok((id, key)) if id == self.id => return Ok(key),
                    _ => {}
                },
                (Some("NotificationClosed"), body) => match body.deserialize::<(u32, u32)>() {
                    Ok((id, reason)) if id == self.id => return Err(reason == DISMISSED),
                    _ => {}
                },
                _ => {}
            }
        }
        Err(false)
    }

    pub async fn close(self) {
        let _ = self.daemon.call_noreply("CloseNotification", &self.id).await;
    }
}

/// A note whose click opens something.
#[derive(Serialize, Deserialize)]
pub struct Offer {
    pub note: Note,
    pub opener: PathBuf,
    pub target: String,
    /// If the target is a file, the folder that it must still be a harmless file of when it is clicked.
    pub root: Option<PathBuf>,
}

impl Offer {
    /// The click may come long after the caller has ended, so a process of its own waits for it.
    pub async fn show(&self) -> Result<u32> {
        let mut helper = program::on_the_desktop(program::own(NOTIFIER))?;
        helper.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(false);
        let asking = async {
            let mut helper = helper.spawn().ok()?;
            helper.stdin.take()?.write_all(&serde_json::to_vec(self).ok()?).await.ok()?;
            serde_json::from_str(&BufReader::new(helper.stdout.take()?).lines().next_line().await.ok()??).ok()
        };
        asking.await.unwrap_or_else(|| Err(Error::internal("the process that shows the notification did not start")))
    }

    async fn wait_for_the_click(self) -> Option<()> {
        let shown = self.note.show(None).await;
        print_line(serde_json::json!(shown.as_ref().map(|shown| shown.id)));
        let mut shown = shown.ok()?;
        timeout(LONGEST_WAIT, shown.pressed()).await.ok()?.ok()?;
        shown.close().await;
        self.root.iter().try_for_each(|root| super::check_harmless(root, self.target.as_ref())).ok()?;
        let mut opener = program::at(&self.opener);
        opener.arg(&self.target);
        program::launch(opener).await.ok().map(drop)
    }
}

pub fn run_helper() -> ExitCode {
    let offer = serde_json::from_reader::<_, Offer>(std::io::stdin()).ok();
    offer.and_then(|offer| block_on(offer.wait_for_the_click()).ok()?).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
