"""Small GTK 4 windows, each with one trap for a tool that drives it. The argument names the scene."""

import sys

import gi
from form_log import QUESTIONS, log, numbers

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk


def recycling(view, count=1000):
    """The view keeps widgets for the rows near those that show, and gives them new text as it scrolls."""
    factory = Gtk.SignalListItemFactory()
    factory.connect("setup", lambda _, item: item.set_child(Gtk.Label(width_request=90, height_request=24)))
    factory.connect("bind", lambda _, item: item.get_child().set_label(item.get_item().get_string()))
    rows = Gtk.StringList.new([f"Row {number}" for number in numbers(count)])
    selection = Gtk.SingleSelection(model=rows, autoselect=False)
    selection.connect("selection-changed", lambda it, *_: log("row", it.get_selected_item().get_string()))
    return Gtk.ScrolledWindow(child=view(model=selection, factory=factory))


def long_list():
    return recycling(Gtk.ListView)


def columns():
    view = Gtk.ColumnView(model=Gtk.NoSelection(model=Gtk.StringList.new(["Ada", "Bob"])))
    for title, change in [("Name", str), ("Code", str.upper)]:
        factory = Gtk.SignalListItemFactory()
        factory.connect(
            "bind", lambda _, it, change=change: it.set_child(Gtk.Label(label=change(it.get_item().get_string())))
        )
        view.append_column(Gtk.ColumnViewColumn(title=title, factory=factory))
    return view


def long_grid():
    return recycling(Gtk.GridView)


def far_list():
    return recycling(Gtk.ListView, 10_000)


def revealer():
    """Once it has closed, its button claims the place of the next one."""
    box, undo, keep = Gtk.Box(orientation=Gtk.Orientation.VERTICAL), Gtk.Button(label="Undo"), Gtk.Button(label="Keep")
    box.append(fold := Gtk.Revealer(child=undo, reveal_child=True))
    box.append(keep)
    box.append(Gtk.Frame(label="Folder is Empty"))
    undo.connect("clicked", lambda _: (log("click", "Undo"), fold.set_reveal_child(False)))
    keep.connect("clicked", lambda _: log("click", "Keep"))
    return box


def settings():
    """A sidebar whose rows turn a stack's pages as they get the focus."""
    stack, general = Gtk.Stack(hexpand=True), Gtk.Box(orientation=Gtk.Orientation.VERTICAL, halign=Gtk.Align.START)
    size = Gtk.SpinButton.new_with_range(1, 40, 0.5)
    size.connect("value-changed", lambda it: log("size", it.get_value()))
    for name, field in [
        ("City", Gtk.Entry()),
        ("Language", Gtk.DropDown.new_from_strings(["English"])),
        ("Size", size),
    ]:
        general.append(row := Gtk.Box())
        row.append(Gtk.Label(label=name, mnemonic_widget=field))
        row.append(field)
    stack.add_titled(general, "general", "General")
    stack.add_titled(Gtk.Label(label="Nothing here"), "privacy", "Privacy")
    stack.connect("notify::visible-child-name", lambda *_: log("page", stack.get_visible_child_name()))
    box = Gtk.Box()
    box.append(Gtk.StackSidebar(stack=stack))
    box.append(stack)
    return box


def hard_values():
    box = Gtk.Box(valign=Gtk.Align.START)
    sizes = ["Small", "Medium", "Large", "Extra large", "Delete all"]
    for name, options in [("Size", sizes), ("Floor", [f"Floor {number}" for number in range(1, 81)])]:
        combo = Gtk.ComboBoxText()
        for option in options:
            combo.append_text(option)
        combo.set_active(0)
        combo.connect("changed", lambda it: log("choice", it.get_active_text()))
        box.append(Gtk.Label(label=name))
        box.append(combo)
    return box


def amounts():
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)

    def labelled(name, widget):
        row = Gtk.Box()
        row.append(Gtk.Label(label=name, mnemonic_widget=widget))
        row.append(widget)
        box.append(row)
        return widget

    def spin(name, value, digits):
        made = labelled(name, Gtk.SpinButton.new_with_range(0, 1e10, 10))
        made.set_digits(digits)
        made.set_value(value)
        made.connect("value-changed", lambda it: log(name.lower(), it.get_value()))
        return made

    spin("Sum", 1234567.89, 2)
    spin("Serial", 123456789, 0)
    spin("Tens", 0, 0).set_snap_to_ticks(True)
    unit = labelled("Unit", Gtk.DropDown.new_from_strings(["kW", "mW", "W"]))
    unit.connect("notify::selected", lambda it, _: log("choice", it.get_selected_item().get_string()))
    grey = Gtk.Box(sensitive=False)
    grey.append(Gtk.Button(label="Grey"))
    box.append(grey)
    box.append(Gtk.Label(label='Payment <b>failed</b>: see <a href="x">the\u00a0log</a>', use_markup=True))
    return box


def tabs():
    book = Gtk.Notebook()
    for number in [1, 2]:
        book.append_page(Gtk.Label(label="Text"), Gtk.Label.new_with_mnemonic(f"Page _{number}"))
    book.connect("switch-page", lambda _book, _page, index: log("page", index + 1))
    return book


def editor():
    view = Gtk.TextView()
    text = view.get_buffer()
    text.set_text("😀 one two\nthree two")
    text.connect("changed", lambda _: log("text", text.props.text))
    return view


def dialogs():
    def ask(action, accept):
        def answered(_, response):
            log("files", [it.get_path() for it in dialog.get_files()] if response == Gtk.ResponseType.ACCEPT else [])
            dialog.destroy()

        dialog = Gtk.FileChooserDialog(title="Which?", transient_for=window, modal=True, action=action)
        dialog.set_select_multiple(action == Gtk.FileChooserAction.OPEN)
        dialog.add_buttons("Cancel", Gtk.ResponseType.CANCEL, accept, Gtk.ResponseType.ACCEPT)
        dialog.set_default_response(Gtk.ResponseType.ACCEPT)
        dialog.connect("response", answered)
        dialog.present()

    box, kinds = Gtk.Box(), Gtk.FileChooserAction
    for label, action in [("Open", kinds.OPEN), ("Save", kinds.SAVE), ("Folder", kinds.SELECT_FOLDER)]:
        box.append(Gtk.Button(label=label))
        box.get_last_child().connect("clicked", lambda it, kind: ask(kind, it.get_label()), action)
    return box


def payment():
    card, pay = Gtk.Entry(activates_default=True, placeholder_text="Card"), Gtk.Button(label="Pay now")
    pay.connect("clicked", lambda it: log("click", it.get_label()))
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for widget in [card, Gtk.Button(label="Cancel"), pay]:
        box.append(widget)
    window.set_default_widget(pay)
    return box


def questions():
    def answered(dialog, response):
        log("answer", ["No", "Yes", "OK"][max(response, 0)])
        dialog.destroy()

    def ask(opener):
        dialog = Gtk.MessageDialog(transient_for=window, modal=True, text=QUESTIONS[opener.get_label()])
        dialog.add_buttons("_No", 0, "_Yes", 1, "_OK", 2)
        dialog.set_default_response(1)
        dialog.connect("response", answered)
        dialog.present()

    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for name in QUESTIONS:
        box.append(opener := Gtk.Button(label=name))
        opener.connect("clicked", ask)
    return box


window = Gtk.Window(title="Scene", default_width=500, default_height=400)
window.set_child(globals()[sys.argv[1]]())
window.present()
GLib.MainLoop().run()
