// The reviewer's notes: kept in the browser, saved as a file, and bound to the evidence that was on the page.

const data = JSON.parse(document.getElementById("page-data").textContent);
const FORMAT = "evidence-gen-notes-1";
const KEY = `evidence-gen notes ${data.reference || data.title}`;
const dialog = document.getElementById("finding-dialog");
const findingForm = dialog.querySelector("form");
const notesForm = document.getElementById("notes-form");
const message = document.getElementById("notes-message");
let state = { by: "", notes: [] };
let unsaved = false; // the browser keeps nothing, and no file holds the notes yet

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const isCurrent = (note) => note.fingerprint === data.fingerprints[note.subject];
const same = (a, b) => ["kind", "subject", "text", "fingerprint"].every((key) => a[key] === b[key]);
const newNote = (kind, subject, text) => ({
  kind,
  subject,
  text,
  fingerprint: data.fingerprints[subject],
  build: data.build,
});

function recall() {
  try {
    if (!unsaved) state = JSON.parse(localStorage.getItem(KEY)) ?? state;
  } catch {
    // Storage is switched off. The notes live in this page alone.
  }
}

function change(edit) {
  recall(); // another tab may have added notes
  edit(state);
  try {
    localStorage.setItem(KEY, JSON.stringify(state));
  } catch {
    unsaved = true;
    message.textContent = "This browser does not keep notes. Save them before you close the page.";
  }
  draw();
}

function wording(note) {
  const what = note.kind === "seen" ? "Seen." : `Your finding: ${note.text}`;
  if (note.build === data.build) return what;
  const state = isCurrent(note) ? "is unchanged" : "has changed since";
  return `${what}\nMade on another build (${note.build}); this evidence ${state}.`;
}

function drawSubject(place) {
  const own = state.notes.filter((note) => note.subject === place.dataset.subject);
  const seen = own.some((note) => note.kind === "seen" && isCurrent(note));
  const toggle = place.querySelector("[data-action=seen]");
  toggle.setAttribute("aria-pressed", seen);
  toggle.textContent = seen ? "✓ Seen" : "Seen";
  for (const old of place.querySelectorAll(".note")) old.remove();
  for (const note of own.filter((each) => each.kind === "finding" || !isCurrent(each))) {
    place.append(make("p", { className: "note", textContent: wording(note) }));
  }
}

function listEntry(note) {
  const entry = make("li", { className: "note" });
  const home = [...document.querySelectorAll(".chapter [data-subject]")].find(
    (each) => each.dataset.subject === note.subject,
  );
  const remove = make("button", {
    type: "button",
    textContent: "Delete",
    ariaLabel: `Delete the note on ${note.subject}`,
  });
  remove.addEventListener("click", () => change((now) => (now.notes = now.notes.filter((each) => !same(each, note)))));
  entry.appendChild(make("span", { className: "actions" })).append(remove);
  entry.append(
    home ? make("a", { href: `#${home.closest("[id]").id}`, textContent: note.subject }) : note.subject,
    `\n${wording(note)}`,
  );
  return entry;
}

function draw() {
  for (const place of document.querySelectorAll("[data-subject]")) drawSubject(place);
  document.getElementById("notes-list").replaceChildren(...state.notes.map(listEntry));
  document.getElementById("notes-count").textContent = state.notes.length ? `(${state.notes.length})` : "";
  notesForm.elements.by.value ||= state.by;
}

function toggleSeen(subject) {
  change((now) => {
    const marks = now.notes.filter((note) => note.kind === "seen" && note.subject === subject);
    now.notes = now.notes.filter((note) => !marks.includes(note));
    if (!marks.some(isCurrent)) now.notes.push(newNote("seen", subject, ""));
  });
}

function askFinding(subject) {
  const heading = dialog.querySelector("h2 span");
  if (heading.textContent !== subject) findingForm.elements.text.value = ""; // a draft survives Escape
  heading.textContent = subject;
  findingForm.elements.by.value = state.by;
  dialog.showModal();
  findingForm.elements[state.by ? "text" : "by"].focus();
}

function addFinding(event) {
  const { by, text } = findingForm.elements;
  if (event.submitter.value !== "add" || !text.value.trim()) return;
  change((now) => {
    now.by = by.value.trim();
    now.notes.push({
      ...newNote("finding", dialog.querySelector("h2 span").textContent, text.value.trim()),
      by: now.by,
    });
  });
  text.value = "";
}

function save(event) {
  event.preventDefault();
  change((now) => (now.by = notesForm.elements.by.value.trim()));
  const notes = state.notes.map((note) => ({ by: state.by, ...note }));
  const file = new Blob([JSON.stringify({ format: FORMAT, reference: data.reference, notes }, null, 1)], {
    type: "application/json",
  });
  const download = `${data.reference || "dossier"}-notes.json`;
  make("a", { href: URL.createObjectURL(file), download }).click();
  message.textContent = `Notes saved in ${download}: ${notes.length}.`;
}

async function load({ target }) {
  try {
    const saved = JSON.parse(await target.files[0].text());
    const whole = (note) =>
      ["kind", "subject", "text", "fingerprint", "build"].every((key) => typeof note[key] === "string");
    if (saved.format !== FORMAT || saved.reference !== data.reference || !saved.notes.every(whole)) throw new Error();
    change((now) => now.notes.push(...saved.notes.filter((note) => !now.notes.some((each) => same(each, note)))));
    message.textContent = `Notes loaded: ${saved.notes.length}.`;
  } catch {
    message.textContent = "That is not a file of notes on this document.";
  }
  target.value = "";
}

for (const place of document.querySelectorAll("[data-subject]")) {
  const actions = make("span", { className: "actions" });
  for (const [action, textContent] of [
    ["seen", "Seen"],
    ["finding", "Finding"],
  ]) {
    const ariaLabel = `${textContent}: ${place.dataset.subject}`;
    actions.appendChild(make("button", { type: "button", textContent, ariaLabel })).dataset.action = action;
  }
  if (place.matches(".check, [colspan]")) place.prepend(actions);
  else place.firstElementChild.after(actions);
}
document.addEventListener("click", ({ target }) => {
  const action = { seen: toggleSeen, finding: askFinding }[target.dataset.action];
  action?.(target.closest("[data-subject]").dataset.subject);
});
findingForm.addEventListener("submit", addFinding);
notesForm.addEventListener("submit", save);
document.getElementById("load-notes").addEventListener("click", () => document.getElementById("notes-file").click());
document.getElementById("notes-file").addEventListener("change", load);
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
window.addEventListener("storage", () => {
  recall();
  draw();
});
recall();
draw();
