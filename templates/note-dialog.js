// Writing a finding or a reply. What is typed is kept as a draft until it is added or discarded.

const { reviewer, store } = window.dossier;
const byId = (id) => document.getElementById(id);
const dialog = byId("note-dialog");
const { text: field, accepts } = dialog.querySelector("form").elements;
let draft = null;

const draftKey = ({ by, subject, editing }) => JSON.stringify([by, subject, editing]);

/** An acceptance needs no words. */
function requireText() {
  field.setCustomValidity(accepts.checked || field.value.trim() ? "" : "Write the text first.");
}

/** `editing` is the key of the note that is being reworded. */
window.dossier.compose = ({ kind, subject, text = "", editing = "" }) => {
  draft = { kind, subject, text, editing, by: reviewer.name };
  draft = store.state().drafts[draftKey(draft)] ?? draft;
  const what = store.isReply(draft) ? "Reply" : "Finding";
  byId("note-title").textContent = `${what} on ${subject}`;
  byId("note-label").textContent = `${what} by ${reviewer.name}`;
  byId("note-add").textContent = editing ? "Keep the change" : `Add ${what.toLowerCase()}`;
  byId("note-reopens").hidden = !store.isReply(draft);
  byId("note-accepts").hidden = !store.findings.some((finding) => finding.name === subject && reviewer.owns(finding));
  field.value = draft.text;
  accepts.checked = draft.kind === "closure";
  requireText();
  dialog.showModal();
  field.focus();
};

dialog.addEventListener("input", () => {
  draft.text = field.value;
  if (store.isReply(draft)) draft.kind = accepts.checked ? "closure" : "reply";
  requireText();
  store.change(({ drafts }) => {
    if (draft.text.trim()) drafts[draftKey(draft)] = draft;
    else delete drafts[draftKey(draft)];
  });
});
dialog.addEventListener("submit", ({ submitter }) => {
  if (submitter.value === "later") return;
  const { kind, subject, by, editing, text } = draft;
  store.change(({ drafts }) => delete drafts[draftKey(draft)]);
  if (submitter.value !== "add") return;
  store.write({ subject, by, ...store.binding(subject), ...store.find(editing), kind, text: text.trim() });
});
