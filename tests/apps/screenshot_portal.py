"""A stand-in for a desktop's Screenshot portal. Its screen is 64 by 48 pixels of one colour."""

from pathlib import Path

import cairo
from gi.repository import Gio, GLib

INTERFACE = """<node><interface name="org.freedesktop.portal.Screenshot"><method name="Screenshot">
<arg type="s"/><arg type="a{sv}"/><arg type="o" direction="out"/></method></interface></node>"""
PATH = "/org/freedesktop/portal/desktop"


def take(bus, sender, _path, _interface, _method, arguments, call):
    picture, file = cairo.ImageSurface(cairo.FORMAT_RGB24, 64, 48), Path.home() / "A Screenshot.png"
    paint = cairo.Context(picture)
    paint.set_source_rgb(1, 0.4, 0)
    paint.paint()
    picture.write_to_png(str(file))
    request = f"{PATH}/request/{sender[1:].replace('.', '_')}/{arguments[1]['handle_token']}"
    response = GLib.Variant("(ua{sv})", (0, {"uri": GLib.Variant("s", file.as_uri())}))
    bus.emit_signal(sender, request, "org.freedesktop.portal.Request", "Response", response)
    call.return_value(GLib.Variant("(o)", (request,)))


session = Gio.bus_get_sync(Gio.BusType.SESSION)
session.register_object(PATH, Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0], take)
Gio.bus_own_name_on_connection(session, "org.freedesktop.portal.Desktop", Gio.BusNameOwnerFlags.NONE)
GLib.MainLoop().run()
