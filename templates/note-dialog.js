// Writing a finding or a reply. What is typed is kept as a draft until it is added or discarded.

const { reviewer, store, threads } = window.dossier;
const byId = (id) => document.getElementById(id);
const dialog = byId("note-dialog");
const { text: field, accepts } = dialog.querySelector("form").elements;
let draft = null;

const draftKey = ({ by, subject, editing }) => JSON.stringify([store.person(by), subject, editing]);

/** An acceptance needs no words. */
function requireText() {
  field.setCustomValidity(accepts.checked || field.value.trim() ? "" : "Write the text first.");
}

function keepDraft() {
  delete store.discarded[draftKey(draft)];
  store.change(({ drafts }) => {
    if (draft.text.trim()) drafts[draftKey(draft)] = draft;
    else delete drafts[draftKey(draft)];
  });
}

/** `editing` is the key of the note that is being reworded. */
window.dossier.compose = ({ kind, subject, text = "", editing = "", discarded }) => {
  draft = { kind, subject, text, editing, by: reviewer.name };
  draft = store.state().drafts[draftKey(draft)] ?? draft;
  if (discarded) keepDraft();
  const notes = store.notes();
  const thread = store.isReply(draft) ? notes.filter((note) => store.threadOf(note) === subject) : [];
  const finding = thread.find((note) => note.kind === "finding");
  byId("note-thread").replaceChildren(...(finding ? threads.entries(finding, notes) : []));
  const what = store.isReply(draft) ? "Reply" : "Finding";
  byId("note-title").textContent = `${what} ${store.isReply(draft) ? "to" : "on"} ${subject}`;
  byId("note-label").textContent = `${what} by ${reviewer.name}`;
  byId("note-add").textContent = editing ? "Keep the change" : `Add ${what.toLowerCase()}`;
  byId("note-reopens").hidden = !store.isReply(draft);
  byId("note-accepts").hidden = !thread.some(reviewer.owns);
  field.value = draft.text;
  accepts.checked = draft.kind === "closure";
  requireText();
  dialog.showModal();
  byId("note-thread").scrollTop = byId("note-thread").scrollHeight;
  field.focus();
};

dialog.addEventListener("input", () => {
  draft.text = field.value;
  if (store.isReply(draft)) draft.kind = accepts.checked ? "closure" : "reply";
  requireText();
  keepDraft();
});
dialog.addEventListener("submit", ({ submitter }) => {
  if (submitter.value === "later") return;
  const { kind, subject, by, editing, text } = draft;
  const isAdded = submitter.value === "add";
  const key = draftKey(draft);
  if (!isAdded && store.state().drafts[key]) store.discarded[key] = { ...draft, discarded: true };
  store.change(({ drafts }) => delete drafts[key]);
  const note = store.find(editing) ?? { subject, by, ...store.binding(subject) };
  if (isAdded) store.write({ ...note, kind, text: text.replace(/^\s*\n/, "").trimEnd() }); // an indent stays
});
