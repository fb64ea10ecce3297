"""Small GTK 4 windows, each with one trap for a tool that drives it. The argument names the scene."""

import sys

import gi
from form_log import log

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk


def recycling(view):
    """The view keeps widgets for the rows near those that show, and gives them new text as it scrolls."""
    factory = Gtk.SignalListItemFactory()
    factory.connect("setup", lambda _, item: item.set_child(Gtk.Label(width_request=90, height_request=24)))
    factory.connect("bind", lambda _, item: item.get_child().set_label(item.get_item().get_string()))
    rows = Gtk.StringList.new([f"Row {number}" for number in range(1, 1001)])
    selection = Gtk.SingleSelection(model=rows, autoselect=False)
    selection.connect("selection-changed", lambda it, *_: log("row", it.get_selected_item().get_string()))
    return Gtk.ScrolledWindow(child=view(model=selection, factory=factory))


def long_list():
    return recycling(Gtk.ListView)


def long_grid():
    return recycling(Gtk.GridView)


def payment():
    card, pay = Gtk.Entry(activates_default=True, placeholder_text="Card"), Gtk.Button(label="Pay now")
    pay.connect("clicked", lambda it: log("click", it.get_label()))
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for widget in [card, Gtk.Button(label="Cancel"), pay]:
        box.append(widget)
    window.set_default_widget(pay)
    return box


window = Gtk.Window(title="Scene", default_width=500, default_height=400)
window.set_child(globals()[sys.argv[1]]())
window.present()
GLib.MainLoop().run()
