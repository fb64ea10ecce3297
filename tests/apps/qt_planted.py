"""A Qt window with one of each fault that the lint and the log should tell."""

import sys

from form_log import log
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QApplication, QLabel, QPushButton, QStyle, QTextEdit, QToolButton, QVBoxLayout, QWidget

# PyQt would abort.
sys.excepthook = lambda *fault: sys.__excepthook__(*fault)
app = QApplication([])
window = QWidget(windowTitle="Planted", minimumWidth=400)
icon = QToolButton(icon=app.style().standardIcon(QStyle.SP_DirIcon))
stack = QWidget(minimumHeight=30, minimumWidth=300)
QPushButton("Buried", stack)
QPushButton("Banner that lies on top", stack)
notes = QTextEdit(accessibleName="Notes", maximumHeight=50)
notes.textChanged.connect(lambda: log("notes", notes.toPlainText()))
column = QVBoxLayout(window)
for child in [
    QLabel("Nothing is wrong with this sentence."),
    QLabel("Faint words", styleSheet="color: #b4b4b4"),
    QLabel("Total amount that is due today", maximumWidth=110),
    QPushButton("Throw", clicked=lambda: {}["missing"]),
    QPushButton("Locked", enabled=False),
    icon,
    stack,
    QPushButton("Skipped", focusPolicy=Qt.ClickFocus),
    notes,
    QPushButton("Last"),
]:
    column.addWidget(child, alignment=Qt.AlignLeft)
window.show()
app.exec()
