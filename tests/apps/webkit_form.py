"""A page in a WebKitGTK view, under a label. The argument is its address."""

import sys

import gi

gi.require_version("Gtk", "4.0")
gi.require_version("WebKit", "6.0")
from gi.repository import GLib, Gtk, WebKit

Gtk.init()
view = WebKit.WebView(vexpand=True)
view.load_uri(sys.argv[1])
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, margin_start=40)
box.append(Gtk.Label(label="A page follows", height_request=60))
box.append(view)
Gtk.Window(title="Form", default_width=800, default_height=640, child=box).present()
GLib.MainLoop().run()
