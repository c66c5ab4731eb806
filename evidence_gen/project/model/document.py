"""The keys under `document`."""

import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from evidence_gen.project.effects import WORDING, Effect, never
from evidence_gen.project.fields import InvalidValue, Keyword, Listed, Location, Model, Text, shorthand

Chapter = Literal[
    "summary",
    "scope",
    "odd",
    "data",
    "representativeness",
    "completeness",
    "independence",
    "performance",
    "review",
    "changes",
    "method",
]


def _iso_date(value: Any) -> Any:
    """Only the unambiguous spelling: pydantic alone would read a bare number as seconds since 1970."""
    try:
        return datetime.date.fromisoformat(value.replace("/", "-")) if isinstance(value, str) else value
    except ValueError:
        raise InvalidValue("is not a date", "Write it as year-month-day, such as 2027-01-02.") from None


Date = Annotated[datetime.date, Field(ge=datetime.date(1980, 1, 1)), BeforeValidator(_iso_date)]
NamePair = Annotated[tuple[str, ...], Field(min_length=2, max_length=2)]


class Revision(Model):
    issue: Annotated[Text, WORDING]
    date: Annotated[Date | None, WORDING] = None
    description: Annotated[Text, WORDING] = ""


class TextFile(Model):
    file: Annotated[Location, WORDING]  # in Markdown


ChapterText = Annotated[
    Annotated[Text, Tag("plain")] | Annotated[TextFile, Tag("markdown")],
    Discriminator(lambda value: "markdown" if isinstance(value, dict | TextFile) else "plain"),
]


class TrainedModel(Model):
    """The model that made the predictions. Its file is hashed, and never opened."""

    name: Annotated[Text, WORDING] = ""
    file: Annotated[Location | None, WORDING] = None  # records are bound to its content


class Document(Model):
    """Document control, the applicant's own text, and the dossier's look."""

    title: Annotated[Text, WORDING] = "Data representativeness and completeness"
    id: Annotated[Text, WORDING] = ""
    reference: Annotated[Text, WORDING] = ""
    issue: Annotated[Text, WORDING] = ""
    date: Annotated[Date | None, WORDING] = None
    applicant: Annotated[Text, WORDING] = ""
    constituent: Annotated[Text, WORDING] = ""
    model: Annotated[TrainedModel, shorthand("name"), WORDING] = TrainedModel()
    assurance_level: Annotated[Text, WORDING] = ""
    statement: Annotated[Text, WORDING] = ""
    revisions: Annotated[tuple[Revision, ...], WORDING] = ()
    signatories: Annotated[Listed[Text], WORDING] = (
        "Author",
        "Compliance verification engineer",
        "Authorised signatory",
    )
    supersedes: Annotated[Location | None, WORDING] = None
    text: Annotated[dict[Chapter, ChapterText], WORDING] = {}
    logo: Annotated[Location | None, WORDING] = None
    accent: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$"), WORDING] = "#17497a"
    paper: Annotated[Keyword[Literal["a4", "letter", "legal", "a3"]], WORDING] = "a4"
    templates: Annotated[Location | None, WORDING] = None
    pictures: Annotated[bool, Effect("wording", loosens=never)] = True  # false keeps all images out of every output
    density: Annotated[NamePair | None, Effect("wording", loosens=never)] = None

    @property
    def text_files(self) -> list[str]:
        return [each.file for each in self.text.values() if isinstance(each, TextFile)]

    @property
    def draft(self) -> bool:
        return not (self.reference and self.issue and self.date)
