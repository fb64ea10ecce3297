"""A game with no tree. It looks at the button and the keys 60 times a second, and has the frame count in its title."""

import itertools
import tkinter as tk

from form_log import log

down, seen, frames = set(), set(), itertools.count()


def frame():
    for name in down - seen:
        log("press", name)
    seen.clear()
    seen.update(down)
    root.title(f"Game {next(frames)}")
    root.after(16, frame)


root = tk.Tk()
root.geometry("400x300")
root.bind("<ButtonPress>", lambda _: down.add("button"))
root.bind("<ButtonRelease>", lambda _: down.discard("button"))
root.bind("<KeyPress>", lambda event: down.add(event.keysym))
root.bind("<KeyRelease>", lambda event: down.discard(event.keysym))
frame()
root.mainloop()
