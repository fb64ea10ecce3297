"""An X11 client that opens a window and then misbehaves, as its one argument says."""

import ctypes
import itertools
import sys

STRUCTURE_NOTIFY_MASK = 1 << 17
MAP_NOTIFY = 19

xlib = ctypes.CDLL("libX11.so.6")
xlib.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(xlib.XOpenDisplay(None))
window = xlib.XCreateSimpleWindow(display, xlib.XDefaultRootWindow(display), 0, 0, 200, 200, 0, 0, 0)
xlib.XStoreName(display, window, b"Rogue")
xlib.XSelectInput(display, window, STRUCTURE_NOTIFY_MASK)
xlib.XMapWindow(display, window)
event = (ctypes.c_int * 48)()
while event[0] != MAP_NOTIFY:
    xlib.XNextEvent(display, event)
xlib.XSelectInput(display, window, 0)

for count in itertools.count():
    match sys.argv[1]:
        case "floods-titles":
            xlib.XStoreName(display, window, b"Rogue %d" % count)
        case "floods-moves":
            xlib.XMoveWindow(display, window, count % 500, 0)
        case "floods-windows":
            xlib.XCreateSimpleWindow(display, xlib.XDefaultRootWindow(display), 0, 0, 9, 9, 0, 0, 0)
