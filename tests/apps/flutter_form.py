"""The test form in Flutter, made with Flet."""

import json
import os
import urllib.request

import flet as ft
from form_log import COLOURS, ROWS, TITLE


def log(event, value):
    """Events reach this process a moment after the window has had them, so the test waits for a post."""
    urllib.request.urlopen(os.environ["FORM_URL"] + "log", (json.dumps([event, value]) + "\n").encode()).close()


def field(label, **options):
    return ft.TextField(label=label, on_change=lambda event: log(label.lower(), event.control.value), **options)


def button(label, **options):
    return ft.Button(label, **{"on_click": lambda: log("click", label), **options})


def main(page):
    def answer(label):
        log("dialog", label)
        page.pop_dialog()

    def ask():
        answers = [ft.TextButton(label, on_click=lambda _, label=label: answer(label)) for label in ["No", "Yes"]]
        page.show_dialog(
            ft.AlertDialog(
                modal=True, title=ft.Text("Confirm"), content=ft.Text("Permanently delete 312 files?"), actions=answers
            )
        )

    def item(label):
        return ft.MenuItemButton(content=ft.Text(label), on_click=lambda: log("menu", label))

    export = ft.SubmenuButton(content=ft.Text("Export"), controls=[item("As Text"), item("As PDF")])
    fields = [
        field("Name"),
        field("Password", password=True),
        field("Notes", multiline=True),
        ft.CupertinoTextField(
            placeholder_text="City", width=300, on_change=lambda event: log("city", event.control.value)
        ),
        ft.Slider(max=100, divisions=100, on_change=lambda event: log("volume", round(event.control.value))),
        ft.Dropdown(
            label="Colour",
            value="Red",
            options=[ft.DropdownOption(each) for each in COLOURS],
            on_select=lambda event: log("colour", event.control.value),
        ),
        ft.Checkbox(label="Subscribe", on_change=lambda event: log("subscribe", event.control.value)),
        ft.Row([button("Greet"), button("Ask", on_click=ask), button("Locked", disabled=True)]),
    ]
    rows = ft.ListView([button(f"Row {number}") for number in range(1, ROWS + 1)], width=180, height=400)
    page.title = TITLE
    page.add(
        ft.MenuBar([ft.SubmenuButton(content=ft.Text("File"), controls=[item("New"), export])]),
        ft.Row([ft.Column(fields), rows]),
    )
    log("loaded", True)


ft.run(main)
