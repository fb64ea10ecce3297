"""The test form in Qt's widgets. The argument is the version of Qt, by default 5."""

import sys
from importlib import import_module

from form_log import COLOURS, ROWS, TITLE, log

binding = "PyQt" + (sys.argv[1:] or ["5"])[0]
Widgets, Qt = import_module(f"{binding}.QtWidgets"), import_module(f"{binding}.QtCore").Qt

app = Widgets.QApplication([])
window = Widgets.QMainWindow(windowTitle=TITLE)
window.resize(720, 480)


def add_items(menu, *labels):
    for label in labels:
        menu.addAction(label, lambda label=label: log("menu", label))
    return menu


def button(label, handler=None):
    return Widgets.QPushButton(label, clicked=handler or (lambda: log("click", label)))


def ask():
    dialog = Widgets.QDialog(window, windowTitle="Confirm")
    standard = Widgets.QDialogButtonBox.StandardButton
    answers = Widgets.QDialogButtonBox(standard.Yes | standard.No)
    answers.accepted.connect(dialog.accept)
    answers.rejected.connect(dialog.reject)
    layout = Widgets.QVBoxLayout(dialog)
    layout.addWidget(Widgets.QLineEdit(accessibleName="Amount", textChanged=lambda text: log("amount", text)))
    layout.addWidget(answers)
    log("dialog", "Yes" if dialog.exec() else "No")


file_menu = add_items(window.menuBar().addMenu("&File"), "New")
add_items(file_menu.addMenu("Export"), "As Text", "As HTML", "As PDF")
add_items(file_menu, "Erase All")

notes = Widgets.QPlainTextEdit(maximumHeight=70)
notes.textChanged.connect(lambda: log("notes", notes.toPlainText()))
colour = Widgets.QComboBox()
colour.addItems(COLOURS)
colour.textActivated.connect(lambda text: log("colour", text))
name = Widgets.QLineEdit(textEdited=lambda text: log("name", text))
name.textChanged.connect(lambda text: log("name changed", text))
fields = Widgets.QFormLayout()
fields.addRow("Name", name)
password = Widgets.QLineEdit(
    echoMode=Widgets.QLineEdit.EchoMode.Password, textEdited=lambda text: log("password", text)
)
fields.addRow("Password", password)
fields.addRow("Notes", notes)
fields.addRow(
    "Volume", Widgets.QSlider(Qt.Orientation.Horizontal, maximum=100, valueChanged=lambda value: log("volume", value))
)
fields.addRow("Colour", colour)

subscribe = Widgets.QCheckBox("Subscribe", toggled=lambda on: log("subscribe", on))
greet, options, locked = button("Greet"), button("Options"), button("Locked")
greet.setObjectName("greet")
context_menu = add_items(Widgets.QMenu(options), "First", "Second", "Third")
options.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
options.customContextMenuRequested.connect(lambda point: context_menu.popup(options.mapToGlobal(point)))
locked.setEnabled(False)
grid = Widgets.QGridLayout()
for place, widget in enumerate([subscribe, greet, button("Ask", ask), options, locked, button("Delete")]):
    grid.addWidget(widget, place // 3, place % 3)
fields.addRow(grid)

rows = Widgets.QWidget()
rows_layout = Widgets.QVBoxLayout(rows)
for number in range(1, ROWS + 1):
    rows_layout.addWidget(button(f"Row {number}"))
pane = Widgets.QScrollArea(maximumWidth=180)
pane.setWidget(rows)
window.setCentralWidget(Widgets.QWidget())
columns = Widgets.QHBoxLayout(window.centralWidget())
columns.addLayout(fields)
columns.addWidget(pane)
window.show()
app.exec()
