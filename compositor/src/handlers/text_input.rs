//! text-input-v3. smithay's handler only relays to an input-method client; here the desktop is the input method.

use smithay::reexports::{
    wayland_protocols::wp::text_input::zv3::server::{
        zwp_text_input_manager_v3::{self, ZwpTextInputManagerV3},
        zwp_text_input_v3::{ContentPurpose, Request, ZwpTextInputV3},
    },
    wayland_server::{Client, DataInit, Dispatch, DisplayHandle, GlobalDispatch, New, WEnum, backend::ClientId},
};

use crate::Desktop;

impl GlobalDispatch<ZwpTextInputManagerV3, ()> for Desktop {
    fn bind(
        _: &mut Self,
        _: &DisplayHandle,
        _: &Client,
        manager: New<ZwpTextInputManagerV3>,
        _: &(),
        init: &mut DataInit<'_, Self>,
    ) {
        init.init(manager, ());
    }
}

impl Dispatch<ZwpTextInputManagerV3, ()> for Desktop {
    fn request(
        desktop: &mut Self,
        _: &Client,
        _: &ZwpTextInputManagerV3,
        request: zwp_text_input_manager_v3::Request,
        _: &(),
        _: &DisplayHandle,
        init: &mut DataInit<'_, Self>,
    ) {
        if let zwp_text_input_manager_v3::Request::GetTextInput { id, .. } = request {
            desktop.text_inputs.add(init.init(id, ()));
        }
    }
}

impl Dispatch<ZwpTextInputV3, ()> for Desktop {
    fn request(
        desktop: &mut Self,
        _: &Client,
        resource: &ZwpTextInputV3,
        request: Request,
        _: &(),
        _: &DisplayHandle,
        _: &mut DataInit<'_, Self>,
    ) {
        let Some(input) = desktop.text_inputs.get_mut(resource) else { return };
        match request {
            Request::Enable => input.set_enabled(true),
            Request::Disable => input.set_enabled(false),
            Request::SetContentType { purpose, .. } => {
                input.set_secret(matches!(purpose, WEnum::Value(ContentPurpose::Password | ContentPurpose::Pin)));
            }
            Request::Commit => input.commit(),
            _ => {}
        }
    }

    fn destroyed(desktop: &mut Self, _: ClientId, resource: &ZwpTextInputV3, _: &()) {
        desktop.text_inputs.remove(resource);
    }
}
