"""`split` deals whole flights, never moves a line, and its sets are judged on the source's flights."""

import numpy as np
import pytest
from support import FLIGHT_ODD, flights, read_csv, run, uniform, write_csv, write_project

import evidence_gen

SETS = ("training", "validation", "test")
KEYS = {"group": "encounter", "split": {"shares": {"training": "70%", "validation": "15%", "test": "15%"}}}


def pile(folder, rows, keys=None, odd=FLIGHT_ODD, **top):
    return write_project(folder, odd, {"fleet": rows}, {"fleet": KEYS | (keys or {})}, **top)


def sets_of(folder):
    return {int(line["encounter"]): line["set"] for line in read_csv(folder / "split.csv")}


def steady(count, seed=0):
    """Flights that each keep to one height, so that a set of 15% could show little by itself."""
    random, encounter = np.random.default_rng(seed), np.arange(count * 4) // 4
    heights = random.permutation((np.arange(count) + 0.5) * 100 / count)
    return {"encounter": encounter, "h": (heights[encounter] + random.uniform(-0.01, 0.01, count * 4)).round(4)}


HEIGHT = {"h": uniform(0, 100, bins=10)}


def test_the_command_deals_the_shares_and_names_what_the_source_lacks(tmp_path):
    pile(tmp_path, flights(1, 200, top=80))
    done = run("split", cwd=tmp_path)
    assert [list(sets_of(tmp_path).values()).count(name) for name in SETS] == [140, 30, 30]
    assert (done.returncode, "no row with h from 80 to 100 ft" in done.stdout) == (0, True)
    assert "Every group has its set already." in run("split", cwd=tmp_path).stdout


def test_the_balance_that_it_reports_is_that_of_the_rows(tmp_path):
    rows = steady(200)
    dealt = evidence_gen.split(pile(tmp_path, rows, odd=HEIGHT))
    member = np.array(list(map(sets_of(tmp_path).get, rows["encounter"])))
    for name in SETS:
        assert np.histogram(rows["h"][member == name], 10, (0, 100))[0].std() == 0
        assert dealt.balance[name]["h"] == pytest.approx(0, abs=1e-9)


def test_only_the_seed_matters_and_not_the_order_of_files_or_rows(tmp_path):
    rows, dealt = flights(1, 100), []
    for trial, seed in enumerate((0, 0, 1)):
        folder, order = tmp_path / str(trial), np.random.default_rng(trial).permutation(1000)
        for number, part in enumerate(np.array_split(order, trial + 2)):
            write_csv(folder / "data" / f"{number}.csv", {name: cells[part] for name, cells in rows.items()})
        dealt.append(evidence_gen.split(pile(folder, rows, {"files": "data/*.csv"}), seed=seed).path.read_bytes())
    assert dealt[0] == dealt[1] != dealt[2]


@pytest.mark.parametrize(
    "old",
    [
        b"encounter,set\n0,test\n1,test\n999,training\n",
        b"\xef\xbb\xbfSet;Note;Encounter\r\nTest;checked;000\r\ntest;;1",
        b'"encounter"\t"set"\n"0"\t"test"\n"1"\t"test"\n',
    ],
)
def test_new_flights_are_dealt_around_the_old_lines(tmp_path, old):
    project, file = pile(tmp_path, flights(1, 100)), tmp_path / "split.csv"
    file.write_bytes(old)
    assert evidence_gen.split(project, allow_absent=True).added == 98
    first = file.read_bytes()
    write_csv(tmp_path / "fleet.csv", flights(2, 200))
    dealt = evidence_gen.split(project, allow_absent=True)
    assert (first.startswith(old), file.read_bytes().startswith(first), dealt.added) == (True, True, 100)
    assert [each.rows for each in evidence_gen.assess(project).datasets.values()] == [1400, 300, 300]


def test_flights_that_share_a_disjoint_key_stay_together(tmp_path):
    def fleet(count):
        rows = flights(1, count)
        return rows | {"airframe": rows["encounter"] % 40, "pilot": rows["encounter"] % 40 // 2}

    project = pile(tmp_path, fleet(80), {"disjoint": ["airframe", "pilot"]})
    evidence_gen.split(project)
    write_csv(tmp_path / "fleet.csv", fleet(120))
    evidence_gen.split(project)
    assert len({(number % 40 // 2, name) for number, name in sets_of(tmp_path).items()}) == 20
    assert evidence_gen.assess(project).check["independence"].status == "met"


def test_a_new_flight_that_ties_two_sets_is_refused(tmp_path):
    rows = flights(1, 10)
    rows["airframe"] = np.where(rows["encounter"] == 9, rows["step"] % 2, rows["encounter"])
    (tmp_path / "split.csv").write_text(old := "encounter,set\n0,training\n1,test\n")
    with pytest.raises(evidence_gen.EvidenceError, match="ties the new group 9 to groups of two sets"):
        evidence_gen.split(pile(tmp_path, rows, {"disjoint": ["airframe"]}))
    assert (tmp_path / "split.csv").read_text() == old


@pytest.mark.parametrize("seed", range(3))
def test_each_set_gets_a_rare_scenario_and_a_rare_class(tmp_path, seed):
    rows = flights(seed, 100)
    rows |= {"icing": (rows["encounter"] < 3) * 1, "kind": np.where(rows["encounter"] > 96, "balloon", "jet")}
    scenarios = {"icing": {"when": "icing == 1", "min_draws": 1, "rationale": "It is rare."}}
    evidence_gen.split(pile(tmp_path, rows, {"label": "kind"}, scenarios=scenarios), seed=seed)
    dealt = sets_of(tmp_path)
    assert {dealt[0], dealt[1], dealt[2]} == {dealt[97], dealt[98], dealt[99]} == set(SETS)


def test_small_sets_pass_on_the_flights_of_their_source(tmp_path):
    project = pile(tmp_path, steady(400), odd=HEIGHT)
    evidence_gen.split(project)
    results = evidence_gen.assess(project)
    checks = [*(f"representativeness/{name}/h" for name in SETS), "similarity/training", "similarity/validation"]
    assert {results.check[name].status for name in checks} == {"met"}


@pytest.mark.parametrize(("count", "scale"), [(150, 1), (400, 0.8)])
def test_no_set_passes_with_too_few_flights_or_on_a_source_that_fails(tmp_path, count, scale):
    rows = steady(count)
    project = pile(tmp_path, rows | {"h": rows["h"] * scale}, odd=HEIGHT)
    evidence_gen.split(project)
    assert evidence_gen.assess(project).check["representativeness/test/h"].status != "met"


def test_a_lopsided_assignment_does_not_pass_on_its_source(tmp_path):
    rows = steady(1000)
    project, rank = pile(tmp_path, rows, odd=HEIGHT), (rows["h"][::4] * 10).astype(int)
    is_test = np.where(rank < 500, rank % 5 == 0, rank % 10 == 0)  # V = 1/3
    sets = np.select([is_test, rank % 10 == 1], ["test", "validation"], "training")
    write_csv(tmp_path / "split.csv", {"encounter": np.arange(1000), "set": sets})
    check = evidence_gen.assess(project).check
    assert "met" not in {check[name].status for name in ("representativeness/test/h", "similarity/validation")}
    assert "split again" in check["representativeness/test/h"].remedy
    assert check["representativeness/validation/h"].status == "met"


def test_each_file_may_be_a_flight(tmp_path):
    for number in range(20):
        write_csv(tmp_path / "data" / f"{number}.csv", flights(number, 1))
    project = pile(tmp_path, flights(0, 1), {"files": "data/*.csv", "group": {"per": "file"}})
    assert {line["path"] for line in read_csv(evidence_gen.split(project).path)} == {f"data/{n}.csv" for n in range(20)}
    assert [each.rows for each in evidence_gen.assess(project).datasets.values()] == [140, 30, 30]


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"split": None}, "no data set has `split`"), ({"files": "*.csv"}, "would be read as part of")],
)
def test_nothing_is_written_for_a_faulty_project(tmp_path, keys, message):
    with pytest.raises(evidence_gen.EvidenceError, match=message):
        evidence_gen.split(pile(tmp_path, flights(1, 20), keys))
    assert not (tmp_path / "split.csv").exists()


def test_init_proposes_the_split_of_a_single_source(tmp_path):
    write_csv(tmp_path / "fleet.csv", flights(1, 100))
    assert "uncomment `split`" in " ".join(run("init", "fleet.csv", cwd=tmp_path).stdout.split())
    project = tmp_path / "evidence.yaml"
    project.write_text(project.read_text().replace("# group:", "group:").replace("# split:", "split:"))
    assert evidence_gen.split(project).groups == {"training": 70, "validation": 15, "test": 15}


def test_ids_that_a_spreadsheet_respelled_are_not_dealt_again(tmp_path):
    pile(tmp_path, flights(1, 20) | {"encounter": np.repeat([f"MAR{day}" for day in range(1, 21)], 10)})
    (tmp_path / "split.csv").write_text(old := "encounter,set\n01-Mar,test\n")
    done = run("split", cwd=tmp_path)
    assert done.returncode == 2 and "lists 01-Mar, which the data lacks" in done.stderr
    assert (tmp_path / "split.csv").read_text() == old
    assert run("split", "--allow-absent", cwd=tmp_path).returncode == 0
    assert len(read_csv(tmp_path / "split.csv")) == 21


@pytest.fixture
def files(tmp_path):
    """A source of one file to a flight, once split: the project, and each file's set."""
    for number in range(20):
        write_csv(tmp_path / "data" / f"{number}.csv", flights(number, 1))
    project = pile(tmp_path, flights(0, 1), {"files": "data/*.csv", "group": {"per": "file"}})
    return project, {tmp_path / line["path"]: line["set"] for line in read_csv(evidence_gen.split(project).path)}


def test_a_file_keeps_its_set_through_a_new_name_and_new_bytes(tmp_path, files):
    project, sets = files
    sets = {file.rename(file.with_stem(f"new-{file.stem}")): name for file, name in sets.items()}
    evidence_gen.split(project, seed=1)
    for file in sets:
        file.write_bytes(file.read_bytes() + b"\n")
    evidence_gen.split(project, seed=2)
    measured = evidence_gen.assess(project).measurements.datasets
    assert {tmp_path / file.path: name for name in SETS for file in measured[name].files} == sets


def test_files_that_change_both_name_and_bytes_are_not_dealt_again(files):
    project, sets = files
    for file in sets:
        file.write_bytes(file.read_bytes() + b"\n")
        file.rename(file.with_stem(f"new-{file.stem}"))
    with pytest.raises(evidence_gen.EvidenceError, match=r"lists data/0\.csv, .* which the data lacks"):
        evidence_gen.split(project)


def test_a_test_flight_under_a_training_path_is_refused(files):
    project, sets = files
    by_set = {name: file for file, name in sets.items()}
    by_set["test"].replace(by_set["training"])
    with pytest.raises(evidence_gen.EvidenceError, match="this path into training, but its content into another"):
        evidence_gen.assess(project)


def test_a_path_in_two_sets_is_refused(tmp_path, files):
    project, sets = files
    file = next(file for file, name in sets.items() if name == "training")
    with (tmp_path / "split.csv").open("a") as lines:
        lines.write(f"SHA-256 0,data/{file.name},test\n")
    with pytest.raises(evidence_gen.EvidenceError, match=f"data/{file.name} is in two sets"):
        evidence_gen.assess(project)
