"""Small GTK 3 windows, each with one trap for a tool that drives it. The argument names the scene."""

import os
import signal
import sys
import time

import gi
from form_log import QUESTIONS, log, numbers

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk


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


def procession():
    """500 windows in all, or as many as it is told, each opened once the last has drawn."""
    count = int(sys.argv[2]) if sys.argv[2:] else 500

    def open_next(number):
        window = Gtk.Window(title=f"Window {number}", child=button(f"Count {number}"))
        if number < count - 1:
            window.connect("map-event", lambda *_: GLib.timeout_add(20, open_next, number + 1) and False)
        window.show_all()

    open_next(1)
    return button("Count")


def several_windows():
    """Several windows, of which one can be made modal. It has no parent, so only its tree says so."""
    others = [Gtk.Window(title=f"Window {number}", child=button(f"Count {number}")) for number in range(1, 5)]
    for other in others:
        other.show_all()
    return column(button("Count"), button("Block", lambda _: others[0].set_modal(True)))


def drawing():
    def draw(_, context):
        context.set_font_size(20)
        context.move_to(100, 100)
        context.show_text(" ".join(sys.argv[2:]))

    area = Gtk.DrawingArea(expand=True)
    area.connect("draw", draw)
    area.add_events(Gdk.EventMask.BUTTON_PRESS_MASK | Gdk.EventMask.BUTTON_MOTION_MASK)
    area.connect("motion-notify-event", lambda _, event: log("stroke", [event.x, event.y]))
    # As a paint program does. GTK then holds each motion back until its next frame.
    area.connect("motion-notify-event", lambda *_: area.queue_draw())
    return column(button("Count"), area)


def sheet():
    """A drawing under rows of small buttons, as in a spreadsheet."""

    def draw(_, context):
        context.set_font_size(20)
        context.move_to(10, 60)
        context.show_text("Rent")

    area = Gtk.DrawingArea(expand=True, width_request=600, height_request=420)
    area.connect("draw", draw)
    area.add_events(Gdk.EventMask.BUTTON_PRESS_MASK)
    area.connect("button-press-event", lambda _, event: log("pressed", event.x < 70 and 35 < event.y < 70))
    bars = [Gtk.Box() for _ in range(5)]
    for bar in bars:
        for letter in "ABCDEFGHIJKLMNOPQRSTUV":
            bar.add(button(letter))
    save = Gtk.Box()
    save.add(Gtk.Button(label="Save", sensitive=False))
    save.add(button("Save"))
    return column(*bars, area, save)


def side_pane():
    """A pane that draws its own words, and is less than half of the window."""

    def draw(_, context):
        context.set_font_size(20)
        context.move_to(40, 100)
        context.show_text(words[0])

    words = ["Working", "Finished"]
    pane = Gtk.EventBox(width_request=200, height_request=300)
    pane.connect_after("draw", draw)
    pane.connect("button-press-event", lambda *_: words.reverse() or pane.queue_draw())
    box = Gtk.Box()
    box.add(Gtk.TextView(width_request=400))
    box.add(pane)
    return box


def far_list():
    store = Gtk.ListStore(str)
    for number in numbers(10_000):
        store.append([f"Row {number}"])
    view = Gtk.TreeView(model=store, activate_on_single_click=True)
    view.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
    view.connect("row-activated", lambda _, path, __: log("row", store[path][0]))
    return Gtk.ScrolledWindow(child=view)


def many_selected():
    store = Gtk.ListStore(str)
    for number in range(8):
        store.append([f"Row {number}"])
    view = Gtk.TreeView(model=store)
    view.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
    selection = view.get_selection()
    selection.set_mode(Gtk.SelectionMode.MULTIPLE)
    selection.select_range(Gtk.TreePath(1), Gtk.TreePath(2))
    tell = button("Tell", lambda _: log("selected", [store[path][0] for path in selection.get_selected_rows()[1]]))
    return column(view, tell)


def hard_values():
    def tick(_, path):
        store[path][0] = not store[path][0]
        log("ticked", [store[path][1], store[path][0]])

    def edit(_, path, text):
        store[path][2] = text
        log("cell", text)

    store = Gtk.ListStore(bool, str, str)
    for row in [(False, "Apples", "Ada"), (False, "Pears", "Grace")]:
        store.append(row)
    view, box, field = Gtk.TreeView(model=store), Gtk.CellRendererToggle(), Gtk.CellRendererText(editable=True)
    box.connect("toggled", tick)
    field.connect("edited", edit)
    view.append_column(Gtk.TreeViewColumn("Buy", box, active=0))
    view.append_column(Gtk.TreeViewColumn("Fruit", Gtk.CellRendererText(), text=1))
    view.append_column(Gtk.TreeViewColumn("For", field, text=2))
    return column(combo("Long", *[f"Option {number}" for number in range(1, 81)]), view)


def editor():
    view = named("Story", Gtk.TextView())
    text = view.get_buffer()
    text.set_text("😀 one two\nthree two")
    text.connect("changed", lambda _: log("text", text.props.text))
    return view


def expander():
    more = Gtk.Expander(label="More", valign=Gtk.Align.START)
    more.add(Gtk.Label(label="Inside", height_request=100))
    more.connect("notify::expanded", lambda it, _: log("expanded", it.get_expanded()))
    return more


def dialogs():
    def ask(action, accept):
        dialog = Gtk.FileChooserDialog(title="Which?", parent=window, action=action, do_overwrite_confirmation=True)
        dialog.set_select_multiple(action == Gtk.FileChooserAction.OPEN)
        dialog.add_buttons("Cancel", Gtk.ResponseType.CANCEL, accept, Gtk.ResponseType.ACCEPT)
        dialog.set_default_response(Gtk.ResponseType.ACCEPT)
        log("files", dialog.get_filenames() if dialog.run() == Gtk.ResponseType.ACCEPT else [])
        dialog.destroy()

    kinds = Gtk.FileChooserAction
    return column(
        button("Open", lambda _: ask(kinds.OPEN, "Open")),
        button("Save", lambda _: ask(kinds.SAVE, "Save")),
        button("Folder", lambda _: ask(kinds.SELECT_FOLDER, "Select")),
    )


def slow_start():
    """A splash screen, and a command whose dialog comes late."""

    def ask_later(_):
        GLib.timeout_add(900, Gtk.Dialog(title="Options", transient_for=window).show_all)

    splash = Gtk.Window(title="Scene", decorated=False, child=Gtk.Label(label="Please wait", margin=80))
    splash.show_all()
    GLib.timeout_add(1500, lambda: splash.destroy() or Gtk.main_quit())
    Gtk.main()
    bar, tools, options = Gtk.MenuBar(), Gtk.MenuItem(label="Tools"), Gtk.MenuItem(label="Options…")
    options.connect("activate", ask_later)
    tools.set_submenu(Gtk.Menu(child=options))
    bar.add(tools)
    window.set_title("Main")
    return column(bar, button("Count"))


def amounts():
    def spin(name, value, digits):
        made = named(name, Gtk.SpinButton.new_with_range(0, 1e10, 10))
        made.set_digits(digits)
        made.set_value(value)
        made.connect("value-changed", lambda it: log(name.lower(), it.get_value()))
        return made

    tens = spin("Tens", 0, 0)
    tens.set_snap_to_ticks(True)
    prose = Gtk.Label(label='Payment <b>failed</b>: see <a href="x">the\u00a0log</a>', use_markup=True)
    renamed = named("Status", Gtk.Label(label="Disk full"))
    store = Gtk.ListStore(str, str, str)
    for row in [("7", "Ada", "London"), ("9", "Grace", "Boston")]:
        store.append(row)
    table = Gtk.TreeView(model=store)
    for place, title in enumerate(["Id", "Name", "Town"]):
        table.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=place))
    table.get_column(0).set_visible(False)
    spins = [spin("Sum", 1234567.89, 2), spin("Serial", 123456789, 0), tens]
    return column(*spins, combo("Unit", "kW", "mW", "W"), prose, renamed, named("Close", button("Not now")), table)


def deep_twin():
    """The second button lies deeper than a tree is read."""
    inner = button("Twin")
    for _ in range(160):
        inner = column(inner)
    return column(button("Twin"), inner)


def two_windows():
    other = Gtk.Window(title="Other")
    other.add(Gtk.Label(label="Disk full"))
    other.show_all()
    return column(named("Sum", Gtk.Entry()))


def questions():
    def ask(opener):
        dialog = Gtk.MessageDialog(transient_for=window, modal=True, text=QUESTIONS[opener.get_label()])
        dialog.add_buttons("_No", 0, "_Yes", 1, "_OK", 2)
        dialog.set_default_response(1)
        log("answer", ["No", "Yes", "OK"][max(dialog.run(), 0)])
        dialog.destroy()

    return column(*[button(name, ask) for name in QUESTIONS])


def messenger():
    def key(_, event):
        if event.keyval == Gdk.KEY_Return:
            log("sent", draft.get_buffer().props.text)
        return event.keyval == Gdk.KEY_Return

    draft, notes = named("Say", Gtk.TextView(hexpand=True)), named("Notes", Gtk.TextView(height_request=280))
    draft.connect("key-press-event", key)
    for view, event in [(draft, "draft"), (notes, "notes")]:
        view.get_buffer().connect("changed", lambda it, event=event: log(event, it.props.text))
    row = Gtk.Box(height_request=60)
    for widget in [draft, button("Emoji"), button("Send")]:
        row.add(widget)
    return column(notes, row)


def telltale():
    def tell(entry):
        window.set_title(f"Signed in with {entry.get_text()}")
        print("token:", entry.get_text(), flush=True)

    entry = named("Token", Gtk.Entry())
    return column(entry, button("Tell", lambda _: tell(entry)))


def drop_zone():
    source, zone = button("Card"), Gtk.Label(label="Zone", vexpand=True)
    targets = [Gtk.TargetEntry.new("text/plain", 0, 0)]
    source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, targets, Gdk.DragAction.COPY)
    source.connect("drag-data-get", lambda _, __, data, *___: data.set_text("card", -1))
    # Not in the zone: GTK 3.24 reports the end at once, ahead of a motion that it has queued.
    source.connect("drag-end", lambda *_: source.set_label("Ended"))
    zone.drag_dest_set(Gtk.DestDefaults.ALL, targets, Gdk.DragAction.COPY)
    zone.connect("drag-motion", lambda *_: zone.set_text("Over"))
    zone.connect("drag-drop", lambda *_: log("drop", True))
    return column(source, zone)


def ticking():
    """The game's title, in a toolkit that is expected to have a tree."""
    GLib.timeout_add(100, lambda: window.set_title(f"Scene {time.monotonic()}") or True)
    return button("Go")


def slipping_rows():
    """A list that selects the next row in place of the one that is clicked."""
    rows = Gtk.ListBox()
    for number in range(1, 5):
        rows.add(Gtk.Label(label=f"Row {number}"))
    rows.connect("row-activated", lambda _, row: rows.select_row(rows.get_row_at_index(row.get_index() + 1)))
    return column(button("First"), rows)


def stubborn_radio():
    """Its second button never stays chosen."""
    first = Gtk.RadioButton(label="Small")
    second = Gtk.RadioButton(label="Large", group=first)
    second.connect("toggled", lambda _: (first.set_active(True), log("large", second.get_active())))
    return column(first, second)


def choosy_fields():
    digits, size = named("Digits", Gtk.Entry()), named("Size", Gtk.ComboBoxText.new_with_entry())
    digits.connect("insert-text", lambda it, text, *_: text.isdigit() or it.stop_emission_by_name("insert-text"))
    digits.connect("changed", lambda it: log("digits", it.get_text()))
    for option in ("Small", "Medium", "Large"):
        size.append_text(option)
    size.set_active(0)
    size.connect("changed", lambda it: (log("size", it.get_active()), log("words", it.get_active_text())))
    return column(digits, size)


def undescribed_parts():
    rows = Gtk.ListBox()
    rows.set_header_func(lambda row, before: before or row.set_header(Gtk.Button(label="Show older", visible=True)))
    for name in ("Monday", "Tuesday"):
        rows.add(Gtk.Label(label=name))
    return column(button("First"), {"header": rows, "calendar": Gtk.Calendar()}[sys.argv[2]], button("Last"))


def switch_and_popover():
    switch, line = Gtk.Switch(), Gtk.Box(spacing=6)
    switch.connect("notify::active", lambda it, _: log("wifi", it.get_active()))
    line.add(Gtk.Label(label="Wifi"))
    line.add(switch)
    items = column(button("Export"))
    items.show_all()
    return column(line, Gtk.MenuButton(label="More", popover=Gtk.Popover(child=items)))


def icon_view():
    names = Gtk.ListStore(str)
    for name in ("Monday photo", "Tuesday photo"):
        names.append([name])
    view = Gtk.IconView(model=names, text_column=0)
    view.connect("selection-changed", lambda it: [log("selected", names[at][0]) for at in it.get_selected_items()])
    return view


def keypad():
    entry = named("Sum", Gtk.Entry())
    entry.connect("changed", lambda it: log("sum", it.get_text()))
    return column(entry)


window = Gtk.Window(title="Scene", default_width=500, default_height=400)
window.add(globals()[sys.argv[1]]())
window.show_all()
Gtk.main()
