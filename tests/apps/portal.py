"""A GTK 4 app that asks the portal for a file, and to open a link."""

import gi
from form_log import log

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, GLib, Gtk


def choose(_):
    def chosen(dialog, result):
        text = dialog.open_finish(result).load_contents()[1].decode()
        log("file", text)
        box.append(Gtk.Label(label=f"It says {text}"))

    Gtk.FileDialog(title="Pick one", modal=True).open(window, None, chosen)


def follow(_):
    arguments = GLib.Variant("(ssa{sv})", ("", "demo://somewhere", {}))
    portal = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop", "org.freedesktop.portal.OpenURI"
    Gio.bus_get_sync(Gio.BusType.SESSION).call(*portal, "OpenURI", arguments, None, 0, -1)


Gtk.init()
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for label, handler in [("Choose", choose), ("Follow", follow)]:
    box.append(Gtk.Button(label=label))
    box.get_last_child().connect("clicked", handler)
window = Gtk.Window(title="Asker", default_width=1100, default_height=740, child=box)
window.present()
GLib.MainLoop().run()
