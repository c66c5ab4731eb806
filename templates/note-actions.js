// What the buttons beside a check, an item or a note do.

const { compose, reviewer, store } = window.dossier;

/** It does what the button showed. Before a name is given, no button is pressed, so no mark is deleted. */
function setSeen(subject, wasPressed) {
  const mark = { kind: "seen", subject, by: reviewer.name, text: "" };
  const earlier = store.find(store.keyOf(mark));
  const isSeen = earlier && !earlier.deleted && store.isCurrent(earlier);
  if (wasPressed || !isSeen) store.write({ ...earlier, ...mark, ...store.binding(subject), deleted: wasPressed });
}

const ACTIONS = {
  seen: setSeen,
  finding: (subject) => compose({ kind: "finding", subject }),
  reply: (subject) => compose({ kind: "reply", subject }),
  resume: (key) => compose(store.state().drafts[key] ?? store.discarded[key]),
  edit: (key) => compose({ ...store.find(key), editing: key }),
  delete: (key) => store.write({ ...store.find(key), deleted: true }),
  restore: (key) => store.write({ ...store.find(key), deleted: false }),
};

document.addEventListener("click", ({ target, detail }) => {
  const { action, on } = target.dataset;
  const wasPressed = target.getAttribute("aria-pressed") === "true";
  if (action && detail < 2) reviewer.acts(() => ACTIONS[action](on, wasPressed)); // a double click would undo itself
});
