import { hideArtifacts, refreshArtifacts } from "./artifacts.js";
import { byId, make, request, sessionPath, showState } from "./common.js";

const REFRESH_MS = 1000;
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
  showState(card.state, session.question ? "asking" : (session.mode ?? "gone"));
  card.link.classList.toggle("asking", Boolean(session.question));
  card.intent.textContent = session.question?.text ?? (session.intent || "\u00a0");
  if (session.frame === undefined || session.frame === card.frame) return;
  const picture = await (await request(`${sessionPath(session.session)}/thumbnail`)).blob();
  URL.revokeObjectURL(card.picture.src);
  card.picture.src = URL.createObjectURL(picture);
  card.frame = session.frame;
}

async function refresh(cards, signal) {
  const { sessions } = await (await request("api/sessions")).json();
  if (signal.aborted) return;
  byId("none").textContent = sessions.length ? "" : "No session is running. One appears here when an agent starts it.";
  for (const [name, card] of cards) {
    if (sessions.some(({ session }) => session === name)) continue;
    card.link.remove();
    cards.delete(name);
  }
  for (const { session } of sessions) if (!cards.has(session)) cards.set(session, makeCard(session));
  await Promise.allSettled(sessions.map((session) => refreshCard(cards.get(session.session), session)));
}

export function showOverview(signal) {
  const cards = new Map();
  byId("cards").replaceChildren();
  hideArtifacts();
  let count = 0;
  const again = async () => {
    if (signal.aborted) return;
    if (!document.hidden) await refresh(cards, signal).catch(() => (byId("none").textContent = "The server does not answer."));
    // After the cards, which would push the files away from under the pointer.
    if (!document.hidden && !signal.aborted && count++ % REFRESHES_PER_LISTING === 0) refreshArtifacts();
    setTimeout(again, REFRESH_MS);
  };
  again();
}
