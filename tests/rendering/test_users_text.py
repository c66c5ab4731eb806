from xml.etree import ElementTree

import openpyxl
import pytest
from hostile import CATEGORY, DATASET, NAME, TEXT, hostile_project
from printed import overflowing, page_texts
from support import read_csv, run


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    done = run("build", hostile_project(folder))
    assert (done.returncode, done.stderr) == (1, "")
    return folder / "dossier", done.stdout


@pytest.mark.requirement(id="PE-12")
def test_the_pdf_and_the_terminal_show_text_as_typed(built):
    folder, printed = built
    text = " ".join(page_texts(folder / "dossier.pdf"))
    assert text.count(TEXT) > 5
    for shown in (f"{NAME} (<m>)", CATEGORY, "</text>", DATASET, r"\x1b[31m\x00"):
        assert shown in text
    assert overflowing(folder / "dossier.pdf") == []
    assert (TEXT in printed, f"representativeness/{DATASET}/{NAME}: not-met" in printed) == (True, True)


@pytest.mark.requirement(id="PE-12")
def test_no_cell_is_a_formula_and_xml_holds_the_text(built):
    folder, _ = built
    cells = [cell for sheet in openpyxl.load_workbook(folder / "traceability.xlsx") for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value} == {"s"}
    assert {NAME, TEXT} < {cell.value for cell in cells}
    for path in folder.glob("*.csv"):
        assert not [cell for row in read_csv(path) for cell in row.values() if cell.startswith(("=", "@", "+"))]
    assert ElementTree.parse(folder / "junit.xml").getroot().get("name") == TEXT
    assert ElementTree.parse(folder / "traceability.reqif").findtext(".//{*}TITLE") == TEXT
