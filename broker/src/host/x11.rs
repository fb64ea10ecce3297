//! Looks at the person's X11 screen. That takes a process of its own, since the library reads the display's
//! authority from the environment alone.

use std::{path::Path, process::ExitCode};

use aquarium_protocols::{Error, Rect, Result};
use serde::{Deserialize, Serialize};
use x11rb::{
    connection::Connection,
    protocol::xproto::{AtomEnum, ConnectionExt, ImageFormat, MapState, Window, WindowClass},
    rust_connection::RustConnection,
};

use super::program;
use crate::base::runtime::{X11_CLIENT, print_line};

/// A window manager puts a window this deep inside its frame at most.
const MAX_FRAMES: usize = 3;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// A window that shows on the person's screen.
#[derive(Debug, Serialize, Deserialize)]
pub struct Shown {
    pub pid: Option<u32>,
    pub app_id: String,
    pub title: String,
    pub bounds: Option<Rect>,
}

async fn ask_helper(picture: Option<&Path>) -> Result<String> {
    let mut helper = program::on_the_desktop(program::own(X11_CLIENT))?;
    program::run(helper.args(picture)).await?.or_error("looking at the X11 screen")
}

/// With those that no window manager lists, such as notifications.
pub async fn windows() -> Result<Vec<Shown>> {
    serde_json::from_str(&ask_helper(None).await?).map_err(Error::internal)
}

pub async fn save_screen(file: &Path) -> Result<()> {
    ask_helper(Some(file)).await.map(drop)
}

struct Server {
    connection: RustConnection,
    root: Window,
}

impl Server {
    fn property(&self, window: Window, name: &str) -> Outcome<Vec<u8>> {
        let atom = self.connection.intern_atom(false, name.as_bytes())?.reply()?.atom;
        Ok(self.connection.get_property(false, window, atom, AtomEnum::ANY, 0, 1024)?.reply()?.value)
    }

    fn text(&self, window: Window, name: &str) -> Outcome<String> {
        Ok(String::from_utf8_lossy(&self.property(window, name)?).replace('\0', " ").trim().into())
    }

    fn describe(&self, window: Window) -> Outcome<Option<Shown>> {
        let attributes = self.connection.get_window_attributes(window)?.reply()?;
        if attributes.map_state != MapState::VIEWABLE || attributes.class == WindowClass::INPUT_ONLY {
            return Ok(None);
        }
        let size = self.connection.get_geometry(window)?.reply()?;
        let corner = self.connection.translate_coordinates(window, self.root, 0, 0)?.reply()?;
        let title = Some(self.text(window, "_NET_WM_NAME")?).filter(|title| !title.is_empty());
        Ok(Some(Shown {
            pid: self.property(window, "_NET_WM_PID")?.first_chunk().copied().map(u32::from_ne_bytes),
            app_id: self.text(window, "WM_CLASS")?,
            title: title.map_or_else(|| self.text(window, "WM_NAME"), Ok)?,
            bounds: Some(Rect::new(corner.dst_x.into(), corner.dst_y.into(), size.width.into(), size.height.into())),
        }))
    }

    /// A window that closes meanwhile answers with an error, and shows no more.
    fn windows_in(&self, parent: Window, depth: usize) -> Outcome<Vec<Shown>> {
        let mut found = Vec::new();
        for window in self.connection.query_tree(parent)?.reply()?.children {
            match self.describe(window) {
                Ok(Some(shown)) if shown.pid.is_some() || !shown.app_id.is_empty() => found.push(shown),
                Ok(Some(_)) if depth < MAX_FRAMES => {
                    found.extend(self.windows_in(window, depth + 1).unwrap_or_default())
                }
                _ => {}
            }
        }
        Ok(found)
    }

    fn save_screen(&self, file: &Path) -> Outcome<()> {
        let size = self.connection.get_geometry(self.root)?.reply()?;
        let (width, height) = (size.width, size.height);
        let pixels = self.connection.get_image(ImageFormat::Z_PIXMAP, self.root, 0, 0, width, height, !0)?.reply()?;
        if pixels.depth != 24 && pixels.depth != 32 {
            return Err(format!("its depth is {} bits, and only 24 can be read", pixels.depth).into());
        }
        let rgb: Vec<u8> = pixels.data.as_chunks().0.iter().flat_map(|[b, g, r, _]| [*r, *g, *b]).collect();
        Ok(image::save_buffer(file, &rgb, width.into(), height.into(), image::ColorType::Rgb8)?)
    }
}

/// Saves the screen to a file, or else prints the windows that show.
pub fn run_helper(picture: Option<&Path>) -> ExitCode {
    let work = || -> Outcome<()> {
        let (connection, screen) = x11rb::connect(None)?;
        let server = Server { root: connection.setup().roots[screen].root, connection };
        match picture {
            Some(file) => server.save_screen(file)?,
            None => print_line(serde_json::to_string(&server.windows_in(server.root, 0)?)?),
        }
        Ok(())
    };
    work().inspect_err(|cause| eprintln!("{cause}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
