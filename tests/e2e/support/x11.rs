//! A stand-in for the person's desktop: Xvfb with a window manager, driven by xdotool.

use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use x11rb::{
    connection::Connection,
    protocol::{
        damage::{self, ConnectionExt as _},
        xproto::{AtomEnum, ChangeWindowAttributesAux, ConnectionExt, EventMask, ImageFormat, MapState},
    },
    rust_connection::RustConnection,
};

use super::{Helper, TEST_TIMEOUT, World};

pub struct Desktop {
    pub world: World,
    connection: RustConnection,
    root: u32,
    _programs: [Helper; 2],
}

impl Desktop {
    pub fn start() -> Self {
        Self::managed_by("openbox")
    }

    pub fn managed_by(manager: &str) -> Self {
        let world = World::new();
        let server =
            Helper::start(world.command("Xvfb").args(["-displayfd", "1", "-noreset", "-screen", "0", "1600x1200x24"]));
        let display = format!(":{}", server.line_with(""));
        let world = world.with("DISPLAY", &display).with("LANG", "C.UTF-8").with("WINIT_X11_SCALE_FACTOR", "1");
        let (connection, screen) = x11rb::connect(Some(&display)).unwrap();
        let root = connection.setup().roots[screen].root;
        let events =
            ChangeWindowAttributesAux::new().event_mask(EventMask::PROPERTY_CHANGE | EventMask::SUBSTRUCTURE_NOTIFY);
        connection.change_window_attributes(root, &events).unwrap();
        connection.damage_query_version(1, 1).unwrap().reply().unwrap();
        connection.damage_create(connection.generate_id().unwrap(), root, damage::ReportLevel::RAW_RECTANGLES).unwrap();
        let config = world
            .write("jwmrc", "<JWM><StartupCommand>echo managing</StartupCommand><FocusModel>click</FocusModel></JWM>");
        let flags: &[&str] =
            if manager == "jwm" { &["-f", &config] } else { &["--sm-disable", "--startup", "echo managing"] };
        let manager = Helper::start(world.command(manager).args(flags));
        manager.line_with("managing");
        Self { world, connection, root, _programs: [manager, server] }
    }

    /// Looks again after each thing that is drawn or changed on the desktop.
    #[track_caller]
    pub fn until<T>(&self, what: &str, mut look: impl FnMut(&Self) -> Option<T>) -> T {
        let began = Instant::now();
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            assert!(began.elapsed() < TEST_TIMEOUT, "never saw {what}");
            if std::iter::from_fn(|| self.connection.poll_for_event().unwrap()).count() == 0 {
                let _ = poll(
                    &mut [PollFd::new(self.connection.stream(), PollFlags::IN)],
                    Some(&Timespec { tv_sec: 1, tv_nsec: 0 }),
                );
            }
        }
    }

    fn property(&self, window: u32, name: &str) -> Option<Vec<u8>> {
        let atom = self.connection.intern_atom(false, name.as_bytes()).ok()?.reply().ok()?.atom;
        Some(self.connection.get_property(false, window, atom, AtomEnum::ANY, 0, 256).ok()?.reply().ok()?.value)
    }

    pub fn find(&self, class: &str) -> Option<u32> {
        let managed = self.property(self.root, "_NET_CLIENT_LIST")?;
        let is_it =
            |window: &u32| self.property(*window, "WM_CLASS").is_some_and(|it| it.starts_with(class.as_bytes()));
        let shows = |window: &u32| {
            self.connection
                .get_window_attributes(*window)
                .unwrap()
                .reply()
                .is_ok_and(|it| it.map_state == MapState::VIEWABLE)
        };
        managed.as_chunks().0.iter().map(|bytes| u32::from_ne_bytes(*bytes)).filter(is_it).find(shows)
    }

    #[track_caller]
    pub fn window(&self, class: &str) -> u32 {
        self.until(class, |desktop| desktop.find(class))
    }

    pub fn focus(&self) -> u32 {
        self.connection.get_input_focus().unwrap().reply().unwrap().focus
    }

    pub fn pointer(&self) -> (i16, i16) {
        self.connection.query_pointer(self.root).unwrap().reply().map(|it| (it.root_x, it.root_y)).unwrap()
    }

    pub fn size(&self, window: u32) -> (i64, i64) {
        self.connection.get_geometry(window).unwrap().reply().map(|it| (it.width.into(), it.height.into())).unwrap()
    }

    pub fn pixel(&self, window: u32, x: i64, y: i64) -> Option<[u8; 3]> {
        let image = self
            .connection
            .get_image(ImageFormat::Z_PIXMAP, window, x as i16, y as i16, 1, 1, !0)
            .ok()?
            .reply()
            .ok()?;
        Some([image.data[2], image.data[1], image.data[0]])
    }

    #[track_caller]
    pub fn xdotool(&self, words: &str) {
        assert!(self.world.command("xdotool").args(words.split(' ')).status().unwrap().success(), "xdotool {words}");
    }
}
