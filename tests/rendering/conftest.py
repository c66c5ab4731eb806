import pytest
from support import DOCUMENT, flight_project

import evidence_gen


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A project with a gap, a deviation and a declaration, and its dossier."""
    folder = tmp_path_factory.mktemp("built")
    project = flight_project(
        folder, document=DOCUMENT | {"statement": "We declare.", "text": {"data": "Our own words."}}
    )
    evidence_gen.review.deviate(
        "completeness/test", by="Lead", reason="Never flown.", date="2027-01-01", project=project
    )
    evidence_gen.review.declare("DA-04(a)", by="Lead", statement="See the plan.", date="2027-01-01", project=project)
    evidence_gen.build(project)
    return folder / "dossier"
