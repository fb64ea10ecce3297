import { byId, keepKey, key } from "./common.js";
import { showOverview } from "./overview.js";
import { showSession } from "./session.js";

let leaving = new AbortController();

// Returns a signal that fires when the page is left.
function turnTo(page) {
  leaving.abort();
  // A modal dialog would keep every other page from being used, though it is hidden with its own.
  for (const dialog of document.querySelectorAll("dialog")) dialog.close("");
  leaving = new AbortController();
  for (const id of ["sign-in", "overview", "session"]) byId(id).hidden = id !== page;
  document.title = "Aquarium";
  return leaving.signal;
}

function route() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  if (wanted.has("key")) {
    keepKey(wanted.get("key"));
    wanted.delete("key");
    history.replaceState(null, "", `#${wanted}`);
  }
  const name = wanted.get("session");
  const signal = turnTo(name ? "session" : "overview");
  if (name) showSession(name, signal);
  else showOverview(signal);
}

addEventListener("hashchange", route);
addEventListener("refused", () => {
  turnTo("sign-in");
  const hint = "The server says at its start where the viewer token is kept. It is not the agent's token.";
  byId("sign-in-hint").textContent = key() ? `That token is wrong, or the server has a new one. ${hint}` : hint;
  byId("key").focus();
});
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  keepKey(byId("key").value.trim());
  byId("key").value = "";
  route();
};
route();
