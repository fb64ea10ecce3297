import { byId, make, request, sessionPath, showState, socketTo } from "./common.js";

const LEVELS = {
  L0: "look, wait and ask",
  L1: "hover, scroll, focus and arrange windows",
  L2: "click, type, and open apps",
  L3: "also delete, send or pay, each time with your consent",
  L4: "do everything, unasked",
};
// The keysyms of Control, Meta, Alt and Super, left and right.
const MODIFIERS = [0xffe3, 0xffe4, 0xffe7, 0xffe8, 0xffe9, 0xffea, 0xffeb, 0xffec];
const HIGHLIGHT_MS = 900;
const RECONNECT_MS = 2000;

class Viewer {
  constructor(name, RFB, signal) {
    this.control = new WebSocket(...socketTo(`${sessionPath(name)}/control`));
    this.control.onopen = () => this.send("next");
    this.control.onmessage = ({ data }) => {
      this.show(JSON.parse(data));
      this.send("next");
    };
    const [url, wsProtocols] = socketTo(`${sessionPath(name)}/rfb`);
    this.screen = new RFB(byId("screen"), url, { wsProtocols });
    Object.assign(this.screen, { scaleViewport: true, background: "none" });
    this.screen.addEventListener("disconnect", () => this.control.close());
    const left = new AbortController();
    this.control.onclose = () => {
      left.abort();
      this.screen.disconnect();
      if (signal.aborted) return;
      showGone("it has ended, or cannot be reached");
      setTimeout(() => signal.aborted || new Viewer(name, RFB, signal), RECONNECT_MS);
    };
    signal.addEventListener("abort", () => this.control.close(), { signal: left.signal });
    addEventListener("keydown", (event) => this.shortcut(event), { capture: true, signal: left.signal });
    // noVNC 1.3 refits only when the window is resized.
    const sizes = new ResizeObserver(() => (this.screen.scaleViewport = true));
    sizes.observe(byId("frame"));
    left.signal.addEventListener("abort", () => sizes.disconnect());
    this.wireButtons();
  }

  send(message) {
    if (this.control.readyState === WebSocket.OPEN) this.control.send(JSON.stringify(message));
  }

  wireButtons() {
    const toggle = (mode) => () => this.send({ set_mode: this.status.mode === mode ? "working" : mode });
    byId("pause").onclick = toggle("paused");
    byId("control").onclick = toggle("person_in_control");
    byId("stop").onclick = () => this.send("stop");
    byId("copy").onclick = () => this.send("copy_out");
    byId("paste").onclick = () => showClipboard("Text for the session", "", true);
    byId("clipboard").onclose = () => {
      if (byId("clipboard").returnValue === "send") this.send({ paste_in: byId("clipboard-text").value });
      this.screen.focus();
    };
    const level = ([name, meaning]) =>
      make("button", { title: `The agent may ${meaning}`, onclick: () => this.askForCeiling(name) }, name);
    byId("levels").replaceChildren(...Object.entries(LEVELS).map(level));
  }

  askForCeiling(level) {
    this.isConfirmingL4 = level === "L4" && this.status.ceiling !== "L4";
    if (!this.isConfirmingL4) this.send({ set_ceiling: level });
    this.showPrompt();
  }

  shortcut(event) {
    if (!event.ctrlKey || !event.altKey || !this.status) return;
    const level = (step) => byId("levels").children[Object.keys(LEVELS).indexOf(this.status.ceiling) + step];
    const named = { p: "pause", o: "control", q: "stop", v: "paste", c: "copy" }[event.key.toLowerCase()];
    const answer = byId("answers").children[Number(event.key) - 1];
    const button = (named && byId(named)) ?? { "-": level(-1), "=": level(1), "+": level(1) }[event.key] ?? answer;
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) button.click();
  }

  show({ status, choices, clipboard }) {
    const before = this.status;
    Object.assign(this, { status, choices });
    const inControl = status.mode === "person_in_control";
    document.title = `${status.question ? "● " : ""}Aquarium: ${status.session}`;
    showState(byId("state"), status.mode);
    byId("intent").textContent = status.intent;
    byId("buttons").hidden = false;
    byId("paste").hidden = byId("copy").hidden = !inControl;
    const label = (id, isOn, on, off) => Object.assign(byId(id), { textContent: isOn ? on : off, className: isOn ? "chosen" : "" });
    label("pause", status.mode === "paused", "Resume", "Pause");
    label("control", inControl, "Hand back", "Take over");
    for (const button of byId("levels").children) button.ariaPressed = button.textContent === status.ceiling;
    byId("frame").className = inControl ? "in-control" : "";
    byId("frame").style.setProperty("--ratio", status.width / status.height);
    if (before?.mode !== status.mode) {
      // noVNC sends no release once it only views, and a shortcut's keys are still down.
      for (const key of MODIFIERS) this.screen.sendKey(key, null, false);
      this.screen.viewOnly = !inControl;
      this.screen.focusOnClick = inControl;
      if (inControl) this.screen.focus();
      else this.screen.blur();
    }
    this.place("pointer", status.pointer);
    if (before && before.highlight.serial !== status.highlight.serial) this.highlight(status.highlight);
    if (!before || before.question?.id !== status.question?.id) this.showPrompt();
    if (clipboard !== null) showClipboard("The session's clipboard", clipboard, false);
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

  showPrompt() {
    const { question } = this.status;
    const button = (label, onclick) => make("button", { onclick }, label);
    let [text, aside, buttons] = ["", "", []];
    if (this.isConfirmingL4) {
      const answer = (isGranted) => () => {
        if (isGranted) this.send({ set_ceiling: "L4" });
        this.isConfirmingL4 = false;
        this.showPrompt();
      };
      text = "At L4 the agent may delete, send and pay without asking you. Raise the ceiling?";
      buttons = [button("Raise to L4", answer(true)), button("Cancel", answer(false))];
    } else if (question) {
      text = { consent: "", confirm: "The agent asks: ", handoff: "The agent hands over to you: " }[question.kind] + question.text;
      aside = question.intent ? `It says: “${question.intent}”` : "";
      buttons = this.choices.map(({ choice, label }) => button(label, () => this.send({ answer: { question: question.id, choice } })));
    }
    byId("prompt").hidden = !text;
    byId("question").textContent = text;
    Object.assign(byId("aside"), { textContent: aside, hidden: !aside });
    byId("answers").replaceChildren(...buttons);
  }
}

function showClipboard(label, text, isForTheSession) {
  byId("clipboard-label").textContent = label;
  Object.assign(byId("clipboard-text"), { value: text, readOnly: !isForTheSession });
  byId("clipboard-send").hidden = !isForTheSession;
  byId("clipboard").returnValue = "";
  byId("clipboard").showModal();
  byId("clipboard-text").select();
}

function showGone(why) {
  showState(byId("state"), "gone", why);
  byId("intent").textContent = "";
  byId("frame").className = "gone";
  byId("buttons").hidden = byId("prompt").hidden = true;
}

export async function showSession(name, signal) {
  byId("name").textContent = name;
  showGone("connecting");
  try {
    // Fetched first for the server's own word on what is missing.
    await request("novnc/core/rfb.js");
    const { default: RFB } = await import("./novnc/core/rfb.js");
    if (!signal.aborted) new Viewer(name, RFB, signal);
  } catch (error) {
    showGone(error.message);
  }
}
