import pytest
from support import FLIGHT_ODD, edit_project, flight_project, flights, uniform, write_project

import evidence_gen

ITEMS = {"DA-04": "abcdefgh", "DM-07-2": "abcde", "DM-08": "abcde"}
ALSO_TRACED = {"DA-03", "DM-02-SL", "DM-06", "DM-07-1", "DM-07-3", "DM-07-4", "DM-07-5", "LM-16"}


def statuses(results):
    return {name: item.status for name, item in results.item.items()}


@pytest.fixture(scope="module")
def perfect(tmp_path_factory):
    return evidence_gen.assess(flight_project(tmp_path_factory.mktemp("perfect"), top=100))


@pytest.mark.requirement(id="TR-09")
def test_no_item_is_left_out_and_no_check_is_unlinked(perfect):
    rows = {row.id: row for row in perfect.matrix}
    assert set(rows) == set(ITEMS) | ALSO_TRACED
    for objective, letters in ITEMS.items():
        assert "".join(item.letter for item in rows[objective].items) == letters
    forward = {(item.id, link.check) for item in perfect.item.values() for link in item.links if link.check}
    assert forward == {(item, check.id) for check in perfect.checks for item in check.items}
    assert {check for _, check in forward} == set(perfect.check)
    assert all(item.links for item in perfect.item.values())


@pytest.mark.requirement(id="PE-07")
def test_perfect_data_meets_only_what_data_can_show(perfect):
    assert not perfect.gaps
    met = {name for name, status in statuses(perfect).items() if status == "met"}
    assert met == {"DA-04(g)", "DM-07-2(a)", "DM-07-2(d)", "DM-08(d)"}
    assert set(statuses(perfect).values()) == {"met", "declared", "open"}
    assert {row.status for row in perfect.matrix} == {"open"}


@pytest.mark.requirement(id="PE-07")
def test_training_data_cannot_meet_the_test_set_item(tmp_path):
    results = evidence_gen.assess(write_project(tmp_path, FLIGHT_ODD, {"training": flights(1, 400)}))
    assert [gap.id for gap in results.gaps] == ["test-set"]
    assert statuses(results)["DM-08(d)"] == statuses(results)["DM-08(c)"] == "inconclusive"
    lacking = {link.requirement for link in results.item["DM-08(c)"].links if link.status == "open"}
    assert lacking == {"DQR-SET-validation", "DQR-IND", "DQR-DM-08-c-stated"}


def test_a_gap_in_the_training_set_leaves_the_test_set_item_alone(tmp_path):
    data = {"training": flights(1, 400, top=80), "test": flights(2, 400)}
    results = evidence_gen.assess(write_project(tmp_path, FLIGHT_ODD, data))
    assert [statuses(results)[item] for item in ("DM-07-2(a)", "DM-08(c)", "DM-08(d)")] == ["not-met", "not-met", "met"]


def test_missing_paperwork_is_a_gap_and_not_a_refusal(tmp_path):
    odd = {"h": {"range": [0, 100], "bins": 20, "target": "uniform"}, "speed": {"range": [50, 150]}}
    exclusions = [{"where": {"h": [0, 1], "speed": [50, 51]}}]
    project = write_project(tmp_path, odd, {"test": flights(1, 300)}, {"test": {"origin": ""}}, exclusions=exclusions)
    results = evidence_gen.assess(project)
    failed = {check.id for check in results.checks if check.status == "not-met"}
    assert failed == {"target/odd/h", "target/odd/speed", "origin/test", "exclusions/odd"}
    assert [statuses(results)[item] for item in ("DA-04(b)", "DA-04(g)", "DA-03(a)")] == ["not-met"] * 3


def test_requirements_and_fingerprints_survive_reordering_and_additions(tmp_path):
    project = flight_project(tmp_path)
    before = evidence_gen.assess(project)
    edit_project(project, lambda content: content.update(odd=dict(reversed(content["odd"].items()))))
    reordered = evidence_gen.assess(project)
    assert {c.id: c.fingerprint for c in reordered.checks} == {c.id: c.fingerprint for c in before.checks}
    edit_project(project, lambda content: content["odd"].update(step=uniform(0, 9, resolution=1)))
    assert set(before.requirements) < set(evidence_gen.assess(project).requirements)
