// Who is reviewing. The name is that of this tab alone, so that the next person at the browser is asked.

const { store } = window.dossier;
const KEY = "evidence-gen reviewer";
const dialog = document.getElementById("name-dialog");
const field = dialog.querySelector("input");
const button = document.getElementById("reviewer");
let afterNaming = null;

function ask(then) {
  afterNaming = then;
  field.value = reviewer.name || store.state().lastReviewer;
  dialog.showModal();
  field.select();
}

const reviewer = {
  name: "",
  owns: (note) => store.person(note.by) === store.person(reviewer.name),

  /** Do this now, or once a name is given. */
  acts: (action) => (reviewer.name ? action() : ask(action)),
};

function setName(name) {
  reviewer.name = name;
  if (name) button.textContent = `Reviewing as ${name}`;
}

dialog.addEventListener("submit", ({ submitter }) => {
  if (submitter.value !== "name") return;
  setName(field.value.trim());
  try {
    sessionStorage.setItem(KEY, reviewer.name);
  } catch {
    // The name is asked for again after a reload.
  }
  dialog.close();
  store.change((now) => Object.assign(now, { lastReviewer: reviewer.name }));
  afterNaming?.();
});
button.addEventListener("click", () => ask(null));
try {
  setName(sessionStorage.getItem(KEY) ?? "");
} catch {
  // Storage is switched off.
}
window.dossier.reviewer = reviewer;
