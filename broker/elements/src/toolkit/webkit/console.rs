//! A module for GTK 3, which makes each web view print its console. WebKit has a setting for that, and no variable.
//!
//! It is a shared library of its own. It finds each function in a library that the app has loaded, and loads none.

use std::ffi::{CStr, c_char, c_int, c_uint, c_ulong, c_void};

type Pointer = *mut c_void;
type Hook = extern "C" fn(Pointer, c_uint, Pointer, Pointer) -> c_int;

const LAZILY_IF_LOADED: c_int = 0x1 | 0x4;
const GOBJECT: &CStr = c"libgobject-2.0.so.0";
const WEBKITS: [&CStr; 2] = [c"libwebkit2gtk-4.1.so.0", c"libwebkit2gtk-4.0.so.37"];

unsafe extern "C" {
    fn dlopen(file: *const c_char, mode: c_int) -> Pointer;
    fn dlsym(library: Pointer, name: *const c_char) -> Pointer;
}

/// # Safety
/// `F` is the type of a pointer to that function.
unsafe fn find<F>(library: &CStr, name: &CStr) -> Option<F> {
    // SAFETY: both take C strings, and a null library is passed to neither.
    let address = unsafe {
        let library = Some(dlopen(library.as_ptr(), LAZILY_IF_LOADED)).filter(|it| !it.is_null())?;
        Some(dlsym(library, name.as_ptr())).filter(|it| !it.is_null())?
    };
    // SAFETY: by the caller's promise.
    Some(unsafe { std::mem::transmute_copy(&address) })
}

/// `arguments` are those of a widget's signal, so the first is the widget.
fn print_console_if_view(arguments: Pointer) -> Option<()> {
    // SAFETY: each type is that in the library's header, and only a web view is passed as one.
    unsafe {
        let type_named: extern "C" fn(*const c_char) -> usize = find(GOBJECT, c"g_type_from_name")?;
        let view_type = Some(type_named(c"WebKitWebView".as_ptr())).filter(|it| *it != 0)?;
        let widget = find::<extern "C" fn(Pointer) -> Pointer>(GOBJECT, c"g_value_get_object")?(arguments);
        let is_a: extern "C" fn(Pointer, usize) -> c_int = find(GOBJECT, c"g_type_check_instance_is_a")?;
        (is_a(widget, view_type) != 0).then_some(())?;
        let settings_of: extern "C" fn(Pointer) -> Pointer =
            WEBKITS.iter().find_map(|it| find(it, c"webkit_web_view_get_settings"))?;
        let switch: extern "C" fn(Pointer, c_int) =
            WEBKITS.iter().find_map(|it| find(it, c"webkit_settings_set_enable_write_console_messages_to_stdout"))?;
        switch(settings_of(widget), 1);
    }
    Some(())
}

extern "C" fn on_parent_set(_: Pointer, _: c_uint, arguments: Pointer, _: Pointer) -> c_int {
    print_console_if_view(arguments);
    // The hook stays.
    1
}

fn watch_widgets() -> Option<()> {
    // SAFETY: each type is that in the library's header. A class has its signals once it has been referred to.
    unsafe {
        let widget_type = find::<extern "C" fn() -> usize>(c"libgtk-3.so.0", c"gtk_widget_get_type")?();
        find::<extern "C" fn(usize) -> Pointer>(GOBJECT, c"g_type_class_ref")?(widget_type);
        let signal_named: extern "C" fn(*const c_char, usize) -> c_uint = find(GOBJECT, c"g_signal_lookup")?;
        let add_hook: extern "C" fn(c_uint, u32, Hook, usize, usize) -> c_ulong =
            find(GOBJECT, c"g_signal_add_emission_hook")?;
        add_hook(signal_named(c"parent-set".as_ptr(), widget_type), 0, on_parent_set, 0, 0);
    }
    Some(())
}

// SAFETY: GTK looks this name up in each module by itself, so it clashes with no other.
#[unsafe(no_mangle)]
extern "C" fn gtk_module_init(_: Pointer, _: Pointer) {
    watch_widgets();
}
