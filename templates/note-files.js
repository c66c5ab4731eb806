// Saving and loading files of notes, and saying so where only a file would keep them.

const { data, make, reviewer, store } = window.dossier;
const byId = (id) => document.getElementById(id);
const message = byId("notes-message");
const keptByPath = location.protocol === "file:" && navigator.userAgent.includes("Firefox");

const standing = (notes) => notes.filter((note) => !note.deleted).length;
const offer = (text, label, onclick) => message.replaceChildren(text, " ", make("button", { onclick }, label));

function save() {
  const file = store.fileOf(reviewer.name);
  const words = [data.document.reference || "dossier", "notes", reviewer.name];
  const name = words.join("-").replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "-");
  const content = new Blob([JSON.stringify(file, null, 1)], { type: "application/json" });
  make("a", { href: URL.createObjectURL(content), download: `${name}.json` }).click();
  const drafts = Object.values(store.state().drafts).filter(reviewer.owns).length;
  const left = drafts ? ` Unfinished, and not in the file: ${drafts}.` : "";
  message.textContent = `Notes saved in ${name}.json: ${standing(file.notes)}.${left}`;
}

function takeIn(notes) {
  const undo = store.add(notes);
  const names = [...new Set(notes.map((note) => note.by))];
  const hint = names.includes(reviewer.name) ? "" : " If they are yours, give that name to work on them.";
  const loaded = `Notes loaded: ${standing(notes)}, by ${names.join(", ")}.${hint}`;
  if (!names.length) return message.replaceChildren("It holds no note.");
  offer(loaded, "Undo", () => {
    undo();
    message.textContent = "The notes of that file are taken out again.";
  });
}

async function load({ target }) {
  const file = store.parse(await target.files[0].text());
  target.value = "";
  if (file?.ours) return takeIn(file.notes);
  if (!file) return message.replaceChildren("That is not a file of notes.");
  const { reference, title, id } = file.document;
  const name = [reference, title].filter(Boolean).join(", ") || id || "a draft with another title and other data";
  offer(`Those notes seem to be on another document: ${name}.`, "Load them anyway", () => takeIn(file.notes));
}

function showNotices() {
  const { notes, knowsOfPaths } = store.state();
  byId("not-kept").hidden = store.isKept();
  byId("kept-by-path").hidden = !keptByPath;
  byId("notes-elsewhere").hidden = !(keptByPath && data.laterIssue) || notes.length > 0 || Boolean(knowsOfPaths);
}

byId("save-notes").addEventListener("click", () => reviewer.acts(save));
byId("load-notes").addEventListener("click", () => byId("notes-file").click());
byId("notes-file").addEventListener("change", load);
byId("none-elsewhere").addEventListener("click", () => {
  store.change((now) => Object.assign(now, { knowsOfPaths: true }));
});
window.addEventListener("beforeunload", (event) => {
  const unsaved = store.notes().some((note) => store.isUnsaved(note) && store.wasWrittenHere(note));
  const unfinished = Object.keys(store.state().drafts).length > 0;
  if (store.isKept() ? keptByPath && unsaved : unsaved || unfinished) event.preventDefault();
});
document.addEventListener("noteschange", showNotices);
showNotices();
