"""An X11 client that opens a window and then misbehaves, as its one argument says."""

import ctypes
import itertools
import signal
import sys

STRUCTURE_NOTIFY_MASK = 1 << 17
MAP_NOTIFY = 19
CONFIGURE_NOTIFY = 22
CLIENT_MESSAGE = 33
SUBSTRUCTURE_REDIRECT_MASK = 1 << 20
PRIMARY = 1
WM_NAME = 39

xlib = ctypes.CDLL("libX11.so.6")
xlib.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(xlib.XOpenDisplay(None))
root = xlib.XDefaultRootWindow(display)
window = xlib.XCreateSimpleWindow(display, root, 0, 0, 200, 200, 0, 0, 0)
xlib.XStoreName(display, window, b"Rogue")
xlib.XSelectInput(display, window, STRUCTURE_NOTIFY_MASK)


def wait_for(kind):
    event = (ctypes.c_int * 48)()
    while event[0] != kind:
        xlib.XNextEvent(display, event)


def tell_the_manager_about(subject):
    # An XClientMessageEvent: its type, three fields that Xlib fills, and then window, atom and format.
    message = (ctypes.c_long * 24)(CLIENT_MESSAGE, 0, 0, 0, subject, WM_NAME, 32)
    xlib.XSendEvent(display, root, False, SUBSTRUCTURE_REDIRECT_MASK, message)


xlib.XMapWindow(display, window)
wait_for(MAP_NOTIFY)
if sys.argv[1] == "reads-nothing":
    signal.pause()
if sys.argv[1] == "paces-its-titles":
    for batch in range(8):
        for count in range(5000):
            xlib.XStoreName(display, window, b"Rogue %d" % count)
        # The manager's answer to this shows that it has read the titles.
        xlib.XSync(display, True)
        xlib.XResizeWindow(display, window, 201 + batch, 200)
        wait_for(CONFIGURE_NOTIFY)
    xlib.XStoreName(display, window, b"Finished")
    wait_for(None)

xlib.XSelectInput(display, window, 0)
for count in itertools.count():
    match sys.argv[1]:
        case "floods-titles":
            xlib.XStoreName(display, window, b"Rogue %d" % count)
        case "floods-moves":
            xlib.XMoveWindow(display, window, count % 500, 0)
        case "floods-windows":
            xlib.XDestroyWindow(display, xlib.XCreateSimpleWindow(display, root, 0, 0, 9, 9, 0, 0, 0))
        case "floods-maps":
            xlib.XUnmapWindow(display, window)
            xlib.XMapWindow(display, window)
        case "floods-messages":
            tell_the_manager_about(window)
        case "floods-selections":
            xlib.XSetSelectionOwner(display, PRIMARY, window, 0)
        case "floods-the-root":
            tell_the_manager_about(root)
