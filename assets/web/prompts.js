// The agent's question, and the page's own requests to confirm. Each has a row, so that neither hides the other.
import { byId, make } from "./common.js";

// Longer than any double click, so that the second one never answers what has just appeared under it.
const ARMING_MS = 600;
let arming;

export const isArmed = () => !arming;
export const answersOf = (id) => (byId(id).hidden ? [] : [...byId(id).querySelectorAll("button")]);

// `answers` are pairs of a label and what it does. With none, the row goes.
export function showPrompt(id, text = "", aside = "", answers = []) {
  if (byId(id).hidden && answers.length === 0) return;
  const [question, remark, buttons] = byId(id).children;
  question.textContent = text;
  Object.assign(remark, { textContent: aside, hidden: !aside });
  buttons.replaceChildren(...answers.map(([label, onclick]) => make("button", { onclick }, label)));
  byId(id).hidden = answers.length === 0;
  const enable = (isOn) => document.querySelectorAll(".prompt button").forEach((button) => (button.disabled = !isOn));
  enable(false);
  clearTimeout(arming);
  arming = setTimeout(() => {
    arming = undefined;
    enable(true);
  }, ARMING_MS);
}

export function confirm(text, label, act) {
  const close = () => showPrompt("confirmation");
  const agree = () => {
    close();
    act();
  };
  showPrompt("confirmation", text, "", [[label, agree], ["Cancel", close]]);
}

export function showQuestion(question, choices, send) {
  if (!question) return showPrompt("question");
  const opening = { consent: "", confirm: "The agent asks: ", handoff: "The agent hands over to you: " }[question.kind];
  const answers = choices.map(({ choice, label }) => [label, () => send({ answer: { question: question.id, choice } })]);
  showPrompt("question", opening + question.text, question.intent ? `It says: “${question.intent}”` : "", answers);
}
