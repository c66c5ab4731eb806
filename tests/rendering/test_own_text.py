"""The applicant's Markdown."""

import hashlib
import shutil

import pytest
from PIL import Image
from printed import overflowing
from pypdf import PdfReader
from support import DOCUMENT, edit_project, read_csv, run, uniform, write_project

import evidence_gen

TEXT = f"""\
# Our argument

- First *point*
- See [the plan](https://example.invalid/plan)

| Campaign | Flights |
|---|--:|
| Winter | 12 |

|{" A_long_heading |" * 12}
|{"---|" * 12}

![The rig](pictures/the%20rig.png)

<script>alert(1)</script> <img src="https://example.invalid/x.png">
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    (folder / "words/pictures").mkdir(parents=True)
    (folder / "words/argument.md").write_text(TEXT, encoding="utf-8-sig")
    Image.new("I;16", (123, 45), 2**15).save(folder / "words/pictures/the rig.png")
    text = {"summary": {"file": "words/argument.md"}, "data": "- Plain *stays* plain"}
    return write_project(folder, {"x": uniform(0, 1)}, {"test": {"x": [0.5]}}, document=DOCUMENT | {"text": text})


def test_markdown_is_set_from_the_results_alone(project, tmp_path):
    evidence_gen.assess(project, tmp_path / "out")
    digest = hashlib.sha256((project.parent / "words/pictures/the rig.png").read_bytes()).hexdigest()
    shutil.rmtree(project.parent)
    evidence_gen.render(tmp_path / "out", tmp_path / "out")
    page = (tmp_path / "out/dossier.html").read_text(encoding="utf-8")
    for part in (
        '<h3 class="plain">Our argument</h3>',
        "<li>First <em>point</em></li>",
        "<li>See the plan (https://example.invalid/plan)</li>",
        "<td>Winter</td>",
        "&lt;script&gt;alert(1)",
        "- Plain *stays* plain",
        digest,
    ):
        assert part in page
    assert '="https://example.invalid' not in page
    pages = PdfReader(tmp_path / "out/dossier.pdf").pages
    (shown,) = (each for each in pages if "Winter" in each.extract_text())
    picture = next(each for each in shown.images if each.image.size == (123, 45))
    assert picture.image.convert("L").getpixel((0, 0)) == 128
    assert not picture.indirect_reference.get_object()["/Interpolate"].value  # which PDF/A forbids
    assert overflowing(tmp_path / "out/dossier.pdf") == []
    assert digest in [row["sha256"] for row in read_csv(tmp_path / "out/files.csv")]
    assert evidence_gen.verify(tmp_path / "out") == []


def test_a_changed_text_or_picture_shows_in_diff_and_loosens_nothing(project):
    evidence_gen.review.freeze(by="Lead", project=project)
    before = evidence_gen.assess(project)
    (project.parent / "words/argument.md").write_text(TEXT + "More.")
    Image.new("RGB", (123, 45), "red").save(project.parent / "words/pictures/the rig.png")
    after = evidence_gen.assess(project)
    text, picture = evidence_gen.diff(before, after)
    assert "words/argument.md has changed" in text.text
    assert "words/pictures/the rig.png has changed" in picture.text
    assert (text.loosens, picture.loosens, after.freezes[0].changes) == (False, False, ())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"![](https://example.invalid/x.png)", "shows 'https://example.invalid/x.png', which is not a relative path"),
        (b"![](absent.png)", "words/absent.png: cannot be used as a chapter's picture: No such file"),
        (b"![](argument.md)", "it is no PNG or JPEG"),
        ("Über".encode("cp1252"), "it is not in UTF-8"),
    ],
)
def test_text_that_cannot_be_shown_is_refused(project, content, message):
    (project.parent / "words/argument.md").write_bytes(content)
    done = run("assess", project)
    assert (done.returncode, message in " ".join(done.stderr.split())) == (2, True)


def test_two_files_outside_the_project_never_share_a_name(project, tmp_path):
    files = {chapter: tmp_path / chapter / "text.md" for chapter in ("summary", "data")}
    for chapter, file in files.items():
        file.parent.mkdir()
        file.write_text(f"On the {chapter}.")
    text = {chapter: {"file": str(file)} for chapter, file in files.items()}
    edit_project(project, lambda content: content["document"].update(text=text))
    with pytest.raises(evidence_gen.EvidenceError, match="is the name of two files"):
        evidence_gen.assess(project)
