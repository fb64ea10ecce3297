import { byId, make, request } from "./common.js";

let shown = "";

// Saved, and never shown here: a page that the agent wrote must not run beside the key.
async function download(path) {
  const response = await request(`api/artifacts/${encodeURIComponent(path)}`);
  const link = make("a", { href: URL.createObjectURL(await response.blob()), download: path.split("/").pop() });
  link.click();
  URL.revokeObjectURL(link.href);
}

function size(bytes) {
  return bytes < 1e3 ? `${bytes} bytes` : bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function fileRow(file) {
  const cell = (content) => make("td", { className: "faint" }, content);
  const name = make("button", { onclick: () => download(file.path) }, file.path);
  return make("tr", {}, cell(name), cell(size(file.size)), cell(file.modified ? new Date(file.modified).toLocaleString() : ""));
}

function canvasLink({ name, ticket }) {
  const href = `canvas/${encodeURIComponent(name)}/${ticket}/`;
  return make("a", { href, target: "_blank", rel: "noopener" }, `Open the page ${name}`);
}

export function hideArtifacts() {
  shown = "";
  byId("artifacts").hidden = true;
}

export async function refreshArtifacts() {
  const text = await request("api/artifacts").then((response) => response.text(), () => "");
  if (text === shown) return;
  shown = text;
  const { files = [], canvases = [], count = 0 } = JSON.parse(text || "{}");
  byId("artifacts").hidden = count === 0;
  byId("canvases").replaceChildren(...canvases.map(canvasLink));
  byId("files").replaceChildren(...files.map(fileRow));
  byId("more-files").textContent = count > files.length ? `And ${count - files.length} older ones.` : "";
}
