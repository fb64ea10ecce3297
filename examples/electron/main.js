// A note pad: a page with a text area, and a native menu that saves it.
const { writeFileSync } = require("node:fs");

const { app, BrowserWindow, dialog, Menu } = require("electron");

app.whenReady().then(() => {
  const window = new BrowserWindow({ webPreferences: { spellcheck: false } });
  async function saveAs() {
    const { filePath } = await dialog.showSaveDialog(window, {});
    if (!filePath) return;
    writeFileSync(filePath, await window.webContents.executeJavaScript("note.value"));
    await window.webContents.executeJavaScript("state.textContent = 'Saved'");
  }
  const submenu = [{ label: "Save As…", click: saveAs }, { role: "quit" }];
  Menu.setApplicationMenu(Menu.buildFromTemplate([{ label: "File", submenu }]));
  window.loadFile(`${__dirname}/index.html`);
});
