//! Surfaces, subsurfaces and their shared-memory buffers.

use std::sync::{
    LazyLock,
    atomic::{Ordering, compiler_fence},
};

use smithay::{
    backend::renderer::utils::{on_commit_buffer_handler, with_renderer_surface_state},
    delegate_compositor, delegate_shm, delegate_viewporter,
    reexports::wayland_server::{
        Client, Resource,
        protocol::{wl_buffer::WlBuffer, wl_surface::WlSurface},
    },
    wayland::{
        buffer::BufferHandler,
        compositor::{CompositorClientState, CompositorHandler, CompositorState},
        shm::{ShmHandler, ShmState, with_buffer_contents},
    },
    xwayland::XWaylandClientData,
};

use super::ClientState;
use crate::Desktop;

impl CompositorHandler for Desktop {
    fn compositor_state(&mut self) -> &mut CompositorState {
        &mut self.globals.compositor
    }

    fn client_compositor_state<'a>(&self, client: &'a Client) -> &'a CompositorClientState {
        static OF_NO_CLIENT: LazyLock<CompositorClientState> = LazyLock::new(CompositorClientState::default);
        let of_xwayland = || client.get_data::<XWaylandClientData>().map(|data| &data.compositor_state);
        client.get_data::<ClientState>().map(|data| &data.compositor).or_else(of_xwayland).unwrap_or(&OF_NO_CLIENT)
    }

    fn commit(&mut self, surface: &WlSurface) {
        on_commit_buffer_handler::<Self>(surface);
        check_buffer(surface);
        self.popups.tracked.commit(surface);
        self.send_first_configure(surface);
        self.tell_surface_its_output(surface);
        self.schedule_frame(surface);
        self.stack.note_commit(surface);
        if let Some(state) = surface.client().as_ref().and_then(Client::get_data::<ClientState>) {
            state.requests_since_commit.store(0, Ordering::Relaxed);
        }
        self.stale = true;
    }

    fn destroyed(&mut self, surface: &WlSurface) {
        self.lift_fingers_from(surface);
        self.stack.note_commit(surface);
        self.stale = true;
    }
}

/// Reads a buffer's last byte. If its file is too short, smithay catches the fault and disconnects
/// the app now, rather than in the middle of someone's screenshot.
fn check_buffer(surface: &WlSurface) {
    let Some(Some(buffer)) = with_renderer_surface_state(surface, |state| state.buffer().cloned()) else { return };
    let _ = with_buffer_contents(&buffer, |pool, length, data| {
        let end = i64::from(data.offset) + i64::from(data.stride) * i64::from(data.height);
        if let Some(last) = usize::try_from(end - 1).ok().filter(|last| *last < length) {
            // The fault's handler shares a note with smithay, which an optimiser that sees both ends would drop.
            compiler_fence(Ordering::SeqCst);
            // SAFETY: `last` is within the `length` bytes mapped at `pool`. The app may be writing
            // there, so the read is volatile and its value unused.
            unsafe { pool.add(last).read_volatile() };
            compiler_fence(Ordering::SeqCst);
        }
    });
}

impl BufferHandler for Desktop {
    fn buffer_destroyed(&mut self, _buffer: &WlBuffer) {}
}

impl ShmHandler for Desktop {
    fn shm_state(&self) -> &ShmState {
        &self.globals.shm
    }
}

delegate_compositor!(Desktop);
delegate_shm!(Desktop);
delegate_viewporter!(Desktop);
