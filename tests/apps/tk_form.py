"""A form in Tk, which has no accessibility tree."""

import tkinter as tk

from form_log import log

root = tk.Tk()
root.title("Contacts")

bar = tk.Menu(root)
files = tk.Menu(bar, tearoff=False)
for command in ["Import", "Export", "Erase history"]:
    files.add_command(label=command, command=lambda command=command: log("menu", command))
bar.add_cascade(label="File", menu=files)
root.config(menu=bar)

fields = {}
for row, (name, options) in enumerate(
    {"Name": {}, "Email": {}, "City": {}, "Password": {"show": "*"}, "Customer": {"state": "readonly"}}.items()
):
    tk.Label(root, text=f"{name}:").grid(row=row, column=0, sticky="w", padx=8, pady=4)
    fields[name] = tk.Entry(root, width=30, **options)
    fields[name].grid(row=row, column=1, columnspan=2, padx=8)
fields["City"].insert(0, "Springfield")

subscribed = tk.BooleanVar()
tk.Checkbutton(root, text="Subscribe", variable=subscribed).grid(row=5, column=1, sticky="w")
status = tk.Label(root, text="Nothing stored")
status.grid(row=7, columnspan=3, pady=4)


def store():
    log("stored", {name: field.get() for name, field in fields.items()} | {"Subscribe": subscribed.get()})
    status.config(text="Contact stored")


def options():
    dialog = tk.Toplevel(root)
    dialog.title("Options")
    dialog.transient(root)
    tk.Button(dialog, text="Close", command=dialog.destroy).pack(padx=30, pady=10)
    dialog.wait_visibility()
    dialog.grab_set()


for column, (name, command) in enumerate(
    {"Store": store, "Options": options, "Delete all": lambda: log("deleted")}.items()
):
    tk.Button(root, text=name, command=command, width=12).grid(row=6, column=column, padx=8, pady=8)
root.mainloop()
