//! Apps' text fields, as text-input-v3 shows them to an input method.

use smithay::reexports::{
    wayland_protocols::wp::text_input::zv3::server::zwp_text_input_v3::ZwpTextInputV3,
    wayland_server::{Resource, protocol::wl_surface::WlSurface},
};

#[derive(Default)]
pub(crate) struct TextInputs {
    inputs: Vec<TextInput>,
    focus: Option<WlSurface>,
}

pub(crate) struct TextInput {
    resource: ZwpTextInputV3,
    pending: Field,
    current: Field,
    /// `done` has to quote this count.
    commits: u32,
}

#[derive(Clone, Copy, Default)]
struct Field {
    enabled: bool,
    secret: bool,
}

impl TextInput {
    pub fn set_enabled(&mut self, enabled: bool) {
        self.pending = Field { enabled, secret: false };
    }

    pub fn set_secret(&mut self, secret: bool) {
        self.pending.secret = secret;
    }

    pub fn commit(&mut self) {
        self.current = self.pending;
        self.commits = self.commits.wrapping_add(1);
        // Some apps send no more state until they are told that this was seen.
        self.resource.done(self.commits);
    }

    fn belongs_to(&self, surface: &WlSurface) -> bool {
        surface.is_alive() && self.resource.id().same_client_as(&surface.id())
    }
}

impl TextInputs {
    pub fn add(&mut self, resource: ZwpTextInputV3) {
        let input = TextInput { resource, pending: Field::default(), current: Field::default(), commits: 0 };
        if let Some(focus) = self.focus.as_ref().filter(|focus| input.belongs_to(focus)) {
            input.resource.enter(focus);
        }
        self.inputs.push(input);
    }

    pub fn remove(&mut self, resource: &ZwpTextInputV3) {
        self.inputs.retain(|input| input.resource != *resource);
    }

    pub fn get_mut(&mut self, resource: &ZwpTextInputV3) -> Option<&mut TextInput> {
        self.inputs.iter_mut().find(|input| input.resource == *resource)
    }

    pub fn set_focus(&mut self, focus: Option<WlSurface>) {
        for input in &mut self.inputs {
            (input.pending, input.current) = (Field::default(), Field::default());
            if let Some(left) = self.focus.as_ref().filter(|surface| input.belongs_to(surface)) {
                input.resource.leave(left);
            }
            if let Some(entered) = focus.as_ref().filter(|surface| input.belongs_to(surface)) {
                input.resource.enter(entered);
            }
        }
        self.focus = focus;
    }

    fn active(&self) -> Option<&TextInput> {
        let focus = self.focus.as_ref()?;
        self.inputs.iter().find(|input| input.current.enabled && input.belongs_to(focus))
    }

    pub fn is_active(&self) -> bool {
        self.active().is_some()
    }

    pub fn is_secret(&self) -> bool {
        self.active().is_some_and(|input| input.current.secret)
    }

    pub fn insert(&self, text: &str) {
        if let Some(input) = self.active() {
            // A NUL cannot be in a Wayland string.
            input.resource.commit_string(Some(text.replace('\0', "")));
            input.resource.done(input.commits);
        }
    }
}
