"""The test form in wxWidgets."""

import wx
from form_log import COLOURS, ROWS, TITLE, log

app = wx.App()
frame = wx.Frame(None, title=TITLE, size=(720, 480))
panel = wx.Panel(frame)


def menu(*entries):
    made = wx.Menu()
    for entry in entries:
        if isinstance(entry, tuple):
            made.AppendSubMenu(entry[1], entry[0])
        else:
            frame.Bind(wx.EVT_MENU, lambda _, entry=entry: log("menu", entry), made.Append(wx.ID_ANY, entry))
    return made


def button(label, parent=panel, handler=None):
    made = wx.Button(parent, label=label)
    made.Bind(wx.EVT_BUTTON, handler or (lambda _: log("click", label)))
    return made


def labelled(parent, sizer, label, make, event=wx.EVT_TEXT, value=lambda event: event.GetString()):
    sizer.Add(wx.StaticText(parent, label=label))
    field = make(parent)
    field.Bind(event, lambda event: log(label.lower(), value(event)))
    sizer.Add(field, flag=wx.EXPAND)


def ask(_):
    with wx.Dialog(frame, title="Confirm") as dialog:
        row = wx.BoxSizer()
        labelled(dialog, row, "Amount", wx.TextCtrl)
        for label, answer in [("No", wx.ID_NO), ("Yes", wx.ID_YES)]:
            row.Add(button(label, dialog, lambda _, answer=answer: dialog.EndModal(answer)))
        dialog.SetSizerAndFit(row)
        log("dialog", "Yes" if dialog.ShowModal() == wx.ID_YES else "No")


bar = wx.MenuBar()
bar.Append(menu("New", ("Export", menu("As Text", "As HTML", "As PDF")), "Erase All"), "File")
frame.SetMenuBar(bar)
grid = wx.FlexGridSizer(2, 6, 12)
labelled(panel, grid, "Name", wx.TextCtrl)
labelled(panel, grid, "Password", lambda parent: wx.TextCtrl(parent, style=wx.TE_PASSWORD))
labelled(panel, grid, "Notes", lambda parent: wx.TextCtrl(parent, style=wx.TE_MULTILINE, size=(300, 70)))
labelled(panel, grid, "Volume", wx.Slider, wx.EVT_SLIDER, lambda event: event.GetInt())
labelled(panel, grid, "Colour", lambda parent: wx.Choice(parent, choices=COLOURS), wx.EVT_CHOICE)
subscribe = wx.CheckBox(panel, label="Subscribe")
subscribe.Bind(wx.EVT_CHECKBOX, lambda event: log("subscribe", event.IsChecked()))
options, locked, context_menu = button("Options"), button("Locked"), menu("First", "Second", "Third")
options.Bind(wx.EVT_RIGHT_DOWN, lambda _: frame.PopupMenu(context_menu))
locked.Disable()
grid.AddMany([subscribe, button("Greet"), button("Ask", handler=ask), options, locked, button("Delete")])
pane, rows = wx.ScrolledWindow(panel, size=(180, -1)), wx.BoxSizer(wx.VERTICAL)
rows.AddMany([button(f"Row {number}", pane) for number in range(1, ROWS + 1)])
pane.SetSizer(rows)
pane.SetScrollRate(0, 20)
columns = wx.BoxSizer()
columns.AddMany([(grid, 0, wx.ALL, 12), (pane, 1, wx.EXPAND)])
panel.SetSizer(columns)
frame.Show()
app.MainLoop()
