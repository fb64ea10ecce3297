//! A D-Bus connection on which hundreds of calls can be in flight.
//!
//! zbus shows every reply to every pending call, which is quadratic; this hands each to its own.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    num::NonZeroU32,
    rc::Rc,
};

use aquarium_engine::ports::{Fault, Reply};
use futures_util::StreamExt;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{sync::oneshot, task::JoinHandle};
use zbus::{
    Connection, Message, MessageStream,
    message::Type as Kind,
    zvariant::{DynamicType, Type},
};

use crate::base::bus;

/// The D-Bus errors that mean that there is no such object, or that it has no such part.
const MISSING: &[&str] = &[
    ".UnknownObject",
    ".UnknownInterface",
    ".UnknownMethod",
    ".UnknownProperty",
    ".ServiceUnknown",
    ".InvalidArgs",
    ".NotSupported",
];

#[derive(Default)]
struct Pending {
    calls: RefCell<HashMap<NonZeroU32, oneshot::Sender<Message>>>,
    is_closed: Cell<bool>,
}

pub struct Link {
    connection: Connection,
    pending: Rc<Pending>,
    reader: JoinHandle<()>,
}

/// A method of an object. `peer` is left out on a direct connection.
pub struct Method<'a> {
    pub peer: Option<&'a str>,
    pub path: &'a str,
    pub interface: &'a str,
    pub name: &'a str,
}

impl Link {
    pub fn new(connection: Connection, on_signal: impl Fn(&Message) + 'static) -> Self {
        let pending = Rc::new(Pending::default());
        let (mut messages, waiting) = (MessageStream::from(&connection), pending.clone());
        let answering = connection.clone();
        let reader = tokio::task::spawn_local(async move {
            while let Some(Ok(message)) = messages.next().await {
                if message.message_type() == Kind::Signal {
                    on_signal(&message);
                } else if message.message_type() == Kind::MethodCall {
                    if let Ok(answer) = super::plugs::answer_as_socket(&message.header()) {
                        let _ = answering.send(&answer).await;
                    }
                } else if let Some(call) =
                    message.header().reply_serial().and_then(|it| waiting.calls.borrow_mut().remove(&it))
                {
                    let _ = call.send(message);
                }
            }
            waiting.is_closed.set(true);
            waiting.calls.borrow_mut().clear();
        });
        Self { connection, pending, reader }
    }

    /// Connects straight to an app. The address comes from the app, so it is followed only to a socket file.
    pub async fn direct(address: &str) -> Option<Self> {
        bus::socket_at(address)?;
        Some(Self::new(bus::builder(address).ok()?.p2p().build().await.ok()?, |_| ()))
    }

    pub fn is_open(&self) -> bool {
        !self.pending.is_closed.get()
    }

    pub async fn call<R: DeserializeOwned + Type>(
        &self,
        method: Method<'_>,
        body: &(impl Serialize + DynamicType),
    ) -> Reply<R> {
        let closed = || Fault::Failed("the app's accessibility connection has closed".into());
        let message = method.message(body).map_err(|cause| Fault::Failed(cause.to_string()))?;
        if !self.is_open() {
            return Err(closed());
        }
        let (reply, replied) = oneshot::channel();
        self.pending.calls.borrow_mut().insert(message.primary_header().serial_num(), reply);
        self.connection.send(&message).await.map_err(|_| closed())?;
        let reply = replied.await.map_err(|_| closed())?;
        match reply.header().error_name() {
            // An answer of another type is how some apps say that they have none.
            None => reply.body().deserialize().map_err(|_| Fault::Missing),
            Some(name) if MISSING.iter().any(|kind| name.ends_with(kind)) => Err(Fault::Missing),
            Some(name) => Err(Fault::Failed(format!("the app answered {} with {name}", method.name))),
        }
    }
}

impl Method<'_> {
    fn message(&self, body: &(impl Serialize + DynamicType)) -> zbus::Result<Message> {
        let builder = Message::method_call(self.path, self.name)?.interface(self.interface)?;
        match self.peer {
            Some(peer) => builder.destination(peer)?.build(body),
            None => builder.build(body),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.reader.abort();
    }
}
