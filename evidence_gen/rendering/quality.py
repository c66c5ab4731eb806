"""What the dossier shows of each set's kind, period, labels and resolution."""

from evidence_gen.checks.labels import all_classes
from evidence_gen.checks.origin import rows_by_kind
from evidence_gen.checks.requirements import allowance, reservations
from evidence_gen.checks.resolution import step_found
from evidence_gen.common.wording import count, moment, percent
from evidence_gen.results.model import Results
from evidence_gen.review.fingerprints import states_provenance, states_quality
from evidence_gen.scan.collectors.rules import Violation, Violations

_MOST_CLASSES = 8
_MOST_VIOLATIONS = 20


class Quality:
    allowance = staticmethod(allowance)

    def __init__(self, results: Results) -> None:
        self._results, self._project, self._measured = results, results.project, results.measurements.datasets
        self.shows_provenance = states_provenance(results.project)
        found = (each.tally.central_values for each in self._measured.values() if each.tally)
        self.shows_parameters = states_quality(results.project) or any(found)

    def kinds(self, dataset: str) -> str:
        stated = self._project.datasets[dataset]
        rows = rows_by_kind(stated, self._measured[dataset])
        if not any(rows):
            return (None if rows else stated.kind) or "not stated"
        total = sum(rows.values())
        return ", ".join(f"{percent(amount / total)} {kind or 'not stated'}" for kind, amount in rows.items())

    def period(self, dataset: str) -> str:
        tally = self._measured[dataset].tally
        if tally is None or tally.period is None:
            return "not stated"
        if not tally.period.ends:
            return "no row has a time"
        first, last = (moment(end).partition(" ")[0] for end in tally.period.ends)
        undated = f"; no time in {count(tally.period.undated, 'row')}" if tally.period.undated else ""
        return f"{first} to {last}{undated}"

    def step(self, dataset: str, parameter: str) -> str:
        """Empty where none was found."""
        step, stated = step_found(self._measured[dataset], parameter), self._project.odd[parameter]
        if step is None or stated.required_step is None:
            return ""
        too_coarse = step.regular and not step.within(stated.required_step)
        return step.describe(stated.unit) + (", coarser than required" if too_coarse else "")

    def classes(self, dataset: str) -> str:
        """The commonest first. Of many, the commonest and the rarest few."""
        classes = all_classes(self._project, self._results.measurements, dataset) or []
        total = sum(each.rows for each in classes) or 1
        shown = [f"{each.name} {percent(each.rows / total)}" for each in sorted(classes, key=lambda each: -each.rows)]
        if len(shown) > _MOST_CLASSES:
            half = _MOST_CLASSES // 2
            shown = [*shown[:half], f"{len(shown) - 2 * half:,} more", *shown[-half:]]
        return ", ".join(shown) or "–"

    def plainly_holds(self, dataset: str, requirement: str) -> bool:
        """In every row of the set's files, so that the finding has nothing to add."""
        tally = self._measured[dataset].tally
        return bool(tally and not (tally.rules.by_requirement[requirement].rows or reservations(tally, requirement)))

    def _violations(self, dataset: str, requirement: str) -> Violations | None:
        tally = self._measured[dataset].tally
        return tally.rules.by_requirement[requirement] if tally else None

    def examples(self) -> list[tuple[str, Violation]]:
        """With the id of their check. Each broken rule shows at least one."""
        checks = (check for check in self._results.checks if check.kind == "requirement")
        found = {check.id: self._violations(check.dataset or "", check.parameter or "") for check in checks}
        broken = {name: each.examples for name, each in found.items() if each and each.examples}
        most = max(_MOST_VIOLATIONS // (len(broken) or 1), 1)
        return [(name, example) for name, examples in broken.items() for example in examples[:most]]
