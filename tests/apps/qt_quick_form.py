"""The test form in Qt Quick."""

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
engine.load(str(Path(__file__).with_suffix(".qml")))
app.exec()
