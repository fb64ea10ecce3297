"""Small windows of today's GTK 4 and libadwaita, each with one trap. The argument names the scene."""

import sys

import gi
from form_log import COLOURS, log

gi.require_version("Gtk", "4.0")
gi.require_version("Adw", "1")
from gi.repository import Adw, Gdk, GLib, Gtk


def button(label, handler=None, **properties):
    made = Gtk.Button(label=label, **properties)
    made.connect("clicked", handler or (lambda _: log("click", label)))
    return made


def column(*widgets, **properties):
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, **properties)
    for widget in widgets:
        box.append(widget)
    return box


def logging(widget, event, signal, read):
    widget.connect(signal, lambda it, *_: log(event, read(it)))
    return widget


def padded():
    """The rest of the arguments are the padding, as CSS has it."""
    style = Gtk.CssProvider()
    style.load_from_string(f".padded {{ padding: {' '.join(sys.argv[2:])}; }}")
    Gtk.StyleContext.add_provider_for_display(Gdk.Display.get_default(), style, 800)
    buttons = [button(label) for label in ["First", "Second", "Third"]]
    ticks = [logging(Gtk.CheckButton(label=it), "click", "toggled", Gtk.CheckButton.get_label) for it in ["One", "Two"]]
    fields = [
        logging(Gtk.Entry(placeholder_text=it), it.lower(), "changed", Gtk.Entry.get_text) for it in ["Top", "End"]
    ]
    return column(column(*buttons, *ticks, *fields, css_classes=["padded"], vexpand=True), css_classes=["padded"])


def dialogs():
    def alert(_):
        dialog = logging(Adw.AlertDialog(heading="Sure?"), "dialog", "response", lambda _: "answered")
        dialog.add_response("ok", "_OK")
        dialog.present(window)

    def sheet(_):
        dialog = Adw.Dialog(title="Details", content_width=200)
        dialog.set_child(column(button("OK", lambda _: (log("dialog", "answered"), dialog.close()))))
        dialog.present(window)

    def toast(_):
        toasts.add_toast(Adw.Toast(title="Saved", timeout=0))

    toasts = Adw.ToastOverlay(vexpand=True)
    toasts.set_child(column(button("Behind"), button("Alert", alert), button("Sheet", sheet), button("Toast", toast)))
    return toasts


def rows():
    group = Adw.PreferencesGroup()
    colour = Adw.ComboRow(title="Colour", model=Gtk.StringList.new(COLOURS))
    group.add(logging(colour, "colour", "notify::selected", lambda it: COLOURS[it.get_selected()]))
    group.add(
        logging(
            Adw.SwitchRow(title="Dark _mode", use_underline=True), "dark", "notify::active", Adw.SwitchRow.get_active
        )
    )
    group.add(logging(Adw.EntryRow(title="Nickname"), "nickname", "changed", Adw.EntryRow.get_text))
    size = Gtk.DropDown.new_from_strings(["Small", "Medium", "Large"])
    logging(size, "size", "notify::selected", lambda it: it.get_selected_item().get_string())
    more = Gtk.MenuButton(label="More", popover=Gtk.Popover(child=column(button("Inside"), button("Last"))))
    hidden = Gtk.Entry(visibility=False, text="hunter2", placeholder_text="Code")
    shown = Gtk.Entry(text="plain words", placeholder_text="Note")
    return column(
        group, Gtk.Label(label="Size", xalign=0), size, more, shown, hidden, margin_start=20, margin_end=20, spacing=8
    )


Adw.init()
window = Adw.Window(title="Scene", default_width=520, default_height=600)
window.set_content(column(Adw.HeaderBar(), globals()[sys.argv[1]]()))
window.present()
GLib.MainLoop().run()
