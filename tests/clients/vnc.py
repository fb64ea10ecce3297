"""Looks and types through vncdotool. Usage: vnc.py ADDRESS PASSWORD ENCODING PICTURE [X Y TEXT]"""

import os
import sys

from vncdotool import api, client, rfb

address, password, encoding, picture, *typing = sys.argv[1:]
client.VNCDoToolClient.encoding = rfb.Encoding[encoding]
# Left to itself, the client would wait out its timeout after a refusal.
client.VNCDoToolClient.vncAuthFailed = lambda *_: os._exit(1)
try:
    with api.connect(address.replace(":", "::"), password=password, timeout=20) as vnc:
        vnc.captureScreen(picture)
        if typing:
            vnc.keyPress("!")
            vnc.keyPress("ctrl-alt-o")
            vnc.mouseMove(int(typing[0]), int(typing[1]))
            vnc.mousePress(1)
            for character in typing[2]:
                vnc.keyPress(character)
            vnc.keyPress("bsp")
            vnc.refreshScreen()
finally:
    api.shutdown()
