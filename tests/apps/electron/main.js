// The page at FORM_URL in an Electron window, with a native menu for each of Electron's own dialogs and for each fault.
const { app, BrowserWindow, dialog, Menu, nativeImage, nativeTheme, Tray } = require("electron");
const http = require("node:http");

function log(event, value) {
  const post = http.request(new URL("/log", process.env.FORM_URL), { method: "POST" });
  post.on("error", console.error).end(JSON.stringify([event, value]) + "\n");
}
const item = (label) => ({ label, click: () => log("native", label) });
const menu = (items) => Object.entries(items).map(([label, click]) => ({ label, click }));
let window, tray;

const dialogs = {
  Message: async () => {
    const buttons = ["No", "Yes"];
    log("answer", buttons[(await dialog.showMessageBox(window, { message: "Show the tips?", buttons })).response]);
  },
  Open: async () => log("opened", (await dialog.showOpenDialog(window, { properties: ["openFile"] })).filePaths),
  Save: async () => log("saved", (await dialog.showSaveDialog(window, {})).filePath),
  Child: () => {
    const child = new BrowserWindow({ parent: window, modal: true, width: 300, height: 200 });
    child.removeMenu();
    child.loadURL("data:text/html,<title>Child</title><button onclick='window.close()'>Done</button>");
  },
};
const faults = {
  Segfault: () => process.crash(),
  Renderer: () => process.kill(window.webContents.getOSProcessId(), "SIGSEGV"),
  Exception: () => {
    throw new Error("planted in the main process");
  },
  Status: () => app.exit(1),
};

app.whenReady().then(() => {
  window = new BrowserWindow({ width: 900, height: 700, webPreferences: { spellcheck: false } });
  const share = { label: "Share", submenu: [item("By Link"), item("By Copy")] };
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { label: "Native", submenu: [item("Plain"), share] },
      { label: "Dialogs", submenu: menu(dialogs) },
      { label: "Faults", submenu: menu(faults) },
    ]),
  );
  window.webContents.on("context-menu", (_, { isEditable }) => isEditable && Menu.buildFromTemplate([item("Look Up"), share]).popup());
  tray = new Tray(nativeImage.createFromBitmap(Buffer.alloc(16 * 16 * 4, 255), { width: 16, height: 16 }));
  tray.setToolTip("Form");
  tray.setContextMenu(Menu.buildFromTemplate([item("Show"), share]));
  log("looks", [app.getLocale(), nativeTheme.shouldUseDarkColors]);
  window.loadURL(process.env.FORM_URL);
});
