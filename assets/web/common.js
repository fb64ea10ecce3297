// Agents and apps wrote much of what is shown, so it only ever goes into the page as text.
const STORED_KEY = "aquarium-key";
const STATES = {
  working: "working",
  paused: "paused",
  person_in_control: "you have control",
  asking: "waiting for you",
  gone: "not answering",
};

export const byId = (id) => document.getElementById(id);
export const key = () => sessionStorage.getItem(STORED_KEY) ?? "";
export const keepKey = (value) => sessionStorage.setItem(STORED_KEY, value);
export const sessionPath = (name) => `api/sessions/${encodeURIComponent(name)}`;

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function showState(element, state, text = STATES[state]) {
  element.dataset.state = state;
  // A screen reader would read it out again.
  if (element.textContent !== text) element.textContent = text;
}

export async function request(path, signal) {
  const response = await fetch(path, { signal, headers: { Authorization: `Bearer ${key().replace(/[^!-~]/g, "")}` } });
  if (response.status === 401) dispatchEvent(new Event("refused"));
  if (!response.ok) {
    const { error } = await response.json();
    throw new Error(`${error.message}. ${error.suggestion}`);
  }
  return response;
}

// The title says it too, for a browser that shows no notifications.
export function notify(session, question) {
  if (window.Notification?.permission !== "granted") return;
  try {
    const notification = new Notification(`${session} waits for you`, { body: question.text, tag: session });
    notification.onclick = () => {
      focus();
      location.hash = new URLSearchParams({ session });
      notification.close();
    };
  } catch {
    // On Android only a service worker may make one.
  }
}

// The arguments of a WebSocket. It can send no header, so the key goes as a subprotocol.
export function socketTo(path) {
  const encoded = btoa(key()).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return [new URL(path, location).href.replace(/^http/, "ws"), ["aquarium", `aquarium-key.${encoded}`]];
}
