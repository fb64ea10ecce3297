"""Builds the described window with the widgets of Qt 5 or Qt 6."""

import importlib
import sys

from described import BOX_HEIGHT, BOX_WIDTH, HEIGHT, IS_RIGHT_TO_LEFT, WIDTH, WINDOW, log, places_in

Core, W = (importlib.import_module(f"PyQt{sys.argv[1]}.{name}") for name in ("QtCore", "QtWidgets"))
Qt = Core.Qt
START = Qt.AlignmentFlag.AlignLeading | Qt.AlignmentFlag.AlignTop


def box(children, is_vertical=True, holder=None):
    holder = holder or W.QWidget()
    layout = (W.QVBoxLayout if is_vertical else W.QHBoxLayout)(holder)
    layout.setContentsMargins(4, 4, 4, 4)
    for child in children:
        layout.addWidget(child, alignment=START)
    layout.addStretch()
    return holder


def boxed(view, part):
    view.setFixedSize(BOX_WIDTH, BOX_HEIGHT)
    if "barless" in part.flags:
        view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return view


def scrolled(child):
    pane = W.QScrollArea(widgetResizable=True)
    pane.setWidget(child)
    return pane


def button(part):
    return W.QPushButton(part.name, clicked=lambda: log("press", part.name))


def check(part):
    if "group" in part.flags:
        group = W.QGroupBox(part.name, checkable=True, checked=False)
        group.toggled.connect(lambda is_on: log("value", part.name, is_on))
        return box([W.QPushButton("Inner", minimumWidth=200, clicked=lambda: log("press", "Inner"))], holder=group)
    return W.QCheckBox(part.name, toggled=lambda is_on: log("value", part.name, is_on))


def radio(part):
    return W.QRadioButton(part.name, toggled=lambda is_on: is_on and log("select", part.name))


def radios(part):
    made = [*map(radio, part.children)]
    made[0].setChecked(True)
    return box(made)


def field(part):
    def changed(value):
        log("value", part.name, value)

    if part.kind == "entry":
        return W.QLineEdit(textChanged=changed)
    if part.kind == "spin":
        return W.QSpinBox(maximum=20, valueChanged=changed)
    if part.kind == "slider":
        return W.QSlider(Qt.Orientation.Horizontal, maximum=20, minimumWidth=160, valueChanged=changed)
    combo = W.QComboBox()
    combo.addItems(part.items)
    combo.currentTextChanged.connect(changed)
    return combo


def form(part):
    holder, made = W.QWidget(), {}
    grid = W.QGridLayout(holder)
    for it, is_label, column, row in places_in(part):
        made[it.name, is_label] = W.QLabel(it.name) if is_label else field(it)
        grid.addWidget(made[it.name, is_label], row, column)
    for it in part.children if "tied" in part.flags else []:
        made[it.name, True].setBuddy(made[it.name, False])
    return holder


def rows(part):
    view = W.QListWidget(uniformItemSizes=True)
    view.addItems(part.items)
    if part.kind == "ticks":
        for index in range(part.count):
            view.item(index).setCheckState(Qt.CheckState.Unchecked)
        view.itemChanged.connect(lambda it: log("value", it.text(), it.checkState() == Qt.CheckState.Checked))
    else:
        view.itemSelectionChanged.connect(lambda: [log("select", it.text()) for it in view.selectedItems()])
    return boxed(view, part)


def tree(part):
    view = W.QTreeWidget(headerHidden=True)

    def add(branches, parent):
        for branch in branches:
            add(branch.children, W.QTreeWidgetItem(parent, [branch.name]))

    add(part.children, view)
    view.expandAll()
    view.itemSelectionChanged.connect(lambda: [log("select", it.text(0)) for it in view.selectedItems()])
    return boxed(view, part)


def tabs(part):
    widget = W.QTabWidget(tabsClosable="closable" in part.flags)
    widget.tabCloseRequested.connect(lambda _: log("press", part.name))
    for page in part.children:
        widget.addTab(box(map(build, page.children)), page.name)
    widget.setFixedWidth(max(420, widget.minimumSizeHint().width()))
    widget.currentChanged.connect(lambda index: log("select", part.children[index].name))
    return widget


def cover(part):
    holder, (lower, upper) = W.QWidget(), map(build, part.children)
    grid = W.QGridLayout(holder)
    lower.setFixedSize(320, 40)
    upper.setFixedSize(320 if "whole" in part.flags else 170, 40)
    grid.addWidget(lower, 0, 0)
    grid.addWidget(upper, 0, 0, Qt.AlignmentFlag.AlignTrailing)
    return holder


def panel(_):
    return W.QFrame(autoFillBackground=True)


def split(part):
    splitter = W.QSplitter(childrenCollapsible=False)
    for child in part.children:
        splitter.addWidget(box([build(child)]))
    return splitter


def expander(part):
    inside = box(map(build, part.children))
    head = W.QPushButton(part.name, checkable=True, checked="open" in part.flags)
    holder = box([head, inside])
    inside.setHidden(not head.isChecked())
    head.toggled.connect(lambda is_open: (inside.setVisible(is_open), log("value", part.name, is_open)))
    return holder


def fill(menu, parts):
    for part in parts:
        if part.kind == "menu":
            fill(menu.addMenu(part.name), part.children)
        else:
            menu.addAction(part.name).triggered.connect(lambda _, name=part.name: log("press", name))


def build(part):
    match part.kind:
        case "column" | "row":
            return box(map(build, part.children), part.kind == "column")
        case "frame":
            return box(map(build, part.children), holder=W.QGroupBox(part.name))
        case "scroll":
            return boxed(scrolled(build(part.children[0])), part)
        case "disabled":
            return box(map(build, part.children), holder=W.QWidget(enabled=False))
        case "list" | "ticks":
            return rows(part)
    return globals()[part.kind](part)


app = W.QApplication([])
app.setLayoutDirection(Qt.LayoutDirection.RightToLeft if IS_RIGHT_TO_LEFT else Qt.LayoutDirection.LeftToRight)
window = W.QMainWindow(windowTitle="Hunt")
*bars, body = WINDOW.children
for bar in bars:
    fill(window.menuBar() if bar.kind == "menubar" else window.addToolBar("Tools"), bar.children)
window.setCentralWidget(scrolled(build(body)))
window.resize(WIDTH, HEIGHT)
window.show()
Core.QTimer.singleShot(0, lambda: log("ready"))
app.exec()
