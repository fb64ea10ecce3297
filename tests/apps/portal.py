"""A GTK 4 app that asks the portal for a setting and a file, and to open a link."""

import gi
from form_log import log

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, GLib, Gtk


def call(interface, method, arguments):
    portal = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop", f"org.freedesktop.portal.{interface}"
    return Gio.bus_get_sync(Gio.BusType.SESSION).call_sync(*portal, method, arguments, None, 0, -1).unpack()


def choose(_):
    def chosen(dialog, result):
        text = dialog.open_finish(result).load_contents()[1].decode()
        log("file", text)
        box.append(Gtk.Label(label=f"It says {text}"))

    Gtk.FileDialog(title="Pick one", modal=True).open(window, None, chosen)


def follow(_):
    call("OpenURI", "OpenURI", GLib.Variant("(ssa{sv})", ("", "demo://somewhere", {})))


Gtk.init()
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for label, handler in [("Choose", choose), ("Follow", follow)]:
    box.append(Gtk.Button(label=label))
    box.get_last_child().connect("clicked", handler)
window = Gtk.Window(title="Asker", default_width=1100, default_height=740, child=box)
window.present()
# Only now: once Python holds the connection, it can deadlock with the calls that GTK makes for its first widget.
setting = GLib.Variant("(ss)", ("org.gnome.desktop.interface", "enable-animations"))
log("animations", call("Settings", "Read", setting)[0])
GLib.MainLoop().run()
