"""The applicant's own requirements: verified on the rows, traced to their items, and exported under their ids."""

import gzip
import hashlib
import html
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from support import edit_project, flight_project, read_csv, uniform, write_csv, write_project

import evidence_gen
from evidence_gen import review
from evidence_gen.common import serialising
from evidence_gen.data import blocks

ODD = {"h": uniform(0, 100, bins=4)}
RULE = {"id": "R-1", "item": "DA-04(c)", "text": "Each corner shall lie in the image.", "rule": "0 <= x <= width"}
DOCUMENTED = {"id": "R-2", "item": "DA-04(a)", "text": "Only revenue flights shall be used.", "evidence": "report.txt"}
STATED = {"id": "R-3", "item": "DA-04(e)", "text": "Each step shall be scripted."}


def rows(amount=200, **more):
    return {
        "h": np.random.default_rng(0).uniform(0, 100, amount).round(4),
        "x": [5] * amount,
        "width": [9] * amount,
    } | more


def project_with(folder, *requirements, data=None, **dataset):
    (folder / "report.txt").write_text("The selection was reviewed.")
    return write_project(folder, ODD, {"test": data or rows()}, {"test": dataset}, requirements=list(requirements))


def violations(results):
    return results.measurements.datasets["test"].tally.rules.by_requirement["R-1"]


TEXT = '# recorder 7\nh,x,width,note\n1,5,9,a\n\n2,5,9,"two\nlines"\n3,12,9,skip\n4,-1,9,b\n500,,9,c\n'


@pytest.mark.requirement(id="TR-15")
@pytest.mark.parametrize("name", ["log.csv", "log.csv.gz"])
def test_violations_are_counted_and_shown_by_their_true_lines(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(TEXT.encode()) if name.endswith("gz") else TEXT.encode())
    results = evidence_gen.assess(project_with(tmp_path, RULE, files=name, where="note != 'skip'"))
    found = violations(results)
    assert (found.rows, found.undecided, results.check["requirement/test/R-1"].status) == (2, 1, "not-met")
    assert [(each.place, each.row, each.inputs) for each in found.examples] == [
        (f"{name}, line 8", 4, "x = −1, width = 9"),
        (f"{name}, line 9", 5, "x = missing, width = 9"),  # outside the ODD, and verified all the same
    ]


def test_rows_are_numbered_in_each_file_whatever_the_blocks_and_the_cache(tmp_path, monkeypatch):
    for name, broken in (("a", [3, 150]), ("b", [0, 99, 100, 199])):
        table = rows(x=[12 if row in broken else 5 for row in range(200)])
        pyarrow.parquet.write_table(pa.table(table), tmp_path / f"{name}.parquet", row_group_size=30)
    project = project_with(tmp_path, RULE, files="*.parquet")
    whole = evidence_gen.assess(project)
    places = [each.place for each in violations(whole).examples]
    assert places == ["a.parquet, row 4", "a.parquet, row 151", *(f"b.parquet, row {row}" for row in (1, 100, 101))]
    assert violations(whole).rows == 6
    cached = evidence_gen.assess(project)
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 17)
    split = evidence_gen.assess(project, cache=False)
    assert serialising.compact(whole) == serialising.compact(cached) == serialising.compact(split)


@pytest.mark.parametrize(
    ("limit", "status"), [(0, "not-met"), (1, "not-met"), (2, "met"), ("1%", "met"), ("0.9%", "not-met")]
)
def test_the_limit_is_rows_or_a_share(tmp_path, limit, status):
    project = project_with(tmp_path, RULE | {"max_violations": limit}, data=rows(x=[12, 12] + [5] * 198))
    assert evidence_gen.assess(project).check["requirement/test/R-1"].status == status


@pytest.mark.requirement(id="PE-16")
def test_a_rule_is_never_met_on_no_rows_on_imports_or_on_a_plan(tmp_path):
    (tmp_path / "counts.csv").write_text(
        "parameter,lower,upper,count\n" + "".join(f"h,{a},{a + 25},50\n" for a in range(0, 100, 25))
    )
    data = {"empty": rows(), "planned": rows(201, evidence_gen_plan=[1] * 201), "good": rows(202)}
    sets = {"empty": {"where": "h < 0"}, "imported": {"counts": "counts.csv"}}
    results = evidence_gen.assess(write_project(tmp_path, ODD, data, sets, requirements=[RULE]))
    found = {check.dataset: check.status for check in results.checks if check.kind == "requirement"}
    assert found == dict.fromkeys(("empty", "planned", "imported"), "inconclusive") | {"good": "met"}


def test_a_rule_may_hold_for_some_sets_only(tmp_path):
    data = {"training": {"h": rows(150)["h"]}, "test": rows()}
    results = evidence_gen.assess(write_project(tmp_path, ODD, data, requirements=[RULE | {"datasets": "test"}]))
    assert [check.id for check in results.checks if check.kind == "requirement"] == ["requirement/test/R-1"]


def test_capturing_answers_da_04_and_compliance_is_asked_under_dm_08(tmp_path):
    results = evidence_gen.assess(project_with(tmp_path, RULE, DOCUMENTED, STATED, data=rows(x=[12] * 200)))
    assert [results.item[f"DA-04({letter})"].status for letter in "caef"] == [
        "declared",
        "declared",
        "declared",
        "open",
    ]
    links = {link.requirement: link.status for link in results.item["DM-08(c)"].links}
    assert [links[name] for name in ("R-1", "R-2", "R-3", "DQR-DM-08-c-stated")] == [
        "not-met",
        "declared",
        "open",
        "open",
    ]
    assert results.item["DM-02-SL(a)"].status == "not-met"


def test_compliance_waits_for_every_item_of_da_04(tmp_path):
    rules = [RULE | {"id": f"R-{letter}", "item": f"DA-04({letter})", "rule": "h >= 0"} for letter in "acdef"]
    project = flight_project(tmp_path, top=100, requirements=rules)
    assert evidence_gen.assess(project).item["DM-08(c)"].status == "open"
    with pytest.raises(evidence_gen.EvidenceError, match="waits for requirements"):
        evidence_gen.review.declare("DM-08(c)", by="Author", statement="It complies.", project=project)
    evidence_gen.review.declare("DA-04(h)", by="Author", statement="The plan states it.", project=project)
    assert evidence_gen.assess(project).item["DM-08(c)"].status == "declared"
    edit_project(project, lambda content: content["requirements"].append(rules[0] | {"id": "R-h", "item": "DA-04(h)"}))
    results = evidence_gen.assess(project)
    assert (results.item["DM-08(c)"].status, results.stale_records) == ("met", [])


def test_a_declaration_does_not_cover_a_later_requirement(tmp_path):
    project = project_with(tmp_path, STATED)
    evidence_gen.review.declare("DM-08(c)", by="Author", statement="The scripts were audited.", project=project)
    assert not evidence_gen.assess(project).stale_records
    edit_project(project, lambda content: content["requirements"].append(STATED | {"id": "R-4"}))
    assert [traced.record.subject for traced in evidence_gen.assess(project).stale_records] == ["DM-08(c)"]


def test_ids_reach_the_exports_and_a_changed_document_is_seen(tmp_path):
    project = project_with(tmp_path, RULE, DOCUMENTED, STATED, data=rows(x=[12] * 200))
    evidence_gen.review.freeze(by="Author", project=project)
    before = evidence_gen.build(project, formats=["html"])
    folder, digest = tmp_path / "dossier", hashlib.sha256(b"The selection was reviewed.").hexdigest()
    links = {(row["objective"], row["requirement"]): row for row in read_csv(folder / "traceability.csv")}
    assert links["DM-08", "R-1"]["check"] == "requirement/test/R-1"
    assert (links["DM-08", "R-2"]["status"], digest in links["DM-08", "R-2"]["evidence"]) == ("declared", True)
    reqif = (folder / "traceability.reqif").read_text(encoding="utf-8")
    assert all(f'THE-VALUE="R-{number}"' in reqif for number in (1, 2, 3))
    assert "test.csv, line 2" in (folder / "dossier.html").read_text(encoding="utf-8")
    assert evidence_gen.verify(folder, project) == []
    (tmp_path / "report.txt").write_text("Another report.")
    after = evidence_gen.assess(project)
    assert "report.txt has changed" in evidence_gen.diff(before, after)[0].text
    assert "report.txt has changed" in after.freezes[0].changes[0].text
    assert "report.txt has changed" in evidence_gen.verify(folder, project)[0]
    (tmp_path / "report.txt").unlink()
    with pytest.raises(evidence_gen.EvidenceError, match=r"report\.txt"):
        evidence_gen.assess(project)


EXPORT = [
    ["Object Identifier", "Object Heading", "Object Text", "EASA item", "Rule"],
    ["DQ_1", "Annotation", "", "", ""],
    ["DQ_2", "", "Each corner shall lie\nin the image.", "DA-04(c)", "0 <= x <= width"],
    ["DQ_3", "", "Each step shall be scripted.", "DA-04(e)", ""],
]


def write_export(path, table):
    if path.suffix == ".csv":
        return write_csv(path, {column[0]: column[1:] for column in zip(*table, strict=True)})
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for at, cells in enumerate([["Data quality requirements"], [], *table]):
            sheet.write_row(at, 0, cells)
    return path


@pytest.mark.parametrize("name", ["export.csv", "export.xlsx"])
def test_requirements_come_from_a_tools_export(tmp_path, name):
    export = write_export(tmp_path / name, EXPORT)
    project = write_project(tmp_path, ODD, {"test": rows()}, requirements=name)
    before = evidence_gen.assess(project, tmp_path / "out")
    assert [each.id for each in before.project.requirements] == ["DQ_2", "DQ_3"]
    assert before.check["requirement/test/DQ_2"].status == "met"
    cited = json.loads((tmp_path / "out/results.json").read_bytes())["measurements"]["cited"]
    assert cited[name]["sha256"] == hashlib.sha256(export.read_bytes()).hexdigest()
    write_export(export, [*EXPORT[:2], [*EXPORT[2][:4], "x >= 0"], EXPORT[3]])
    loosened = [change.text for change in evidence_gen.diff(before, evidence_gen.assess(project)) if change.loosens]
    assert loosened == ["The rule of DQ_2 changed from “0 <= x <= width” to “x >= 0”."]


def test_a_mistake_in_an_export_is_placed_on_its_line(tmp_path):
    write_export(tmp_path / "export.csv", [*EXPORT, ["DQ_3", "", "Again.", "DA-04(e)", "x >"]])
    with pytest.raises(evidence_gen.EvidenceError) as raised:
        evidence_gen.load_project(write_project(tmp_path, ODD, {"test": rows()}, requirements="export.csv"))
    assert [(each.file, each.line, each.cause.split()[0]) for each in raised.value.problems] == [
        ("export.csv", 6, "id"),
        ("export.csv", 6, "rule"),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"item": "DA-04c"}, "Did you mean 'DA-04(c)'"),
        ({"id": "DQR-IND"}, "that this tool gives its own"),
        ({"text": "TBD"}, "placeholder"),
        ({"text": "Heights shall be accurate to TBD m."}, "placeholder"),
        ({"text": "The data shall …"}, "placeholder"),
        ({"text": "<state the requirement>"}, "placeholder"),
        ({"rule": "1 < 2"}, "reads nothing of the data"),
        ({"rule": "x + 1"}, "a condition is needed"),
        ({"rule": "y > 1"}, "'y'"),
        ({"max_violations": "100%"}, "every row"),
        ({"datasets": "tset"}, "Did you mean 'test'"),
    ],
)
def test_mistakes_are_refused(tmp_path, change, message):
    with pytest.raises(evidence_gen.EvidenceError) as raised:
        evidence_gen.assess(project_with(tmp_path, RULE | change))
    assert message in str(raised.value)


@pytest.mark.requirement(id="PE-16")
def test_a_misspelt_category_cannot_switch_a_rule_off(tmp_path):
    odd = {"light": {"categories": ["day", "night"]}}
    rule = RULE | {"rule": "light != 'nigth' or x > 5"}
    with pytest.raises(evidence_gen.EvidenceError, match="Did you mean 'night'"):
        evidence_gen.assess(write_project(tmp_path, odd, {"test": rows(light=["night"] * 200)}, requirements=[rule]))


@pytest.mark.parametrize("content", [b"", b" \r\n", b"TBD\n", "To be written".encode("utf-16")])
def test_a_blank_document_is_no_evidence(tmp_path, content):
    project = project_with(tmp_path, DOCUMENTED)
    (tmp_path / "stub.txt").write_bytes(content)
    with pytest.raises(evidence_gen.EvidenceError, match="empty or a placeholder"):
        review.declare("DM-08(a)", by="Lead", file=tmp_path / "stub.txt", project=project)
    (tmp_path / "report.txt").write_bytes(content)
    with pytest.raises(evidence_gen.EvidenceError, match="empty or a placeholder"):
        evidence_gen.assess(project)


def test_a_rule_sees_values_before_they_are_snapped_or_wrapped(tmp_path):
    odd = {"h": uniform(0, 100) | {"resolution": 1}, "track": uniform(0, 360) | {"circular": True}}
    data = {"test": {"h": [5, 100.4, 7], "track": [10, 20, 725]}}
    rule = RULE | {"rule": "h <= 100 and 0 <= track < 360"}
    found = violations(evidence_gen.assess(write_project(tmp_path, odd, data, requirements=[rule])))
    assert [(each.line, each.inputs) for each in found.examples] == [
        (3, "h = 100.4, track = 20"),
        (4, "h = 7, track = 725"),
    ]


@pytest.mark.parametrize(
    ("change", "dataset", "status", "said"),
    [
        ({}, {"where": "x >= 0"}, "met", "not verified on 3 rows that the set's filter dropped"),
        ({"rule": "width != 8 or x >= 0"}, {}, "met", "no row tested the rest"),
        ({"max_violations": 200}, {}, "inconclusive", "could not fail"),
    ],
)
def test_the_dossier_says_what_a_rule_did_not_test(tmp_path, change, dataset, status, said):
    project = project_with(tmp_path, RULE | change, data=rows(x=[-1] * 3 + [5] * 197), **dataset)
    evidence_gen.build(project, tmp_path / "out", formats=["html"])
    assert evidence_gen.load_results(tmp_path / "out").check["requirement/test/R-1"].status == status
    page = html.unescape((tmp_path / "out/dossier.html").read_text(encoding="utf-8"))
    assert said in page.partition('id="check-requirement')[2].partition("</td>")[0]


@pytest.mark.parametrize("accuracy", [{}, {"accuracy": 1}])
def test_a_rule_on_the_format_only_declares_its_item(tmp_path, accuracy):
    rule = RULE | {"item": "DA-04(d)"}
    project = write_project(tmp_path, {"h": ODD["h"] | accuracy}, {"test": rows()}, requirements=[rule])
    assert evidence_gen.assess(project).item["DA-04(d)"].status == "declared"


def test_a_fit_that_is_only_good_asks_for_a_rationale_and_is_no_gap(tmp_path):
    random = np.random.default_rng(1)
    heights = (random.choice(4, 20_000, p=[0.28, 0.28, 0.22, 0.22]) + random.random(20_000)) * 25  # V is 0.12
    project = write_project(tmp_path, {"h": uniform(0, 100, bins=12)}, {"test": {"h": heights}})
    results = evidence_gen.assess(project)
    assert (results.gaps, results.item["DM-07-2(d)"].status) == ([], "open")
    assert any("h in test (V good)" in each.text for each in results.requirements)
    evidence_gen.review.declare("DM-07-2(d)", by="Author", statement="Low heights are harder.", project=project)
    assert evidence_gen.assess(project).item["DM-07-2(d)"].status == "declared"
