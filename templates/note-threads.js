// Draws one note, or a finding with its thread, as chapters/review.html prints it.

const { data, make, reviewer, store } = window.dossier;
const { isReply, keyOf, recorded, threadOf } = store;
const ACTS = {
  seen: "Seen",
  finding: "Finding",
  answer: "Answer",
  reply: "Reply",
  reopening: "Reopened",
  retraction: "Withdrawn",
};

const who = (note) => (reviewer.owns(note) ? "you" : note.by);
const isPending = (note) => recorded(note)?.revision !== note.revision;
const asPasted = (text) => [...text].map((character) => data.pasted[character] ?? character).join("");
const day = (time) => (time >= 1e12 && time < 1e14 ? new Date(time).toISOString().slice(0, 10) : "");
const bar = (...buttons) => make("span", { className: "actions" }, ...buttons);

function button(text, action, on, ariaLabel) {
  const element = make("button", { type: "button", ariaLabel }, text);
  Object.assign(element.dataset, { action, on });
  return element;
}

function box(className, buttons, title, aside, text) {
  const head = make("p", {}, make("b", {}, title), " ", make("span", { className: "aside" }, aside));
  const said = text ? [" ", make("p", { className: "typed" }, asPasted(text))] : [];
  return make("div", { className: `entry ${className}` }, bar(...buttons), head, ...said);
}

/** A record that a command made has no `build`, and cannot be changed here. */
function buttonsFor(note) {
  const own = (text) => button(text, text.toLowerCase(), keyOf(note), `${text} the note on ${note.subject}`);
  if (!reviewer.owns(note) || !note.build) return [];
  if (note.deleted) return note.text || note.kind === "seen" || note.kind === "closure" ? [own("Restore")] : [];
  return note.kind === "seen" ? [own("Delete")] : [own("Edit"), own("Delete")];
}

function otherBuild(note) {
  if (isReply(note) || !note.build) return "";
  const place = note.issue && note.issue !== data.issue ? `issue ${note.issue}` : "another build";
  const made = `Made on ${place}; this evidence`;
  if (data.unchecked.includes(note.fingerprint)) return make("strong", {}, `${made} cannot be checked.`);
  if (!store.isCurrent(note)) return make("strong", {}, `${made} has changed since.`);
  return note.build === data.build ? "" : `${made} is unchanged.`;
}

function entry(note, finding) {
  const accepts = note.build || store.person(note.by) === store.person(finding.by);
  const act = ACTS[note.kind] ?? (accepts ? "Accepted" : "Closed");
  const revised = note.worded > note.written && `revised ${day(note.worded)}`.trim();
  const facts = [note.date ?? day(note.written), revised, isPending(note) && "not in this dossier yet"];
  const aside = note.kind === "seen" ? "" : facts.filter(Boolean).join(", ");
  const isGone = note.deleted && !recorded(note)?.name;
  const title = `${isGone ? "Deleted: " : ""}${act} by ${who(note)}`;
  const className = isGone ? "deleted" : `act-${act.toLowerCase()}`;
  const element = box(className, buttonsFor(note), title, aside, note.text);
  if (otherBuild(note)) element.append(" ", make("p", { className: "aside" }, otherBuild(note)));
  return element;
}

/** A recorded finding that is deleted keeps its text, and its deletion is an entry of the thread. */
function repliesTo(finding, notes) {
  const replies = notes.filter((note) => isReply(note) && note.subject === threadOf(finding));
  const { deleted, revision, by } = finding;
  if (deleted && threadOf(finding)) replies.push({ kind: "retraction", by, written: revision });
  return replies.sort((one, other) => one.written - other.written);
}

/** Only a build closes a finding, in review/threads.py. Until then the page tells what the latest note does. */
function stateOf(finding, notes) {
  const replies = repliesTo(finding, notes);
  const { state = "open" } = recorded(finding) ?? {};
  if (![finding, ...replies].some(isPending)) return state;
  if (finding.deleted && !threadOf(finding)) return "deleted";
  const last = replies.findLast((note) => !note.deleted && note.written > finding.worded) ?? finding;
  if (last.kind === "finding" || last.kind === "reply") return "open";
  if (last.kind === "retraction") return `withdrawn by ${who(last)}`;
  return last.build && isPending(last) ? `accepted by ${who(last)}` : `${state}, but for the changes made here`;
}

function showState(label, finding, notes) {
  label.textContent = stateOf(finding, notes);
  label.classList.toggle("unaccepted", label.textContent.startsWith("closed by"));
  return label;
}

/** A reply that was just deleted stays in its place, so that it can be restored there. */
function entries(note, notes) {
  if (note.kind !== "finding") return [entry(note, note)];
  const isShown = (reply) => !reply.deleted || (reviewer.owns(reply) && store.wasWrittenHere(reply));
  return [note, ...repliesTo(note, notes).filter(isShown)].map((each) => entry(each, note));
}

window.dossier.threads = { bar, box, button, entries, showState };
