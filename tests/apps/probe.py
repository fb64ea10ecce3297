"""A GTK 3 window that logs raw input. Its top left is red, and it drags text from left to right."""

import os
import subprocess
import sys

import gi
from form_log import TITLE, log

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gio, GLib, Gtk


def draw(_, cairo):
    cairo.set_source_rgb(1, 1, 1)
    cairo.paint()
    cairo.set_source_rgb(1, 0, 0)
    cairo.rectangle(0, 0, 50, 50)
    cairo.fill()


def on_press(_, event):
    is_double = event.type == Gdk.EventType.DOUBLE_BUTTON_PRESS
    has_ctrl = bool(event.state & Gdk.ModifierType.CONTROL_MASK)
    log("double" if is_double else "press", [int(event.x), int(event.y), event.button, has_ctrl])


def notify(_):
    bus = Gio.bus_get_sync(Gio.BusType.SESSION)
    name = "org.freedesktop.Notifications"
    path = "/org/freedesktop/Notifications"
    bus.signal_subscribe(None, name, "ActionInvoked", path, None, 0, lambda *signal: log("invoked", signal[-1][1]))
    sent = ("Probe", 0, "", "Saved", "All is well", ["undo", "Undo", "drop", "Delete"], {}, -1)
    bus.call_sync(name, path, name, "Notify", GLib.Variant("(susssasa{sv}i)", sent), None, 0, -1)


def rename_later(button):
    GLib.timeout_add(400, lambda: button.set_label("Finished"))


def on_key(_, event):
    log("key", Gtk.accelerator_name(event.keyval, event.state))
    mishap = os.environ.pop("PROBE_ON_Q", None) if event.keyval == Gdk.KEY_q else None
    if mishap == "dies":
        os.kill(os.getpid(), 9)
    elif mishap == "loses-focus":
        subprocess.Popen([sys.executable, __file__, "thief"], stdout=subprocess.PIPE).stdout.readline()


def button(label, handler):
    made = Gtk.Button(label=label)
    made.connect("clicked", handler)
    return made


area = Gtk.DrawingArea(expand=True)
area.add_events(Gdk.EventMask.ALL_EVENTS_MASK & ~Gdk.EventMask.SMOOTH_SCROLL_MASK)
area.connect("draw", draw)
area.connect("motion-notify-event", lambda _, event: log("motion", [int(event.x), int(event.y)]))
area.connect("button-press-event", on_press)
area.connect("button-release-event", lambda _, event: log("release", event.button))
area.connect("scroll-event", lambda _, event: log("scroll", event.direction.value_nick))

source, target = Gtk.Button(label="Source"), Gtk.Button(label="Target")
source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
source.drag_source_add_text_targets()
source.connect("drag-data-get", lambda _, __, data, *___: data.set_text("cargo", -1))
if os.environ.get("PROBE_DIES_DRAGGING"):
    source.connect("drag-begin", lambda *_: os.kill(os.getpid(), 9))
target.drag_dest_set(Gtk.DestDefaults.ALL, [], Gdk.DragAction.COPY)
target.drag_dest_add_text_targets()
target.connect("drag-data-received", lambda *args: log("dropped", args[4].get_text()))

store = Gtk.ListStore(str, str)
for number in range(1, 201):
    store.append([f"Item {number}", f"{number * 2} kg"])
table = Gtk.TreeView(model=store, enable_search=False)
for column, title in enumerate(["Item", "Weight"]):
    table.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=column))
table.get_selection().connect("changed", lambda it: log("row", store[it.get_selected()[1]][0]))

tools = Gtk.Box()
for widget in [source, button("Notify", notify), button("Start", rename_later), target]:
    tools.add(widget)
for twin in ["left", "right"]:
    tools.add(Gtk.Frame(label=twin, child=button("OK", lambda _, twin=twin: log("click", twin))))
tools.add(Gtk.Expander(label="More", child=Gtk.Label(label="Hidden treasure")))
if os.environ.get("PROBE_SPINS"):
    Gtk.Settings.get_default().props.gtk_enable_animations = True
    tools.add(Gtk.Spinner(active=True))
middle = Gtk.Box()
middle.add(area)
middle.add(Gtk.ScrolledWindow(width_request=160, child=table))
page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
page.add(middle)
page.add(tools)

window = Gtk.Window(title=TITLE, default_width=600, default_height=400, child=page)
window.connect("key-press-event", on_key)
if "thief" in sys.argv:
    window.connect("focus-in-event", lambda *_: print("focused", flush=True))
window.connect("key-release-event", lambda _, it: log("key-up", Gdk.keyval_name(it.keyval)))
window.connect("destroy", lambda _: (log("closed", True), Gtk.main_quit()))
window.show_all()
Gtk.main()
