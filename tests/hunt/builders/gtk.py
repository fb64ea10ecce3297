"""Builds the described window in GTK 3 or GTK 4."""

import sys

import gi

IS_4 = sys.argv[1] == "4"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
from described import BOX_HEIGHT, BOX_WIDTH, HEIGHT, IS_RIGHT_TO_LEFT, WIDTH, WINDOW, log, places_in
from gi.repository import Gio, GLib, Gtk

START = Gtk.Align.START
actions = Gio.SimpleActionGroup()


def put(holder, child):
    if IS_4:
        (holder.append if isinstance(holder, Gtk.Box) else holder.set_child)(child)
    else:
        holder.add(child)
    return holder


def box(children, is_vertical=True):
    holder = Gtk.Box(orientation=int(is_vertical), spacing=6)
    for child in children:
        put(holder, child)
    return holder


def scrolled(child, part=None):
    pane = Gtk.ScrolledWindow(halign=START, valign=START)
    pane.set_size_request(BOX_WIDTH, BOX_HEIGHT)
    if part and "barless" in part.flags:
        pane.set_policy(Gtk.PolicyType.NEVER, Gtk.PolicyType.EXTERNAL)
    return put(pane, child)


def on(widget, signal, handler):
    widget.connect(signal, lambda *_: handler(widget))
    return widget


def button(part):
    return on(Gtk.Button(label=part.name, halign=START, valign=START), "clicked", lambda _: log("press", part.name))


def check(name, is_on=False):
    widget = Gtk.CheckButton(label=name, active=is_on, halign=START, valign=START)
    return on(widget, "toggled", lambda it: log("value", name, it.get_active()))


def radios(part):
    made = []
    for radio in part.children:
        widget = (Gtk.CheckButton if IS_4 else Gtk.RadioButton)(label=radio.name, halign=START)
        if made:
            (widget.set_group if IS_4 else widget.join_group)(made[0])
        else:
            widget.set_active(True)
        made.append(on(widget, "toggled", lambda it: it.get_active() and log("select", it.get_label())))
    return box(made)


def field(part):
    def logged(widget, signal, value):
        return on(widget, signal, lambda it: log("value", part.name, value(it)))

    if part.kind == "entry":
        return logged(Gtk.Entry(width_request=140), "changed", Gtk.Entry.get_text)
    if part.kind == "spin":
        return logged(Gtk.SpinButton.new_with_range(0, 20, 1), "value-changed", Gtk.SpinButton.get_value)
    if part.kind == "slider":
        slider = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 20, 1)
        slider.set_size_request(160, -1)
        slider.set_draw_value(False)
        return logged(slider, "value-changed", Gtk.Scale.get_value)
    if IS_4:
        return logged(
            Gtk.DropDown.new_from_strings(part.items), "notify::selected", lambda it: part.items[it.get_selected()]
        )
    combo = Gtk.ComboBoxText()
    for item in part.items:
        combo.append_text(item)
    combo.set_active(0)
    return logged(combo, "changed", Gtk.ComboBoxText.get_active_text)


def form(part):
    grid, made = Gtk.Grid(row_spacing=3, column_spacing=8, halign=START, valign=START), {}
    for it, is_label, column, row in places_in(part):
        made[it.name, is_label] = Gtk.Label(label=it.name, halign=START) if is_label else field(it)
        grid.attach(made[it.name, is_label], column, row, 1, 1)
    # wxWidgets ties a label to whichever field is made next.
    is_mistied = "mistied" in part.flags and "above" not in part.flags and not IS_4
    for it, other in zip(part.children, part.children[is_mistied:], strict=False):
        if is_mistied or "tied" in part.flags:
            made[it.name, True].set_mnemonic_widget(made[other.name, False])
    return grid


def tree_view(store, part):
    view, column = Gtk.TreeView(model=store, headers_visible=False), Gtk.TreeViewColumn()
    if part.kind == "ticks":

        def toggle(_, path):
            store[path][1] = not store[path][1]
            log("value", store[path][0], store[path][1])

        tick = Gtk.CellRendererToggle()
        tick.connect("toggled", toggle)
        column.pack_start(tick, False)
        column.add_attribute(tick, "active", 1)
    else:
        on(view.get_selection(), "changed", lambda it: (at := it.get_selected()[1]) and log("select", store[at][0]))
    text = Gtk.CellRendererText()
    column.pack_start(text, True)
    column.add_attribute(text, "text", 0)
    view.append_column(column)
    view.expand_all()
    return scrolled(view, part)


def tree(part):
    store = Gtk.TreeStore(str)

    def add(branches, parent):
        for branch in branches:
            add(branch.children, store.append(parent, [branch.name]))

    add(part.children, None)
    return tree_view(store, part)


def rows(part):
    if part.kind == "ticks" and IS_4:
        return scrolled(box(map(check, part.items)))
    if part.kind == "list" and part.count < 200 and "lazy" not in part.flags:
        listing = Gtk.ListBox()
        for item in part.items:
            listing.insert(Gtk.Label(label=item, halign=START), -1)
        listing.connect("row-selected", lambda _, row: row and log("select", part.items[row.get_index()]))
        return scrolled(listing, part)
    if not IS_4:
        store = Gtk.ListStore(str, bool)
        for item in part.items:
            store.append([item, False])
        return tree_view(store, part)
    factory = Gtk.SignalListItemFactory()
    factory.connect("setup", lambda _, row: row.set_child(Gtk.Label(halign=START)))
    factory.connect("bind", lambda _, row: row.get_child().set_label(row.get_item().get_string()))
    selection = Gtk.SingleSelection(autoselect=False)
    selection.set_model(Gtk.StringList.new(part.items))
    on(selection, "notify::selected", lambda it: log("select", part.items[it.get_selected()]))
    return scrolled(Gtk.ListView(model=selection, factory=factory), part)


def tabs(part):
    notebook = Gtk.Notebook(scrollable=True, halign=START, valign=START)
    notebook.set_size_request(420, -1)
    for page in part.children:
        notebook.append_page(box(map(build, page.children)), Gtk.Label(label=page.name))
    notebook.connect("switch-page", lambda _, __, index: log("select", part.children[index].name))
    return notebook


def cover(part):
    lower, upper = map(build, part.children)
    lower.set_size_request(320, 40)
    upper.set_size_request(320 if "whole" in part.flags else 170, 40)
    if "whole" not in part.flags:
        upper.set_halign(Gtk.Align.END)
    overlay = put(Gtk.Overlay(halign=START, valign=START), lower)
    overlay.add_overlay(upper)
    return overlay


def panel(_):
    widget = Gtk.Box() if IS_4 else Gtk.EventBox()
    widget.get_style_context().add_class("background")
    return widget


def split(part):
    paned, (first, second) = Gtk.Paned(halign=START), map(build, part.children)
    if IS_4:
        paned.set_properties(start_child=first, end_child=second, shrink_start_child=False, shrink_end_child=False)
    else:
        paned.pack1(first, True, False)
        paned.pack2(second, True, False)
    return paned


def menu_model(parts):
    model = Gio.Menu()
    for part in parts:
        if part.kind == "menu":
            model.append_submenu(part.name, menu_model(part.children))
        else:
            action = Gio.SimpleAction(name=part.name.replace(" ", "-"))
            actions.add_action(on(action, "activate", lambda _, name=part.name: log("press", name)))
            model.append(part.name, f"hunt.{action.get_name()}")
    return model


def toolbar(part):
    if IS_4:
        pane = Gtk.ScrolledWindow(vscrollbar_policy=Gtk.PolicyType.NEVER)
        return put(pane, box(map(button, part.children), False))
    bar = Gtk.Toolbar(toolbar_style=Gtk.ToolbarStyle.TEXT)
    for tool in part.children:
        bar.add(on(Gtk.ToolButton(label=tool.name), "clicked", lambda it: log("press", it.get_label())))
    return bar


def build(part):
    def inside():
        return box(map(build, part.children))

    match part.kind:
        case "column" | "row":
            return box(map(build, part.children), part.kind == "column")
        case "frame":
            return put(Gtk.Frame(label=part.name), inside())
        case "scroll":
            return scrolled(inside())
        case "disabled":
            (holder := inside()).set_sensitive(False)
            return holder
        case "expander" if "folding" in part.flags:
            head = check(part.name, "open" in part.flags)
            fold = put(Gtk.Revealer(reveal_child=head.get_active()), inside())
            return box([on(head, "toggled", lambda it: fold.set_reveal_child(it.get_active())), fold])
        case "expander":
            expander = put(Gtk.Expander(label=part.name, expanded="open" in part.flags), inside())
            return on(expander, "notify::expanded", lambda it: log("value", part.name, it.get_expanded()))
        case "menubar":
            return (Gtk.PopoverMenuBar if IS_4 else Gtk.MenuBar).new_from_model(menu_model(part.children))
        case "check":
            return check(part.name)
        case "list" | "ticks":
            return rows(part)
    return globals()[part.kind](part)


Gtk.init() if IS_4 else Gtk.init([])
Gtk.Widget.set_default_direction(Gtk.TextDirection.RTL if IS_RIGHT_TO_LEFT else Gtk.TextDirection.LTR)
*bars, body = map(build, WINDOW.children)
first = Gtk.Button(label="Start", halign=START)
window = Gtk.Window(title="Hunt", default_width=WIDTH, default_height=HEIGHT)
put(window, box([*bars, first, put(Gtk.ScrolledWindow(vexpand=True), body)]))
window.insert_action_group("hunt", actions)
# A list selects its first row as it gets the focus.
window.set_focus(first)
window.present() if IS_4 else window.show_all()
GLib.idle_add(log, "ready")
GLib.MainLoop().run()
