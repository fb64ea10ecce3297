"""A Wayland client that opens a window and then misbehaves, as its one argument says."""

import os
import signal
import socket
import struct
import sys
from pathlib import Path

SIDE = 200
connection = socket.socket(socket.AF_UNIX)
connection.connect(os.path.join(os.environ["XDG_RUNTIME_DIR"], os.environ["WAYLAND_DISPLAY"]))
incoming = connection.makefile("rb")
last_id = 1


def new_id():
    global last_id
    last_id += 1
    return last_id


def encode(argument):
    if isinstance(argument, int):
        return struct.pack("I", argument)
    text = argument.encode() + b"\0"
    return struct.pack("I", len(text)) + text + b"\0" * (-len(text) % 4)


def message(target, opcode, *arguments):
    body = b"".join(map(encode, arguments))
    return struct.pack("IHH", target, opcode, 8 + len(body)) + body


def send(target, opcode, *arguments, descriptors=()):
    socket.send_fds(connection, [message(target, opcode, *arguments)], descriptors)


def flood(requests):
    many = requests * 100_000
    while True:
        connection.sendall(many)


def create(target, opcode, *arguments, descriptors=()):
    send(target, opcode, new_id(), *arguments, descriptors=descriptors)
    return last_id


def events():
    while head := incoming.read(8):
        source, opcode, size = struct.unpack("IHH", head)
        yield source, opcode, incoming.read(size - 8)


def round_trip():
    callback = create(1, 0)
    for event in events():
        if event[0] == callback:
            return
        yield event


registry = create(1, 1)
offered = {
    body[8:].split(b"\0")[0].decode(): struct.unpack("I", body[:4])[0] for _, _, body in round_trip() if len(body) > 8
}


def bind(interface):
    send(registry, 0, offered[interface], interface, 1, new_id())
    return last_id


def draw():
    send(surface, 1, buffer, 0, 0)
    send(surface, 2, 0, 0, SIDE, SIDE)
    send(surface, 6)


def listen():
    """Yields each key, and each ping once it is answered."""
    keyboard = create(bind("wl_seat"), 1)
    send(window + 1, 2, "Listening")
    for source, opcode, body in events():
        if source == shell:
            send(shell, 3, *struct.unpack("I", body))
            yield "ping"
        elif (source, opcode) == (keyboard, 3):
            yield "key"


def wait_for_a_key():
    next(heard for heard in listen() if heard == "key")


def ask_for_events(megabytes):
    """Each new registry lists all the globals."""
    listing = sum(len(message(registry, 0, 0, interface, 0)) for interface in offered)
    connection.sendall(b"".join(message(1, 1, new_id()) for _ in range((megabytes << 20) // listing)))


if sys.argv[1] == "opens-after-its-end":
    os.mkfifo("go")
    os.mkfifo("shown")
    if os.fork():
        sys.exit()
    Path("go").read_text()

compositor = bind("wl_compositor")
surface = create(compositor, 0)
shell = bind("xdg_wm_base")
window = create(shell, 2, surface)
send(create(window, 1), 2, "Rogue")
send(surface, 6)
send(window, 4, *next(struct.unpack("I", body) for source, _, body in events() if source == window))
memory = os.memfd_create("pixels")
os.write(memory, b"\xff" * SIDE * SIDE * 4)
pool = create(bind("wl_shm"), 0, SIDE * SIDE * 4, descriptors=[memory])
buffer = create(pool, 0, 0, SIDE, SIDE, SIDE * 4, 1)
draw()
list(round_trip())

match sys.argv[1]:
    case "opens-after-its-end":
        Path("shown").write_text("\n")
    case "breaks-protocol":
        create(shell, 2, surface)
        create(window, 1)
        send(surface, 99)
    case "breaks-protocol-on-a-key":
        wait_for_a_key()
        too_short_a_stride = 1
        create(pool, 0, 0, SIDE, SIDE, too_short_a_stride, 1)
    case "garbles-on-a-key":
        wait_for_a_key()
        send(surface, 99)
    case "stops-reading-on-a-key":
        wait_for_a_key()
        ask_for_events(megabytes=8)
        signal.pause()
    case "falls-behind":
        ask_for_events(megabytes=2)
        last = create(1, 0)
        next(event for event in events() if event[0] == last)
        Path("caught-up").write_text("yes")
        sys.exit()
    case "dies-between-keys":
        answers_left = float("inf")
        for heard in listen():
            answers_left = 2 if heard == "key" else answers_left - 1
            if answers_left == 0:
                os.kill(os.getpid(), signal.SIGKILL)
    case "truncates-its-buffer":
        os.ftruncate(memory, 0)
        draw()
    case "floods-commits":
        flood(message(surface, 1, buffer, 0, 0) + message(surface, 2, 0, 0, SIDE, SIDE) + message(surface, 6))
    case "floods-requests":
        flood(message(surface, 2, 0, 0, SIDE, SIDE))
    case "hoards-objects":
        # Paced, and with commits, so that no other limit applies.
        for _ in range(60):
            connection.sendall(b"".join(message(compositor, 1, new_id()) for _ in range(5000)))
            draw()
            list(round_trip())
    case "floods-connections":
        held = []
        while len(held) < 2000:
            held.append(socket.socket(socket.AF_UNIX))
            held[-1].connect(connection.getpeername())
        assert held[-1].recv(1) == b""
        send(window + 1, 2, "Turned away")
    case "keeps-its-clipboard":
        manager = bind("wl_data_device_manager")
        source = create(manager, 0)
        send(source, 0, "text/plain")
        send(create(manager, 1, bind("wl_seat")), 1, source, 0)
        list(round_trip())
        send(window + 1, 2, "Owner")
        while socket.recv_fds(connection, 4096, 8)[0]:
            pass
for _ in events():
    pass
