// The reviewer's notes on the page: marks, findings and replies, each bound to the evidence that was shown.

const { data, make, store } = window.dossier;
const byId = (id) => document.getElementById(id);
const [noteDialog, nameDialog] = [byId("note-dialog"), byId("name-dialog")];
const [noteForm, nameForm] = [noteDialog.querySelector("form"), nameDialog.querySelector("form")];
const message = byId("notes-message");
const REVIEWER = "evidence-gen reviewer";
const REPLIES = { answer: "Answer", reply: "Reply", closure: "Closed", reopening: "Reopened" };
const keptByPath = location.protocol === "file:" && navigator.userAgent.includes("Firefox");
const findings = new Map(data.recorded.filter((note) => note.name).map((note) => [store.keyOf(note), note]));
const unmarkedHere = new Set(); // marks that were removed in this page, and so are still listed
let reviewer = ""; // of this tab alone, so that the next person at the browser is asked
let draft = null; // what the dialog is writing
let afterNaming = null;
let written = false;

const isOwn = (note) => note.by === reviewer;
const isReply = (note) => note.kind === "reply" || note.kind === "closure";
const isCurrent = (note) => isReply(note) || data.fingerprints[note.subject]?.includes(note.fingerprint);
const isPrinted = (note) => data.recorded.some((each) => each.id === note.id && each.revision === note.revision);
const isUnsaved = (note) => note.unsaved && (note.sent || !note.deleted);
const draftKey = ({ by, subject, editing }) => JSON.stringify([by, subject, editing]);
const ownDrafts = () => Object.values(store.state().drafts).filter(isOwn);
const noteWithKey = (key) => store.notes().find((note) => store.keyOf(note) === key);
const binding = (subject) => ({ fingerprint: data.fingerprints[subject]?.[0] ?? data.build, build: data.build });

function write(note) {
  store.write(note);
  written = true;
  draw();
}

function askName(then) {
  afterNaming = then;
  nameForm.elements.by.value = reviewer || store.state().lastReviewer;
  nameDialog.showModal();
  nameForm.elements.by.select();
}

const asReviewer = (action) => (reviewer ? action() : askName(action));

function takeName({ submitter }) {
  if (submitter.value !== "name") return;
  reviewer = nameForm.elements.by.value.trim();
  store.change((now) => Object.assign(now, { lastReviewer: reviewer }));
  try {
    sessionStorage.setItem(REVIEWER, reviewer);
  } catch {
    // The name is asked for again after a reload.
  }
  nameDialog.close();
  draw();
  afterNaming?.();
}

function toggleSeen(subject) {
  const mark = { kind: "seen", subject, by: reviewer, text: "" };
  const earlier = noteWithKey(store.keyOf(mark));
  const deleted = Boolean(earlier && !earlier.deleted && isCurrent(earlier));
  write({ ...earlier, ...mark, ...binding(subject), deleted });
}

/** `editing` is the key of the note that is being reworded. */
function compose({ kind, subject, text = "", editing = "" }) {
  draft = { kind, subject, text, editing, by: reviewer };
  draft = store.state().drafts[draftKey(draft)] ?? draft;
  const what = isReply(draft) ? "Reply" : "Finding";
  const raisedIt = [...findings.values()].some((finding) => finding.name === subject && isOwn(finding));
  byId("note-title").textContent = `${what} on ${subject}`;
  byId("note-label").textContent = `${what} by ${reviewer}`;
  byId("note-add").textContent = editing ? "Keep the change" : `Add ${what.toLowerCase()}`;
  byId("note-reopens").hidden = !isReply(draft);
  byId("note-accepts").hidden = !raisedIt;
  noteForm.elements.text.value = draft.text;
  noteForm.elements.accepts.checked = draft.kind === "closure";
  noteDialog.showModal();
  noteForm.elements.text.focus();
}

function keepDraft() {
  const { text, accepts } = noteForm.elements;
  draft.text = text.value;
  if (isReply(draft)) draft.kind = accepts.checked ? "closure" : "reply";
  store.change(({ drafts }) => {
    if (draft.text.trim()) drafts[draftKey(draft)] = draft;
    else delete drafts[draftKey(draft)];
  });
}

function finishDraft(event) {
  const { kind, subject, by, editing } = draft;
  const [action, text] = [event.submitter.value, draft.text.trim()];
  if (action === "later") return;
  if (action === "add" && !text) return event.preventDefault();
  store.change(({ drafts }) => delete drafts[draftKey(draft)]);
  if (action === "add") write({ subject, by, ...binding(subject), ...noteWithKey(editing), kind, text });
}

const ACTIONS = {
  seen: toggleSeen,
  finding: (subject) => compose({ kind: "finding", subject }),
  reply: (subject) => compose({ kind: "reply", subject }),
  resume: (key) => compose(store.state().drafts[key]),
  edit: (key) => compose({ ...noteWithKey(key), editing: key }),
  undo: (key) => write({ ...noteWithKey(key), deleted: false }),
  delete(key) {
    unmarkedHere.add(key);
    write({ ...noteWithKey(key), deleted: true });
  },
};

function button(text, action, on, ariaLabel) {
  const element = make("button", { type: "button", ariaLabel }, text);
  Object.assign(element.dataset, { action, on });
  return element;
}

function buttonsFor(note) {
  const [key, name] = [store.keyOf(note), findings.get(store.keyOf(note))?.name];
  const own = (text, action) => button(text, action, key, `${text} the note on ${note.subject}`);
  if (note.deleted) return note.text || note.kind === "seen" ? [own("Restore", "undo")] : [];
  const reply = name ? [button("Reply", "reply", name, `Reply to ${name}`)] : [];
  if (!isOwn(note)) return reply;
  return [...reply, ...(note.kind === "seen" ? [] : [own("Edit", "edit")]), own("Delete", "delete")];
}

function heading(note) {
  const recorded = findings.get(store.keyOf(note));
  if (note.kind === "seen") return isOwn(note) ? "Seen by you" : `Seen by ${note.by}`;
  if (isReply(note)) return `${note.kind === "closure" ? "Acceptance" : "Reply"} by ${isOwn(note) ? "you" : note.by}`;
  const name = recorded?.name ?? (note.format_1 ? "" : `F-${note.id.slice(0, 8)}`);
  const title = isOwn(note) ? `Your finding ${name}` : `Finding ${name} by ${note.by}`;
  if (!recorded) return `${title} (not in this dossier yet)`;
  return `${title} (${recorded.state}${recorded.text === note.text ? "" : "; the dossier has another wording"})`;
}

function noteElement(tag, note, ...before) {
  const element = make(tag, { className: "note" }, make("span", { className: "actions" }, ...buttonsFor(note)));
  element.classList.toggle("changed", !isCurrent(note));
  element.classList.toggle("deleted", Boolean(note.deleted));
  element.classList.toggle("others", !isOwn(note));
  element.append(...before, make("b", {}, `${note.deleted ? "Deleted: " : ""}${heading(note)}`));
  const lines = [note.text];
  for (const reply of findings.get(store.keyOf(note))?.replies ?? []) {
    lines.push(`${REPLIES[reply.kind]} by ${reply.by}${reply.text ? `: ${reply.text}` : "."}`);
  }
  if (isCurrent(note) && !isReply(note) && note.build !== data.build) {
    lines.push(`Made on another build (${note.build}); this evidence is unchanged.`);
  }
  element.append(["", ...lines.filter(Boolean)].join("\n"));
  if (!isCurrent(note)) {
    const warning = `Made on another build (${note.build}); this evidence has changed since.`;
    element.append("\n", make("strong", {}, warning));
  }
  return element;
}

function draftElement(tag, unfinished, ...before) {
  const resume = button("Continue", "resume", draftKey(unfinished), `Continue the note on ${unfinished.subject}`);
  const parts = [make("span", { className: "actions" }, resume), ...before, make("b", {}, "Unfinished")];
  return make(tag, { className: "note" }, ...parts, `\n${unfinished.text}`);
}

function drawPlace(place, subject, notes) {
  const here = notes.filter((note) => note.subject === subject && !note.deleted);
  const toggle = place.querySelector("[data-action=seen]");
  if (toggle) {
    const seen = here.some((note) => note.kind === "seen" && isOwn(note) && isCurrent(note));
    toggle.setAttribute("aria-pressed", seen);
    toggle.textContent = seen ? "✓ Seen" : "Seen";
  }
  const shown = here.filter((note) => {
    if (note.kind === "seen") return isOwn(note) && !isCurrent(note);
    return !(isReply(note) && isPrinted(note));
  });
  for (const old of place.querySelectorAll(":scope > .note")) old.remove();
  const unfinished = ownDrafts().filter((each) => each.subject === subject);
  place.append(...shown.map((note) => noteElement("p", note)), ...unfinished.map((each) => draftElement("p", each)));
}

function linkTo(subject) {
  return [homes.has(subject) ? make("a", { href: `#${homes.get(subject)}` }, subject) : subject, "\n"];
}

function drawLists(notes) {
  const isListed = (note) => !note.deleted || note.text || unmarkedHere.has(store.keyOf(note));
  const entry = (note) => noteElement("li", note, ...linkTo(note.subject));
  const own = notes.filter((note) => isOwn(note) && isListed(note));
  const others = notes.filter((note) => !isOwn(note) && !note.deleted);
  const unfinished = ownDrafts().map((each) => draftElement("li", each, ...linkTo(each.subject)));
  byId("notes-list").replaceChildren(...unfinished, ...own.map(entry));
  byId("others-list").replaceChildren(...others.map(entry));
  byId("others").hidden = !others.length;
  const [count, unsaved] = [own.filter((note) => !note.deleted).length, notes.filter(isOwn).filter(isUnsaved).length];
  byId("notes-count").textContent = count || unsaved ? `(${count}${unsaved ? `, ${unsaved} not saved` : ""})` : "";
}

function draw() {
  const notes = store.notes();
  const { action, on } = document.activeElement?.dataset ?? {};
  for (const place of document.querySelectorAll("[data-subject], [data-finding]")) {
    drawPlace(place, place.dataset.subject ?? place.dataset.finding, notes);
  }
  drawLists(notes);
  byId("reviewer").textContent = reviewer ? `Reviewing as ${reviewer}` : "Give your name";
  byId("not-kept").hidden = store.isKept();
  byId("kept-by-path").hidden = !keptByPath;
  byId("notes-elsewhere").hidden = !(keptByPath && data.laterIssue && !store.state().notes.length);
  if (action && document.activeElement === document.body) {
    // Its button was drawn anew.
    [...document.querySelectorAll(".current [data-on]")].find((each) => each.dataset.on === on)?.focus();
  }
}

function save() {
  const file = store.fileOf(reviewer);
  const name = `${data.document.reference || "dossier"}-notes-${reviewer}`.replace(/[^\p{L}\p{N}._-]+/gu, "-");
  const content = new Blob([JSON.stringify(file, null, 1)], { type: "application/json" });
  make("a", { href: URL.createObjectURL(content), download: `${name}.json` }).click();
  const left = ownDrafts().length ? ` Unfinished, and not in the file: ${ownDrafts().length}.` : "";
  message.textContent = `Notes saved in ${name}.json: ${file.notes.filter((note) => !note.deleted).length}.${left}`;
  draw();
}

function takeIn(notes) {
  store.add(notes);
  const names = [...new Set(notes.map((note) => note.by))];
  const hint = names.includes(reviewer) ? "" : " If they are yours, give that name to work on them.";
  const count = notes.filter((note) => !note.deleted).length;
  message.textContent = names.length ? `Notes loaded: ${count}, by ${names.join(", ")}.${hint}` : "It holds no note.";
  draw();
}

async function load({ target }) {
  const file = store.parse(await target.files[0].text());
  target.value = "";
  if (file?.ours) return takeIn(file.notes);
  message.textContent = file ? "Those notes seem to be on another document. " : "That is not a file of notes.";
  if (file) message.append(make("button", { type: "button", onclick: () => takeIn(file.notes) }, "Load them anyway"));
}

const homes = new Map(); // by check, item or finding, its anchor
for (const place of document.querySelectorAll("[data-subject]")) {
  const { subject } = place.dataset;
  const actions = make("span", { className: "actions" });
  actions.append(button("Seen", "seen", subject, `Seen: ${subject}`));
  actions.append(button("Finding", "finding", subject, `Finding: ${subject}`));
  if (place.matches(".check, [colspan]")) place.prepend(actions);
  else place.firstElementChild.after(actions);
  homes.set(subject, place.closest("[id]").id);
}
for (const place of document.querySelectorAll("[data-finding]")) {
  const name = place.dataset.finding;
  place.append(make("span", { className: "actions" }, button("Reply", "reply", name, `Reply to ${name}`)));
  homes.set(name, place.closest("[id]").id);
}
document.addEventListener("click", ({ target, detail }) => {
  const { action, on } = target.dataset;
  if (action && detail < 2) asReviewer(() => ACTIONS[action](on)); // a double click's second half would undo the first
});
nameForm.addEventListener("submit", takeName);
noteForm.addEventListener("input", keepDraft);
noteForm.addEventListener("submit", finishDraft);
noteDialog.addEventListener("close", draw);
byId("reviewer").addEventListener("click", () => askName(null));
byId("save-notes").addEventListener("click", () => asReviewer(save));
byId("load-notes").addEventListener("click", () => byId("notes-file").click());
byId("notes-file").addEventListener("change", load);
window.addEventListener("beforeunload", (event) => {
  const atRisk = !store.isKept() || keptByPath;
  if (atRisk && written && store.notes().some(isUnsaved)) event.preventDefault();
});
window.addEventListener("storage", () => {
  store.recall();
  draw();
});
try {
  reviewer = sessionStorage.getItem(REVIEWER) ?? "";
} catch {
  // Storage is switched off.
}
draw();
