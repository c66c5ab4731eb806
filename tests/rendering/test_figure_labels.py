import json
import re
from html import unescape

import pdfplumber
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DOCUMENT, UNIFORM, uniform, write_project

import evidence_gen
from evidence_gen.rendering.figures.canvas import width_of
from evidence_gen.rendering.figures.labels import distinct

LIGHTS = [f"ALSF-{kind} approach lighting with sequenced flashers" for kind in ("I", "II", "III")] + ["שלום", "مطار"]
SITES = [f"site-{at:03}" for at in range(220)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Long names, and more names than a figure holds. The last site has no row, and most rows are in one bin of h."""
    folder, rows = tmp_path_factory.mktemp("labels"), 219 * 400
    odd = {
        "lights": {"categories": LIGHTS, "target": UNIFORM},
        "site": {"categories": SITES, "target": UNIFORM},
        "h": uniform(0, 100, bins=10),
    }
    columns = {
        "lights": [LIGHTS[at % 5] for at in range(rows)],
        "site": [SITES[at % 219] for at in range(rows)],
        "h": [5] * (rows - 24_003) + [15, 15, 35] + [45, 55, 65, 75, 85, 95] * 4000,
    }
    project = write_project(folder, odd, {"test": columns}, document=DOCUMENT)
    reason = "\uf0b7 First\u2028\uf0b7 second \U000f4321"
    evidence_gen.review.deviate("completeness/test", by="Lead", reason=reason, project=project)
    evidence_gen.build(project)
    return folder / "dossier"


def labels_of(folder, figure):
    page = (folder / "dossier.html").read_text(encoding="utf-8")
    drawn = re.search(f'<figure id="figure-{figure}".*?</figure>', page, re.DOTALL)[0]
    return {unescape(text) for text in re.findall("<text[^>]*>([^<]*)<", drawn)}


def test_long_names_are_whole_and_a_failing_category_is_never_dropped(folder):
    assert set(LIGHTS) <= labels_of(folder, "distribution-lights")
    sites = labels_of(folder, "distribution-site")
    assert {"site-219", "site: the worst 198 of 220 categories. gaps.csv lists every gap"} <= sites
    assert "site-219" in labels_of(folder, "cells-test")


def test_a_readout_starts_at_the_worst_bin_and_keeps_its_digits(folder):
    page = (folder / "dossier.html").read_text(encoding="utf-8")
    plots = json.loads(re.search('id="page-data">(.*?)</script>', page)[1])["plots"]
    (plot,) = (each for each in plots if each.get("bins") == "h")
    assert plot["observed"][plot["start"]] == 0
    assert plot["chi2"][0] == round((63_597 - 8760) ** 2 / 8760, 2)


def test_the_pdf_takes_pasted_text_and_sets_hebrew_from_the_right(folder):
    with pdfplumber.open(folder / "dossier.pdf") as pdf:
        text = "\n".join(page.filter(lambda each: each.get("upright")).extract_text() for page in pdf.pages)
    assert re.search(r"• First\s+• second \[U\+F4321\]", text)
    assert ("םולש" in text, "שלום" in text) == (True, False)  # the letters are extracted from left to right


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("I-", max_size=4), min_size=2, max_size=12, unique=True), st.integers(30, 120))
def test_shortened_names_never_read_the_same(middles, room):
    cut = distinct([f"{'Approach lights ' * 3}{middle}{' with flashers' * 3}" for middle in middles], room)
    assert len(set(cut)) == len(middles)
    assert max(map(width_of, cut)) <= room
