"""Which tables are compared with which, by what identity, and what is found (method, "Independence")."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Literal

from evidence_gen import limits
from evidence_gen.common.arrays import Counts
from evidence_gen.common.wording import fold
from evidence_gen.copies import FlightCopies, Overlap, Shared, ValueMatches
from evidence_gen.copies.comparing.closeness import match_values
from evidence_gen.copies.comparing.flights import Recording, agree_elsewhere, find_suspects, read_unused
from evidence_gen.copies.comparing.overlap import EXAMPLES, DigestCounter, Keyed, Question, TableKey
from evidence_gen.copies.comparing.pool import SampledTable
from evidence_gen.copies.identity import Identity
from evidence_gen.copies.row_sample import RowSample
from evidence_gen.images import ImageCopies
from evidence_gen.images.copies import ImageComparer
from evidence_gen.images.tables import TableImages
from evidence_gen.project.model import FEATURES, ROLES, Project, Table
from evidence_gen.scan.flights import Flights

FEATURE_REFERENCE: TableKey = ("features", FEATURES)
_READ_AGAIN = 64  # pairs of suspects


@dataclass(frozen=True)
class _Comparison:
    """What is asked of two sides. A question is None where the sides do not state that key alike."""

    ids: Question | None
    groups: Question | None
    values: Question
    ids_unused: bool  # both sides hold a table with an `id`, but a further table has none to compare
    disjoint: tuple[Question, ...] = ()  # for each further key, such as the airport
    recordings: tuple[Question, ...] = ()  # for each column beside the `group` that names a single recording

    @property
    def rows(self) -> Question:
        return self.ids or self.values


def by_values(project: Project, names: Sequence[str]) -> Identity:
    """The identity of a table that holds these parameters."""
    return Identity("values", tuple([name for name in names if project.odd[name].kind != "constant"] or names))


def _question(checked: Sequence[TableKey], others: Sequence[TableKey], identity: Identity) -> Question:
    return Question(tuple(Keyed(key, identity) for key in checked), tuple(Keyed(key, identity) for key in others))


class Comparisons:
    """All that a project asks for. They are listed before the scan, which must digest what they need."""

    def __init__(
        self,
        project: Project,
        tables: Mapping[TableKey, Table],
        held: Mapping[str, Sequence[str]],
        recordings: Mapping[str, Sequence[str]],
    ) -> None:
        """`held` names the parameters of each parameter's reference data. `recordings` names columns, by data set."""
        self._project, self._tables, self._recordings = project, tables, recordings
        sets = {name: (kind, name) for kind, name in tables if kind == "dataset"}
        tests = [key for name, key in sets.items() if project.role(name) == "test"]
        others = [key for name, key in sets.items() if project.role(name) in ROLES and key not in tests]
        self.of_tests = self._compare(tests, others, list(project.odd)) if tests and others else None
        ranked = [name for role in (*reversed(ROLES), None) for name in sets if project.role(name) == role]
        self.of_pairs = [self._of_pair(one, other) for one, other in combinations(ranked, 2)]
        self.of_references = {
            parameter: {name: self._compare([key], [("reference", parameter)], names) for name, key in sets.items()}
            for parameter, names in held.items()
        }
        # Each data set's features are compared with those of another set, or with the discriminator's reference.
        self.baseline = ("dataset", project.feature_baseline) if project.feature_baseline else FEATURE_REFERENCE
        self.of_features = {
            name: [self._by_key([sets[name]], [self.baseline], kind) for kind in ("id", "group")]
            for name in project.discriminated
            if name in sets and self.baseline in tables
        }
        of_references = [each for by_set in self.of_references.values() for each in by_set.values()]
        self._all = [each for each in (self.of_tests, *self.of_pairs, *of_references) if each]

    def _of_pair(self, one: str, other: str) -> _Comparison:
        project, checked, others = self._project, [("dataset", one)], [("dataset", other)]
        keys = () if project.have_one_role(one, other) else project.disjoint(one, other)
        disjoint = tuple(_question(checked, others, Identity("group", (name,))) for name in keys)
        shared = {fold(name) for name in self._recordings.get(other, ())} - set(map(fold, keys))
        if "own" in (project.datasets[one].numbering, project.datasets[other].numbering):
            shared = set()
        named = (Identity("group", (name,)) for name in self._recordings.get(one, ()) if fold(name) in shared)
        recordings = tuple(_question(checked, others, identity) for identity in named)
        return replace(self._compare(checked, others, list(project.odd)), disjoint=disjoint, recordings=recordings)

    def _compare(self, checked: Sequence[TableKey], others: Sequence[TableKey], names: Sequence[str]) -> _Comparison:
        ids, groups = self._by_key(checked, others, "id"), self._by_key(checked, others, "group")
        with_ids = {key for key, table in self._tables.items() if table.id and table.numbering == "shared"}
        unused = not (ids or with_ids.isdisjoint(checked) or with_ids.isdisjoint(others))
        return _Comparison(ids, groups, _question(checked, others, by_values(self._project, names)), unused)

    def _by_key(
        self, checked: Sequence[TableKey], others: Sequence[TableKey], kind: Literal["id", "group"]
    ) -> Question | None:
        """By `id` or `group`, if all tables have one and number alike. Equal names may be listed in any order."""
        tables = {key: self._tables[key] for key in (*checked, *others)}
        columns = {key: table.id if kind == "id" else table.group for key, table in tables.items()}
        order = [name.casefold() for name in columns[checked[0]]]
        equally_many = all(len(names) == len(order) for names in columns.values())
        if not (order and equally_many) or any(table.numbering == "own" for table in tables.values()):
            return None

        def keyed(key: TableKey) -> Keyed:
            names = columns[key]
            if sorted(order) == sorted(name.casefold() for name in names):
                names = tuple(sorted(names, key=lambda name: order.index(name.casefold())))
            return Keyed(key, Identity(kind, names))

        return Question(tuple(map(keyed, checked)), tuple(map(keyed, others)))

    def questions(self) -> list[Question]:
        asked = [
            question for each in self._all for question in (each.rows, each.groups, *each.disjoint, *each.recordings)
        ]
        asked += [question for questions in self.of_features.values() for question in questions]
        return [question for question in asked if question]

    def identities(self, table: TableKey) -> list[Identity]:
        """What the scan of this table must digest."""
        questions = [*self.questions(), *(each.values for each in self._all)]
        return [side.identity for each in questions for side in (*each.checked, *each.others) if side.table == table]

    def need_features(self, table: TableKey) -> bool:
        return any(table in (("dataset", name), self.baseline) for name in self.of_features)


class Comparer:
    """Carries out the comparisons after the scan. It does each piece of work once, however many ask for it."""

    def __init__(
        self,
        project: Project,
        digests: DigestCounter,
        questions: Sequence[Question],
        samples: Mapping[Keyed, tuple[RowSample, Flights | None]],
        images: Mapping[TableKey, TableImages],
    ) -> None:
        """`samples` also holds each table of flights."""
        self._project, self.digests, self.images = project, digests, images
        self._images = {key: ImageComparer(each) for key, each in images.items() if len(each)}
        self.shared = digests.shared(questions)
        self.sampled: dict[Keyed, SampledTable] = {}
        self._equal: dict[frozenset[Keyed], Counts] = {}
        for identity in dict.fromkeys(side.identity for side in samples):
            sides = [side for side in samples if side.identity == identity]
            ties = digests.ties(sides)
            ordered = {name: project.odd[name].kind == "continuous" for name in identity.names}
            for side, own in zip(sides, ties.tables, strict=True):
                sample, flights = samples[side]
                self.sampled[side] = SampledTable(sample, own, flights, ordered)
            for (one, other), values in ties.shared.items():
                self._equal[frozenset((sides[one], sides[other]))] = values

    def image_repeats(self, key: TableKey) -> ImageCopies | None:
        return self._images[key].repeats() if key in self._images else None

    def image_copies(self, key: TableKey, other: TableKey) -> ImageCopies | None:
        """None unless both tables have images."""
        both = key in self._images and other in self._images
        return self._images[key].copies_in(self._images[other]) if both else None

    def overlap(self, comparison: _Comparison) -> Overlap:
        """What the sides share by ids and groups, or else by equal values."""
        return Overlap(
            tuple(side.table[1] for side in comparison.rows.checked),
            tuple(side.table[1] for side in comparison.rows.others),
            "id" if comparison.ids else "values",
            self.shared[comparison.rows],
            self.shared[comparison.groups] if comparison.groups else None,
            comparison.ids_unused,
            disjoint=tuple(self.shared[each] for each in comparison.disjoint),
            recordings=tuple(self.shared[each] for each in comparison.recordings),
        )

    def pair(self, comparison: _Comparison) -> Overlap:
        """The overlap of just two tables, and how alike their values and images are."""
        (one,), (other,) = comparison.values.checked, comparison.values.others
        values = match_values(self.sampled[one], self.sampled[other], self._equal[frozenset((one, other))])
        images, flights = self.image_copies(one.table, other.table), self._copied_flights(comparison, values)
        return replace(self.overlap(comparison), values=values, images=images, flights=flights)

    def named_pair(self, comparison: _Comparison) -> Overlap:
        """The same for two data sets, with the names of all that they share. Those cost another reading."""
        pair = self.pair(comparison)
        if self._project.have_one_role(*pair.checked, *pair.others):
            return pair
        pair = replace(
            pair,
            rows=self._named(comparison.ids) if comparison.ids else pair.rows,
            groups=self._named(comparison.groups) if comparison.groups else None,
            disjoint=tuple(map(self._named, comparison.disjoint)),
            recordings=tuple(map(self._named, comparison.recordings)),
        )
        explained = (comparison.ids and pair.rows.count) or (pair.flights and pair.flights.pairs)
        if pair.values and pair.values.lone > 2 * pair.values.doubles and not explained:
            return replace(pair, equal_rows=self._named(comparison.values).examples)
        return pair

    def _named(self, question: Question) -> Shared:
        if question in self.shared and self.shared[question].count <= EXAMPLES:
            return self.shared[question]
        return self.digests.shared([question], limits.LEAKS)[question]

    def _copied_flights(self, comparison: _Comparison, matches: ValueMatches | None) -> FlightCopies | None:
        sides, identity = (comparison.values.checked[0], comparison.values.others[0]), comparison.values.identity
        suspects = find_suspects([self.sampled[side] for side in sides], matches, bool(comparison.groups))
        if suspects is None or not suspects.pairs:
            return suspects.found if suspects else None
        recordings: list[dict[int, Recording]] = [{}, {}]
        for side, words, own in zip(sides, zip(*suspects.pairs[:_READ_AGAIN], strict=True), recordings, strict=True):
            for found in self.digests.visit(partial(read_unused, identity, frozenset(words)), side.table):
                own |= found
        first, second = recordings
        pairs = (
            replace(copy, same_elsewhere=agree_elsewhere(copy, first.get(one, {}), second.get(other, {})))
            for copy, (one, other) in zip(suspects.found.pairs, suspects.pairs, strict=True)
        )
        return replace(suspects.found, pairs=tuple(pairs))
