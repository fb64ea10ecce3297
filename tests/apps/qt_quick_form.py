"""The test form in Qt Quick, or the scene that an argument names."""

import sys
from pathlib import Path

from form_log import COLOURS, ROWS, TITLE, log
from PyQt6.QtCore import QObject, pyqtSlot
from PyQt6.QtGui import QGuiApplication
from PyQt6.QtQml import QQmlApplicationEngine


class Form(QObject):
    @pyqtSlot(str, "QVariant")
    def log(self, event, value):
        log(event, int(value) if isinstance(value, float) else value)


app, engine, form = QGuiApplication([]), QQmlApplicationEngine(), Form()
engine.setInitialProperties({"form": form, "title": TITLE, "colours": COLOURS, "rows": ROWS})
scene = sys.argv[1] if len(sys.argv) > 1 else "form"
engine.load(str(Path(__file__).with_name(f"qt_quick_{scene}.qml")))
app.exec()
