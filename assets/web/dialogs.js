// The clipboard, and the list of apps.
import { byId, make } from "./common.js";

// Resolves with the value of the button that closed it.
function show(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

// For a browser that keeps its clipboard from the page, as each does on a connection that is not secure.
async function byHand(label, text, isForTheSession) {
  const field = Object.assign(byId("clipboard-text"), { value: text, readOnly: !isForTheSession });
  byId("clipboard-label").textContent = label;
  byId("clipboard-send").hidden = !isForTheSession;
  field.onpaste = ({ clipboardData }) => {
    if (!isForTheSession) return;
    field.value = clipboardData.getData("text/plain");
    byId("clipboard").close("send");
    return false;
  };
  const closed = show(byId("clipboard"));
  field.select();
  const isCopied = !isForTheSession && document.execCommand("copy");
  if (isCopied) byId("clipboard").close("send");
  const taken = (await closed) === "send" ? field.value : null;
  field.value = "";
  return taken;
}

// Resolves with null if the person thinks better of it.
export async function readClipboard() {
  const read = async () => navigator.clipboard.readText();
  // Chromium's question has the focus as it is answered, and a page without the focus may not read.
  const readOnceFocused = async (fault) => {
    if ((await navigator.permissions.query({ name: "clipboard-read" })).state !== "granted") throw fault;
    if (!document.hasFocus()) await new Promise((resolve) => addEventListener("focus", resolve, { once: true }));
    return read();
  };
  return read().catch(readOnceFocused).catch(() => byHand("Paste here what the session is to get", "", true));
}

// Says whether it is known to have worked.
export async function writeClipboard(text) {
  const isWritten = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  return isWritten || (await byHand("The session's clipboard", text, false)) !== null;
}

// `apps` are pairs of an id and a name. Resolves with an id, or with nothing.
export function chooseApp(apps) {
  const filter = Object.assign(byId("app-filter"), { value: "" });
  filter.oninput = () => {
    const matches = apps.filter((app) => app.join(" ").toLowerCase().includes(filter.value.toLowerCase()));
    const buttons = matches.map(([value, name]) => make("button", { value }, name));
    byId("app-list").replaceChildren(...(buttons.length ? buttons : [apps.length ? "None matches." : "No app may be opened here."]));
  };
  filter.oninput();
  return show(byId("apps"));
}
