"""Small Qt windows, each with one trap for a tool. The argument names the scene, and a last "6" picks Qt 6."""

import sys
from importlib import import_module

from form_log import QUESTIONS, log, numbers

binding = "PyQt6" if sys.argv[-1] == "6" else "PyQt5"
Widgets, Core = import_module(f"{binding}.QtWidgets"), import_module(f"{binding}.QtCore")
QDate, QDateTime, Qt, QTime = Core.QDate, Core.QDateTime, Core.Qt, Core.QTime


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
    count.editingFinished.connect(lambda: log("count finished", count.value()))
    table = Widgets.QTableWidget(2, 2, cellClicked=lambda row, place: log("cell", table.item(row, place).text()))
    for place, text in enumerate(["Ada", "Buy milk", "Grace", "Remove"]):
        table.setItem(place // 2, place % 2, Widgets.QTableWidgetItem(text))
    return column(date, count, table)


def long_list():
    rows = Widgets.QListWidget(itemClicked=lambda it: log("row", it.text()))
    rows.addItems([f"row{number}" for number in range(200)])
    return rows


def scrolled_list():
    rows = Widgets.QListWidget(itemClicked=lambda it: log("row", it.text()), uniformItemSizes=True)
    rows.addItems([f"Row {number}" for number in range(1, 10_001)])
    rows.verticalScrollBar().valueChanged.connect(lambda top: log("top", top))
    return rows


def disabled_list():
    rows = Widgets.QListWidget(itemClicked=lambda it: log("row", it.text()), enabled=False)
    rows.addItems(["Row 1", "Row 2"])
    tabs = Widgets.QTabWidget()
    for name in ("Basic", "Locked", "Extra"):
        tabs.addTab(Widgets.QWidget(), name)
    tabs.setTabEnabled(1, False)
    others = Widgets.QListWidget()
    others.addItems(["Free 1", "Free 2"])
    return column(button("First"), rows, tabs, others)


def closable_tabs():
    tabs = Widgets.QTabWidget(tabsClosable=True, movable=True, tabCloseRequested=lambda index: log("close", index))
    for name in ("a.txt", "b.txt", "c.txt"):
        tabs.addTab(Widgets.QWidget(), name)
    tabs.tabBar().tabMoved.connect(lambda *_: log("order", [tabs.tabText(at) for at in range(3)]))
    return tabs


def scrolled_numbers():
    pane = Widgets.QScrollArea(widgetResizable=True)
    boxes = [Widgets.QSpinBox(value=5, valueChanged=lambda value: log("number", value)) for _ in range(40)]
    pane.setWidget(column(*boxes))
    pane.verticalScrollBar().valueChanged.connect(lambda value: log("scrolled", value))
    return pane


def orders():
    table, names = Widgets.QTableWidget(0, 2), ["Ada", "Bob", "Cy"]

    def fill():
        table.setRowCount(len(names))
        for row, name in enumerate(names):
            for at, text in enumerate([name, "Open"]):
                table.setItem(row, at, Widgets.QTableWidgetItem(text))

    fill()
    table.cellClicked.connect(lambda row, _: log("row", table.item(row, 0).text()))
    return column(
        table, button("Next", lambda: (names.pop(0), fill())), button("Sort", lambda: table.setSortingEnabled(True))
    )


def everyday_parts():
    menu = window.menuBar().addMenu("View")
    for name in ("Zoom", "Zoom…", "Secret"):
        menu.addAction(name, lambda name=name: log("menu", name)).setVisible(name != "Secret")
    split = Widgets.QToolButton(text="Run", clicked=lambda: log("menu", "Run"))
    split.setPopupMode(split.ToolButtonPopupMode.MenuButtonPopup)
    split.setMenu(Widgets.QMenu(split))
    split.menu().addAction("Step", lambda: log("menu", "Step"))
    town = Widgets.QLineEdit(accessibleName="Town", textChanged=lambda text: log("town", text))
    town.setCompleter(Widgets.QCompleter(["Newcastle"], town))
    town.completer().setCompletionMode(Widgets.QCompleter.CompletionMode.InlineCompletion)
    tags = Widgets.QListWidget(accessibleName="Tags")
    tags.setSelectionMode(tags.SelectionMode.MultiSelection)
    tags.addItems(["Red", "Green"])
    tags.itemSelectionChanged.connect(lambda: log("tags", len(tags.selectedItems())))
    return column(split, town, tags, Widgets.QSpinBox(accessibleName="Locked", readOnly=True), button("Next >"))


def grouped_fields():
    group = Widgets.QGroupBox("Layout")
    grid = Widgets.QGridLayout(group)
    for row, name in enumerate(["Width", "Height"]):
        grid.addWidget(Widgets.QLabel(name), row, 0)
        grid.addWidget(Widgets.QSpinBox(valueChanged=lambda value, name=name: log(name, value)), row, 1)
    styled = Widgets.QLabel("<html><head/><body><p>Keep <b>ratio</b></p></body></html>")
    styled.setBuddy(tick := Widgets.QCheckBox(toggled=lambda is_on: log("ratio", is_on)))
    return column(group, styled, tick)


def stubborn_tree():
    """Its first row stays selected, and a click changes the window all the same."""
    tree = Widgets.QTreeWidget(headerHidden=True)
    first, _ = (Widgets.QTreeWidgetItem(tree, [name]) for name in ("First", "Second"))
    tree.setCurrentItem(first)
    tree.itemClicked.connect(
        lambda it: (log("row", it.text(0)), tree.setCurrentItem(first), window.setWindowTitle("Saved"))
    )
    return tree


def choosy_fields():
    digits = Widgets.QLineEdit(accessibleName="Digits", textChanged=lambda text: log("digits", text))
    digits.setValidator(import_module(f"{binding}.QtGui").QIntValidator())
    size = Widgets.QComboBox(editable=True)
    size.addItems(["Small", "Medium", "Large"])
    size.currentIndexChanged.connect(lambda index: log("size", index))
    size.editTextChanged.connect(lambda text: log("words", text))
    form = Widgets.QWidget()
    Widgets.QFormLayout(form).addRow("Size", size)
    return column(digits, form)


def odd_parts():
    group = Widgets.QGroupBox("Use proxy", checkable=True, toggled=lambda is_on: log("proxy", is_on))
    Widgets.QVBoxLayout(group).addWidget(button("Reset"))
    table = Widgets.QTableWidget(1, 2)
    table.setItem(0, 0, Widgets.QTableWidgetItem("Milk"))
    table.setCellWidget(0, 1, button("Rename"))
    tree = Widgets.QTreeWidget(headerHidden=True, itemClicked=lambda it: log("row", it.text(0)))
    for name in ("Music", "Videos"):
        Widgets.QTreeWidgetItem(Widgets.QTreeWidgetItem(tree, [name]), [f"Old {name}"])
    link = Widgets.QLabel('<a href="terms">Terms</a>', linkActivated=lambda it: log("link", it))
    return column(group, table, tree, link)


def subwindows():
    area = Widgets.QMdiArea()
    for name in ("Lower", "Upper"):
        area.addSubWindow(column(button(name))).setGeometry(20, 20, 220, 120)
    return area


def many_selected():
    rows = Widgets.QListWidget(selectionMode=Widgets.QAbstractItemView.SelectionMode.ExtendedSelection)
    rows.addItems([f"Row {number}" for number in range(8)])
    for number in (1, 2):
        rows.item(number).setSelected(True)
    return column(rows, button("Tell", lambda: log("selected", [it.text() for it in rows.selectedItems()])))


def far_table():
    table = Widgets.QTableWidget(10_000, 2, cellClicked=lambda row, place: log("row", table.item(row, place).text()))
    table.setHorizontalHeaderLabels(["Name", "Square"])
    for row, number in enumerate(numbers(10_000)):
        for place, text in enumerate([f"Row {number}", f"{number * number}"]):
            table.setItem(row, place, Widgets.QTableWidgetItem(text))
    return table


def far_list():
    rows = Widgets.QListWidget(itemClicked=lambda it: log("row", it.text()))
    rows.addItems([f"Row {number}" for number in numbers(10_000)])
    return rows


def hard_values():
    def dated(name, widget, display):
        widget.setAccessibleName(name)
        widget.setDisplayFormat(display)
        widget.dateTimeChanged.connect(lambda it: log(name, it.toString("yyyy-MM-dd HH:mm")))
        return widget

    start = QDate(2026, 3, 4)
    formats = [("US", "M/d/yy"), ("UK", "dd/MM/yyyy"), ("Long", "d MMM yyyy")]
    dates = [dated(name, Widgets.QDateEdit(start, maximumDate=QDate(2040, 1, 1)), display) for name, display in formats]
    both = dated("Both", Widgets.QDateTimeEdit(QDateTime(start, QTime(9, 30))), "yyyy-MM-dd h:mm AP")
    phone = Widgets.QLineEdit(accessibleName="Phone", inputMask="(999) 999-9999")
    phone.textChanged.connect(lambda text: log("phone", text))
    table = Widgets.QTableWidget(1, 2)
    for place, text in enumerate(["Ada", "Fixed"]):
        table.setItem(0, place, Widgets.QTableWidgetItem(text))
    table.item(0, 1).setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
    table.itemChanged.connect(lambda it: log("cell", it.text()))
    table.itemActivated.connect(lambda it: log("activated", it.text()))
    tree = Widgets.QTreeWidget(headerHidden=True)
    for name in ["Apples", "Pears"]:
        Widgets.QTreeWidgetItem(tree, [name]).setCheckState(0, Qt.CheckState.Unchecked)
    tree.itemChanged.connect(lambda it: log("ticked", [it.text(0), it.checkState(0) == Qt.CheckState.Checked]))
    search = Widgets.QWidget()
    line = Widgets.QHBoxLayout(search)
    line.addWidget(Widgets.QLabel("Find:"))
    line.addWidget(Widgets.QLineEdit(textChanged=lambda text: log("find", text)))
    window.resize(500, 600)
    return column(*dates, both, phone, search, table, tree)


def amounts():
    def spin(name, value, decimals):
        made = Widgets.QDoubleSpinBox(accessibleName=name, decimals=decimals, maximum=1e10, value=value)
        made.valueChanged.connect(lambda it: log(name.lower(), it))
        return made

    tens, price = spin("Tens", 0, 0), spin("Price", 0, 2)
    tens.valueChanged.connect(lambda it: tens.setValue(round(it, -1)))
    price.setPrefix("$")
    price.setGroupSeparatorShown(True)
    # Like the field of a media player's "Jump to time".
    jump = Widgets.QTimeEdit(QTime(0, 1, 30), accessibleName="Jump", displayFormat="HH'H':mm'm':ss's'")
    prose = Widgets.QLabel('Payment <b>failed</b>: see <a href="x">the&nbsp;log</a>')
    renamed = Widgets.QLabel("Disk full", accessibleName="Status")
    table = Widgets.QTableWidget(4, 4)
    table.setHorizontalHeaderLabels(["Id", "Region", "Town", "Sales"])
    for row, line in enumerate(["1 North Oslo 3", "2 stale Bergen 4", "3 South Rome 5", "4 South Bari 6"]):
        for place, text in enumerate(line.split()):
            table.setItem(row, place, Widgets.QTableWidgetItem(text))
    table.setSpan(0, 1, 2, 1)
    table.hideColumn(0)
    table.hideRow(2)
    table.horizontalHeader().moveSection(3, 2)
    window.resize(500, 600)
    spins = [spin("Sum", 1234567.89, 2), spin("Serial", 123456789, 0), tens, price]
    return column(*spins, jump, combo("Unit", "kW", "mW", "W"), prose, renamed, table)


def editor():
    text = Widgets.QPlainTextEdit("😀 one two\nthree two", accessibleName="Story")
    text.textChanged.connect(lambda: log("text", text.toPlainText()))
    return text


def dialogs():
    ask = Widgets.QFileDialog
    return column(
        button("Open", lambda: log("files", ask.getOpenFileNames(window)[0])),
        button("Save", lambda: log("files", [ask.getSaveFileName(window)[0]])),
        button("Folder", lambda: log("files", [ask.getExistingDirectory(window)])),
    )


def message_box():
    export = window.menuBar().addMenu("&File").addMenu("Export")
    export.addAction("As PDF", lambda: log("menu", "As PDF"))
    return column(button("Ask", lambda: log("answer", int(Widgets.QMessageBox.question(window, "Sure?", "Go on?")))))


def questions():
    def ask(text):
        answers = Widgets.QMessageBox.StandardButton
        names = {answers.No: "No", answers.Yes: "Yes", answers.Ok: "OK"}
        box = Widgets.QMessageBox(window, text=text, standardButtons=answers.No | answers.Yes | answers.Ok)
        box.setDefaultButton(answers.Yes)
        log("answer", names[answers(box.exec())])

    return column(*[button(name, lambda _, text=text: ask(text)) for name, text in QUESTIONS.items()])


def careless_editor():
    """Its question has no Cancel, so Qt takes Escape for No. It asks only once its window has gone."""

    def ask():
        answer = Widgets.QMessageBox.question(None if "late" in sys.argv else window, "Editor", QUESTIONS["Leave"])
        log("saved", answer == Widgets.QMessageBox.StandardButton.Yes)
        app.quit()

    app.setQuitOnLastWindowClosed(False)
    window.closeEvent = lambda _: Core.QTimer.singleShot(200, ask) if "late" in sys.argv else ask()
    menu = window.menuBar().addMenu("&Mail")
    for name, keys in [("Delete permanently", "Ctrl+D"), ("Send", "F8"), ("Duplicate", "Ctrl+E")]:
        menu.addAction(name, lambda name=name: log("menu", name)).setShortcut(keys)
    return Widgets.QPlainTextEdit()


def late_commands():
    """Like Nautilus, it enables a command a tenth of a second after the selection has changed."""
    files = Widgets.QListWidget()
    files.addItems(["a.txt", "b.txt", "c.txt"])
    menu = window.menuBar().addMenu("&File")
    inspect = menu.addAction("Inspect", lambda: log("inspected", files.currentItem().text()))
    inspect.setShortcut("Ctrl+I")

    def enable_later():
        inspect.setEnabled(False)
        Core.QTimer.singleShot(100, lambda: inspect.setEnabled(True))

    files.itemSelectionChanged.connect(enable_later)
    return files


def listed_files():
    files = Widgets.QListWidget()
    files.addItems([f"{number}.txt" for number in range(6)])
    warning = Widgets.QLabel("The following files will be permanently deleted.")
    dialog = Widgets.QDialog(window)
    content = column(warning, files, Widgets.QCheckBox("Remember"), button("&OK"), button("Cancel"))
    Widgets.QVBoxLayout(dialog).addWidget(content)
    return column(button("Ask", dialog.open))


def messenger():
    class Draft(Widgets.QPlainTextEdit):
        def keyPressEvent(self, event):
            if event.key() == Qt.Key.Key_Return:
                return log("sent", self.toPlainText())
            return super().keyPressEvent(event)

    draft, notes = Draft(accessibleName="Say", maximumHeight=60), Widgets.QPlainTextEdit(accessibleName="Notes")
    draft.textChanged.connect(lambda: log("draft", draft.toPlainText()))
    notes.textChanged.connect(lambda: log("notes", notes.toPlainText()))
    return column(notes, draft, button("Send"))


def keypad():
    return column(Widgets.QLineEdit(accessibleName="Sum", textChanged=lambda text: log("sum", text)))


def preferences():
    def size():
        return Widgets.QSpinBox(accessibleName="Size", valueChanged=lambda value: log("size", value))

    def pick():
        log("colour", Widgets.QColorDialog.getColor(parent=dialog).name())

    email = Widgets.QLineEdit(accessibleName="Email address *", textChanged=lambda text: log("email", text))
    log("has_icons", import_module(f"{binding}.QtGui").QIcon.hasThemeIcon("folder"))
    tabs = Widgets.QTabWidget()
    tabs.addTab(column(button("About")), "General")
    tabs.addTab(column(email), "Account")
    tabs.addTab(column(size(), button("Text color", pick)), "Text")
    tabs.addTab(column(size()), "Icons")
    dialog = Widgets.QDialog(window, windowTitle="Preferences")
    Widgets.QVBoxLayout(dialog).addWidget(column(tabs, button("Close")))
    return column(button("Preferences", dialog.open))


app = Widgets.QApplication([])
window = Widgets.QMainWindow(windowTitle="Scene")
window.resize(500, 400)
window.setCentralWidget(globals()[sys.argv[1]]())
window.show()
app.exec()
