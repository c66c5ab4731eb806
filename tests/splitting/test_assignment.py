"""A source with `split` is counted as its sets would be if they stood in files of their own."""

import hashlib

import numpy as np
import pyarrow as pa
import pytest
from support import FLIGHT_ODD, edit_project, flights, read_csv, write_csv, write_project

import evidence_gen
from evidence_gen.common.serialising import plain
from evidence_gen.data import blocks

SETS = ("training", "validation", "test")
SPLIT = {"shares": {"training": "50%", "validation": "25%", "test": "25%"}, "file": "split.csv"}
KEYS = {"group": "encounter", "id": ["encounter", "step"]}
ROWS = flights(1, 120)
MEMBER = np.maximum(np.arange(120) % 4 - 1, 0)


def some(flags):
    return {name: cells[flags] for name, cells in ROWS.items()}


def split_project(folder, keys=None, **top):
    write_csv(folder / "split.csv", {"encounter": np.arange(120), "set": np.take(SETS, MEMBER)})
    return write_project(folder, FLIGHT_ODD, {"fleet": ROWS}, {"fleet": KEYS | {"split": SPLIT} | (keys or {})}, **top)


def refusal(project):
    with pytest.raises(evidence_gen.EvidenceError) as caught:
        evidence_gen.assess(project)
    return str(caught.value)


@pytest.mark.parametrize("keys", [{}, {"where": "h > 20"}])
def test_each_set_is_counted_as_if_it_had_its_own_file(tmp_path, keys):
    data = {name: some(MEMBER[ROWS["encounter"]] == at) for at, name in enumerate(SETS)}
    apart = evidence_gen.assess(write_project(tmp_path / "apart", FLIGHT_ODD, data, dict.fromkeys(SETS, KEYS | keys)))
    project = split_project(tmp_path, keys)
    fresh, cached = evidence_gen.assess(project), evidence_gen.assess(project)
    assert plain(fresh) == plain(cached)
    for name in SETS:
        own, other = (each.measurements.datasets[name] for each in (fresh, apart))
        assert (plain(own.tally), own.groups, own.distinct_ids) == (
            plain(other.tally),
            other.groups,
            other.distinct_ids,
        )
    assert fresh.check["independence"].status == "met"


def test_the_source_is_read_once(tmp_path, monkeypatch):
    read, real = [], blocks.TableReader.reading
    monkeypatch.setattr(blocks.TableReader, "reading", lambda self: read.append(self) or real(self))
    evidence_gen.assess(split_project(tmp_path), cache=False)
    assert sorted(table.file.name for table in set(read)) == ["fleet.csv", "split.csv"]


def test_a_rule_names_the_row_of_the_file(tmp_path):
    rule = {"id": "R", "item": "DA-04(c)", "text": "No such row.", "rule": "not (encounter == 7 and step == 2)"}
    results = evidence_gen.assess(split_project(tmp_path, requirements=[rule | {"datasets": ["test"]}]))
    (example,) = results.measurements.datasets["test"].tally.rules.by_requirement["R"].examples
    assert (example.row, example.line) == (73, 74)


def test_a_set_lists_only_the_files_that_hold_its_flights(tmp_path):
    for number in range(4):
        write_csv(tmp_path / "data" / f"{number}.csv", some(ROWS["encounter"] % 4 == number))
    results = evidence_gen.assess(split_project(tmp_path, {"files": "data/*.csv"}))
    files = {name: [file.path for file in each.files] for name, each in results.datasets.items()}
    assert files == {"training": ["data/0.csv", "data/1.csv"], "validation": ["data/2.csv"], "test": ["data/3.csv"]}


def test_a_table_in_memory_stands_for_the_source(tmp_path):
    results = evidence_gen.assess(split_project(tmp_path, {"files": []}), tables={"fleet": pa.table(ROWS)})
    assert [each.rows for each in results.datasets.values()] == [600, 300, 300]


def test_a_file_made_by_hand_may_spell_things_its_own_way(tmp_path):
    project = split_project(tmp_path)
    lines = [f"{('Train', 'val ', 'TEST')[member]};{number:03};checked" for number, member in enumerate(MEMBER)]
    (tmp_path / "split.csv").write_text("\r\n".join(["Set;Encounter;note", *lines, lines[0], ";;"]), "utf-8-sig")
    assert [each.rows for each in evidence_gen.assess(project).datasets.values()] == [600, 300, 300]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\n7,test", "", "the group '7' is in no set"),
        ("\n7,test", "\n7,test\n007,training", "the group '007' is in two sets, test and training"),
        ("\n7,test", "\n7,tset", "row 8 names the set 'tset'"),
        ("\n7,test", "\n7,", "row 8 names the set"),
        ("\n7,test", "\n,test", "row 8 names no group"),
        ("test", "training", "puts no group of the data into test"),
    ],
)
def test_a_faulty_assignment_is_refused(tmp_path, old, new, message):
    project, file = split_project(tmp_path), tmp_path / "split.csv"
    file.write_text(file.read_text().replace(old, new))
    assert message in refusal(project)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"group": None}, "datasets.fleet lacks 'group'"),
        ({"role": "test"}, "datasets.fleet.role cannot stand beside split"),
        ({"split": {"shares": {"training": 0.7, "test": 0.2}}}, "add up to 90%"),
        ({"split": {"shares": {"training": 0.7, "holdout": 0.3}}}, "must name two or all"),
        ({"split": SPLIT | {"source": "x"}}, "split.source is not a known key"),
        ({"split": SPLIT | {"file": "absent.csv"}}, "Write it with `evidence-gen split`"),
    ],
)
def test_a_faulty_key_is_refused_once(tmp_path, keys, message):
    assert refusal(split_project(tmp_path, keys)).count(message) == 1


def test_the_assignment_is_evidence(tmp_path):
    project, file = split_project(tmp_path), tmp_path / "split.csv"
    before, digest = evidence_gen.build(project, formats=["html"]), hashlib.sha256(file.read_bytes()).hexdigest()
    assert digest in (tmp_path / "dossier/dossier.html").read_text("utf-8")
    assert [each["sha256"] for each in read_csv(tmp_path / "dossier/files.csv") if each["kind"] == "split"] == [digest]
    assert evidence_gen.verify(tmp_path / "dossier", project) == []
    file.write_text(file.read_text().replace("\n7,test", "\n7,training"))
    changes = [change.text for change in evidence_gen.diff(before, evidence_gen.assess(project))]
    assert [text.partition(":")[0] for text in changes if "assigned to it" in text] == ["training", "test"]
    assert any("split.csv has changed" in text for text in evidence_gen.verify(tmp_path / "dossier", project))


def test_a_record_stays_current_until_its_own_set_changes(tmp_path):
    project, file = split_project(tmp_path), tmp_path / "split.csv"
    edit_project(project, lambda content: content["datasets"]["fleet"].update(origin=""))
    for name in SETS:
        evidence_gen.review.deviate(f"origin/{name}", reason="The supplier is not known.", by="Tester", project=project)
    file.write_text(file.read_text().replace("\n6,validation", "\n6,training"))
    results = evidence_gen.assess(project)
    assert [results.check[f"origin/{name}"].standing == "deviation" for name in SETS] == [False, False, True]
