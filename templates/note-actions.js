// What the buttons beside a check, an item or a note do.

const { compose, reviewer, store } = window.dossier;

function toggleSeen(subject) {
  const mark = { kind: "seen", subject, by: reviewer.name, text: "" };
  const earlier = store.find(store.keyOf(mark));
  const deleted = Boolean(earlier && !earlier.deleted && store.isCurrent(earlier));
  store.write({ ...earlier, ...mark, ...store.binding(subject), deleted });
}

const ACTIONS = {
  seen: toggleSeen,
  finding: (subject) => compose({ kind: "finding", subject }),
  reply: (subject) => compose({ kind: "reply", subject }),
  resume: (key) => compose(store.state().drafts[key]),
  edit: (key) => compose({ ...store.find(key), editing: key }),
  delete: (key) => store.write({ ...store.find(key), deleted: true }),
  restore: (key) => store.write({ ...store.find(key), deleted: false }),
};

document.addEventListener("click", ({ target, detail }) => {
  const { action, on } = target.dataset;
  if (action && detail < 2) reviewer.acts(() => ACTIONS[action](on)); // a double click would undo itself
});
