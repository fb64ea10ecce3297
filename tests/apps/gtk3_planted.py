"""A GTK 3 window with one of each fault that the lint and the log should tell."""

import os
import signal

import gi
from form_log import log

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk, Pango


def button(label, handler=None, **properties):
    made = Gtk.Button(label=label, halign=Gtk.Align.START, **properties)
    made.connect("clicked", handler or (lambda _: log("click", label)))
    return made


icon = Gtk.Button(halign=Gtk.Align.START, child=Gtk.Image(icon_name="emblem-photos-symbolic"))
faint = Gtk.Label(label='<span color="#b4b4b4">Faint words</span>', use_markup=True, xalign=0)
short = Gtk.Label(label="Total amount that is due today", ellipsize=Pango.EllipsizeMode.END, max_width_chars=14)
short.set_halign(Gtk.Align.START)
stack = Gtk.Overlay(child=button("Buried"))
stack.add_overlay(button("Banner that lies on top"))
notes = Gtk.TextView(height_request=40)
notes.get_accessible().set_name("Notes")
notes.get_buffer().connect("changed", lambda text: log("notes", text.props.text))
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=8, margin=16)
for child in [
    Gtk.Label(label="Nothing is wrong with this sentence.", xalign=0),
    faint,
    short,
    button("Throw", lambda _: {}["missing"]),
    button("Warn", lambda _: Gtk.Box().reorder_child(faint, 0)),
    button("Segfault", lambda _: os.kill(os.getpid(), signal.SIGSEGV)),
    button("Status", lambda _: os._exit(1)),
    button("Locked", sensitive=False),
    icon,
    stack,
    button("Skipped", can_focus=False),
    notes,
    button("Last"),
]:
    box.add(child)
window = Gtk.Window(title="Planted", default_width=400, child=box)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
