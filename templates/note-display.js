// Shows the notes and their buttons: beside what they are on, and in the lists under "Your notes".

const { data, make, reviewer, store } = window.dossier;
const { isCurrent, isReply, keyOf } = store;
const byId = (id) => document.getElementById(id);
const REPLIES = { answer: "Answer", reply: "Reply", closure: "Closed", reopening: "Reopened" };
const findings = new Map(store.findings.map((note) => [keyOf(note), note]));
const homes = new Map(); // by check, item or finding, its anchor

const isPrinted = (note) => data.recorded.some((each) => each.id === note.id && each.revision === note.revision);
const ownDrafts = () => Object.entries(store.state().drafts).filter(([, draft]) => reviewer.owns(draft));
const asPasted = (text) => [...text].map((character) => data.pasted[character] ?? character).join("");
const bar = (...buttons) => make("span", { className: "actions" }, ...buttons);

function button(text, action, on, ariaLabel) {
  const element = make("button", { type: "button", ariaLabel }, text);
  Object.assign(element.dataset, { action, on });
  return element;
}

const replyButton = (name) => button("Reply", "reply", name, `Reply to ${name}`);

function buttonsFor(note) {
  const own = (text) => button(text, text.toLowerCase(), keyOf(note), `${text} the note on ${note.subject}`);
  if (note.deleted) return [own("Restore")];
  const name = findings.get(keyOf(note))?.name;
  const reply = name ? [replyButton(name)] : [];
  if (!reviewer.owns(note)) return reply;
  return [...reply, ...(note.kind === "seen" ? [] : [own("Edit")]), own("Delete")];
}

function heading(note) {
  const [recorded, by] = [findings.get(keyOf(note)), reviewer.owns(note) ? "you" : note.by];
  if (note.kind === "seen") return `Seen by ${by}`;
  if (isReply(note)) return `${note.kind === "closure" ? "Acceptance" : "Reply"} by ${by}`;
  const name = recorded?.name ?? (note.format_1 ? "" : `F-${note.id.slice(0, 8)}`);
  const title = reviewer.owns(note) ? `Your finding ${name}` : `Finding ${name} by ${by}`;
  if (!recorded) return `${title} (not in this dossier yet)`;
  return `${title} (${recorded.state}${recorded.text === note.text ? "" : "; the dossier has another wording"})`;
}

function otherBuild(note) {
  const made = `Made on another build (${note.build}); this evidence`;
  if (data.unchecked.includes(note.fingerprint)) return make("strong", {}, `${made} cannot be checked.`);
  if (!isCurrent(note)) return make("strong", {}, `${made} has changed since.`);
  return isReply(note) || note.build === data.build ? "" : `${made} is unchanged.`;
}

function noteElement(tag, note, ...before) {
  const title = make("b", {}, `${note.deleted ? "Deleted: " : ""}${heading(note)}`);
  const replies = (findings.get(keyOf(note))?.replies ?? []).map(
    ({ kind, by, text }) => `${REPLIES[kind]} by ${by}${text ? `: ${text}` : "."}`,
  );
  const said = [note.text, ...replies].map(asPasted);
  const lines = [...said, otherBuild(note)].filter(Boolean).flatMap((line) => ["\n", line]);
  const element = make(tag, { className: "note" }, bar(...buttonsFor(note)), ...before, title, ...lines);
  element.classList.toggle("changed", !isCurrent(note));
  element.classList.toggle("deleted", Boolean(note.deleted));
  element.classList.toggle("others", !reviewer.owns(note));
  return element;
}

function draftElement(tag, [key, { subject, text }], ...before) {
  const resume = button("Continue", "resume", key, `Continue the note on ${subject}`);
  return make(tag, { className: "note" }, bar(resume), ...before, make("b", {}, "Unfinished"), `\n${asPasted(text)}`);
}

/** A note that was just deleted stays in its place, so that it can be restored there. */
function isShownInPlace(note) {
  if (note.kind === "seen") return reviewer.owns(note) && !note.deleted && !isCurrent(note);
  if (note.deleted) return reviewer.owns(note) && store.wasWrittenHere(note);
  return !(isReply(note) && isPrinted(note));
}

function drawPlace(place, notes, drafts) {
  const subject = place.dataset.subject ?? place.dataset.finding;
  const here = notes.filter((note) => note.subject === subject);
  const toggle = place.querySelector("[data-action=seen]");
  if (toggle) {
    const seen = here.some((note) => note.kind === "seen" && reviewer.owns(note) && !note.deleted && isCurrent(note));
    toggle.setAttribute("aria-pressed", seen);
    toggle.textContent = seen ? "✓ Seen" : "Seen";
  }
  for (const old of place.querySelectorAll(":scope > .note")) old.remove();
  place.append(...here.filter(isShownInPlace).map((note) => noteElement("p", note)));
  place.append(...drafts.filter(([, draft]) => draft.subject === subject).map((each) => draftElement("p", each)));
}

function linkTo(subject) {
  return [homes.has(subject) ? make("a", { href: `#${homes.get(subject)}` }, subject) : subject, "\n"];
}

function drawLists(notes, drafts) {
  const entry = (note) => noteElement("li", note, ...linkTo(note.subject));
  const own = notes.filter(reviewer.owns);
  const listed = own.filter((note) => !note.deleted || note.text || store.wasWrittenHere(note));
  const others = notes.filter((note) => !reviewer.owns(note) && !note.deleted);
  const unfinished = drafts.map((each) => draftElement("li", each, ...linkTo(each[1].subject)));
  byId("notes-list").replaceChildren(...unfinished, ...listed.map(entry));
  byId("others-list").replaceChildren(...others.map(entry));
  byId("others").hidden = !others.length;
  const [count, unsaved] = [own.filter((note) => !note.deleted).length, own.filter(store.isUnsaved).length];
  byId("notes-count").textContent = count || unsaved ? `(${count}${unsaved ? `, ${unsaved} not saved` : ""})` : "";
}

function draw() {
  const [notes, drafts] = [store.notes(), ownDrafts()];
  const { action, on } = document.activeElement?.dataset ?? {};
  for (const place of document.querySelectorAll("[data-subject], [data-finding]")) drawPlace(place, notes, drafts);
  drawLists(notes, drafts);
  if (action && document.activeElement === document.body) {
    // Its button was drawn anew.
    [...document.querySelectorAll(".current [data-on]")].find((each) => each.dataset.on === on)?.focus();
  }
}

for (const place of document.querySelectorAll("[data-subject]")) {
  const { subject } = place.dataset;
  const buttons = ["Seen", "Finding"].map((text) => button(text, text.toLowerCase(), subject, `${text}: ${subject}`));
  if (place.matches(".check, [colspan]")) place.prepend(bar(...buttons));
  else place.firstElementChild.after(bar(...buttons));
  homes.set(subject, place.closest("[id]").id);
}
for (const place of document.querySelectorAll("[data-finding]")) {
  place.append(bar(replyButton(place.dataset.finding)));
  homes.set(place.dataset.finding, place.closest("[id]").id);
}
document.addEventListener("noteschange", () => byId("note-dialog").open || draw());
byId("note-dialog").addEventListener("close", draw);
draw();
