// Where reviewers' notes are kept: in the browser's storage, one entry for each document, and in files.
//
// A note has a random `id` and a `revision`, and the higher revision always wins. A deleted note stays, marked
// `deleted`, so that a file tells the author of the deletion. A note that a file merely lacks is left alone.
// Every change sends `noteschange` from the document.

const { data } = window.dossier;
const FORMAT = "evidence-gen-notes-2";
const FORMAT_1 = "evidence-gen-notes-1";
const PREFIX = "evidence-gen document ";
const KINDS = ["seen", "finding", "reply", "closure"];
const MOST_TRAITS = 400;

const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** What all versions of a note share, as `Note.key` in review/notes.py. */
function keyOf(note) {
  if (note.kind === "seen") return JSON.stringify([note.by, note.subject]);
  return note.format_1 ? JSON.stringify([note.by, note.subject, ...note.format_1]) : note.id;
}

/** The rule of trace/identity.py. */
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
const isReply = (note) => note.kind === "reply" || note.kind === "closure";

/** A finding of format 1 that was reworded before the author first took it in is recorded under an id from then on. */
function asRecorded(note) {
  const isSame = (other) => ["by", "subject", "revision"].every((name) => other[name] === note[name]);
  const recorded = note.format_1 && note.revision && data.recorded.find(isSame);
  return recorded ? { ...note, id: recorded.id, format_1: recorded.format_1 } : note;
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
  Number.isSafeInteger(note.revision) &&
  ["subject", "by", "text", "fingerprint", "build"].every((name) => typeof note[name] === "string") &&
  typeof keyOf(note) === "string";

function parse(text) {
  try {
    const file = JSON.parse(text);
    if (file.format === FORMAT_1) {
      const ours = !file.reference || !data.document.reference || file.reference === data.document.reference;
      const notes = file.notes.map((note) => fromFormat1(note));
      return notes.every(isWhole) ? { ours, notes } : null;
    }
    const whole = file.format === FORMAT && file.notes.every(isWhole);
    return whole ? { ours: isThisDocument(file.document), notes: file.notes } : null;
  } catch {
    return null;
  }
}

/** Those of this browser, and those that the dossier records. */
const allNotes = () => latest([...state.notes, ...data.recorded]);

window.dossier.store = {
  keyOf,
  change,
  parse,
  isReply,
  findings: data.recorded.filter((note) => note.name), // as the dossier has them, with their states and replies
  notes: allNotes,
  find: (wanted) => allNotes().find((note) => keyOf(note) === wanted),
  state: () => state,
  isKept: () => kept,
  isCurrent: (note) => isReply(note) || data.fingerprints[note.subject]?.includes(note.fingerprint),
  isUnsaved: (note) => note.unsaved && (note.sent || !note.deleted),
  wasWrittenHere: (note) => writtenHere.has(keyOf(note)),

  /** What ties a note to the evidence that the page shows. */
  binding: (subject) => ({ fingerprint: data.fingerprints[subject]?.[0] ?? data.build, build: data.build }),

  /** Store a new note, or the next version of one. The revision is the time, so that it orders across browsers too. */
  write(note) {
    const revision = Math.max(Date.now(), (note.revision ?? 0) + 1);
    const version = { id: randomId(), ...note, revision, unsaved: true };
    writtenHere.add(keyOf(version));
    change((now) => {
      now.notes = latest([...now.notes, version]);
    });
  },

  add(notes) {
    change((now) => {
      now.notes = latest([...now.notes, ...notes.map((note) => asRecorded({ ...note, sent: true }))]);
    });
  },

  /** One reviewer's file. A deleted note goes without its text, and only if an earlier file had it. */
  fileOf(reviewer) {
    const isToSend = (note) => note.by === reviewer && (note.sent || !note.deleted);
    change((now) => {
      for (const note of now.notes.filter(isToSend)) Object.assign(note, { sent: true, unsaved: false });
    });
    const notes = allNotes()
      .filter(isToSend)
      .map(({ id, revision, kind, subject, by, text, fingerprint, build, deleted, format_1 }) => {
        return { id, revision, kind, subject, by, text: deleted ? "" : text, fingerprint, build, deleted, format_1 };
      });
    return { format: FORMAT, document: data.document, notes };
  },
};
window.addEventListener("storage", () => {
  recall();
  announce();
});
recall();
