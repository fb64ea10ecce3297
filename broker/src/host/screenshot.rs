//! Pictures of the person's screen.

use std::{collections::HashMap, fs, path::Path};

use aquarium_compositor::Pixels;
use aquarium_protocols::{Code, Error, Point, Rect, Result};
use futures_util::StreamExt;
use zbus::{
    MatchRule, MessageStream,
    message::Type,
    zvariant::{OwnedObjectPath, OwnedValue, Value},
};

use super::{bus, program, x11};
use crate::base::{paths::Runtime, random};

const PORTAL: &str = "org.freedesktop.portal.Desktop";
const INSTALL_PORTAL: &str = "Install xdg-desktop-portal, and the backend for their desktop.";

#[derive(Clone, Copy)]
pub enum Camera {
    /// With the corner of the outputs, in the compositor's own coordinates.
    Screencopy(Point),
    Portal,
    X11,
}

impl Camera {
    pub async fn capture(self) -> Result<Pixels> {
        let file = tempfile::Builder::new().prefix(".screen").suffix(".png").tempfile_in(Runtime::open()?.0);
        let file = file.map_err(|cause| Error::io("make a file for the picture", cause))?;
        match self {
            Self::Screencopy(_) => {
                // At scale 1, its pixels are those in which the window manager places windows.
                let mut grim = program::on_the_desktop(program::command("grim", "grim")?)?;
                program::run(grim.args(["-s", "1", "-l", "0"]).arg(file.path())).await?.or_error("grim")?;
            }
            Self::Portal => ask_portal(file.path()).await?,
            Self::X11 => x11::save_screen(file.path()).await?,
        }
        let corner = if let Self::Screencopy(corner) = self { corner } else { Point::default() };
        tokio::task::spawn_blocking(move || load(file.path(), corner)).await.map_err(Error::internal)?
    }
}

fn load(file: &Path, corner: Point) -> Result<Pixels> {
    let picture = image::open(file).map_err(|cause| Error::io("read the picture of the screen", cause))?.into_rgba8();
    let area = Rect::new(corner.x, corner.y, picture.width() as i32, picture.height() as i32);
    Ok(Pixels { area, bytes: picture.as_chunks().0.iter().flat_map(|[r, g, b, a]| [*b, *g, *r, *a]).collect() })
}

async fn ask_portal(file: &Path) -> Result<()> {
    let session_bus = bus::connect("screenshot portal", INSTALL_PORTAL).await?;
    let asking = async {
        // The response may come before the reply that names its request.
        let rule = MatchRule::builder().msg_type(Type::Signal).interface("org.freedesktop.portal.Request")?.build();
        let mut responses = MessageStream::for_match_rule(rule, &session_bus, None).await?;
        let options = HashMap::from([("handle_token", Value::from(random::tag(8))), ("interactive", false.into())]);
        let (path, interface) = ("/org/freedesktop/portal/desktop", "org.freedesktop.portal.Screenshot");
        let reply = session_bus.call_method(Some(PORTAL), path, Some(interface), "Screenshot", &("", options)).await?;
        let request: OwnedObjectPath = reply.body().deserialize()?;
        while let Some(response) = responses.next().await.transpose()? {
            if response.header().path() == Some(&request) && response.header().sender() == reply.header().sender() {
                return response.body().deserialize::<(u32, HashMap<String, OwnedValue>)>();
            }
        }
        Err(zbus::Error::InvalidReply)
    };
    let (status, mut results) = asking.await.map_err(|cause| {
        Error::new(Code::MissingDependency, format!("the desktop has no screenshot portal: {cause}"), INSTALL_PORTAL)
    })?;
    let uri = results.remove("uri").filter(|_| status == 0).and_then(|uri| String::try_from(uri).ok());
    let saved = uri.and_then(|uri| url::Url::parse(&uri).ok()?.to_file_path().ok()).ok_or_else(|| {
        let hint = "The person may have refused it. Read the app with host_snapshot.";
        Error::new(Code::ActionFailed, "the desktop's portal gave no screenshot", hint)
    })?;
    let copied = fs::copy(&saved, file).map_err(|cause| Error::io("read the portal's screenshot", cause));
    // It would pile up among the person's own pictures.
    let _ = fs::remove_file(saved);
    copied.map(drop)
}
