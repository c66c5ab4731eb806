"""Which document a reviewer's notes are on. `templates/note-store.js` applies the same rule in the browser."""

from evidence_gen.common.serialising import fingerprint
from evidence_gen.project.fields import Model
from evidence_gen.project.model import Document
from evidence_gen.results.model import Results

_MOST_FILES = 20  # of each data set


class Identity(Model):
    id: str = ""
    reference: str = ""
    traits: tuple[str, ...] = ()  # digests of the parameters' names with a title of its own, and with each file

    @classmethod
    def of(cls, results: Results) -> "Identity":
        document, names = results.project.document, sorted(results.project.odd)
        titles = [] if document.title == Document().title else [document.title]
        files = [file.sha256 for dataset in results.datasets.values() for file in dataset.files[:_MOST_FILES]]
        traits = tuple(fingerprint(names, each) for each in (*titles, *files))
        return cls(id=document.id, reference=document.reference, traits=traits)

    def same_names(self, id: str, reference: str) -> bool | None:
        """Whether the names that both state agree. None if they state none in common."""
        agreements = [own == other for own, other in ((self.id, id), (self.reference, reference)) if own and other]
        return all(agreements) if agreements else None

    def shares_a_trait(self, other: "Identity") -> bool:
        return not set(self.traits).isdisjoint(other.traits)
