"""Types in a text editor through libaquarium, and reads the text back. Usage: greet.py [LIBRARY]"""

import ctypes
import json
import sys
from typing import Any

library = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libaquarium.so.1")
library.aquarium_open.argtypes = [ctypes.c_char_p, ctypes.POINTER(ctypes.c_void_p)]
library.aquarium_call.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p]
library.aquarium_free.argtypes = library.aquarium_close.argtypes = [ctypes.c_void_p]
# Not c_char_p, which would copy the text and lose the pointer that has to be freed.
library.aquarium_open.restype = library.aquarium_call.restype = ctypes.c_void_p


def unwrap(pointer: int | ctypes.c_void_p) -> Any:
    envelope = json.loads(ctypes.string_at(pointer))
    library.aquarium_free(pointer)
    if not envelope["ok"]:
        raise RuntimeError("{code}: {message}. {suggestion}".format(**envelope["error"]))
    return envelope["data"]


def main() -> None:
    if library.aquarium_abi_version() != 1:
        sys.exit("this is written for version 1 of libaquarium")
    error = ctypes.c_void_p()
    handle = library.aquarium_open(b'{"headless": true}', ctypes.byref(error)) or unwrap(error)

    def call(tool: str, **arguments: object) -> Any:
        return unwrap(library.aquarium_call(handle, tool.encode(), json.dumps(arguments).encode()))

    try:
        print("pid", call("agent_open_app", command=["mousepad"])["pid"])
        call("agent_type", text="Grüße from C")
        print(call("agent_read", target="textbox")["text"])
        print(call("agent_screenshot")["path"])
    finally:
        library.aquarium_close(handle)


if __name__ == "__main__":
    main()
