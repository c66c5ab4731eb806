// Where reviewers' notes are kept: in the browser's storage, one entry for each document, and in files.
//
// A note has a random `id` and a `revision`, and the higher revision always wins. A deleted note stays, marked
// `deleted`, so that a file tells the author of the deletion. A note that a file merely lacks is left alone.
// `written` is when a note took its place in a thread, and `worded` when it got its text.
// Every change sends `noteschange` from the document.

const { data } = window.dossier;
const FORMAT = "evidence-gen-notes-2";
const FORMAT_1 = "evidence-gen-notes-1";
const PREFIX = "evidence-gen document ";
const KINDS = ["seen", "finding", "reply", "closure"];
const MOST_TRAITS = 400;

const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** What the spellings of a name share, as `person` in review/records.py. */
const person = (name) => name.normalize("NFKC").toUpperCase().trim().split(/\s+/).join(" ");

/** What all versions of a note share, as `Note.key` in review/notes.py. */
function keyOf(note) {
  if (note.kind === "seen") return JSON.stringify([person(note.by), note.subject]);
  return note.format_1 ? JSON.stringify([note.by, note.subject, ...note.format_1]) : note.id;
}

/** The rule of `DocumentIdentity` in review/notes.py. */
function isThisDocument(other) {
  const names = ["id", "reference"].filter((name) => other[name] && data.document[name]);
  if (names.length) return names.every((name) => other[name] === data.document[name]);
  return other.traits.some((trait) => data.document.traits.includes(trait));
}

/** The latest version of each note. Of two with the same revision, the earlier in the list is kept. */
function latest(notes) {
  const byKey = new Map();
  for (const note of notes) {
    if (!(byKey.get(keyOf(note))?.revision >= note.revision)) byKey.set(keyOf(note), note);
  }
  return [...byKey.values()];
}

function fromFormat1(note, by) {
  const first = note.kind === "finding" ? { format_1: [note.text, note.fingerprint] } : {};
  return { ...note, by: note.by || by || "Unnamed reviewer", revision: 0, sent: true, ...first };
}

let key = PREFIX + randomId();
let state = { document: data.document, lastReviewer: "", notes: [], drafts: {} };
let kept = true; // whether the browser stores anything
const writtenHere = new Set(); // the keys of the notes that were changed since the page was opened

const announce = () => document.dispatchEvent(new Event("noteschange"));
const isReply = (note) => note.kind !== "seen" && note.kind !== "finding";
const recorded = new Map(data.recorded.map((note) => [keyOf(note), { ...note, sent: true }]));

/** A finding of format 1 that was reworded before the author first took it in is recorded under an id from then on. */
function asRecorded(note) {
  const isSame = (other) => ["by", "subject", "revision"].every((name) => other[name] === note[name]);
  const same = note.format_1 && note.revision && data.recorded.find(isSame);
  return same ? { ...note, id: same.id, format_1: same.format_1 } : note;
}

/** A version that does not state its times has them from the one before, as in `last_versions` of review/notes.py. */
function timed(note, earlier = recorded.get(keyOf(note))) {
  const inPlace = earlier?.kind === note.kind;
  const text = note.deleted && inPlace ? note.text || earlier.text : note.text; // a file leaves out deleted text
  const written = inPlace ? earlier.written : note.revision;
  const worded = inPlace && earlier.text === text ? earlier.worded : note.revision;
  return { written, worded, ...note, text };
}

function recall() {
  if (!kept) return;
  try {
    const entries = Object.keys(localStorage)
      .filter((name) => name.startsWith(PREFIX))
      .sort()
      .map((name) => [name, JSON.parse(localStorage.getItem(name))])
      .filter(([, entry]) => isThisDocument(entry.document));
    if (entries.length) {
      [key, state] = entries.find(([, entry]) => entry.document.reference === data.document.reference) ?? entries[0];
      state.notes = latest([...state.notes, ...entries.flatMap(([, entry]) => entry.notes)].map(asRecorded));
      return;
    }
    const earlier = data.format1Name && JSON.parse(localStorage.getItem(`evidence-gen notes ${data.format1Name}`));
    if (earlier) state.notes = earlier.notes.map((note) => fromFormat1(note, earlier.by));
  } catch {
    kept = false;
  }
}

function change(edit) {
  recall(); // another tab may have written
  edit(state);
  const [known, now] = [state.document, data.document];
  const traits = [...new Set([...now.traits, ...known.traits])].slice(0, MOST_TRAITS);
  state.document = { id: now.id || known.id, reference: now.reference || known.reference, traits };
  try {
    localStorage.setItem(key, JSON.stringify(state));
  } catch {
    kept = false;
  }
  announce();
}

const isWhole = (note) =>
  KINDS.includes(note.kind) &&
  [note.revision, note.written ?? 0, note.worded ?? 0].every(Number.isSafeInteger) &&
  ["subject", "by", "text", "fingerprint", "build"].every((name) => typeof note[name] === "string") &&
  typeof keyOf(note) === "string";

function parse(text) {
  try {
    const file = JSON.parse(text);
    if (file.format === FORMAT_1) {
      const ours = !file.reference || !data.document.reference || file.reference === data.document.reference;
      const notes = file.notes.map((note) => fromFormat1(note));
      return notes.every(isWhole) ? { ours, notes, document: { reference: file.reference } } : null;
    }
    const whole = file.format === FORMAT && file.notes.every(isWhole);
    return whole ? { ...file, ours: isThisDocument(file.document) } : null;
  } catch {
    return null;
  }
}

/** Those of this browser, and those that the dossier records. */
const allNotes = () => latest([...state.notes, ...recorded.values()]);
const timedNotes = () => allNotes().map((note) => timed(note));
const find = (wanted) => timedNotes().find((note) => keyOf(note) === wanted);

/** The id of the recorded finding that a note is, or replies to. */
const threadOf = (note) => (isReply(note) ? note.subject : recorded.get(keyOf(note))?.name);

window.dossier.store = {
  keyOf,
  person,
  change,
  parse,
  isReply,
  find,
  threadOf,
  notes: timedNotes,
  recorded: (note) => recorded.get(keyOf(note)), // as the dossier has it
  discarded: {}, // drafts, which can be restored until the page is closed
  state: () => state,
  isKept: () => kept,
  isCurrent: (note) => isReply(note) || data.fingerprints[note.subject]?.includes(note.fingerprint),
  isUnsaved: (note) => note.unsaved && (note.sent || !note.deleted),
  wasWrittenHere: (note) => writtenHere.has(keyOf(note)),

  /** What ties a note to the evidence that the page shows. */
  binding: (subject) => {
    return { fingerprint: data.fingerprints[subject]?.[0] ?? data.build, build: data.build, issue: data.issue };
  },

  /** Store a note's next version. Its revision is the time, but after all of its thread even if a clock is wrong. */
  write({ written, worded, ...note }) {
    const thread = threadOf(note) ? timedNotes().filter((each) => threadOf(each) === threadOf(note)) : [];
    const revision = Math.max(Date.now(), (note.revision ?? 0) + 1, ...thread.map((each) => each.worded + 1));
    const version = timed({ id: randomId(), ...note, revision, unsaved: true }, find(keyOf(note)));
    writtenHere.add(keyOf(version));
    change((now) => {
      now.notes = latest([...now.notes, version]);
    });
  },

  /** Returns a function that takes the notes out again. */
  add(notes) {
    const [before, added] = [state.notes, notes.map((note) => asRecorded({ ...note, sent: true }))];
    const wasAdded = (note) => added.some((each) => keyOf(each) === keyOf(note) && each.revision === note.revision);
    const keep = (choose) => change((now) => Object.assign(now, { notes: latest(choose(now.notes)) }));
    keep((held) => [...held, ...added]);
    return () => keep((held) => [...held.filter((note) => !wasAdded(note)), ...before]);
  },

  /** One reviewer's file. A deleted note goes without its text, and only if an earlier file had it. */
  fileOf(reviewer) {
    const isToSend = (note) => person(note.by) === person(reviewer) && note.build && (note.sent || !note.deleted);
    change((now) => {
      for (const note of now.notes.filter(isToSend)) Object.assign(note, { sent: true, unsaved: false });
    });
    const notes = allNotes()
      .filter(isToSend)
      .map(({ sent, unsaved, name, state, date, ...note }) => ({ ...note, text: note.deleted ? "" : note.text }));
    return { format: FORMAT, document: data.document, notes };
  },
};
window.addEventListener("storage", () => {
  recall();
  announce();
});
recall();
