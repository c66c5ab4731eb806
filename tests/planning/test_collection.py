"""The request for whole flights: what it says, and whether simulated flights that follow it close the gap."""

import numpy as np
from support import run, uniform, write_csv, write_project

import evidence_gen

ODD = {"h": uniform(0, 100, bins=10, unit="ft")}
LENGTH = 50


def flights_at(levels, name, random):
    """Simulated flights, each of which stays within one bin."""
    flight = np.repeat(np.arange(len(levels)), LENGTH)
    h = (np.asarray(levels)[flight] + random.random(len(flight))) * 10
    return {"h": h.round(4), "flight": [f"{name}-{number}" for number in flight]}


def project_without_the_top(folder, random):
    data = {"test": flights_at(random.integers(0, 7, 400), "old", random)}
    return write_project(folder, ODD, data, {"test": {"group": "flight", "files": ["t*.csv"]}})


def test_flights_that_follow_the_request_close_the_gap(tmp_path):
    statuses = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        project = project_without_the_top(tmp_path / str(seed), random)
        result = evidence_gen.assess(project, cache=False).datasets["test"]
        request, levels = result.plan.collection, []
        assert (request.noun, request.rows_per_group, request.regions[0].where) == ("flight", LENGTH, "h 70 to 100 ft")
        assert 400 * 3 / 7 * 0.7 < request.groups < 1000
        flown = np.array(result.parameters["h"].counts) / LENGTH
        for _ in range(request.groups):
            levels.append(flown.argmin())
            flown[levels[-1]] += 1
        write_csv(project.with_name("to-order.csv"), flights_at(random.permutation(levels), "new", random))
        statuses.append(evidence_gen.assess(project, cache=False).datasets["test"].loop)
    assert statuses.count("sufficient") >= 4


def test_the_request_allows_for_aimed_flights_being_unlike_the_others(tmp_path):
    """The flights at hand each sweep all heights but the top, so they hardly scatter."""
    statuses = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        old = {"h": random.uniform(0, 90, 6000), "flight": np.arange(6000) // 20}
        keys = {"test": {"group": "flight", "files": ["t*.csv"]}}
        project = write_project(tmp_path / str(seed), ODD, {"test": old}, keys)
        request = evidence_gen.assess(project, cache=False).datasets["test"].plan.collection
        assert request.groups < 300
        rows, on_top = request.groups * 20, request.regions[0].rows
        h = random.permutation(np.append(random.uniform(90, 100, on_top), random.uniform(0, 90, max(rows - on_top, 0))))
        new = {"h": h, "flight": 1000 * (seed + 1) + np.arange(len(h)) // 20}
        write_csv(project.with_name("to-order.csv"), new)
        statuses.append(evidence_gen.assess(project, cache=False).datasets["test"].loop)
    assert statuses.count("sufficient") >= 8


def test_the_terminal_and_the_dossier_ask_for_flights(tmp_path):
    project = project_without_the_top(tmp_path, np.random.default_rng(0))
    request = evidence_gen.plan(project, "test", tmp_path / "plan.csv").collection
    printed = run("plan", project, "--out", tmp_path / "plan.csv").stdout
    evidence_gen.build(project, tmp_path / "dossier", formats=["html"])
    page = next((tmp_path / "dossier").glob("*.html")).read_text(encoding="utf-8")
    assert printed.startswith(f"Collect about {request.groups} more flights of 50 rows each")
    assert f"h 70 to 100 ft: at least {request.regions[0].groups} flights" in printed
    assert f"Add about {request.groups} flights to test" in page
    assert f"In all, about {request.groups} more flights" in page


def test_independent_rows_get_no_such_request(tmp_path):
    project = write_project(tmp_path, ODD, {"test": {"h": [1, 2, 3]}})
    assert evidence_gen.assess(project).datasets["test"].plan.collection is None
