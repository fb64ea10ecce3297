import { hideArtifacts, refreshArtifacts } from "./artifacts.js";
import { byId, make, notify, request, sessionPath, showState } from "./common.js";
import { keepLinked } from "./link.js";

const PICTURE_TIMEOUT_MS = 20000;
const REFRESHES_PER_LISTING = 3;

function makeCard(name) {
  const [picture, state, intent] = [make("img", { alt: "" }), make("span", {}), make("p", { className: "faint" })];
  const href = `#${new URLSearchParams({ session: name })}`;
  const link = make("a", { className: "card", href, ariaLabel: name }, picture);
  link.append(make("p", {}, make("strong", {}, name), state), intent);
  byId("cards").append(link);
  return { link, picture, state, intent, frame: null };
}

async function refreshCard(card, session) {
  const state = session.question ? "asking" : (session.mode ?? "gone");
  showState(card.state, state, { person_in_control: `${session.controller ?? "a viewer"} has control` }[state]);
  if (session.question && session.question.id !== card.question) notify(session.session, session.question);
  card.question = session.question?.id;
  card.link.ariaDescription = card.state.textContent;
  card.link.classList.toggle("asking", Boolean(session.question));
  card.intent.textContent = session.question?.text ?? (session.intent || "\u00a0");
  if (document.hidden || session.frame === undefined || session.frame === card.frame) return;
  card.loading ??= loadPicture(card, session).finally(() => (card.loading = null));
  await card.loading;
}

async function loadPicture(card, { session, frame }) {
  const picture = await (await request(`${sessionPath(session)}/thumbnail`, AbortSignal.timeout(PICTURE_TIMEOUT_MS))).blob();
  URL.revokeObjectURL(card.picture.src);
  card.picture.src = URL.createObjectURL(picture);
  card.frame = frame;
}

function refresh(cards, sessions) {
  document.title = `${sessions.some(({ question }) => question) ? "● " : ""}Aquarium`;
  byId("none").textContent = sessions.length ? "" : "No session is running. One appears here when an agent starts it.";
  for (const [name, card] of cards) {
    if (sessions.some(({ session }) => session === name)) continue;
    card.link.remove();
    cards.delete(name);
  }
  for (const { session } of sessions) if (!cards.has(session)) cards.set(session, makeCard(session));
  Promise.allSettled(sessions.map((session) => refreshCard(cards.get(session.session), session)));
}

export function showOverview(signal) {
  const cards = new Map();
  byId("cards").replaceChildren();
  hideArtifacts();
  const offerNotifications = () => (byId("notify").hidden = window.Notification?.permission !== "default");
  offerNotifications();
  byId("notify").onclick = () => Notification.requestPermission().then(offerNotifications);
  let count = 0;
  const open = (link) => {
    const askAgain = () => link.ask(!document.hidden || window.Notification?.permission === "granted" ? "attended" : "next");
    askAgain();
    return ({ sessions }) => {
      refresh(cards, sessions);
      // After the cards, which would push the files away from under the pointer.
      if (!document.hidden && count++ % REFRESHES_PER_LISTING === 0) refreshArtifacts();
      askAgain();
    };
  };
  const lost = () => {
    byId("none").textContent = "The server does not answer.";
    for (const card of cards.values()) showState(card.state, "gone");
  };
  keepLinked("api/overview", signal, { open, lost });
}
