//! Trees that a window embeds. A socket in the window's tree holds a plug, which is the top of the other.

use aquarium_elements::raw::{Coordinates, Flags};
use aquarium_engine::ports::Reply;
use aquarium_protocols::{Point, Rect};
use zbus::{Message, message::Header};

use super::{link::Method, object::Object, optional};

const STAND_IN_PATH: &str = "/org/aquarium/socket";

impl Object {
    /// The plug that an object holds. GTK 3's socket has no flags, and lists no children though it has one.
    pub async fn plug(&self, flags: Flags) -> Reply<Option<Self>> {
        if !flags.is_empty() || self.child_count().await? != 1 || !self.children().await?.is_empty() {
            return Ok(None);
        }
        match optional(self.child(0).await)? {
            Some(plug) if plug.peer() == self.peer() => plug.take_out_of_socket().await.map(Some),
            plug => Ok(plug),
        }
    }

    /// Where a plug's view is. A socket gives the place of the widget around it, which may be larger. A plug moves as
    /// its page scrolls, but its two kinds of position always differ by the corner of the view.
    pub async fn extents_of_view(&self, plug: &Self, coordinates: Coordinates) -> Reply<Option<Rect>> {
        if plug.peer() == self.peer() {
            return self.extents(coordinates).await;
        }
        let (outer, inner) = tokio::try_join!(plug.extents(Coordinates::Screen), plug.extents(Coordinates::Window))?;
        Ok(outer.zip(inner).map(|(outer, inner)| outer.moved_by(Point::default().minus(inner.origin()))))
    }

    /// Asked where one of its objects is, a plug asks its socket over the bus and blocks. If both are in one process, as
    /// in Flutter, that freezes it for 25 s. So we become its socket, and answer at once.
    async fn take_out_of_socket(self) -> Reply<Self> {
        let method =
            Method { peer: Some(self.peer()), path: self.path(), interface: "org.a11y.atspi.Socket", name: "Embedded" };
        self.app.bus.call::<()>(method, &STAND_IN_PATH).await?;
        Ok(self.in_own_plug())
    }
}

/// What a plug is told. Its objects then count from the corner of its view.
pub(super) fn answer_as_socket(call: &Header<'_>) -> zbus::Result<Message> {
    match call.member().filter(|_| call.path().is_some_and(|it| it.as_str() == STAND_IN_PATH)).map(|it| it.as_str()) {
        Some("GetExtents") => Message::method_return(call)?.build(&((0, 0, 0, 0),)),
        _ => Message::error(call, "org.freedesktop.DBus.Error.UnknownMethod")?.build(&()),
    }
}
