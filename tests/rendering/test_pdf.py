import datetime
import io
import logging
import os
import re
import shutil
import subprocess

import pdfplumber
import pikepdf
import psutil
import pypdf
import pytest
from PIL import Image
from printed import overflowing, page_texts
from support import DOCUMENT, ROOT, contents, edit_project, flight_project, need, read_csv, run, write_project

import evidence_gen
from evidence_gen.rendering.figures.canvas import Canvas
from evidence_gen.rendering.figures.printing import FONT_FILES, as_image
from evidence_gen.rendering.theme import data_url
from evidence_gen.rendering.typesetting import Job, start_typesetter
from evidence_gen.rendering.typesetting.parts import Engine

FONTS = {url: path.read_bytes() for url, path in FONT_FILES.items()}


@pytest.fixture(scope="module")
def pages(built):
    return page_texts(built / "dossier.pdf")


def test_it_is_pdf_a_3_with_the_results_and_the_matrix_attached(built):
    verapdf = need("veraPDF", shutil.which("verapdf", path=f"{os.environ['PATH']}:{ROOT / '.tools/bin'}"))
    checked = subprocess.run(
        [verapdf, "--flavour", "3u", "--format", "text", built / "dossier.pdf"], capture_output=True
    )
    assert checked.stdout.startswith(b"PASS"), checked.stdout
    attached = {name: files[0] for name, files in pypdf.PdfReader(built / "dossier.pdf").attachments.items()}
    assert attached == {name: (built / name).read_bytes() for name in ("results.json", "traceability.csv")}


def test_every_page_is_identified_and_holds_its_text(built, pages):
    for number, text in enumerate(pages, 1):
        assert "FL-DQ-1 · Issue 1 · 2027-01-02" in text
        assert f"Page {number} of {len(pages)}" in text
        assert "DRAFT" not in text
    assert overflowing(built / "dossier.pdf") == []


@pytest.mark.requirement(id="TR-13")
def test_it_says_what_the_results_say(pages):
    cover, contents, summary = pages[:3]
    for phrase in ("We declare.", "Compliance verification engineer", "Revision record", "is not qualified"):
        assert phrase in cover
    assert "V Cramér’s V, the misfit." in contents
    assert any("Scope and traceability" in page[:200] for page in pages[3:5])
    for phrase in ("Distribution of h. The test set has no row with h from 80", "△ deviation", "Never flown."):
        assert phrase in summary
    for phrase in ("no row with h from 80 to 100 ft, where 600 are expected", "Never flown.", "Our own words."):
        assert phrase in " ".join(pages)


def assert_references_name_their_pages(pages):
    references = set(re.findall(r"((?:Table|Figure) \d+)(?:, | \()p\. (\d+)", " ".join(pages)))
    assert len(references) > 12
    for label, page in references:
        assert re.search(rf"{label} [A-Z]", pages[int(page) - 1]), label


def test_each_cross_reference_names_the_page_of_its_exhibit(built, pages):
    assert_references_name_their_pages(pages)
    cited = {label for row in read_csv(built / "traceability.csv") for label in re.findall(r"\w+ \d+", row["evidence"])}
    assert cited
    assert all(re.search(rf"{label} [A-Z]", " ".join(pages)) for label in cited)


def test_bookmarks_lead_to_the_chapters(built, pages):
    reader = pypdf.PdfReader(built / "dossier.pdf")
    chapters = [mark for mark in reader.outline if not isinstance(mark, list)]
    assert [mark.title for mark in chapters[:2]] == ["Document control", "Contents"]
    assert len(chapters) == 11
    for mark in chapters[2:]:
        assert " ".join(mark.title.split()) in pages[reader.get_destination_page_number(mark)]


def test_a_draft_with_the_users_logo_paper_colour_and_template(tmp_path, caplog):
    Image.new("CMYK", (300, 100), "red").save(tmp_path / "logo.jpg")
    (tmp_path / "ours/chapters").mkdir(parents=True)
    (tmp_path / "ours/chapters/control.html").write_text('{% include "builtin/chapters/control.html" %}Form 52')
    look = {"logo": "logo.jpg", "paper": "Letter", "accent": "#7a1f5c", "templates": "ours"}
    evidence_gen.build(flight_project(tmp_path, document=look))
    texts, first = (
        page_texts(tmp_path / "dossier/dossier.pdf"),
        pypdf.PdfReader(tmp_path / "dossier/dossier.pdf").pages[0],
    )
    assert all("DRAFT" in text for text in texts)
    assert ("Form 52" in texts[0], "Template chapters/control.html" in " ".join(texts)) == (True, True)
    assert ([round(side) for side in first.mediabox[2:]], (300, 100) in [each.image.size for each in first.images]) == (
        [612, 792],
        True,
    )
    assert [record.getMessage() for record in caplog.records if record.levelname != "INFO"] == []
    page = (tmp_path / "dossier/dossier.html").read_text()
    assert ("Form 52" in page, "#7a1f5c" in page, "#17497a" in page) == (True, True, False)


@pytest.mark.parametrize(
    ("document", "template", "message"),
    [
        ({"logo": "evidence.yaml"}, "", "evidence.yaml: cannot be used as the logo"),
        ({"templates": "absent"}, "", "absent: is not a folder"),
        (
            {"templates": "ours"},
            "\n{{ documnet }}",
            "ours/custom.css, line 2: the template fails: 'documnet' is undefined",
        ),
        ({"templates": "ours"}, "{{ tint.__globals__.np }}", "the template fails"),
        ({"templates": "ours"}, "h1 { background: url(file:///absent.png) }", "the PDF would be incomplete"),
        ({"title": "In Tangut \U00017000"}, "", "(U+17000). The first is in 'In Tangut \U00017000"),
    ],
)
def test_what_would_spoil_the_pdf_stops_the_build(tmp_path, document, template, message):
    project = flight_project(tmp_path)
    evidence_gen.assess(project, tmp_path / "dossier")
    before = contents(tmp_path / "dossier")
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours/custom.css").write_text(template)
    edit_project(project, lambda content: content.update(document=DOCUMENT | document))
    done = run("build", project)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert contents(tmp_path / "dossier") == before


def test_a_symbol_that_no_font_has_is_printed_as_its_code_or_stops_the_build(tmp_path):
    project = flight_project(tmp_path, document=DOCUMENT | {"title": "Private use \U000f4321"})
    evidence_gen.build(project, formats="pdf")
    assert "Private use [U+F4321]" in page_texts(tmp_path / "dossier/dossier.pdf")[0]
    odd = {"sky": {"categories": ["clear", "\U000f4321"]}}
    in_a_figure = write_project(tmp_path / "figure", odd, {"test": {"sky": ["clear", "\U000f4321"]}})
    with pytest.raises(evidence_gen.EvidenceError, match=r"no installed font has .*U\+F4321"):
        evidence_gen.build(in_a_figure, formats="pdf")


def test_without_pango_the_remedy_is_named_and_html_still_works(tmp_path):
    project = flight_project(tmp_path)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/weasyprint.py").write_text("raise OSError('cannot load library libpango')")
    environment = {"PYTHONPATH": str(tmp_path / "site")}
    assert run("build", project, "--format", "html", env=environment).returncode == 1
    (tmp_path / "test.csv").write_text("not data")  # which the scan would report, if it came first
    done = run("build", project, env=environment)
    assert (done.returncode, "needs the Pango library" in done.stderr, "--format html" in done.stderr) == (
        2,
        True,
        True,
    )


def test_a_misspelt_override_is_refused(tmp_path):
    (tmp_path / "ours/chapters").mkdir(parents=True)
    (tmp_path / "ours/chapters/sumary.html").write_text("")
    done = run("build", flight_project(tmp_path, document={"templates": "ours"}))
    assert (done.returncode, "Did you mean 'chapters/summary.html'?" in done.stderr) == (2, True)


def font_subsets(path):
    with pikepdf.open(path) as pdf:
        objects = (each for each in pdf.objects if isinstance(each, pikepdf.Dictionary))
        return [str(each.FontName) for each in objects if "/FontFile2" in each]


def places(path):
    """Each page's text, where its links lead, and where the anchors and bookmarks are."""
    reader = pypdf.PdfReader(path)
    marks = [mark for entry in reader.outline for mark in (entry if isinstance(entry, list) else [entry])]
    return {
        "text": page_texts(path),
        "links": [{link.get_object()["/Dest"] for link in page.get("/Annots", [])} for page in reader.pages],
        "anchors": {
            mark.title: (reader.get_destination_page_number(mark), round(mark.top))
            for mark in [*reader.named_destinations.values(), *marks]
        },
    }


def test_set_in_parts_it_is_what_weasyprint_sets_in_one_flow(tmp_path):
    project = flight_project(tmp_path, document=DOCUMENT)
    results = evidence_gen.build(project, tmp_path / "parts", formats="pdf")
    (tmp_path / "ours").mkdir()
    edit_project(project, lambda content: content.update(document=DOCUMENT | {"templates": "ours"}))
    evidence_gen.render(results, tmp_path / "flow", formats="pdf", project=project)
    assert places(tmp_path / "parts/dossier.pdf") == places(tmp_path / "flow/dossier.pdf")
    fonts = font_subsets(tmp_path / "parts/dossier.pdf")
    assert len(set(fonts)) == len(fonts) >= 6


def test_no_process_or_temporary_file_outlives_a_build(tmp_path, monkeypatch):
    project, before = flight_project(tmp_path), set(psutil.Process().children())
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.setattr("tempfile.tempdir", None)
    evidence_gen.build(project, formats="pdf")
    (tmp_path / "test.csv").write_text("not data")
    with pytest.raises(evidence_gen.EvidenceError):
        evidence_gen.build(project)
    assert set(psutil.Process().children()) <= before
    assert list((tmp_path / "scratch").iterdir()) == []


def test_parameters_cut_into_further_parts_keep_their_page_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr("evidence_gen.rendering.outline._FIGURES_PER_PART", 1)
    evidence_gen.build(flight_project(tmp_path), formats="pdf")
    pages = page_texts(tmp_path / "dossier/dossier.pdf")
    assert len(font_subsets(tmp_path / "dossier/dossier.pdf")) > 6
    assert all(f"Page {number} of {len(pages)}" in text for number, text in enumerate(pages, 1))
    assert_references_name_their_pages(pages)


@pytest.mark.parametrize("align", ["left", "center", "right"])
def test_a_label_is_printed_where_its_anchor_puts_it(align, monkeypatch):
    monkeypatch.setattr(logging.getLogger("weasyprint"), "handlers", [])  # the engine adds its own
    canvas = Canvas(200, 20)
    canvas.text(100, 8, "−1,250 χ² Wave", align)
    canvas.text(100, 2, "Bold", align, bold=True)
    drawing, files = canvas.finish(), dict(FONTS)
    engine = Engine(Job("", {}, None, files, {}))
    faces = "".join(
        f"@font-face {{ font-family: 'Dossier Sans'; font-weight: {weight}; src: url(font:{name}) }}"
        for name, weight in (("regular", 400), ("semibold", 600))
    )

    def lefts(image):
        with pdfplumber.open(io.BytesIO(engine.lay_out(f"<style>{faces}</style>{image}").write_pdf())) as pdf:
            return [letter["x0"] for letter in pdf.pages[0].chars]

    unchanged = lefts(f'<img src="{data_url("image/svg+xml", drawing.svg.encode())}">')
    assert len(unchanged) > 12
    assert lefts(as_image(files, drawing, "")) == pytest.approx(unchanged, abs=0.05)


@pytest.mark.parametrize(("front", "subsets"), [("Cover", 2), ('<a href="#p1">x</a>' * 3, 1)], ids=["parts", "flow"])
def test_page_numbers_of_one_to_three_digits(tmp_path, front, subsets):
    """The second front fits on one page only with its true numbers, so the parts are given up."""
    style = """
        @font-face { font-family: D; src: url(font:regular) }
        @page { size: 200pt 24pt; margin: 0 }
        body, p { margin: 0; font: 10pt/20pt D }
        p { break-before: page }
        a { --page: target-counter(attr(href), page) }
        a::after { content: " p. " var(--page) "; " }
        body > a::after { content: var(--page) "; "; letter-spacing: 15pt }
    """
    links = "".join(f'<a class=ref href="#p{at}">to</a>' for at in (1, 20, 101))
    body = f"<p>{links}</p>" + "".join(f'<p id="p{at}">At {at}</p>' for at in range(1, 102))
    page = f"<style>{style}</style><body>{front}<!--part-->{body}"
    with start_typesetter() as typesetter:
        typesetter.submit(Job(page, {}, datetime.datetime(2027, 1, 2), FONTS, {"font-family": "D"}))
        pdf, log = typesetter.result()
    (tmp_path / "numbers.pdf").write_bytes(pdf)
    pages = page_texts(tmp_path / "numbers.pdf")
    assert (pages[1], pages[102], log) == ("to p. 3; to p. 22; to p. 103;", "At 101", [])
    assert len(font_subsets(tmp_path / "numbers.pdf")) == subsets
