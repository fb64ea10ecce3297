"""The test form in GTK 2, through ctypes: no binding for it is packaged any more."""

import ctypes

from form_log import COLOURS, ROWS, log

library = ctypes.CDLL("libgtk-x11-2.0.so.0")
Pointer, Handler, handlers = ctypes.c_void_p, ctypes.CFUNCTYPE(None), []
YES, NO = -8, -9


def call(name, *arguments, returns=Pointer):
    function = getattr(library, name)
    function.restype = returns
    result = function(*(it.encode() if isinstance(it, str) else it for it in arguments))
    return Pointer(result) if returns is Pointer else result.decode() if returns is ctypes.c_char_p else result


def on(widget, signal, handler):
    handlers.append(Handler(handler))
    call("g_signal_connect_data", widget, signal, handlers[-1], None, None, 0)
    return widget


def holding(container, *children):
    for child in children:
        call("gtk_container_add", container, child)
    return container


def named(name, widget):
    call("atk_object_set_name", call("gtk_widget_get_accessible", widget), name)
    return widget


def entry(name):
    made = named(name, call("gtk_entry_new"))
    return on(made, "changed", lambda: log(name.lower(), call("gtk_entry_get_text", made, returns=ctypes.c_char_p)))


def button(label, handler=None):
    return on(call("gtk_button_new_with_label", label), "clicked", handler or (lambda: log("click", label)))


def item(label, *children):
    made = call("gtk_menu_item_new_with_label", label)
    if not children:
        return on(made, "activate", lambda: log("menu", label))
    call("gtk_menu_item_set_submenu", made, holding(call("gtk_menu_new"), *children))
    return made


def ask():
    dialog = call("gtk_dialog_new_with_buttons", "Confirm", window, 1, "No", NO, "Yes", YES, None)
    holding(call("gtk_dialog_get_content_area", dialog), entry("Amount"))
    call("gtk_widget_show_all", dialog)
    log("dialog", "Yes" if call("gtk_dialog_run", dialog, returns=ctypes.c_int) == YES else "No")
    call("gtk_widget_destroy", dialog)


def log_notes():
    start, end = ctypes.create_string_buffer(128), ctypes.create_string_buffer(128)
    call("gtk_text_buffer_get_bounds", text, start, end)
    log("notes", call("gtk_text_buffer_get_text", text, start, end, 0, returns=ctypes.c_char_p))


def show_context_menu(_widget, event):
    is_right_button = ctypes.c_uint.from_address(event + 52).value == 3
    if is_right_button:
        call("gtk_menu_popup", context_menu, None, None, None, None, 3, ctypes.c_uint.from_address(event + 20))
    return is_right_button


call("gtk_init", None, None)
window = on(call("gtk_window_new", 0), "destroy", lambda: call("gtk_main_quit"))
call("gtk_window_set_title", window, "Form")
call("gtk_window_set_default_size", window, 720, 480)
export = item("Export", *map(item, ["As Text", "As HTML", "As PDF"]))
bar = holding(call("gtk_menu_bar_new"), item("File", item("New"), export, item("Erase All")))
context_menu = holding(call("gtk_menu_new"), *map(item, ["First", "Second", "Third"]))
call("gtk_widget_show_all", context_menu)

password, notes = entry("Password"), named("Notes", call("gtk_text_view_new"))
call("gtk_entry_set_visibility", password, 0)
text = on(call("gtk_text_view_get_buffer", notes), "changed", log_notes)
volume = named("Volume", call("gtk_hscale_new_with_range", *map(ctypes.c_double, [0, 100, 1])))
on(volume, "value-changed", lambda: log("volume", round(call("gtk_range_get_value", volume, returns=ctypes.c_double))))
colour = named("Colour", call("gtk_combo_box_text_new"))
for option in COLOURS:
    call("gtk_combo_box_text_append_text", colour, option)
call("gtk_combo_box_set_active", colour, 0)
on(colour, "changed", lambda: log("colour", COLOURS[call("gtk_combo_box_get_active", colour, returns=ctypes.c_int)]))
subscribe = call("gtk_check_button_new_with_label", "Subscribe")
on(
    subscribe,
    "toggled",
    lambda: log("subscribe", call("gtk_toggle_button_get_active", subscribe, returns=ctypes.c_bool)),
)
options, locked = button("Options"), button("Locked")
press_handler = ctypes.CFUNCTYPE(ctypes.c_int, Pointer, Pointer)(show_context_menu)
call("g_signal_connect_data", options, "button-press-event", press_handler, None, None, 0)
call("gtk_widget_set_sensitive", locked, 0)

controls = [subscribe, button("Greet"), button("Ask", ask), options, locked, button("Delete")]
fields = holding(call("gtk_vbox_new", 0, 4), entry("Name"), password, notes, volume, colour, *controls)
rows = holding(call("gtk_vbox_new", 0, 0), *(button(f"Row {number}") for number in range(1, ROWS + 1)))
pane = call("gtk_scrolled_window_new", None, None)
call("gtk_scrolled_window_add_with_viewport", pane, rows)
page = call("gtk_vbox_new", 0, 0)
call("gtk_box_pack_start", page, bar, 0, 0, 0)
holding(window, holding(page, holding(call("gtk_hbox_new", 1, 0), fields, pane)))
call("gtk_widget_show_all", window)
call("gtk_main")
