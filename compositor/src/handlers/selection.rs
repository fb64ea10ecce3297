//! The protocols that move data between apps: clipboard, primary selection, drag and drop, data-control.

use std::os::fd::OwnedFd;

use smithay::{
    delegate_data_control, delegate_data_device, delegate_ext_data_control, delegate_primary_selection,
    input::Seat,
    reexports::wayland_server::protocol::{wl_data_source::WlDataSource, wl_surface::WlSurface},
    wayland::selection::{
        SelectionHandler, SelectionSource, SelectionTarget,
        data_device::{ClientDndGrabHandler, DataDeviceHandler, DataDeviceState, ServerDndGrabHandler},
        ext_data_control,
        primary_selection::{PrimarySelectionHandler, PrimarySelectionState},
        wlr_data_control,
    },
};

use crate::{
    Desktop,
    clipboard::{Holder, selection_of},
};

impl SelectionHandler for Desktop {
    type SelectionUserData = Holder;

    fn new_selection(&mut self, target: SelectionTarget, source: Option<SelectionSource>, _seat: Seat<Self>) {
        self.note_wayland_selection(selection_of(target), source.map(|source| source.mime_types()).unwrap_or_default());
    }

    fn send_selection(&mut self, target: SelectionTarget, mime: String, fd: OwnedFd, _: Seat<Self>, holder: &Holder) {
        self.send_held(selection_of(target), holder, mime, fd);
    }
}

impl DataDeviceHandler for Desktop {
    fn data_device_state(&self) -> &DataDeviceState {
        &self.globals.data_device
    }
}

impl ClientDndGrabHandler for Desktop {
    fn started(&mut self, _source: Option<WlDataSource>, icon: Option<WlSurface>, _seat: Seat<Self>) {
        self.pointer.dragged_icon = icon;
        self.pointer.is_dragging_data = true;
    }

    fn dropped(&mut self, _target: Option<WlSurface>, _validated: bool, _seat: Seat<Self>) {
        self.pointer.dragged_icon = None;
        self.pointer.is_dragging_data = false;
        self.stale = true;
    }
}

impl ServerDndGrabHandler for Desktop {}

impl PrimarySelectionHandler for Desktop {
    fn primary_selection_state(&self) -> &PrimarySelectionState {
        &self.globals.primary_selection
    }
}

impl wlr_data_control::DataControlHandler for Desktop {
    fn data_control_state(&self) -> &wlr_data_control::DataControlState {
        &self.globals.wlr_data_control
    }
}

impl ext_data_control::DataControlHandler for Desktop {
    fn data_control_state(&self) -> &ext_data_control::DataControlState {
        &self.globals.ext_data_control
    }
}

delegate_data_device!(Desktop);
delegate_primary_selection!(Desktop);
delegate_data_control!(Desktop);
delegate_ext_data_control!(Desktop);
