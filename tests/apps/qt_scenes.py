"""Small Qt 5 windows, each with one trap for a tool that drives it. The argument names the scene."""

import sys

from form_log import log
from PyQt5 import QtWidgets as Widgets
from PyQt5.QtCore import QDate


def button(label, handler=None):
    return Widgets.QPushButton(label, clicked=handler or (lambda: log("click", label)))


def column(*widgets):
    box = Widgets.QWidget()
    layout = Widgets.QVBoxLayout(box)
    for widget in widgets:
        layout.addWidget(widget)
    return box


def far_delete():
    pane = Widgets.QScrollArea()
    pane.setWidget(column(button("Delete"), *[button(f"Row {number}") for number in range(1, 61)]))
    return pane


def wizard():
    def advance():
        log("click", step.text())
        step.setText("Buy now")

    step = button("Next", advance)
    return column(step, button("Count"))


def combo(name, *options):
    made = Widgets.QComboBox()
    made.addItems(options)
    made.currentTextChanged.connect(lambda text: log("choice", text))
    label = Widgets.QLabel(name)
    label.setBuddy(made)
    return column(label, made)


def choices():
    actions = combo("Action", "Keep", "Delete all", "Archive")
    return column(actions, combo("Size", "Small", "Medium", "Large"), button("Other"))


def values():
    date = Widgets.QDateEdit(QDate(2026, 3, 4), accessibleName="Due")
    date.dateChanged.connect(lambda it: log("date", it.toString("yyyy-MM-dd")))
    count = Widgets.QSpinBox(accessibleName="Count", suffix=" items", valueChanged=lambda it: log("count", it))
    table = Widgets.QTableWidget(2, 2, cellClicked=lambda row, place: log("cell", table.item(row, place).text()))
    for place, text in enumerate(["Ada", "Buy milk", "Grace", "Remove"]):
        table.setItem(place // 2, place % 2, Widgets.QTableWidgetItem(text))
    return column(date, count, table)


def long_list():
    rows = Widgets.QListWidget(itemClicked=lambda it: log("row", it.text()))
    rows.addItems([f"row{number}" for number in range(200)])
    return rows


def message_box():
    export = window.menuBar().addMenu("&File").addMenu("Export")
    export.addAction("As PDF", lambda: log("menu", "As PDF"))
    return column(button("Ask", lambda: log("answer", int(Widgets.QMessageBox.question(window, "Sure?", "Go on?")))))


def keypad():
    return column(Widgets.QLineEdit(accessibleName="Sum", textChanged=lambda text: log("sum", text)))


app = Widgets.QApplication([])
window = Widgets.QMainWindow(windowTitle="Scene")
window.resize(500, 400)
window.setCentralWidget(globals()[sys.argv[1]]())
window.show()
app.exec()
