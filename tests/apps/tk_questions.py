"""Message boxes in Tk, which has no accessibility tree."""

import tkinter as tk
from tkinter import messagebox

from form_log import QUESTIONS, log


def ask(text):
    log("answer", "Yes" if messagebox.askyesno("Question", text) else "No")


root = tk.Tk()
root.title("Scene")
root.geometry("400x300")
for name, text in QUESTIONS.items():
    tk.Button(root, text=name, command=lambda text=text: ask(text)).pack(pady=8)
root.mainloop()
