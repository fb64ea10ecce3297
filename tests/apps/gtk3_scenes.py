"""Small GTK 3 windows, each with one trap for a tool that drives it. The argument names the scene."""

import os
import signal
import sys
import time

import gi
from form_log import log

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk


def button(label, handler=None):
    made = Gtk.Button(label=label)
    made.connect("clicked", handler or (lambda it: log("click", it.get_label())))
    return made


def column(*widgets):
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for widget in widgets:
        box.add(widget)
    return box


def named(name, widget):
    widget.get_accessible().set_name(name)
    return widget


def combo(name, *options):
    made = named(name, Gtk.ComboBoxText())
    for option in options:
        made.append_text(option)
    made.set_active(0)
    made.connect("changed", lambda it: log("choice", it.get_active_text()))
    return made


def rows(count):
    return [button(f"Row {number}") for number in range(1, count + 1)]


def far_delete():
    return Gtk.ScrolledWindow(child=column(button("Delete"), *rows(60)))


def wizard():
    def advance(it):
        log("click", it.get_label())
        it.set_label("Buy now")

    return column(button("Next", advance), button("Count"))


def choices():
    actions = combo("Action", "Keep", "Delete all", "Archive")
    return column(actions, combo("Size", "Small", "Medium", "Large"), button("Other"))


def combo_below():
    return Gtk.ScrolledWindow(child=column(*rows(6), *[combo("Size", "Small", "Large") for _ in range(30)]))


def files():
    chooser = Gtk.FileChooserWidget(expand=True)
    chooser.set_current_folder(sys.argv[2])
    chooser.connect("selection-changed", lambda it: log("file", os.path.basename(it.get_filename() or "")))
    return chooser


def endings():
    crash = button("Crash", lambda _: os.kill(os.getpid(), signal.SIGKILL))
    return column(crash, button("Quit", lambda _: os._exit(0)))


def busy():
    GLib.timeout_add(480, lambda: time.sleep(0.45) or True, priority=GLib.PRIORITY_LOW)
    return column(button("Count"))


def long_text():
    view = named("Story", Gtk.TextView())
    line = "x" * 99 + "\n"
    view.get_buffer().set_text(line * 50 + "needle\n" + line * (int(sys.argv[2]) // 100) + "the end")
    return Gtk.ScrolledWindow(child=view)


def fixed_size():
    window.set_geometry_hints(None, None, 0)
    window.set_resizable(False)
    return button("Count")


def no_size():
    holder = Gtk.Layout(width_request=1, height_request=1)
    holder.put(Gtk.CheckButton(label="Ghost"), 5000, 5000)
    return column(holder, button("Count"))


def crowd():
    for number in range(504):
        Gtk.Window(title=f"Window {number}", child=button("Count")).show_all()
    return button("Count")


def drawing():
    def draw(_, context):
        context.set_font_size(20)
        context.move_to(100, 100)
        context.show_text(" ".join(sys.argv[2:]))

    area = Gtk.DrawingArea(expand=True)
    area.connect("draw", draw)
    return column(button("Count"), area)


def keypad():
    entry = named("Sum", Gtk.Entry())
    entry.connect("changed", lambda it: log("sum", it.get_text()))
    return column(entry)


window = Gtk.Window(title="Scene", default_width=500, default_height=400)
window.add(globals()[sys.argv[1]]())
window.show_all()
Gtk.main()
