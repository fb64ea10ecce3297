// The person's keys. Text is taken from a hidden field once the browser has composed it, so that dead keys, input
// methods and a phone's keyboard give what they would in any field.
import { byId, make } from "./common.js";

const MODIFIERS = { shiftKey: 0xffe1, ctrlKey: 0xffe3, altKey: 0xffe9, metaKey: 0xffeb };
const BACKSPACE = 0xff08;
const SPECIAL_KEYS = { Esc: 0xff1b, Tab: 0xff09, "←": 0xff51, "↓": 0xff54, "↑": 0xff52, "→": 0xff53 };
// The browser has applied these to the text that it gives.
const LAYOUT_KEYS = ["AltGraph", "CapsLock", "NumLock", "Compose", "Dead", "Process", "Unidentified"];
// A phone sends no event for a backspace in an empty field.
const PADDING = "- ";
const MAX_KEPT_CHARS = 200;
const letters = (text) => [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);

// On a layout without Latin letters, shortcuts go by the key's place.
export function latin(event) {
  const byPlace = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
  return ((event.code.startsWith("Digit") || !/^[!-~]$/.test(event.key) ? byPlace : null) ?? event.key).toLowerCase();
}

export class Keyboard {
  // What each key or modifier that is down was sent as.
  held = new Map();
  field = byId("keys");

  constructor(input, keysymOf, say, signal) {
    Object.assign(this, { input, keysymOf });
    const on = (name, handle) => this.field.addEventListener(name, handle, { signal });
    on("keydown", (event) => this.keyDown(event));
    on("keyup", (event) => {
      this.release(event.code);
      for (const name in MODIFIERS) if (!event[name]) this.release(name);
    });
    on("input", (event) => event.isComposing || this.sendText());
    on("compositionupdate", ({ data }) => say(data));
    on("compositionend", () => {
      say("");
      this.sendText();
    });
    on("focus", () => this.reset());
    on("blur", () => this.releaseAll());
    const button = (label, onclick) => make("button", { onclick, onpointerdown: (event) => event.preventDefault() }, label);
    this.control = button("Ctrl", () => (this.control.ariaPressed = this.control.ariaPressed !== "true"));
    const specials = Object.entries(SPECIAL_KEYS).map(([label, key]) => button(label, () => this.tapSpecial(key)));
    byId("special-keys").replaceChildren(this.control, ...specials);
    this.reset();
  }

  // A finger that only points must not bring a phone's keyboard up.
  focus(wantsSoftKeyboard = !byId("special-keys").hidden) {
    const mode = wantsSoftKeyboard ? "text" : "none";
    if (this.field.inputMode !== mode && matchMedia("(pointer: coarse)").matches) {
      this.field.blur();
      this.field.inputMode = mode;
    }
    byId("special-keys").hidden = !wantsSoftKeyboard;
    this.field.focus({ preventScroll: true });
  }

  reset() {
    this.field.value = this.sent = PADDING;
  }

  // Comes before whatever moves the caret in the session.
  finishText() {
    this.sendText();
    this.reset();
  }

  // A phone's keyboard may rewrite the word before the caret, so this sends the difference.
  sendText() {
    const [before, now] = [letters(this.sent), letters(this.field.value)];
    const kept = before.findIndex((letter, index) => letter !== now[index]);
    const same = kept < 0 ? before.length : kept;
    const text = now.slice(same).join("");
    for (let count = same; count < before.length; count++) this.tap(BACKSPACE);
    if (this.control.ariaPressed === "true" && /^[!-~]$/.test(text)) {
      this.reset();
      return this.tapSpecial(text.toLowerCase().charCodeAt(0));
    }
    if (text) this.input({ text });
    this.sent = this.field.value;
    if (same < PADDING.length || now.length > MAX_KEPT_CHARS || text.includes("\n")) this.reset();
  }

  tap(key) {
    for (const down of [true, false]) this.input({ key: { key, down } });
  }

  tapSpecial(key) {
    this.finishText();
    if (this.control.ariaPressed === "true") this.press("ctrlKey", MODIFIERS.ctrlKey);
    this.tap(key);
    this.release("ctrlKey");
    this.control.ariaPressed = false;
  }

  press(name, key) {
    // The session does not repeat keys, so the browser's repeats are pressed afresh.
    this.release(name);
    this.held.set(name, key);
    this.input({ key: { key, down: true } });
  }

  release(name) {
    if (this.held.has(name)) this.input({ key: { key: this.held.get(name), down: false } });
    this.held.delete(name);
  }

  releaseAll() {
    this.held.clear();
    this.input("release_all");
  }

  // By what each event says of them, so that one whose release went elsewhere does not stay down.
  followModifiers(event) {
    for (const [name, key] of Object.entries(MODIFIERS)) {
      if (!event[name] || event.getModifierState("AltGraph")) this.release(name);
      else if (!this.held.has(name)) this.press(name, key);
    }
  }

  keyDown(event) {
    if (event.isComposing || event.keyCode === 229 || LAYOUT_KEYS.includes(event.key)) return;
    this.followModifiers(event);
    const isCharacter = [...event.key].length === 1;
    // On a Mac, Option composes characters.
    const hasAlt = event.altKey && !navigator.platform.startsWith("Mac");
    const isChord = (event.ctrlKey || event.metaKey || hasAlt) && !event.getModifierState("AltGraph");
    if ((isCharacter && !isChord) || ["Shift", "Control", "Alt", "Meta"].includes(event.key)) return;
    event.preventDefault();
    this.finishText();
    const key = isCharacter && latin(event) <= "~" ? latin(event).charCodeAt(0) : this.keysymOf(event);
    if (key) this.press(event.code, key);
    // A phone's keys have no code, and a Mac sends no release while Command is down.
    if (!event.code || event.metaKey) this.release(event.code);
  }
}
