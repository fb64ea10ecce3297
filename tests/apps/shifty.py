"""After a key press, its two buttons change places while its tree is next being read."""

import time

import gi
from form_log import log

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

DEPTH = 30
window, column = Gtk.Window(title="Shifty"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
armed = set()


class Level(Gtk.Box):
    def __init__(self, depth):
        super().__init__(height_request=20)
        self.depth = depth
        if depth < DEPTH:
            self.add(Level(depth + 1))

    def do_get_accessible(self):
        # By this depth the buttons have been measured. The levels beyond are slow, as a large tree is.
        if self.depth == 5 and armed:
            armed.clear()
            column.reorder_child(column.get_children()[1], 0)
            window.check_resize()
            log("moved", True)
        time.sleep(0.002)
        return Gtk.Box.do_get_accessible(self)


for name in ["Keep", "Other"]:
    button = Gtk.Button(label=name)
    button.connect("clicked", lambda it: log("click", it.get_label()))
    column.add(button)
column.add(Level(1))
window.add(column)
window.connect("key-press-event", lambda *_: armed.add(True))
window.show_all()
Gtk.main()
