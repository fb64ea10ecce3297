"""The test form in GTK 3."""

import gi
from form_log import COLOURS, ROWS, TITLE, log

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

window = Gtk.Window(title=TITLE, default_width=720, default_height=480)
window.connect("destroy", Gtk.main_quit)


def menu(*entries):
    shell = Gtk.Menu()
    for entry in entries:
        shell.append(item(*entry) if isinstance(entry, tuple) else item(entry))
    shell.show_all()
    return shell


def item(label, submenu=None):
    made = Gtk.MenuItem(label=label)
    if submenu:
        made.set_submenu(submenu)
    else:
        made.connect("activate", lambda _: log("menu", label))
    return made


def button(label, handler=None):
    made = Gtk.Button(label=label)
    made.connect("clicked", handler or (lambda _: log("click", label)))
    return made


def ask(_):
    dialog = Gtk.Dialog(title="Confirm", transient_for=window, modal=True)
    dialog.add_buttons("_No", Gtk.ResponseType.NO, "_Yes", Gtk.ResponseType.YES)
    amount = Gtk.Entry()
    amount.get_accessible().set_name("Amount")
    amount.connect("changed", lambda entry: log("amount", entry.get_text()))
    dialog.get_content_area().add(amount)
    dialog.show_all()
    log("dialog", "Yes" if dialog.run() == Gtk.ResponseType.YES else "No")
    dialog.destroy()


def on_options_press(_, event):
    if event.button == 3:
        context_menu.popup_at_pointer(event)


bar = Gtk.MenuBar()
bar.append(item("File", menu("New", ("Export", menu("As Text", "As HTML", "As PDF")), "Erase All")))
context_menu = menu("First", "Second", "Third")

name = Gtk.Entry()
name.connect("changed", lambda entry: log("name", entry.get_text()))
password = Gtk.Entry(visibility=False)
password.connect("changed", lambda entry: log("password", entry.get_text()))
notes = Gtk.TextView(height_request=70, wrap_mode=Gtk.WrapMode.CHAR)
notes.get_buffer().connect("changed", lambda text: log("notes", text.props.text))
notes_pane = Gtk.ScrolledWindow(height_request=70, child=notes)
volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
volume.connect("value-changed", lambda scale: log("volume", round(scale.get_value())))
colour = Gtk.ComboBoxText()
for each in COLOURS:
    colour.append_text(each)
colour.set_active(0)
colour.connect("changed", lambda combo: log("colour", combo.get_active_text()))
subscribe = Gtk.CheckButton(label="Subscribe")
subscribe.connect("toggled", lambda check: log("subscribe", check.get_active()))

grid = Gtk.Grid(row_spacing=6, column_spacing=12, margin=12, hexpand=True)
fields = {"Name": name, "Password": password, "Notes": notes, "Volume": volume, "Colour": colour}
for row, (text, field) in enumerate(fields.items()):
    field.set_hexpand(True)
    grid.attach(Gtk.Label(label=text, mnemonic_widget=field), 0, row, 1, 1)
    grid.attach(notes_pane if field is notes else field, 1, row, 2, 1)
greet, options, locked = button("Greet"), button("Options"), button("Locked")
greet.get_accessible().set_accessible_id("greet")
options.connect("button-press-event", on_options_press)
locked.set_sensitive(False)
for place, widget in enumerate([subscribe, greet, button("Ask", ask), options, locked, button("Delete")]):
    grid.attach(widget, place % 3, len(fields) + place // 3, 1, 1)

rows = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for number in range(1, ROWS + 1):
    rows.add(button(f"Row {number}"))
columns = Gtk.Box(vexpand=True)
columns.add(grid)
columns.add(Gtk.ScrolledWindow(width_request=180, child=rows))
page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
page.add(bar)
page.add(columns)
window.add(page)
window.show_all()
Gtk.main()
