"""A page in a WebKitGTK view, under a label. The arguments are its address, and 3 for GTK 3, as Tauri has it."""

import sys

import gi

IS_GTK3 = sys.argv[2:] == ["3"]
gi.require_version("Gtk", "3.0" if IS_GTK3 else "4.0")
gi.require_version(*(("WebKit2", "4.1") if IS_GTK3 else ("WebKit", "6.0")))
from gi.repository import GLib, Gtk

if IS_GTK3:
    from gi.repository import WebKit2 as WebKit
else:
    from gi.repository import WebKit

Gtk.init()
view = WebKit.WebView(vexpand=True)
view.load_uri(sys.argv[1])
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, margin_start=40)
for child in [Gtk.Label(label="A page follows", height_request=60), view]:
    (box.add if IS_GTK3 else box.append)(child)
window = Gtk.Window(title="Form", default_width=800, default_height=640, child=box)
(window.show_all if IS_GTK3 else window.present)()
GLib.MainLoop().run()
