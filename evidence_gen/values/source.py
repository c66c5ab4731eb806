"""The one source of values: how a block of a file's columns is filtered and becomes the ODD's values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from evidence_gen.common.arrays import Counts, Flags, Positions, starts_of_runs
from evidence_gen.common.wording import number
from evidence_gen.copies.identity import FORMS, Digests, Identity, combine, hash_of, marks_of, value_words, with_labels
from evidence_gen.copies.keys import Labels
from evidence_gen.data.arrays import from_numpy, from_texts
from evidence_gen.data.base import Block, Fault, OrderedMap, shown
from evidence_gen.data.sources import naming
from evidence_gen.data.typed import as_text
from evidence_gen.errors import DataError, Problem
from evidence_gen.expressions.tree import Node
from evidence_gen.images.tables import ImageError, ImageReader
from evidence_gen.odd.axis import Conversion, Values
from evidence_gen.project.units import conversion, is_unit, other_unit_in, same_unit
from evidence_gen.values.cells import column_units
from evidence_gen.values.columns import BlockColumns
from evidence_gen.values.recipe import Recipe
from evidence_gen.values.units import CarriedUnits

_UNIT_REMEDY = (
    "Correct the unit. Where the file's is unknown or ambiguous, state it under `columns`, as in `alt: {unit: ft}`. "
    "If the brackets hold a remark, give the column's full name there."
)


@dataclass(frozen=True)
class BlockValues:
    """Consecutive rows of a table, in the project's terms. Those that `where` dropped are not among them."""

    rows: int
    parameters: Mapping[str, Values]
    keys: Mapping[str, Labels]  # the id and group columns
    columns: BlockColumns  # evaluates any of `Domain.conditions`
    kept: Positions | None = None  # each row's place in the file's block; None if no row was dropped
    dropped: Positions = field(default_factory=lambda: np.zeros(0, np.intp))  # the places of those that `where` dropped
    filtered_missing: int = 0  # of those, the rows for which a missing value left `where` undecided

    def place_in_block(self, row: int) -> int:
        return row if self.kept is None else int(self.kept[row])


class ValueSource:
    """Turns the blocks of one open file into values. `stated_units` are the file's own, by column."""

    def __init__(self, recipe: Recipe, stated_units: Mapping[str, str], run_images: OrderedMap = map) -> None:
        axes = recipe.domain.axes
        self.recipe, self.stated_units, self._run_images = recipe, stated_units, run_images
        self._source, self._axes, self._keys = recipe.source, axes, recipe.keys
        with naming(recipe.source.name):
            self._column_units = column_units(stated_units, recipe.declared_units)
        self._units = {name: self._unit(name) for name in axes}
        carried = CarriedUnits(recipe, self._column_units)
        for root in (*recipe.roots, *recipe.optional):
            carried.of(root)
        sources = {name: carried.source_of(name) for name in axes}
        self.unit_sources = {name: source for name, source in sources.items() if axes[name].parameter.unit}
        self._conversions = {
            name: Conversion(self.recipe.declared(name).offset, *conversion(unit, axes[name].parameter.unit))
            for name, unit in self._units.items()
        }

    def read(self, block: Block, only: Identity | None = None) -> BlockValues:
        """Raises `ImageError`, with the row's place in this block. With `only`, it reads what that identity needs."""
        return self.read_sets(block, [self.recipe.member], only)[0]

    def read_sets(self, block: Block, members: Sequence[int], only: Identity | None = None) -> list[BlockValues]:
        """The rows of these sets of a split source, or of the one set of any other table."""
        columns = self.columns_of(block)
        passes = np.ones(block.rows, np.int8) if self.recipe.where is None else columns.numbers(self.recipe.where)
        of_row, found = self._members(columns, passes == 1), []
        for member in members:
            own = of_row == member
            kept = np.flatnonzero(own & (passes == 1))
            if len(kept) == block.rows:
                found.append(self._values(block.rows, columns, only))
                continue
            some = BlockColumns(block.at(kept), self.recipe, self._conversions, self._column_units, columns.reader)
            try:
                values = self._values(len(kept), some, only)
            except ImageError as error:
                error.row = int(kept[error.row])
                raise
            dropped, undecided = np.flatnonzero(own & (passes != 1)), int(np.count_nonzero(own & np.isnan(passes)))
            found.append(replace(values, kept=kept, dropped=dropped, filtered_missing=undecided))
        return found

    def _members(self, columns: BlockColumns, kept: Flags) -> Positions:
        """Each row's set. A group that `where` drops whole needs none, and is accounted for in the first."""
        if (assignment := self.recipe.assignment) is None:
            return np.zeros(len(kept), np.int8)
        origins = self.recipe.group
        marks = marks_of(combine(columns.key(origin).words for origin in origins))
        starts = starts_of_runs(marks)
        members = np.repeat(assignment.members_of(marks[starts]), np.diff(starts, append=len(marks)))
        for row in np.flatnonzero(kept & (members < 0))[:1].tolist():
            name = ", ".join(as_text(columns.labels(each)[row : row + 1])[0].as_py() or "" for each in origins)
            cause = f"the group {shown(name)} is in no set, since {assignment.path} has no line for it"
            raise Fault(cause, "`evidence-gen split` deals new groups, and moves no other.")
        if (by_path := assignment.paths.get(self._source.name)) is not None and (members[kept] != by_path).any():
            cause = (
                f"{assignment.path} puts this path into {assignment.sets[by_path]}, but its content into another set"
            )
            raise Fault(cause, "If files were renamed, correct the column `path`, since models are trained from it.")
        return np.maximum(members, 0)

    def columns_of(self, block: Block) -> BlockColumns:
        """All of a block's rows, whatever `where` says."""
        reader = ImageReader(self.recipe.image_folder, self._run_images) if self.recipe.image_folder else None
        return BlockColumns(block, self.recipe, self._conversions, self._column_units, reader)

    def empty_block(self) -> Block:
        wanted = self.recipe.wanted
        return Block(0, dict.fromkeys(wanted.numbers, np.zeros(0)), dict.fromkeys(wanted.labels, from_texts([])))

    def _values(self, rows: int, columns: BlockColumns, only: Identity | None) -> BlockValues:
        if not only and columns.images and len(blank := np.flatnonzero(columns.images.codes < 0)):
            raise ImageError.at(int(blank[0]), "no image is named", "Name one, or leave the row out with `where`.")
        parameters = {name: columns.parameter(name) for name in self._axes if not only or name in only.names}
        keys = {name: columns.key(origin) for name, origin in self._keys.items()}
        return BlockValues(rows, parameters, keys, columns)

    def digests(self, values: BlockValues, identity: Identity) -> Digests:
        """Each row's digest. A digest of the ODD's values is shorter than the others: it has only one word."""
        if identity.kind not in ("values", "input values"):
            return combine(values.keys[name].words for name in identity.names)
        words = (value_words(values.parameters[name].numbers, self._axes[name]) for name in identity.names)
        return hash_of(words)[np.newaxis] if identity.kind == "values" else combine(words)

    def labelled(self, values: BlockValues, identity: Identity, inputs: Digests) -> Digests:
        """Joins each row's label to the digest of its inputs. An input in an unknown category counts as missing."""
        assert values.columns.label is not None
        known = np.ones(values.rows, np.bool_)
        for name in identity.names:
            if not identity.of_columns:
                known &= np.isfinite(values.parameters[name].numbers)
            elif (blank := values.keys[name].blank) is not None:
                known &= ~blank
        return with_labels(inputs, values.columns.label, known)

    def identity_text(self, values: BlockValues, identity: Identity, row: int) -> str:
        """One row's identity as the dossier prints it."""

        def cell(name: str) -> str:
            if not identity.of_columns and name not in self.recipe.categories:
                return number(values.parameters[name].numbers[row], 7)
            return self.key_texts(values, [name], np.array([row]))[0]

        return ", ".join(f"{name} = {cell(name)}" for name in identity.names)

    def key_texts(self, values: BlockValues, names: Sequence[str], rows: Positions) -> list[str]:
        """The cells of these ids, groups or parameters in some rows, joined by commas."""
        columns = [as_text(values.columns.labels(self._origin(name)).take(from_numpy(rows))) for name in names]
        by_row = zip(*(column.to_pylist() for column in columns), strict=True)
        return [", ".join((cell or "").strip() for cell in cells) for cells in by_row]

    def _origin(self, name: str) -> Node:
        return self._keys.get(name) or self.recipe.parameters[name]

    def _unit(self, name: str) -> str:
        """The column's unit as the project states it, or else as the file does. Empty if it needs no conversion."""
        column, own = self.recipe.file_column(self.recipe.parameters[name]) or "", self._axes[name].parameter.unit
        declared, stated = self.recipe.declared(name).unit, self.stated_units.get(column, "")
        if own and not (declared or stated) and (hinted := other_unit_in(column, own)):
            cause = f"column '{column}' seems by its name to be in '{hinted}', but the parameter is in '{own}'"
            remedy = f"State the column's unit under `columns`, as in `{name}: {{unit: {hinted}}}`."
            raise DataError(Problem(cause, remedy, self._source.name))
        try:
            unit = declared or (stated if own else "")
            if conversion(unit, own) == (1, 0):
                return ""
            if name in self.recipe.categories:
                raise ValueError(f"its categories are in '{own}'")
            return unit
        except ValueError as error:
            cause = f"column '{column}' is in '{stated}', but {error}"
            raise DataError(Problem(cause, _UNIT_REMEDY, self._source.name)) from None

    def unconverted_units(self) -> dict[str, str]:
        """The units of the columns that the ODD gives none. Each file may count its times from its own start."""
        with_unit = [name for name, axis in self._axes.items() if axis.parameter.unit]
        origins = {name: self._origin(name) for name in (*self._axes, *self._keys)}
        columns = {name: column for name, origin in origins.items() if (column := self.recipe.file_column(origin))}
        as_recorded = {column: column for column in self.recipe.as_recorded}
        columns = {name: column for name, column in columns.items() if name not in with_unit} | as_recorded
        units = {name: (column, self._column_units.get(column, "")) for name, column in columns.items()}
        numbers = self.recipe.wanted.numbers
        return {name: unit for name, (column, unit) in units.items() if unit and (column in numbers or is_unit(unit))}

    def descriptions(self) -> list[str]:
        """How each parameter follows from its column, where it is not simply the column of its name."""
        descriptions = []
        for name in self._axes:
            column, steps = self._source.column(name), self._steps(name)
            if column != name:
                steps.insert(0, f"from column {column}")
            stated, declared = self.stated_units.get(column, ""), self.recipe.declared(name).unit
            if stated and not self._axes[name].parameter.unit:
                steps.append(f"left in {stated}, as the ODD gives no unit")
            elif stated and declared and not same_unit(stated, declared):
                steps.append(f"stated as '{stated}' and taken as {declared}")
            if steps:
                descriptions.append(f"{name} {', '.join(steps)}")
        times = dict.fromkeys(node.value for node in self.recipe.needed if node.kind == "time")
        return descriptions + [f"{name} as {self._column_units[name]}" for name in times if name in self._column_units]

    def _steps(self, name: str) -> list[str]:
        steps = []
        if offset := self._conversions.get(name, Conversion()).offset:
            steps.append(f"offset {number(offset)}")
        if unit := self._units.get(name):
            steps.append(f"converted from {unit}")
        return steps

    def forms(self, rows: Counts) -> dict[str, dict[str, int]]:
        """The rows of each form, for each id and group. Ids are not converted, so a form names its unit and offset."""
        forms = {}
        for name, counts in zip(self._keys, rows.tolist(), strict=True):
            steps = "".join(f" ({step})" for step in self._steps(name))
            forms[name] = {text + steps: counts[form] for form, text in FORMS.items() if counts[form]}
        return forms
