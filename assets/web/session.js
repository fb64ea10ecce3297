import { byId, make, notify, request, sessionPath, showState, socketTo } from "./common.js";
import { chooseApp, readClipboard, writeClipboard } from "./dialogs.js";
import { Keyboard, latin } from "./keyboard.js";
import { keepLinked } from "./link.js";
import { Pointer } from "./pointer.js";
import { answersOf, confirm, isArmed, showPrompt, showQuestion } from "./prompts.js";

const LEVELS = {
  L0: "look, wait and ask",
  L1: "hover, scroll, focus and arrange windows",
  L2: "click, type, and open apps",
  L3: "also delete, send or pay, each time with your consent",
  L4: "do everything, unasked",
};
const SHORTCUTS = { p: "pause", o: "control", q: "stop", v: "paste", c: "copy", r: "open" };
const HIGHLIGHT_MS = 900;
const NOTICE_MS = 4000;
const NOTICE_MS_PER_CHARACTER = 60;
// The server takes no longer message.
const MAX_PASTE_BYTES = 8 * 2 ** 20 - 100;
const STORED_IDENTITY = "aquarium-viewer";
let noticeTimer;

function say(text) {
  byId("notice").textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (byId("notice").textContent = ""), Math.max(NOTICE_MS, text.length * NOTICE_MS_PER_CHARACTER));
}

// The same after a reload. It is above the small numbers that the session gives to other viewers.
function identity() {
  sessionStorage[STORED_IDENTITY] ??= 2 ** 32 + crypto.getRandomValues(new Uint32Array(1))[0];
  return Number(sessionStorage[STORED_IDENTITY]);
}

const describeLimit = (level) => `This server stops at ${level}: it was started with --ceiling ${level}`;

function describeState({ mode, controller, is_paused: isPaused, paused_in: pausedIn }) {
  if (mode === "paused" && pausedIn) return `paused from the session ${pausedIn}`;
  if (mode !== "person_in_control") return undefined;
  return `${controller ? `${controller} has` : "you have"} control${isPaused ? ", and the agent stays paused" : ""}`;
}

// One connection to a session. noVNC only draws: all input goes by the control socket, and so stays in order.
class Viewer {
  constructor(name, { RFB, getKeysym }, link, signal) {
    this.send = (message) => link.send(JSON.stringify(message));
    const [url, wsProtocols] = socketTo(`${sessionPath(name)}/rfb`);
    const screen = Object.assign(new RFB(byId("screen"), url, { wsProtocols }), { viewOnly: true, focusOnClick: false, background: "none" });
    screen.addEventListener("disconnect", link.end);
    // noVNC 1.3 refits only when the window is resized.
    const sizes = new ResizeObserver((changes) => {
      screen.scaleViewport = true;
      if (changes.some(({ target }) => target === byId("stage"))) this.keepInView();
    });
    for (const id of ["frame", "stage"]) sizes.observe(byId(id));
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      screen.disconnect();
      byId("screen").replaceChildren();
    });
    addEventListener("keydown", (event) => this.shortcut(event), { capture: true, signal });
    this.keyboard = new Keyboard((input) => this.input(input), getKeysym, say, signal);
    new Pointer(this, signal);
    this.wireButtons();
    this.keepKeys(signal);
    this.send({ identity: identity() });
    this.send({ name: matchMedia("(pointer: coarse)").matches ? "a phone or tablet" : "a browser" });
    this.send("next");
  }

  hasControl(status = this.status) {
    return status?.mode === "person_in_control" && !status.controller;
  }

  // The picture moves as a prompt comes or goes.
  takesPresses() {
    return this.hasControl() && isArmed();
  }

  input(input) {
    if (this.hasControl()) this.send({ input });
  }

  // In control, keys are the session's wherever the page was last clicked. Only the page's own dialogs take them.
  keepKeys(signal) {
    const isAstray = ({ target }) => this.hasControl() && target !== this.keyboard.field && !document.querySelector("dialog[open]");
    addEventListener("mousedown", (event) => isAstray(event) && event.preventDefault(), { signal });
    addEventListener("keydown", (event) => {
      if (!isAstray(event)) return;
      this.keyboard.focus();
      this.keyboard.keyDown(event);
    }, { signal });
  }

  // A phone's keyboard or a question leaves less room for a picture that is zoomed.
  keepInView() {
    const mark = this.status?.question?.area ? "asked-about" : this.hasControl() && "pointer";
    if (mark) byId(mark).scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  wireButtons() {
    // The second click of a double one would undo the first.
    const on = (id, act) => (byId(id).onclick = (event) => event.detail > 1 || act());
    on("pause", () => this.send({ set_mode: this.status.mode === "paused" ? "working" : "paused" }));
    on("control", () => this.send(this.hasControl() ? "hand_back" : { set_mode: "person_in_control" }));
    on("stop", () => confirm("Its apps will close, and what they have not saved is lost. Stop?", "End the session", () => this.send("stop")));
    on("ceiling", () => (byId("ceiling").ariaExpanded = byId("ceiling").ariaExpanded !== "true"));
    on("keyboard", () => this.keyboard.focus(byId("special-keys").hidden));
    on("copy", () => this.send("copy_out"));
    on("open", () => this.send("list_apps"));
    on("paste", async () => {
      const paste = await readClipboard();
      if (new Blob([JSON.stringify(paste)]).size > MAX_PASTE_BYTES) say("Your clipboard holds too much to paste: the most is 8 MB");
      else if (paste) this.input({ paste });
      else if (paste === "") say("Your clipboard has no text");
      this.keyboard.focus();
    });
    const level = ([name, meaning]) => {
      const explained = make("span", { textContent: ` The agent may ${meaning}` });
      return make("button", { value: name, title: explained.textContent.trim(), onclick: () => this.askForCeiling(name) }, name, explained);
    };
    byId("levels").replaceChildren(...Object.entries(LEVELS).map(level));
  }

  askForCeiling(level) {
    byId("ceiling").ariaExpanded = false;
    if (this.status.stops_at && level > this.status.stops_at) return say(describeLimit(this.status.stops_at));
    const set = () => this.send({ set_ceiling: level });
    if (level === "L4" && this.status.ceiling !== "L4") {
      return confirm("At L4 the agent may delete, send and pay without asking you. Raise the ceiling?", "Raise to L4", set);
    }
    showPrompt("confirmation");
    set();
  }

  shortcut(event) {
    if (!event.ctrlKey || !event.altKey || event.getModifierState("AltGraph") || !this.status) return;
    const key = latin(event);
    const level = (step) => byId("levels").children[Object.keys(LEVELS).indexOf(this.status.ceiling) + step];
    const [y, n] = answersOf("confirmation");
    const button = byId(SHORTCUTS[key]) ?? { "-": level(-1), "=": level(1), "+": level(1), y, n }[key] ?? answersOf("question")[key - 1];
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    // Its own modifiers have gone to the session.
    this.keyboard.releaseAll();
    if (["v", "r"].includes(key) && !this.hasControl()) say("Take over first");
    else if (!event.repeat) button.click();
  }

  show({ status, choices, clipboard, outcome }) {
    const before = this.status;
    this.status = status;
    this.showControls();
    if (this.hasControl() && (!this.hasControl(before ?? {}) || before.question?.id !== status.question?.id)) this.keyboard.focus();
    if (!this.hasControl()) this.keyboard.held.clear();
    this.place("pointer", status.pointer);
    if (before && before.highlight.serial !== status.highlight.serial) this.highlight(status.highlight);
    if (!before || before.question?.id !== status.question?.id) {
      showQuestion(status.question, choices, this.send);
      byId("asked-about").hidden = !status.question?.area;
      if (status.question?.area) this.place("asked-about", status.question.area);
      this.keepInView();
      if (status.question && !document.hasFocus()) notify(status.session, status.question);
    }
    if (clipboard !== null) this.copyOut(clipboard);
    if (outcome?.fault) say(outcome.fault);
    if (outcome?.apps) this.openApp(outcome.apps);
    this.send("next");
  }

  showControls() {
    const [status, inControl] = [this.status, this.hasControl()];
    const setText = (id, text) => byId(id).textContent === text || (byId(id).textContent = text);
    document.title = `${status.question ? "● " : ""}Aquarium: ${status.session}`;
    showState(byId("state"), status.mode, describeState(status));
    setText("intent", status.intent);
    const isHeldBelow = status.stops_at && status.stops_at < status.ceiling;
    setText("meaning", isHeldBelow ? describeLimit(status.stops_at) : `At ${status.ceiling} the agent may ${LEVELS[status.ceiling]}`);
    setText("ceiling", `Ceiling ${status.ceiling}`);
    byId("buttons").disabled = false;
    byId("in-control").hidden = byId("keys").disabled = !inControl;
    byId("special-keys").hidden ||= !inControl;
    const label = (id, isOn, on, off) => {
      setText(id, isOn ? on : off);
      byId(id).className = isOn ? "chosen" : "";
    };
    label("pause", status.mode === "paused", "Resume", "Pause");
    label("control", inControl, "Hand back", "Take over");
    for (const button of byId("levels").children) button.ariaPressed = button.value === status.ceiling;
    byId("frame").className = inControl ? "in-control" : "";
    byId("frame").style.setProperty("--ratio", status.width / status.height);
  }

  async copyOut(text) {
    if (!text) say("The session's clipboard has no text");
    else if (await writeClipboard(text)) say("Copied to your clipboard");
    this.keyboard.focus();
  }

  async openApp(apps) {
    const id = await chooseApp(apps);
    if (id) this.send({ open_app: id });
    this.keyboard.focus();
  }

  place(id, { x, y, width, height }) {
    const share = (length, whole) => (length === undefined ? "" : `${(100 * length) / whole}%`);
    const [across, down] = [this.status.width, this.status.height];
    const style = { left: share(x, across), top: share(y, down), width: share(width, across), height: share(height, down) };
    Object.assign(byId(id).style, style);
    return byId(id);
  }

  highlight({ click, target }) {
    if (target) this.place("target", target).animate({ opacity: [1, 0] }, HIGHLIGHT_MS);
    if (click) this.place("ripple", click).animate({ opacity: [1, 0], scale: [0.2, 1] }, HIGHLIGHT_MS);
  }
}

function showGone(why) {
  showState(byId("state"), "gone", why);
  byId("intent").textContent = byId("meaning").textContent = "";
  byId("frame").className = "gone";
  byId("buttons").disabled = byId("keys").disabled = true;
  for (const id of ["in-control", "special-keys", "asked-about"]) byId(id).hidden = true;
  for (const id of ["question", "confirmation"]) showPrompt(id);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close("");
}

export async function showSession(name, signal) {
  byId("name").textContent = name;
  byId("frame").style.removeProperty("--zoom");
  showGone("connecting");
  try {
    // Fetched first for the server's own word on what is missing.
    await request("novnc/core/rfb.js");
    const [{ default: RFB }, { getKeysym }] = await Promise.all([import("./novnc/core/rfb.js"), import("./novnc/core/input/util.js")]);
    if (signal.aborted) return;
    keepLinked(`${sessionPath(name)}/control`, signal, {
      beat: JSON.stringify("refresh"),
      open: (link, over) => {
        const viewer = new Viewer(name, { RFB, getKeysym }, link, over);
        return (update) => viewer.show(update);
      },
      lost: (why) => showGone(why === "closed" ? "it has ended, or cannot be reached" : "not answering; trying again"),
    });
  } catch (error) {
    showGone(error.message);
  }
}
