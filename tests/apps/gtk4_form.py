"""The test form in GTK 4."""

import gi
from form_log import COLOURS, ROWS, TITLE, log

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, GLib, Gtk

Gtk.init()
loop = GLib.MainLoop()
window = Gtk.Window(title=TITLE, default_width=720, default_height=520)
window.connect("close-request", lambda _: loop.quit())
actions = Gio.SimpleActionGroup()
window.insert_action_group("form", actions)


def menu(*entries):
    model = Gio.Menu()
    for entry in entries:
        if isinstance(entry, tuple):
            model.append_submenu(*entry)
            continue
        action = Gio.SimpleAction(name=entry.replace(" ", ""))
        action.connect("activate", lambda *_, label=entry: log("menu", label))
        actions.add_action(action)
        model.append(entry, f"form.{action.props.name}")
    return model


def button(label, handler=None):
    made = Gtk.Button(label=label)
    made.connect("clicked", handler or (lambda _: log("click", label)))
    return made


def ask(_):
    def on_response(dialog, response):
        log("dialog", "Yes" if response == Gtk.ResponseType.YES else "No")
        dialog.destroy()

    dialog = Gtk.Dialog(title="Confirm", transient_for=window, modal=True)
    dialog.add_buttons("_No", Gtk.ResponseType.NO, "_Yes", Gtk.ResponseType.YES)
    amount = Gtk.Entry()
    amount.update_property([Gtk.AccessibleProperty.LABEL], ["Amount"])
    amount.connect("changed", lambda entry: log("amount", entry.get_text()))
    dialog.get_content_area().append(amount)
    dialog.connect("response", on_response)
    dialog.present()


file_menu = menu("New", ("Export", menu("As Text", "As HTML", "As PDF")), "Erase All")
bar = Gtk.PopoverMenuBar(menu_model=menu(("File", file_menu)))

name = Gtk.Entry()
name.connect("changed", lambda entry: log("name", entry.get_text()))
password = Gtk.Entry(visibility=False, input_purpose=Gtk.InputPurpose.PASSWORD)
password.connect("changed", lambda entry: log("password", entry.get_text()))
notes = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
notes.get_buffer().connect("changed", lambda text: log("notes", text.props.text))
notes_pane = Gtk.ScrolledWindow(height_request=70, child=notes)
volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
volume.connect("value-changed", lambda scale: log("volume", round(scale.get_value())))
colour = Gtk.DropDown.new_from_strings(COLOURS)
colour.connect("notify::selected", lambda drop_down, _: log("colour", COLOURS[drop_down.get_selected()]))
subscribe = Gtk.CheckButton(label="Subscribe")
subscribe.connect("toggled", lambda check: log("subscribe", check.get_active()))

grid = Gtk.Grid(row_spacing=6, column_spacing=12, margin_top=12, margin_start=12, margin_end=12, hexpand=True)
fields = {"Name": name, "Password": password, "Notes": notes, "Volume": volume, "Colour": colour}
for row, (text, field) in enumerate(fields.items()):
    field.set_hexpand(True)
    field.update_property([Gtk.AccessibleProperty.LABEL], [text])
    grid.attach(Gtk.Label(label=text), 0, row, 1, 1)
    grid.attach(notes_pane if field is notes else field, 1, row, 2, 1)
options, locked = button("Options"), button("Locked")
context_menu = Gtk.PopoverMenu(menu_model=menu("First", "Second", "Third"))
context_menu.set_parent(options)
right_click = Gtk.GestureClick(button=3)
right_click.connect("pressed", lambda *_: context_menu.popup())
options.add_controller(right_click)
locked.set_sensitive(False)
for place, widget in enumerate([subscribe, button("Greet"), button("Ask", ask), options, locked, button("Delete")]):
    grid.attach(widget, place % 3, len(fields) + place // 3, 1, 1)

rows = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for number in range(1, ROWS + 1):
    rows.append(button(f"Row {number}"))
columns = Gtk.Box(vexpand=True)
columns.append(grid)
columns.append(Gtk.ScrolledWindow(width_request=180, child=rows))
page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
page.append(bar)
page.append(columns)
window.set_child(page)
window.present()
loop.run()
