// Shows the notes and their buttons: beside what they are on, and in the lists under "Your notes".

const { make, reviewer, store, threads } = window.dossier;
const { isCurrent, isReply, threadOf } = store;
const { bar, button } = threads;
const byId = (id) => document.getElementById(id);
const homes = new Map(); // by check, item or finding, its anchor

const linkTo = (subject) => (homes.has(subject) ? make("a", { href: `#${homes.get(subject)}` }, subject) : subject);
const ownDrafts = () =>
  Object.entries({ ...store.discarded, ...store.state().drafts }).filter(([, draft]) => reviewer.owns(draft));

function draftEntry([key, { subject, text, discarded }]) {
  const action = discarded ? "Restore" : "Continue";
  const resume = button(action, "resume", key, `${action} the ${discarded ? "draft" : "note"} on ${subject}`);
  return threads.box(discarded ? "deleted" : "", [resume], discarded ? "Discarded" : "Unfinished", "", text);
}

/** The line above a note in a list. Beside a check, the dossier has that line for the findings that it records. */
function heading(note, notes) {
  if (note.kind !== "finding") return make("p", {}, linkTo(note.subject), " ");
  const name = threadOf(note) ?? (note.format_1 ? "A finding" : `F-${note.id.slice(0, 8)}`);
  const state = threads.showState(make("b"), note, notes);
  return make("p", {}, make("b", {}, name), " on ", linkTo(note.subject), " is ", state, ". ");
}

function noteElement(tag, note, notes, ...before) {
  const element = make(tag, { className: "note" }, ...before, ...threads.entries(note, notes));
  element.classList.toggle("changed", !isCurrent(note));
  const name = note.kind === "finding" && threadOf(note);
  if (name) {
    const drafts = ownDrafts().filter(([, draft]) => draft.subject === name);
    const reply = bar(button("Reply", "reply", name, `Reply to ${name}`));
    element.append(...drafts.map(draftEntry), make("p", { className: "after" }, reply));
  }
  return element;
}

/** A note that was just deleted stays in its place, so that it can be restored there. */
function isShownInPlace(note) {
  if (note.kind === "seen") return reviewer.owns(note) && !note.deleted && !isCurrent(note);
  return !note.deleted || threadOf(note) || (reviewer.owns(note) && store.wasWrittenHere(note));
}

/** Until a name is given, the button says who has seen it. */
function drawToggle(toggle, here) {
  const marks = here.filter((note) => note.kind === "seen" && !note.deleted && isCurrent(note));
  const seen = marks.some(reviewer.owns);
  toggle.setAttribute("aria-pressed", seen);
  toggle.textContent = seen ? "✓ Seen" : "Seen";
  if (marks.length && !reviewer.name) toggle.textContent = `✓ Seen by ${marks.map((note) => note.by).join(", ")}`;
}

/** A table's cell is too narrow for a thread, so its notes get a row of their own. */
function rowBelow(cell) {
  const wide = make("td", { colSpan: cell.closest("table").rows[0].cells.length });
  let last = cell.parentElement;
  while (last.nextElementSibling?.matches(".note-row")) last = last.nextElementSibling;
  last.after(make("tr", { className: "note-row" }, wide));
  return wide;
}

function drawPlace(place, notes, drafts) {
  const { subject, finding } = place.dataset;
  const belongs = (note) => (finding ? threadOf(note) === finding : note.subject === subject);
  const here = notes.filter((note) => !isReply(note) && belongs(note));
  if (subject) drawToggle(place.querySelector("[data-action=seen]"), here);
  const cell = subject && place.closest("td:not([colspan])");
  for (const note of here.filter(isShownInPlace)) {
    const line = place.querySelector(`.record [data-state-of="${CSS.escape(threadOf(note))}"]`)?.parentElement;
    if (cell) rowBelow(cell).append(noteElement("div", note, notes, heading(note, notes)));
    else if (line) line.after(noteElement("div", note, notes));
    else place.append(noteElement("div", note, notes));
  }
  const unfinished = drafts.filter(([, draft]) => draft.subject === subject);
  place.append(...unfinished.map((each) => make("div", { className: "note" }, draftEntry(each))));
}

function drawStates(notes) {
  for (const label of document.querySelectorAll("[data-state-of]")) {
    const finding = notes.find((note) => note.kind === "finding" && threadOf(note) === label.dataset.stateOf);
    if (finding) threads.showState(label, finding, notes);
  }
}

/** A reply is listed within its finding's thread, where the page has that. */
function drawLists(notes, drafts) {
  const own = notes.filter((note) => reviewer.owns(note) && note.build);
  const joined = new Set([...own, ...drafts.map(([, draft]) => draft)].filter(isReply).map(threadOf));
  const isOwn = (note) => reviewer.owns(note) || joined.has(threadOf(note));
  const canRestore = (note) => reviewer.owns(note) && (note.text || store.wasWrittenHere(note));
  const isListed = (note) => !note.deleted || canRestore(note) || (note.kind === "finding" && threadOf(note));
  const listed = notes.filter((note) => isListed(note) && !(isReply(note) && (homes.has(note.subject) || !note.build)));
  const item = (note) => noteElement("li", note, notes, heading(note, notes));
  const unfinished = drafts
    .filter(([, draft]) => !(isReply(draft) && homes.has(draft.subject)))
    .map((each) => make("li", { className: "note" }, make("p", {}, linkTo(each[1].subject)), draftEntry(each)));
  const others = listed.filter((note) => !isOwn(note));
  byId("notes-list").replaceChildren(...unfinished, ...listed.filter(isOwn).map(item));
  byId("others-list").replaceChildren(...others.map(item));
  byId("others").hidden = !others.length;
  const [count, unsaved] = [own.filter((note) => !note.deleted).length, own.filter(store.isUnsaved).length];
  byId("notes-count").textContent = count || unsaved ? `(${count}${unsaved ? `, ${unsaved} not saved` : ""})` : "";
}

function draw() {
  const [notes, drafts] = [store.notes(), ownDrafts()];
  const { action, on } = document.activeElement?.dataset ?? {};
  for (const old of document.querySelectorAll(":is([data-subject], [data-finding]) .note, .note-row")) old.remove();
  for (const place of document.querySelectorAll("[data-subject], [data-finding]")) drawPlace(place, notes, drafts);
  drawStates(notes);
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
  homes.set(place.dataset.finding, place.closest("[id]").id);
}
document.addEventListener("noteschange", () => byId("note-dialog").open || draw());
document.addEventListener("staged", draw); // a step of the walkthrough shows a copy of its check
byId("note-dialog").addEventListener("close", draw);
draw();
