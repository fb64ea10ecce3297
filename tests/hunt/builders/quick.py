"""Builds the described window in Qt Quick, by writing its QML."""

import json

from described import BOX_HEIGHT, BOX_WIDTH, HEIGHT, IS_RIGHT_TO_LEFT, WIDTH, WINDOW, log, places_in
from PyQt6.QtCore import QObject, QTimer, pyqtSlot
from PyQt6.QtGui import QGuiApplication
from PyQt6.QtQml import QQmlApplicationEngine

BOX = f"implicitWidth: {BOX_WIDTH}; implicitHeight: {BOX_HEIGHT}; clip: true"


class Log(QObject):
    @pyqtSlot(str, str, "QVariant")
    def add(self, what, name, value):
        log(what, name, value)


def each(parts):
    return "\n".join(map(build, parts))


def field(part, more):
    changed = f'log.add("value", "{part.name}", '
    return {
        "entry": f"TextField {{ {more}; implicitWidth: 160; onTextChanged: {changed} text) }}",
        "spin": f"SpinBox {{ {more}; to: 20; editable: true; onValueChanged: {changed} value) }}",
        "slider": f"Slider {{ {more}; to: 20; stepSize: 1; onValueChanged: {changed} value) }}",
        "combo": f"ComboBox {{ {more}; implicitWidth: 200; model: {json.dumps(part.items)}; "
        f"onCurrentTextChanged: {changed} currentText) }}",
    }[part.kind]


def form(part):
    cells = []
    for it, is_label, column, row in places_in(part):
        more = f"Layout.column: {column}; Layout.row: {row}"
        name = f'; Accessible.name: "{it.name}"' if "tied" in part.flags else ""
        cells.append(f'Label {{ {more}; text: "{it.name}" }}' if is_label else field(it, more + name))
    return "GridLayout { " + "\n".join(cells) + " }"


def rows(part):
    bar = "" if "barless" in part.flags else "ScrollBar.vertical: ScrollBar {}"
    row = f"width: {BOX_WIDTH}; text: modelData"
    if part.kind == "ticks":
        delegate = f"""CheckDelegate {{ {row}; checked: !!ticked[text]
            onToggled: {{ ticked[text] = checked; log.add("value", text, checked) }} }}"""
    else:
        # Qt Quick describes what is in a reused row, and not the row.
        words = "id: row; contentItem: Label { text: row.text }" if "lazy" in part.flags else ""
        delegate = f"""ItemDelegate {{ {row}; highlighted: ListView.isCurrentItem
            {words}
            onClicked: {{ ListView.view.currentIndex = index; log.add("select", text, null) }} }}"""
    reuse = json.dumps("lazy" in part.flags and part.kind == "list")
    return f"""ListView {{ {BOX}; currentIndex: -1; reuseItems: {reuse}; model: {json.dumps(part.items)}
        {bar}
        delegate: {delegate} }}"""


def cover(part):
    lower, upper = (build(it)[:-1] for it in part.children)
    width = 320 if "whole" in part.flags else 170
    return f"""Item {{ implicitWidth: 320; implicitHeight: 40
        {lower}; anchors.fill: parent }}
        {upper}; width: {width}; height: 40; anchors.right: parent.right }} }}"""


def build(part):
    text, own = f'text: "{part.name}"', part.name.replace(" ", "_").lower()
    pressed, selected = (f'log.add("{what}", "{part.name}", null)' for what in ("press", "select"))
    toggled = f'onCheckedChanged: log.add("value", "{part.name}", checked)'
    match part.kind:
        case "column" | "page":
            return f"ColumnLayout {{ {each(part.children)} }}"
        case "row" | "split":
            return f"RowLayout {{ {each(part.children)} }}"
        case "frame":
            return f'GroupBox {{ title: "{part.name}"\n {each(part.children)} }}'
        case "scroll":
            return f"ScrollView {{ {BOX}\n {each(part.children)} }}"
        case "disabled":
            return f"ColumnLayout {{ enabled: false\n {each(part.children)} }}"
        case "expander":
            return f"""ColumnLayout {{
                Button {{ id: {own}; {text}; checkable: true; checked: {json.dumps("open" in part.flags)}; {toggled} }}
                ColumnLayout {{ visible: {own}.checked\n {each(part.children)} }} }}"""
        case "tabs":
            heads = "\n".join(
                f'TabButton {{ text: "{it.name}"; width: implicitWidth; '
                f'onCheckedChanged: if (checked) log.add("select", text, null) }}'
                for it in part.children
            )
            return f"""ColumnLayout {{ TabBar {{ id: {own}; clip: true; Layout.preferredWidth: 420\n {heads} }}
                StackLayout {{ currentIndex: {own}.currentIndex\n {each(part.children)} }} }}"""
        case "radios":
            first, *rest = map(build, part.children)
            return "ColumnLayout { " + "\n".join([first[:-1] + "; checked: true }", *rest]) + " }"
        case "radio":
            return f"RadioButton {{ {text}; onCheckedChanged: if (checked) {selected} }}"
        case "button" | "tool":
            return f"{'Button' if part.kind == 'button' else 'ToolButton'} {{ {text}; onClicked: {pressed} }}"
        case "check":
            return f"CheckBox {{ {text}; {toggled} }}"
        case "panel":
            return "Pane { padding: 0 }"
        case "toolbar":
            return f"""header: ToolBar {{ ScrollView {{ width: parent.width\n Row {{ {each(part.children)} }} }}
                implicitHeight: 56 }}"""
        case "menubar":
            return f"menuBar: MenuBar {{ {each(part.children)} }}"
        case "menu":
            return f'Menu {{ title: "{part.name}"\n {each(part.children)} }}'
        case "item":
            return f"MenuItem {{ {text}; onTriggered: {pressed} }}"
        case "list" | "ticks":
            return rows(part)
    return globals()[part.kind](part)


*bars, body = WINDOW.children
source = f"""import QtQuick
import QtQuick.Controls
import QtQuick.Layouts
ApplicationWindow {{
    title: "Hunt"; visible: true; width: {WIDTH}; height: {HEIGHT}
    property var ticked: ({{}})
    LayoutMirroring.enabled: {json.dumps(IS_RIGHT_TO_LEFT)}; LayoutMirroring.childrenInherit: true
    {each(bars)}
    ScrollView {{ anchors.fill: parent; clip: true\n {build(body)} }}
}}"""
app, engine, logger = QGuiApplication([]), QQmlApplicationEngine(), Log()
engine.rootContext().setContextProperty("log", logger)
engine.loadData(source.encode())
assert engine.rootObjects()
QTimer.singleShot(0, lambda: log("ready"))
app.exec()
