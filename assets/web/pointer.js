// The person's mouse and fingers: input for the session, and zooming and panning its picture.
import { byId } from "./common.js";

const BUTTONS = ["left", "middle", "right", "back", "forward"];
const NOTCH = 120;
// For each of a wheel event's units: pixels, lines and pages.
const WHEEL_UNITS = [1, NOTCH / 3, NOTCH * 5];
const WHEEL_PER_FINGER_PIXEL = 3;
const TREMBLE = 10;
const LONG_PRESS_MS = 500;
const DOUBLE_TAP_MS = 400;
const MAX_ZOOM = 8;
const [stage, frame] = [byId("stage"), byId("frame")];
const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
const middleOf = (a, b) => ({ clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 });

// Keeps what is at `from` under the fingers, which are now at `to`.
function zoomBy(factor, from, to = from) {
  const before = frame.getBoundingClientRect();
  const zoom = Number(frame.style.getPropertyValue("--zoom") || 1) * factor;
  frame.style.setProperty("--zoom", Math.min(Math.max(zoom, 1), MAX_ZOOM));
  const after = frame.getBoundingClientRect();
  const grown = after.width / before.width;
  stage.scrollBy(after.x + (from.clientX - before.x) * grown - to.clientX, after.y + (from.clientY - before.y) * grown - to.clientY);
}

export class Pointer {
  fingers = new Map();

  // `viewer` has the session's `status`, `input`, `keyboard` and `takesPresses`.
  constructor(viewer, signal) {
    this.viewer = viewer;
    const on = (target, name, handle) => target.addEventListener(name, handle, { signal, passive: false });
    const ofFingers = (handle) => (event) => event.pointerType !== "mouse" && handle(event);
    on(stage, "pointerdown", ofFingers((event) => this.touch(event)));
    on(stage, "pointermove", (event) => (event.pointerType === "mouse" ? this.moveTo(event) : this.slide(event)));
    for (const name of ["pointerup", "pointercancel"]) on(stage, name, ofFingers((event) => this.lift(event)));
    // No mouse events are made up after a touch, and none takes the focus from the keys.
    on(stage, "touchend", (event) => event.cancelable && event.preventDefault());
    on(frame, "pointerdown", (event) => frame.setPointerCapture(event.pointerId));
    on(frame, "mousedown", (event) => this.click(event, true));
    on(frame, "mouseup", (event) => this.click(event, false));
    on(stage, "contextmenu", (event) => event.preventDefault());
    on(frame, "wheel", (event) => this.wheel(event));
    for (const [id, factor] of [["zoom-in", 2], ["zoom-out", 1 / 2]]) {
      byId(id).onclick = () => {
        const { x, y, width, height } = stage.getBoundingClientRect();
        zoomBy(factor, { clientX: x + width / 2, clientY: y + height / 2 });
      };
    }
  }

  moveTo({ clientX, clientY }) {
    const [{ x, y, width, height }, screen] = [frame.getBoundingClientRect(), this.viewer.status];
    if (!screen) return;
    const along = (share, length) => Math.min(Math.max(Math.floor(share * length), 0), length - 1);
    this.viewer.input({ move: { x: along((clientX - x) / width, screen.width), y: along((clientY - y) / height, screen.height) } });
  }

  press(button, down) {
    if (down) this.viewer.keyboard.finishText();
    this.viewer.input({ button: { button, down } });
  }

  click(event, down) {
    if (down && !this.viewer.takesPresses()) return;
    event.preventDefault();
    if (down) this.viewer.keyboard.focus();
    this.viewer.keyboard.followModifiers(event);
    this.moveTo(event);
    this.press(BUTTONS[event.button] ?? "left", down);
  }

  wheel(event) {
    if (!this.viewer.takesPresses()) return;
    event.preventDefault();
    const unit = WHEEL_UNITS[event.deltaMode];
    this.viewer.input({ wheel: { x: Math.round(event.deltaX * unit), y: Math.round(event.deltaY * unit) } });
  }

  // One finger taps to click, slides to scroll, and rests to drag or to click right. Two zoom and pan.
  touch(event) {
    this.fingers.set(event.pointerId, event);
    if (this.gesture === "drag") this.press("left", false);
    const isForTheApp = this.fingers.size === 1 && this.viewer.takesPresses() && frame.contains(event.target);
    [this.start, this.gesture] = [event, isForTheApp ? "tap" : "pan"];
  }

  slide(event) {
    const last = this.fingers.get(event.pointerId);
    if (!last) return;
    this.fingers.set(event.pointerId, event);
    const other = [...this.fingers.values()].find((finger) => finger !== event);
    if (other) return zoomBy(apart(event, other) / apart(last, other) || 1, middleOf(last, other), middleOf(event, other));
    if (this.gesture === "tap" && apart(event, this.start) > TREMBLE) {
      this.gesture = event.timeStamp - this.start.timeStamp > LONG_PRESS_MS ? "drag" : "scroll";
      this.moveTo(this.start);
      if (this.gesture === "drag") this.press("left", true);
    }
    const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
    const turn = (pixels) => Math.round(pixels * WHEEL_PER_FINGER_PIXEL);
    if (this.gesture === "pan") stage.scrollBy(x, y);
    if (this.gesture === "scroll") this.viewer.input({ wheel: { x: turn(x), y: turn(y) } });
    if (this.gesture === "drag") this.moveTo(event);
  }

  lift(event) {
    this.fingers.delete(event.pointerId);
    if (this.gesture === "drag") this.press("left", false);
    if (this.gesture === "tap" && event.type === "pointerup") {
      // No finger hits the same pixel twice, and a double click has to.
      const isRepeat = event.timeStamp - this.lastTap?.timeStamp < DOUBLE_TAP_MS && apart(event, this.lastTap) < 2 * TREMBLE;
      if (!isRepeat) this.moveTo(this.start);
      const button = event.timeStamp - this.start.timeStamp > LONG_PRESS_MS ? "right" : "left";
      for (const down of [true, false]) this.press(button, down);
      this.viewer.keyboard.focus();
      this.lastTap = event;
    }
    this.gesture = "pan";
  }
}
