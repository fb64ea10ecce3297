"""A wxWidgets form whose fields are made before their labels."""

import wx
from form_log import log

app = wx.App()
frame = wx.Frame(None, title="Scene")
panel, grid = wx.Panel(frame), wx.FlexGridSizer(2, 6, 6)
for name in ["First", "Last", "Email"]:
    field = wx.TextCtrl(panel)
    field.Bind(wx.EVT_TEXT, lambda event, name=name: log(name, event.GetString()))
    grid.AddMany([wx.StaticText(panel, label=name), field])
panel.SetSizer(grid)
frame.Show()
app.MainLoop()
