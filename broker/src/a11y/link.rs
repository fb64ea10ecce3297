//! A D-Bus connection on which hundreds of calls can be in flight.
//!
//! zbus shows every reply to every pending call, which is quadratic; this hands each to its own.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    num::NonZeroU32,
    rc::Rc,
};

use futures_util::StreamExt;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{sync::oneshot, task::JoinHandle};
use zbus::{
    Connection, Message, MessageStream,
    message::Type as Kind,
    zvariant::{DynamicType, Type},
};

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
        let reader = tokio::task::spawn_local(async move {
            while let Some(Ok(message)) = messages.next().await {
                if message.message_type() == Kind::Signal {
                    on_signal(&message);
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

    pub async fn direct(address: &str) -> Option<Self> {
        // The address comes from an app, and D-Bus has kinds that run a program or reach a host.
        let builder =
            zbus::connection::Builder::address(Some(address).filter(|it| it.starts_with("unix:path="))?).ok()?;
        Some(Self::new(builder.p2p().build().await.ok()?, |_| ()))
    }

    pub fn is_open(&self) -> bool {
        !self.pending.is_closed.get()
    }

    /// `None` for any error: to a reader of trees they all mean "that is not there".
    pub async fn call<R: DeserializeOwned + Type>(
        &self,
        method: Method<'_>,
        body: &(impl Serialize + DynamicType),
    ) -> Option<R> {
        let mut builder = Message::method_call(method.path, method.name).ok()?.interface(method.interface).ok()?;
        if let Some(peer) = method.peer {
            builder = builder.destination(peer).ok()?;
        }
        let message = builder.build(body).ok().filter(|_| self.is_open())?;
        let (reply, replied) = oneshot::channel();
        self.pending.calls.borrow_mut().insert(message.primary_header().serial_num(), reply);
        self.connection.send(&message).await.ok()?;
        replied.await.ok().filter(|reply| reply.message_type() == Kind::MethodReturn)?.body().deserialize().ok()
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.reader.abort();
    }
}
