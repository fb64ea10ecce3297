//! The clipboard and the primary selection, shared by Wayland apps, X11 apps and the agent.

use std::{os::fd::OwnedFd, sync::Arc};

use aquarium_protocols::seat::Selection;
use rustix::{
    fs::{OFlags, fcntl_setfl},
    io::Errno,
    pipe::{PipeFlags, pipe_with},
};
use smithay::{
    reexports::calloop::{Interest, Mode, PostAction, generic::Generic},
    wayland::selection::{SelectionTarget, data_device, primary_selection},
};

use crate::Desktop;

pub enum SelectionContent {
    Bytes(Arc<[u8]>),
    /// The app writes it to this pipe.
    Pipe(OwnedFd),
}

/// Who has the data, when it is not a Wayland app.
#[derive(Clone)]
pub enum Holder {
    Agent(Arc<[u8]>),
    X11,
}

#[derive(Default)]
pub(crate) struct Clipboards {
    /// The types on offer, by [`Selection`].
    types: [Vec<String>; 2],
}

pub(crate) fn selection_of(target: SelectionTarget) -> Selection {
    if target == SelectionTarget::Primary { Selection::Primary } else { Selection::Clipboard }
}

pub(crate) fn target_of(selection: Selection) -> SelectionTarget {
    if selection == Selection::Primary { SelectionTarget::Primary } else { SelectionTarget::Clipboard }
}

impl Desktop {
    pub fn selection_types(&self, selection: Selection) -> Vec<String> {
        self.clipboards.types[selection as usize].clone()
    }

    /// `None` if nothing of that type is on offer any more.
    pub fn read_selection(&mut self, selection: Selection, mime: String) -> Option<SelectionContent> {
        if let Some(Holder::Agent(bytes)) = self.holder(selection) {
            return Some(SelectionContent::Bytes(bytes));
        }
        let (reader, writer) = pipe_with(PipeFlags::CLOEXEC).ok()?;
        self.send_selection_to(selection, mime, writer).then_some(SelectionContent::Pipe(reader))
    }

    /// Offers `bytes` under each of `types`. No types clears the selection.
    pub fn set_selection(&mut self, selection: Selection, types: Vec<String>, bytes: Arc<[u8]>) {
        self.offer_to_wayland(selection, types, Holder::Agent(bytes));
        self.offer_to_x11(selection);
    }

    pub(crate) fn note_wayland_selection(&mut self, selection: Selection, types: Vec<String>) {
        self.clipboards.types[selection as usize] = types;
        self.offer_to_x11(selection);
    }

    pub(crate) fn offer_to_wayland(&mut self, selection: Selection, types: Vec<String>, holder: Holder) {
        self.clipboards.types[selection as usize] = types.clone();
        let (display, seat) = (&self.display, &self.seat);
        match (selection, types.is_empty()) {
            (Selection::Clipboard, true) => data_device::clear_data_device_selection(display, seat),
            (Selection::Primary, true) => primary_selection::clear_primary_selection(display, seat),
            (Selection::Clipboard, false) => data_device::set_data_device_selection(display, seat, types, holder),
            (Selection::Primary, false) => primary_selection::set_primary_selection(display, seat, types, holder),
        }
    }

    pub(crate) fn holder(&self, selection: Selection) -> Option<Holder> {
        match selection {
            Selection::Clipboard => {
                data_device::current_data_device_selection_userdata(&self.seat).map(|it| it.clone())
            }
            Selection::Primary => {
                primary_selection::current_primary_selection_userdata(&self.seat).map(|it| it.clone())
            }
        }
    }

    /// Has the owner write to `pipe`, and says whether there is one.
    pub(crate) fn send_selection_to(&mut self, selection: Selection, mime: String, pipe: OwnedFd) -> bool {
        match (self.holder(selection), selection) {
            (Some(holder), _) => self.send_held(selection, &holder, mime, pipe),
            (None, Selection::Clipboard) => {
                data_device::request_data_device_client_selection(&self.seat, mime, pipe).is_ok()
            }
            (None, Selection::Primary) => {
                primary_selection::request_primary_client_selection(&self.seat, mime, pipe).is_ok()
            }
        }
    }

    pub(crate) fn send_held(&mut self, selection: Selection, holder: &Holder, mime: String, pipe: OwnedFd) -> bool {
        match holder {
            Holder::Agent(bytes) => self.pour(bytes.clone(), pipe),
            Holder::X11 => self.request_x11_selection(selection, mime, pipe),
        }
    }

    /// Writes as the reader makes room, so that one who never reads holds nobody up.
    fn pour(&self, bytes: Arc<[u8]>, pipe: OwnedFd) -> bool {
        if fcntl_setfl(&pipe, OFlags::NONBLOCK).is_err() {
            return false;
        }
        let mut written = 0;
        let source = Generic::new(pipe, Interest::WRITE, Mode::Level);
        let inserted = self.event_loop.insert_source(source, move |_, pipe, _| {
            match rustix::io::write(&*pipe, &bytes[written..]) {
                Ok(count) => written += count,
                Err(Errno::AGAIN | Errno::INTR) => {}
                Err(_) => return Ok(PostAction::Remove),
            }
            Ok(if written < bytes.len() { PostAction::Continue } else { PostAction::Remove })
        });
        inserted.is_ok()
    }
}
