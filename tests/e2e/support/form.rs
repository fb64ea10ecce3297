//! The same form in each toolkit. Its own log is what the tests believe.

use std::{
    fs,
    sync::mpsc::{Receiver, channel},
};

use serde_json::{Value, json};

use super::{Agent, PATIENCE, World, in_repo, site};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kit {
    Gtk3,
    Gtk4,
    Qt,
    Chromium,
    Firefox,
    /// Not the form, but a window that logs raw input.
    Probe,
    /// Two buttons that change places at the worst moment.
    Shifty,
}

pub const X11: &[&str] = &["GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb"];

pub const QUIET_CHROMIUM: &[&str] = &[
    "chromium",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
];

const QUIET_FIREFOX: &str = r#"user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("signon.rememberSignons", false);
"#;

pub fn quiet_firefox(world: &World, url: &str) -> Vec<String> {
    world.write("firefox/user.js", QUIET_FIREFOX);
    ["firefox-esr", "--offline", "--profile", &world.path("firefox"), url].map(Into::into).into()
}

pub struct Form {
    pub window: Value,
    log_file: String,
    /// A page's log comes by HTTP, a moment after the event.
    posts: Option<Receiver<String>>,
    posted: String,
}

impl Form {
    pub fn open(world: &World, agent: &mut Agent, kit: Kit, env: &[&str]) -> Self {
        let log_file =
            (0..).map(|number| format!("form-{number}.log")).find(|name| !fs::exists(world.path(name)).unwrap());
        let log_file = world.write(&log_file.unwrap(), "");
        let script =
            |name: &str| vec!["/usr/bin/python3".to_owned(), in_repo("tests/apps").join(name).display().to_string()];
        let (url, posts) = if matches!(kit, Kit::Chromium | Kit::Firefox) { serve_page() } else { Default::default() };
        let command = match kit {
            Kit::Gtk3 => script("gtk3_form.py"),
            Kit::Gtk4 => script("gtk4_form.py"),
            Kit::Qt => script("qt_form.py"),
            Kit::Probe => script("probe.py"),
            Kit::Shifty => script("shifty.py"),
            Kit::Chromium => QUIET_CHROMIUM.iter().copied().chain([&*url]).map(Into::into).collect(),
            Kit::Firefox => quiet_firefox(world, &url),
        };
        let env = [env, &[&format!("FORM_LOG={log_file}")]].concat().join("\n");
        let opened = agent
            .ok("open_app", json!({"command": command, "env": env.lines().collect::<Vec<_>>(), "timeout_ms": 50_000}));
        let mut form = Self { window: opened["window"].clone(), log_file, posts, posted: String::new() };
        if form.posts.is_some() {
            form.got("loaded", true);
        }
        form
    }

    pub fn all(&mut self, event: &str) -> Vec<Value> {
        self.posted.extend(self.posts.iter().flat_map(Receiver::try_iter));
        let log = fs::read_to_string(&self.log_file).unwrap_or_default() + &self.posted;
        let entries = log.lines().filter_map(|line| serde_json::from_str::<(String, Value)>(line).ok());
        entries.filter(|(name, _)| name == event).map(|(_, value)| value).collect()
    }

    /// A native form is not waited for: the call that returned has promised that it has the input.
    #[track_caller]
    pub fn got(&mut self, event: &str, value: impl Into<Value>) {
        let value = value.into();
        while self.all(event).last() != Some(&value) {
            let post = self.posts.as_ref().and_then(|posts| posts.recv_timeout(PATIENCE / 4).ok());
            let post = post.unwrap_or_else(|| {
                panic!("{event} should be {value:.200}, and is {:.300}", json!(self.all(event).last()).to_string())
            });
            self.posted += &post;
        }
    }

    pub fn pid(&self) -> u64 {
        self.window["pid"].as_u64().unwrap()
    }
}

pub fn serve_page() -> (String, Option<Receiver<String>>) {
    let (sender, posts) = channel();
    let origin = site::serve(move |request| {
        let _ = sender.send(request.body);
        site::page(if request.path == "/" { include_str!("../../apps/form.html") } else { "" })
    });
    (origin + "/", Some(posts))
}
