//! The DevTools protocol over a pair of pipes: JSON messages, each ended by NUL.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    io,
    os::fd::OwnedFd,
    rc::Rc,
};

use aquarium_protocols::{Code, Error, Result};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::unix::pipe,
    sync::{broadcast, mpsc, oneshot},
    task::spawn_local,
};

/// Above the largest screenshot.
const MAX_MESSAGE_BYTES: u64 = 128 << 20;

pub struct Cdp {
    outgoing: mpsc::UnboundedSender<Value>,
    last_id: Cell<u64>,
    /// `None` once the browser has gone.
    waiting: RefCell<Option<HashMap<u64, oneshot::Sender<Value>>>>,
    events: broadcast::Sender<Rc<Value>>,
}

pub fn gone() -> Error {
    Error::new(Code::ActionFailed, "the browser has closed", "browser_open starts it again.")
}

impl Cdp {
    /// Also returns the browser's ends, which it expects as its descriptors 3 and 4.
    pub fn new(on_event: impl Fn(&Self, &Value) + 'static) -> io::Result<(Rc<Self>, [OwnedFd; 2])> {
        let ((its_input, ours_out), (ours_in, its_output)) = (io::pipe()?, io::pipe()?);
        let mut to_browser = pipe::Sender::from_owned_fd(ours_out.into())?;
        let mut from_browser = BufReader::new(pipe::Receiver::from_owned_fd(ours_in.into())?);
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Value>();
        // A task of its own, so that a cancelled call leaves no half of a message in the pipe.
        spawn_local(async move {
            while let Some(message) = queue.recv().await
                && to_browser.write_all(format!("{message}\0").as_bytes()).await.is_ok()
            {}
        });
        let waiting = RefCell::new(Some(HashMap::new()));
        let cdp = Rc::new(Self { outgoing, last_id: Cell::new(0), waiting, events: broadcast::channel(256).0 });
        let reader = cdp.clone();
        spawn_local(async move {
            let mut bytes = Vec::new();
            while (&mut from_browser).take(MAX_MESSAGE_BYTES).read_until(0, &mut bytes).await.is_ok()
                && bytes.pop() == Some(0)
            {
                let message = read(&std::mem::take(&mut bytes));
                match message["id"].as_u64() {
                    Some(id) => drop(
                        reader.waiting.borrow_mut().as_mut().and_then(|all| all.remove(&id)).map(|it| it.send(message)),
                    ),
                    None => {
                        on_event(&reader, &message);
                        let _ = reader.events.send(Rc::new(message));
                    }
                }
            }
            reader.waiting.take();
            let _ = reader.events.send(Rc::new(Value::Null));
        });
        Ok((cdp, [its_input.into(), its_output.into()]))
    }

    pub fn is_open(&self) -> bool {
        self.waiting.borrow().is_some()
    }

    /// A null among them means that the browser has gone.
    pub fn events(&self) -> broadcast::Receiver<Rc<Value>> {
        self.events.subscribe()
    }

    /// Sends a command whose result is of no interest. `page` is a CDP session.
    pub fn post(&self, page: Option<&str>, method: &str, params: Value) -> u64 {
        self.last_id.update(|id| id + 1);
        let mut message = json!({"id": self.last_id.get(), "method": method, "params": params});
        if let Some(page) = page {
            message["sessionId"] = page.into();
        }
        let _ = self.outgoing.send(message);
        self.last_id.get()
    }

    pub async fn call(&self, page: Option<&str>, method: &str, params: Value) -> Result<Value> {
        let (id, (sender, reply)) = (self.post(page, method, params), oneshot::channel());
        self.waiting.borrow_mut().as_mut().ok_or_else(gone)?.insert(id, sender);
        let mut reply = reply.await.map_err(|_| gone())?;
        match reply["error"]["message"].as_str() {
            Some(fault) => Err(Error::new(
                Code::ActionFailed,
                format!("the browser says: {fault}"),
                "Look at the page, and try again.",
            )),
            None => Ok(reply["result"].take()),
        }
    }
}

/// JavaScript's strings may hold half of a character, which Rust's cannot.
fn without_lone_surrogates(json: &[u8]) -> Vec<u8> {
    let unit =
        |at: usize| u16::from_str_radix(str::from_utf8(json.get(at..at + 6)?.strip_prefix(br"\u")?).ok()?, 16).ok();
    let (mut mended, mut at) = (json.to_vec(), 0);
    while at < json.len() {
        at += match unit(at) {
            Some(0xd800..=0xdbff) if matches!(unit(at + 6), Some(0xdc00..=0xdfff)) => 12,
            Some(0xd800..=0xdfff) => {
                mended[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            _ => 1 + usize::from(json[at] == b'\\'),
        };
    }
    mended
}

/// A call must end even if its answer cannot be read.
fn read(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).or_else(|_| serde_json::from_slice(&without_lone_surrogates(bytes))).unwrap_or_else(
        |fault| {
            let digits = bytes.strip_prefix(br#"{"id":"#).unwrap_or_default().split(|byte| *byte == b',').next();
            let id = digits.and_then(|digits| serde_json::from_slice::<u64>(digits).ok());
            json!({"id": id, "error": {"message": format!("its answer cannot be read ({fault})")}})
        },
    )
}
