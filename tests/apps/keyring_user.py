"""Stores its argument in the keyring, or prints the secret that is there."""

import sys

from gi.repository import Gio, GLib

ROOT, PREFIX = "/org/freedesktop/secrets", "org.freedesktop.Secret."
ATTRIBUTES = {"site": "mail"}
bus = Gio.bus_get_sync(Gio.BusType.SESSION)


def call(path, method, signature, *arguments):
    interface, name = method.split(".")
    body = GLib.Variant(signature, arguments)
    return bus.call_sync("org.freedesktop.secrets", path, PREFIX + interface, name, body, None, 0, -1).unpack()


_, session = call(ROOT, "Service.OpenSession", "(sv)", "plain", GLib.Variant("s", ""))
call(ROOT, "Service.Unlock", "(ao)", [ROOT + "/collection/login"])
if len(sys.argv) > 1:
    facts = {PREFIX + "Item.Attributes": GLib.Variant("a{ss}", ATTRIBUTES)}
    secret = (session, b"", sys.argv[1].encode(), "text/plain")
    call(ROOT + "/aliases/default", "Collection.CreateItem", "(a{sv}(oayays)b)", facts, secret, True)
else:
    (item,) = sum(call(ROOT, "Service.SearchItems", "(a{ss})", ATTRIBUTES), [])
    print(bytes(call(item, "Item.GetSecret", "(o)", session)[0][2]).decode())
