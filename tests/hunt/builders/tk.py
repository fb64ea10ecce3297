"""Builds the described window in Tk, which has no tree. So lists and menus are cut down to what shows at once."""

import tkinter
from tkinter import ttk

from described import WINDOW, log, places_in

variables = []


def variable(kind, on_change, value=None):
    variables.append(made := kind(value=value))
    made.trace_add("write", lambda *_: on_change(made.get()))
    return made


def fill(menu, parts):
    for part in parts:
        if part.kind == "menu":
            menu.add_cascade(label=part.name, menu=fill(tkinter.Menu(menu, tearoff=False), part.children))
        else:
            menu.add_command(label=part.name, command=lambda name=part.name: log("press", name))
    return menu


def box(parts, holder, side="top"):
    for part in parts:
        build(part, holder).pack(side=side, anchor="nw", padx=8, pady=3)
    return holder


def form(part, holder):
    for it, is_label, column, row in places_in(part):
        text = variable(tkinter.StringVar, lambda value, name=it.name: log("value", name, value))
        widget = ttk.Label(holder, text=it.name) if is_label else ttk.Entry(holder, textvariable=text, width=14)
        widget.grid(column=column, row=row, sticky="w", padx=4, pady=2)
    return holder


def rows(part, parent):
    view = ttk.Treeview(parent, show="tree", height=0)

    def add(name, branches, above):
        view.insert(above, "end", name, text=name, open=True)
        view["height"] += 1
        for branch in branches:
            add(branch.name, branch.children, name)

    for name, branches in [(it, []) for it in part.items] + [(it.name, it.children) for it in part.children]:
        add(name, branches, "")
    view.bind("<<TreeviewSelect>>", lambda _: log("select", view.selection()[0]))
    return view


def build(part, parent):
    holder = ttk.Frame(parent)
    match part.kind:
        case "column" | "page":
            return box(part.children, holder)
        case "row" | "split":
            return box(part.children, holder, "left")
        case "frame":
            return box(part.children, ttk.LabelFrame(parent, text=part.name))
        case "tabs":
            notebook = ttk.Notebook(parent)
            for page in part.children:
                notebook.add(build(page, notebook), text=page.name, padding=4)
            notebook.bind("<<NotebookTabChanged>>", lambda _: log("select", notebook.tab("current", "text")))
            return notebook
        case "cover":
            holder.configure(width=320, height=40)
            build(part.children[0], holder).place(relwidth=1, relheight=1)
            share = 1 if "whole" in part.flags else 0.3
            build(part.children[1], holder).place(relx=1, relwidth=share, relheight=1, anchor="ne")
        case "radios":
            chosen = variable(tkinter.StringVar, lambda name: log("select", name), part.children[0].name)
            for it in part.children:
                ttk.Radiobutton(holder, text=it.name, value=it.name, variable=chosen).pack(anchor="w")
        case "button":
            return ttk.Button(parent, text=part.name, command=lambda: log("press", part.name))
        case "check":
            is_on = variable(tkinter.BooleanVar, lambda value: log("value", part.name, value), False)
            return ttk.Checkbutton(parent, text=part.name, variable=is_on)
        case "form":
            return form(part, holder)
        case "list" | "tree":
            return rows(part, parent)
    return holder


root = tkinter.Tk()
root.title("Hunt")
*bars, body = WINDOW.children
for bar in bars:
    root["menu"] = fill(tkinter.Menu(root), bar.children)
root.minsize(500, 200)
build(body, root).pack(fill="both")
root.after_idle(log, "ready")
root.mainloop()
