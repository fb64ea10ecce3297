//! The same form in each toolkit. Its own log is what the tests believe.

use std::{
    fs,
    process::Command,
    sync::mpsc::{Receiver, channel},
};

use serde_json::{Value, json};

use super::{Agent, Helper, TEST_TIMEOUT, World, in_repo, node, site};

#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::enum_variant_names, reason = "WebKit is its name")]
pub enum Kit {
    Gtk3,
    Gtk4,
    Qt,
    Chromium,
    Firefox,
    Electron,
    ElectronOnX11,
    /// The 4.1 API in GTK 3, as Tauri has it.
    WebKit2,
    Wx,
    // These need the Debian 13 root.
    Adwaita,
    Gtk2,
    Qt6,
    QtQuick,
    Swing,
    WebKit,
    /// Not the form, but a window that logs raw input.
    Probe,
    /// Two buttons that change places at the worst moment.
    Shifty,
}

impl Kit {
    pub fn is_page(self) -> bool {
        matches!(
            self,
            Self::Chromium | Self::Firefox | Self::Electron | Self::ElectronOnX11 | Self::WebKit | Self::WebKit2
        )
    }
}

pub const BROWSERS: [Kit; 2] = [Kit::Chromium, Kit::Firefox];

/// For a behaviour that is no toolkit's quirk. `./dev test` tries only the first, and `./dev release-check` tries all.
pub fn sample_of<T>(all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    all.into_iter().take(if std::env::var_os("AQUARIUM_TEST_ALL").is_some() { usize::MAX } else { 1 })
}

/// A session of its own, with one scene open.
pub fn open_scene(kit: Kit, scene: &str, flags: &[&str]) -> (World, Agent, Form) {
    eprintln!("{scene} in {kit:?}");
    let world = World::new();
    let mut agent = Agent::start(&world, flags);
    let form = Form::scene(&world, &mut agent, kit, scene);
    (world, agent, form)
}

pub fn start(command: Vec<String>, env: &[&str]) -> (World, Agent, Form) {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let form = Form::run(&world, &mut agent, command, env, None);
    (world, agent, form)
}

/// The variable that gives an app PyPI's Qt.
pub fn newest_qt() -> String {
    format!("PYTHONPATH={}", in_repo("target/pyqt").display())
}

pub const X11: &[&str] = &["GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb"];

pub const QUIET_CHROMIUM: &[&str] = &[
    "chromium",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

pub const QUIET_FIREFOX: &str = r#"user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("signon.rememberSignons", false);
"#;

pub fn quiet_firefox(world: &World, url: &str) -> Vec<String> {
    world.write("firefox/user.js", QUIET_FIREFOX);
    ["firefox-esr", "--offline", "--profile", &world.path("firefox"), url].map(Into::into).into()
}

pub fn script(name: &str) -> Vec<String> {
    vec!["/usr/bin/python3".into(), in_repo("tests/apps").join(name).display().to_string()]
}

pub fn scene_command(kit: Kit, scene: &str) -> Vec<String> {
    if kit == Kit::Qt6 {
        return scene_command(Kit::Qt, &format!("{scene} 6"));
    }
    let mut command = script(&format!("{kit:?}_scenes.py").to_lowercase());
    command.extend(scene.split(' ').map(String::from));
    command
}

pub fn electron() -> std::path::PathBuf {
    std::env::var_os("ELECTRON").map_or(in_repo("target/electron/electron"), Into::into)
}

/// `npm start` in the test's Electron app, which shows the page at `url`.
pub fn npm_start(url: &str, platform: &str) -> Vec<String> {
    let electron = electron();
    let path =
        format!("PATH={}:{}:/usr/bin:/bin", electron.parent().unwrap().display(), node().parent().unwrap().display());
    let (app, platform) =
        (in_repo("tests/apps/electron").display().to_string(), format!("--ozone-platform={platform}"));
    ["env", &path, &format!("FORM_URL={url}"), "npm", "--offline", "--prefix", &app, "start", "--", &platform]
        .map(Into::into)
        .into()
}

pub fn browser(world: &World, kit: Kit, url: &str) -> Vec<String> {
    match kit {
        Kit::Firefox => quiet_firefox(world, url),
        Kit::Electron => npm_start(url, "wayland"),
        Kit::ElectronOnX11 => npm_start(url, "x11"),
        Kit::WebKit2 => [script("webkit_form.py"), vec![url.into(), "3".into()]].concat(),
        Kit::WebKit => [script("webkit_form.py"), vec![url.into()]].concat(),
        _ => QUIET_CHROMIUM.iter().copied().chain([url]).map(Into::into).collect(),
    }
}

fn new_log(world: &World) -> String {
    let name = (0..).map(|number| format!("form-{number}.log")).find(|name| !fs::exists(world.path(name)).unwrap());
    world.write(&name.unwrap(), "")
}

/// A command, and for a page what it posts.
type Launch = (Vec<String>, Option<Receiver<String>>);

pub struct Form {
    pub window: Value,
    log_file: String,
    /// A page's log comes by HTTP, a moment after the event.
    posts: Option<Receiver<String>>,
    posted: String,
}

impl Form {
    pub fn open(world: &World, agent: &mut Agent, kit: Kit, env: &[&str]) -> Self {
        let (command, posts) = Self::command(world, kit);
        Self::run(world, agent, command, env, posts)
    }

    /// On a stand-in for the person's desktop, which `command` leads to.
    pub fn on_host(world: &World, (words, posts): Launch, command: impl Fn(&str) -> Command) -> (Self, Helper) {
        let log_file = new_log(world);
        let process = Helper::start(command(&words[0]).args(&words[1..]).env("FORM_LOG", &log_file));
        let mut form = Self { window: json!({"pid": process.child.id()}), log_file, posts, posted: String::new() };
        if form.posts.is_some() {
            form.got("loaded", true);
        }
        (form, process)
    }

    pub fn command(world: &World, kit: Kit) -> Launch {
        let (url, posts) = if kit.is_page() { serve_page() } else { Default::default() };
        let command = match kit {
            Kit::Gtk3 => script("gtk3_form.py"),
            Kit::Gtk4 => script("gtk4_form.py"),
            Kit::Qt => script("qt_form.py"),
            Kit::Probe => script("probe.py"),
            Kit::Shifty => script("shifty.py"),
            Kit::Gtk2 => script("gtk2_form.py"),
            Kit::Qt6 => [script("qt_form.py"), vec!["6".into()]].concat(),
            Kit::QtQuick => script("qt_quick_form.py"),
            Kit::Swing => vec!["java".into(), in_repo("tests/apps/SwingForm.java").display().to_string()],
            Kit::Adwaita => panic!("it has only scenes"),
            Kit::Wx => script("wx_form.py"),
            Kit::Chromium | Kit::Firefox | Kit::Electron | Kit::ElectronOnX11 | Kit::WebKit | Kit::WebKit2 => {
                browser(world, kit, &url)
            }
        };
        (command, posts)
    }

    /// A small window with one trap: a function of `tests/apps/*_scenes.py` with its arguments, or a file of
    /// `tests/apps/pages`.
    pub fn scene(world: &World, agent: &mut Agent, kit: Kit, scene: &str) -> Self {
        if kit.is_page() {
            let (origin, posts) = serve_page();
            return Self::run(world, agent, browser(world, kit, &format!("{origin}{scene}.html")), &[], posts);
        }
        Self::run(world, agent, scene_command(kit, scene), &[], None)
    }

    pub fn run(
        world: &World,
        agent: &mut Agent,
        command: Vec<String>,
        env: &[&str],
        posts: Option<Receiver<String>>,
    ) -> Self {
        let log_file = new_log(world);
        let env = [env, &[&format!("FORM_LOG={log_file}")]].concat().join("\n");
        let opened = agent.ok("open_app", json!({"command": command, "env": env.lines().collect::<Vec<_>>()}));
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
            let post = self.posts.as_ref().and_then(|posts| posts.recv_timeout(TEST_TIMEOUT).ok());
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
        let name = request.path[1..].split('?').next().unwrap();
        match name {
            "" => return site::page(include_str!("../../apps/form.html")),
            "never" => loop {
                std::thread::park();
            },
            // A real server takes a moment.
            "results.html" => std::thread::sleep(std::time::Duration::from_millis(300)),
            _ if name.starts_with("jquery") => {
                return site::page(&fs::read_to_string(format!("/usr/share/javascript/{name}")).unwrap());
            }
            _ => {}
        }
        site::page(&fs::read_to_string(in_repo("tests/apps/pages").join(name)).unwrap_or_default())
    });
    (origin + "/", Some(posts))
}

/// For the tests in `tests/parity`. The browser shows nothing but the page.
pub fn with_a_page_to_compare(world: World) -> World {
    let page = serve_page().0 + "locators.html";
    let browser = [QUIET_CHROMIUM, &["--kiosk", "--test-type", &page]].concat();
    world.with("BROWSER", &serde_json::json!(browser).to_string()).with("PAGE", &page)
}
