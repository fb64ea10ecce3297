//! A stand-in for the person's desktop: a headless sway, a session bus, mako and gnome-keyring.

use std::{
    fs,
    io::Write,
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
};

use super::{Helper, PROGRAM, World};

pub const SETTINGS: &str = "home/.config/glib-2.0/settings/keyfile";

pub struct Sway {
    _process: Helper,
    socket: String,
}

impl Sway {
    pub fn start(world: &World) -> Self {
        let config = "no_focus [app_id=\"aquarium\"]\nxwayland disable\nswaybg_command -\nexec echo \"up $SWAYSOCK\"\n";
        let (config, mut sway) = (world.write("run/sway.conf", config), world.command("setpriv"));
        if rustix::process::getuid().is_root() {
            // sway refuses to run as root.
            fs::set_permissions(world.path(""), fs::Permissions::from_mode(0o711)).unwrap();
            std::os::unix::fs::chown(world.path("run"), Some(65534), None).unwrap();
            sway.args(["--reuid=65534", "--regid=65534", "--clear-groups"]);
        }
        let backend = [("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman"), ("WLR_LIBINPUT_NO_DEVICES", "1")];
        let process = Helper::start(sway.args(["sway", "-c", &config]).envs(backend).current_dir("/"));
        let socket = process.line_with("up ")[3..].to_owned();
        // Firefox refuses to run as root with another user's runtime directory.
        std::os::unix::fs::chown(world.path("run"), Some(rustix::process::getuid().as_raw()), None).unwrap();
        Self { socket, _process: process }
    }

    pub fn command(&self, world: &World, program: &str) -> Command {
        let mut command = world.command(program);
        command.envs([("SWAYSOCK", &*self.socket), ("WAYLAND_DISPLAY", "wayland-1")]);
        command
    }

    /// A line for each thing that happens to a window from now on.
    pub fn events(&self, world: &World) -> Helper {
        let events = Helper::start(self.command(world, "swaymsg").args(["-rmt", "subscribe", r#"["window", "tick"]"#]));
        events.line_with("first");
        events
    }
}

pub struct Services {
    address: String,
    processes: Vec<Helper>,
}

impl Services {
    /// At the usual place, where Aquarium has to find it with no variable.
    pub fn bus(world: &World) -> Self {
        let address = format!("unix:path={}", world.path("run/bus"));
        let policy = r#"<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>"#;
        let config = world.write(
            "bus.conf",
            &format!("<busconfig><type>session</type><listen>{address}</listen>{policy}</busconfig>"),
        );
        let bus =
            Helper::start(world.command("dbus-daemon").args(["--nofork", "--print-address", "--config-file", &config]));
        bus.line_with("unix:");
        Self { address, processes: vec![bus] }
    }

    fn start(mut self, world: &World, command: &mut Command, name: &str) -> Self {
        self.processes.insert(0, Helper::start(command.env("DBUS_SESSION_BUS_ADDRESS", &self.address)));
        let mut wait = world.command("gdbus");
        assert!(
            wait.args(["wait", "--address", &self.address, "--timeout", "30", name]).status().unwrap().success(),
            "{name}"
        );
        self
    }

    /// With the real launcher of the accessibility bus, whose settings are in the world's home.
    pub fn with_accessibility(self, world: &World, is_on: bool) -> Self {
        let keys = format!("[org/gnome/desktop/interface]\ntoolkit-accessibility={is_on}\n");
        world.write(SETTINGS, &keys);
        let launcher = ["/usr/libexec", "/usr/lib"].map(|dir| format!("{dir}/at-spi-bus-launcher"));
        let mut launcher = world.command(launcher.iter().find(|path| fs::exists(path).unwrap()).unwrap());
        self.start(world, launcher.arg("--launch-immediately").env("GSETTINGS_BACKEND", "keyfile"), "org.a11y.Bus")
    }

    /// A portal that answers with a picture of one colour.
    pub fn with_screenshot_portal(self, world: &World) -> Self {
        let mut portal = world.command("/usr/bin/python3");
        self.start(
            world,
            portal.arg(super::in_repo("tests/apps/screenshot_portal.py")),
            "org.freedesktop.portal.Desktop",
        )
    }

    pub fn with_keyring(self, world: &World) -> Self {
        let mut keyring = world.command("gnome-keyring-daemon");
        keyring
            .args(["--foreground", "--unlock", "--components=secrets"])
            .stdin(fs::File::open(world.write("phrase", "open")).unwrap());
        self.start(world, &mut keyring, "org.freedesktop.secrets")
    }

    pub fn with_mako(self, world: &World, sway: &Sway) -> Self {
        self.start(world, &mut sway.command(world, "mako"), "org.freedesktop.Notifications")
    }

    pub fn ask_mako(&self, world: &World, method: &str, arguments: &[&str]) -> String {
        let mut call = world.command("gdbus");
        call.args([
            "call",
            "--address",
            &self.address,
            "-d",
            "org.freedesktop.Notifications",
            "-o",
            "/fr/emersion/Mako",
            "-m",
        ]);
        let ended = call.arg(format!("fr.emersion.Mako.{method}")).args(arguments).output().unwrap();
        assert!(ended.status.success(), "{ended:?}");
        String::from_utf8(ended.stdout).unwrap()
    }

    /// A line for each message on the bus from now on.
    pub fn monitor(&self, world: &World) -> Helper {
        let monitor = Helper::start(world.command("dbus-monitor").args(["--address", &self.address]));
        monitor.line_with("NameLost");
        monitor
    }
}

pub fn add_credential(world: &World, secret: &str, arguments: &[&str]) {
    let mut add = world
        .command(PROGRAM)
        .args(["cred", "add"])
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    writeln!(add.stdin.take().unwrap(), "{secret}").unwrap();
    assert!(add.wait().unwrap().success());
}
