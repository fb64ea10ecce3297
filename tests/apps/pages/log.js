// Sends what happens in a page to the test, one request at a time so that the order is kept.
const queue = [];
let sending = false;
async function log(event, value) {
  queue.push(JSON.stringify([event, value]) + "\n");
  while (!sending && queue.length) {
    sending = true;
    await fetch("/log", { method: "POST", body: queue.splice(0).join("") });
    sending = false;
  }
}
const byId = (id) => document.getElementById(id);
const repeat = (count, html) => Array.from({ length: count }, (_, index) => html(index + 1)).join("");
addEventListener("load", () => log("loaded", true));
