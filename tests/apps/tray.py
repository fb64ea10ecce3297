"""A Qt app with a tray icon and its menu."""

from form_log import log
from PyQt6.QtGui import QIcon, QPixmap
from PyQt6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

app = QApplication(["Chat"])
menu = QMenu()
menu.addMenu("&Status").addAction("A&way", lambda: log("menu", "Away"))
mute = menu.addAction("Mute")
mute.setCheckable(True)
mute.toggled.connect(lambda on: log("mute", on))
menu.addAction("Locked").setEnabled(False)
menu.addAction("Delete history", lambda: log("menu", "Delete history"))
menu.addAction("Quit", app.quit)
icon = QSystemTrayIcon(QIcon(QPixmap(16, 16)), toolTip="3 unread")
icon.setContextMenu(menu)
icon.activated.connect(lambda _: log("activated", True))
icon.show()
app.exec()
