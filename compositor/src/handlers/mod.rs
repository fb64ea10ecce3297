//! The Wayland protocols that the desktop speaks, one to a file.

mod activation;
mod compositor;
mod foreign;
mod output;
mod seat;
mod selection;
mod text_input;
mod xdg_shell;

use std::sync::{OnceLock, atomic::AtomicUsize};

use aquarium_protocols::text::quote_short;
use smithay::{
    input::SeatState,
    reexports::{
        wayland_protocols::{
            wp::text_input::zv3::server::zwp_text_input_manager_v3::ZwpTextInputManagerV3,
            xdg::shell::server::xdg_toplevel::WmCapabilities,
        },
        wayland_server::{
            DisplayHandle,
            backend::{ClientData, ClientId, DisconnectReason},
        },
    },
    wayland::{
        compositor::{CompositorClientState, CompositorState},
        cursor_shape::CursorShapeManagerState,
        fractional_scale::FractionalScaleManagerState,
        output::OutputManagerState,
        selection::{
            data_device::DataDeviceState, ext_data_control, primary_selection::PrimarySelectionState, wlr_data_control,
        },
        shell::xdg::{XdgShellState, dialog::XdgDialogState},
        shm::ShmState,
        viewporter::ViewporterState,
        xdg_activation::XdgActivationState,
        xdg_foreign::XdgForeignState,
        xwayland_shell::XWaylandShellState,
    },
};

use crate::Desktop;

/// The message can repeat what the app sent.
const LONGEST_PROTOCOL_ERROR: usize = 200;

#[derive(Default)]
pub(crate) struct ClientState {
    compositor: CompositorClientState,
    /// Completes "it was disconnected for".
    pub cut_off_for: OnceLock<String>,
    pub requests_since_commit: AtomicUsize,
    pub requests_since_count: AtomicUsize,
}

impl ClientData for ClientState {
    fn disconnected(&self, _: ClientId, reason: DisconnectReason) {
        if let DisconnectReason::ProtocolError(error) = reason {
            let said = quote_short(&error.message, LONGEST_PROTOCOL_ERROR);
            let _ = self.cut_off_for.set(format!("misusing {}: {said}", error.object_interface));
        }
    }
}

pub(crate) struct Globals {
    pub seat: SeatState<Desktop>,
    pub xwayland_shell: XWaylandShellState,
    compositor: CompositorState,
    shm: ShmState,
    pub xdg_shell: XdgShellState,
    activation: XdgActivationState,
    foreign: XdgForeignState,
    data_device: DataDeviceState,
    primary_selection: PrimarySelectionState,
    wlr_data_control: wlr_data_control::DataControlState,
    ext_data_control: ext_data_control::DataControlState,
}

impl Globals {
    pub fn new(display: &DisplayHandle) -> Self {
        OutputManagerState::new_with_xdg_output::<Desktop>(display);
        ViewporterState::new::<Desktop>(display);
        FractionalScaleManagerState::new::<Desktop>(display);
        CursorShapeManagerState::new::<Desktop>(display);
        XdgDialogState::new::<Desktop>(display);
        display.create_global::<Desktop, ZwpTextInputManagerV3, ()>(1, ());
        let primary = PrimarySelectionState::new::<Desktop>(display);
        let capabilities = [WmCapabilities::Maximize, WmCapabilities::Minimize, WmCapabilities::Fullscreen];
        Self {
            compositor: CompositorState::new_v6::<Desktop>(display),
            shm: ShmState::new::<Desktop>(display, []),
            xdg_shell: XdgShellState::new_with_capabilities::<Desktop>(display, capabilities),
            activation: XdgActivationState::new::<Desktop>(display),
            foreign: XdgForeignState::new::<Desktop>(display),
            data_device: DataDeviceState::new::<Desktop>(display),
            wlr_data_control: wlr_data_control::DataControlState::new::<Desktop, _>(display, Some(&primary), |_| true),
            ext_data_control: ext_data_control::DataControlState::new::<Desktop, _>(display, Some(&primary), |_| true),
            primary_selection: primary,
            xwayland_shell: XWaylandShellState::new::<Desktop>(display),
            seat: SeatState::new(),
        }
    }
}
