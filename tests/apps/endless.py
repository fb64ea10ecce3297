"""A window whose accessibility tree has a cycle, and a branch that never ends."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gio, GLib, Gtk

NODES = "/org/a11y/atspi/accessible"
FRAME, PANEL = 23, 39
SHOWING_AND_VISIBLE = (1 << 25) | (1 << 30)

session = Gio.bus_get_sync(Gio.BusType.SESSION)
address = session.call_sync("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress", None, None, 0, -1)[0]
flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
bus = Gio.DBusConnection.new_for_address_sync(address, flags)


def reply_to(member, node, arguments):
    number = 0 if node == "root" else int(node)
    if member == "GetChildren":
        children = [1] if number == 0 else [1, number + 1]
        return GLib.Variant("(a(so))", ([(bus.get_unique_name(), f"{NODES}/{child}") for child in children],))
    if member == "Get" and arguments[1] == "Name":
        return GLib.Variant("(v)", (GLib.Variant("s", "Endless" if number == 1 else f"Level {number}"),))
    return {
        "GetState": GLib.Variant("(au)", ([SHOWING_AND_VISIBLE, 0],)),
        "GetRole": GLib.Variant("(u)", (FRAME if number == 1 else PANEL,)),
        "GetExtents": GLib.Variant("((iiii))", ((0, 0, 200, 200),)),
    }.get(member, GLib.Variant("()", ()))


def on_message(connection, message, is_incoming):
    if not is_incoming or message.get_message_type() != Gio.DBusMessageType.METHOD_CALL:
        return message
    reply = message.new_method_reply()
    reply.set_body(reply_to(message.get_member(), message.get_path().rpartition("/")[2], message.get_body()))
    connection.send_message(reply, 0)
    return None


bus.add_filter(on_message)
root = GLib.Variant("((so))", ((bus.get_unique_name(), f"{NODES}/root"),))
bus.call_sync("org.a11y.atspi.Registry", f"{NODES}/root", "org.a11y.atspi.Socket", "Embed", root, None, 0, -1)
Gtk.Window(title="Endless").show_all()
Gtk.main()
