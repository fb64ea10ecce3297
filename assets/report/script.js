// Apps wrote much of what a trace holds, so it only ever goes into the page as text.
const byId = (id) => document.getElementById(id);
const { header, name, is_whole: isWhole, rows, frames } = JSON.parse(byId("trace").textContent);
const hasFailed = (row) => Boolean(row.outcome) && row.outcome !== "ok";
const source = (frame) => `data:image/png;base64,${frames[frame]}`;
const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);
let current = 0;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function setText(id, text) {
  (byId(id).querySelector("pre") ?? byId(id)).textContent = text ?? "";
  byId(id).hidden = !text;
}

function place(id, area) {
  byId(id).hidden = !area;
  if (!area) return;
  const share = (length, whole) => (length === undefined ? "" : `${(100 * length) / whole}%`);
  Object.assign(byId(id).style, {
    left: share(area.x, header.width),
    top: share(area.y, header.height),
    width: share(area.width, header.width),
    height: share(area.height, header.height),
  });
}

function showMoment(row, name, frame) {
  for (const button of byId("moments").children) button.ariaPressed = button.textContent === name;
  byId("picture").src = source(frame);
  const aim = name === "Action" ? row.aim : null;
  place("bounds", aim?.bounds);
  place("point", aim?.point);
  byId("point").ariaLabel = aim ? `The pointer, at ${aim.point.x},${aim.point.y}` : "";
}

function show(index) {
  const row = rows[index];
  if (!row) return;
  current = index;
  for (const button of document.querySelectorAll("[data-row]")) {
    const isCurrent = Number(button.dataset.row) === index;
    button.ariaCurrent = isCurrent ? "step" : null;
    if (isCurrent) button.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  setText("title", row.title);
  setText("place", row.place);
  setText("intent", row.intent);
  const unfinished = row.outcome === "unfinished" && "It never ended: it was cancelled, or the session died.";
  setText("answer", row.never_ran ? "It never ran, because an earlier step failed." : unfinished || row.answer);
  byId("answer").className = hasFailed(row) ? "failed" : "";
  setText("output", row.output.map(({ app, pid, text }) => `${app} (pid ${pid}):\n${text}`).join("\n"));
  setText("tree", row.tree);
  setText("arguments", row.args && `${row.tool} ${JSON.stringify(row.args, null, 2)}`);

  const all = [["Before", row.before], ["Action", row.aim?.frame], ["After", row.after]];
  const moments = all.filter(([, frame]) => frames[frame]);
  const tab = ([name, frame]) => make("button", { onclick: () => showMoment(row, name, frame) }, name);
  byId("moments").replaceChildren(...moments.map(tab));
  byId("screen").hidden = moments.length === 0;
  const first = moments.find(([name]) => name === "Action" && !hasFailed(row)) ?? moments.at(-1);
  if (first) showMoment(row, ...first);
}

function opener(index, ...children) {
  const className = hasFailed(rows[index]) ? "failed" : rows[index].never_ran ? "never-ran" : "";
  const button = make("button", { className, onclick: () => show(index) }, ...children);
  button.dataset.row = index;
  return button;
}

let lastFrame = null;
rows.forEach((row, index) => {
  const measured = row.step ? duration(row.took_ms) : `at ${duration(row.at_ms)}`;
  const time = row.never_ran ? "never ran" : hasFailed(row) ? row.outcome : measured;
  const cells = Object.entries({ number: row.step ?? "", title: row.title, time });
  const spans = cells.map(([className, textContent]) => make("span", { className, textContent }));
  byId("steps").append(make("li", {}, opener(index, ...spans)));
  const frame = row.after ?? row.before;
  if (frames[frame] && (frame !== lastFrame || hasFailed(row))) {
    byId("strip").append(opener(index, make("img", { src: source(frame), alt: row.title, loading: "lazy" })));
    lastFrame = frame;
  }
});

const steps = rows.filter((row) => row.step);
const failures = steps.filter(hasFailed).length;
document.title = `${name || header.session}: Aquarium trace`;
setText("session", name || header.session);
setText("verdict", failures ? `${failures} of ${steps.length} steps failed` : `${steps.length} steps, none failed`);
byId("verdict").className = failures ? "failed" : "";
const size = `${header.width}×${header.height} at scale ${header.scale}`;
setText("facts", [header.started, size, ...(isWhole ? [] : ["this trace has no end"])].join(" · "));
addEventListener("keydown", (event) => {
  const [next, last] = [Math.min(current + 1, rows.length - 1), Math.max(current - 1, 0)];
  const to = { ArrowDown: next, ArrowRight: next, ArrowUp: last, ArrowLeft: last, Home: 0, End: rows.length - 1 }[event.key];
  if (to === undefined || event.altKey || event.ctrlKey) return;
  event.preventDefault();
  show(to);
  byId("steps").querySelector("[aria-current]")?.focus();
});
// The last failure is the one that nothing made good.
show(Math.max(rows.findLastIndex(hasFailed), 0));
