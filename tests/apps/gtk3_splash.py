"""A splash screen, which gives way to the main window."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def go_on(_):
    entry = Gtk.Entry(placeholder_text="Type a word", width_request=240, halign=Gtk.Align.END)
    entry.connect("changed", lambda _: print(entry.get_text(), flush=True))
    main = Gtk.Window(title="Main window", default_width=400, child=entry)
    main.connect("destroy", Gtk.main_quit)
    main.show_all()
    splash.destroy()


button = Gtk.Button(label="Go on")
button.connect("clicked", go_on)
splash = Gtk.Window(title="Splash", decorated=False, child=button)
splash.show_all()
Gtk.main()
