"""Results computed elsewhere: bin counts, and reported measures."""

import numpy as np
import pytest
from checks.cases import assess, one, repeated, target, weighted
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import uniform

from evidence_gen.errors import DataError

pytestmark = pytest.mark.filterwarnings("error")
TEN = uniform(0, 10, bins=10)
COUNTS = [95, 104, 99, 110, 92, 100, 97, 103, 101, 99]
BINS = ["parameter,lower,upper,count", *(f"x,{at},{at + 1},{rows}" for at, rows in enumerate(COUNTS))]
HEADER = "parameter,bins,rows,range_utilisation,bin_coverage,kl,cramers_v,v_form"


def imported(folder, kind, lines, odd=None, **top):
    (folder / "import.csv").write_text("\n".join(lines), encoding="utf-8")
    return assess(folder, odd or {"x": TEN}, datasets={"test": {kind: "import.csv"}}, **top)


def reported(folder, cells, parameter=TEN, header=HEADER, **top):
    return (
        imported(folder, "reported", [header, f"x,{cells}"], {"x": parameter}, **top).datasets["test"].parameters["x"]
    )


@pytest.mark.requirement(id="PE-04")
def test_counts_give_the_measures_of_their_rows_and_nothing_else(tmp_path):
    results = imported(tmp_path, "counts", [BINS[0], *BINS[:0:-1]], {"x": TEN, "y": TEN})
    result, from_rows = results.datasets["test"].parameters["x"], one(tmp_path, TEN, repeated(COUNTS, spread=True))
    for name in ("status", "finding", "counts", "kl", "cramers_v", "p_value", "wasserstein"):
        assert getattr(result, name) == getattr(from_rows, name)
    assert (result.missing, result.below, result.range_utilisation, results.datasets["test"].outside) == (None,) * 4
    unshown = ["outside/test", "missing/test/x", "missing/test/y", "representativeness/test/y"]
    assert [(gap.id, gap.status) for gap in results.gaps] == [
        (id, "inconclusive") for id in [*unshown, "dependence/test", "completeness/test"]
    ]


def test_counts_of_categories_and_constants_with_decimal_commas(tmp_path):
    lines = ["parameter;category;lower;upper;count", "Sky;RAIN;;;200", "sky;clear;;;800", "c;;0,5;0,5;1000"]
    odd = {"sky": {"categories": ["clear", "rain"], "target": target("weights", weights=[4, 1])}, "c": {"value": 0.5}}
    parameters = imported(tmp_path, "counts", lines, odd).datasets["test"].parameters
    assert [(each.status, each.counts) for each in parameters.values()] == [("met", [800, 200]), ("met", [1000])]


def test_imported_counts_pass_only_if_their_rows_are_stated_to_be_independent(tmp_path):
    (tmp_path / "counts.csv").write_text("\n".join(BINS))
    results = assess(tmp_path, {"x": TEN}, datasets={"test": {"counts": "counts.csv", "independent": None}})
    for name in ("sampling/test", "representativeness/test/x"):
        assert (results.check[name].status, "`independent: REASON`" in results.check[name].remedy) == (
            "inconclusive",
            True,
        )


def test_an_import_is_never_shown_to_be_apart_from_other_data(tmp_path):
    (tmp_path / "counts.csv").write_text("\n".join(BINS))
    odd = {"x": TEN | {"target": target("empirical", files="training.csv")}}
    results = assess(tmp_path, odd, {"training": {"x": repeated(COUNTS)}}, {"test": {"counts": "counts.csv"}})
    assert (results.independence.status, results.independence.shared_rows) == ("inconclusive", None)
    assert results.check["representativeness/test/x"].status == "inconclusive"


@pytest.mark.parametrize(
    ("kind", "lines", "cause"),
    [
        ("counts", BINS[:-1], "lacks 1 of the 10 bins of 'x', the first being 9 to 10"),
        ("counts", [*BINS, BINS[1]], "row 11 of the table: this bin of 'x' is given twice"),
        ("counts", [BINS[0], "x,0,2,5"], "0 to 2 is not a bin of 'x'"),
        ("counts", [BINS[0], "x,10,11,5"], "10 to 11 is not a bin of 'x'"),
        ("counts", [BINS[0], "z,0,1,5"], "'z' is not a parameter"),
        *(("counts", [BINS[0], f"x,0,1,{bad}"], "not a whole number") for bad in ("-1", "0.5", "1.000", "", "1e99")),
        ("reported", [HEADER, "x,10,1000,1,100,0.001,0.05,eq5"], "bin_coverage is above 1"),
        ("reported", [HEADER, "x,10,1000,1,1,0.001,0.05,cohen"], "v_form 'cohen' is not known"),
        ("reported", [HEADER, *["x,10,1000,1,1,0.001,0.05,eq5"] * 2], "'x' is given twice"),
        *(
            ("reported", [HEADER, f"x,10,1000,1,1,{bad},0.05,eq5"], "not a number from 0 up")
            for bad in ("-0.1", "nan", "", "0e99999999999999999999")
        ),
    ],
)
def test_a_table_that_does_not_fit_the_odd_is_refused(tmp_path, kind, lines, cause):
    with pytest.raises(DataError, match=cause) as raised:
        imported(tmp_path, kind, lines)
    assert raised.value.problems[0].file == "import.csv"


@pytest.mark.requirement(id="PE-04")
@pytest.mark.parametrize(
    ("cells", "status", "told"),
    [
        ("10,5000,99%,100%,0.0013,0.0500,eq5", "met", "Reported, not recomputed. In the data set, x follows"),
        ("10,5000,,1.0,0.0013,0.0167,per-dof", "met", "V = 0.0501"),
        ("10,5000,,1,0,0,eq5", "met", "V = 0.0000"),
        ("10,1000,,1,0.0300,0.0800,per-dof", "inconclusive", "V = 0.2400, and the true V may"),
        ("10,50000,,1,0.0300,0.0800,per-dof", "not-met", "V = 0.2400, which is above"),
        ("10,5000,,90%,1.0000,0.3400,eq5", "not-met", "bin coverage is 90%"),
        ("10,50,,1,0.0013,0.0500,eq5", "inconclusive", "that each bin holds 5 rows"),
        (
            "10,,,1,0.0013,0.0500,eq5",
            "inconclusive",
            "not show the number of rows. Taken at face value, the verdict is 'met'.",
        ),
        ("10,5000,,1,0.0013,0.0500,", "inconclusive", "which form of V"),
        ("10,5000,,1,0.01,0.0,per-dof", "met", "V = 0.0000"),  # at most 0.05 × 3
        ("10,5000,,1,0.01,0,per-dof", "inconclusive", "enough digits to tell V from its limit"),
        ("20,5000,,1,0.0013,0.0500,eq5", "inconclusive", "computed on 20 bins, but the ODD has 10"),
        ("10,5000,,95.0%,1.0000,0.3400,eq5", "inconclusive", "is not a whole number of the 10 bins"),
        ("10,5000,,80%,1.0000,0.4900,eq5", "inconclusive", "with 2 empty bins, V is at least 0.5, not 0.49"),
        ("10,5000,,1,0.0040,0.0500,eq5", "inconclusive", "KL is at most 0.00298, not 0.004"),
        ("10,5000,50%,1,0.0013,0.0500,eq5", "inconclusive", "spans at least 80% of the range, not 50%"),
        ("10,9,,1,0.0013,0.0500,eq5", "inconclusive", "9 rows cannot fill 10 bins"),
    ],
)
def test_a_reported_row_is_judged_as_far_as_it_allows(tmp_path, cells, status, told):
    result = reported(tmp_path, cells)
    assert result.status == status
    assert told in result.finding


def test_what_else_a_reported_pass_would_rest_on(tmp_path):
    rounded = reported(tmp_path, "1000,900000,,100%,0.0200,0.1000,eq5", uniform(0, 1, bins=1000))
    assert "rule out an empty bin" in rounded.finding
    gated = reported(tmp_path, "10,1000,,1,0.0100,0.1400,eq5", criteria={"min_per_bin": 70})
    assert "that each bin holds 70 rows" in gated.finding
    header = HEADER.replace("bin_coverage", "bin_coverage (%)")
    percent = reported(tmp_path, "10,5000,,1.00,0.0013,0.0500,eq5", header=header)
    assert (percent.bin_coverage, {rounded.status, gated.status, percent.status}) == (0.01, {"inconclusive"})


@given(
    st.lists(st.tuples(st.integers(1, 30), st.sampled_from([0, 3, 97, 99, 100, 100, 104])), min_size=2, max_size=12),
    st.integers(1, 6),
)
def test_no_true_histogram_is_called_impossible(tmp_path_factory, bins, digits):
    weights, counts = np.array([(weight, weight * fill) for weight, fill in [*bins, (1, 100)]]).T
    kl = stats.entropy(weights, np.where(counts, counts / counts.sum(), 1e-6))
    v = np.sqrt(stats.chisquare(counts, weights / weights.sum() * counts.sum()).statistic / counts.sum())
    cells = f"{len(counts)},{counts.sum()},,{np.mean(counts > 0):.{digits}%},{kl:.{digits}f},{v:.{digits}f},eq5"
    assert reported(tmp_path_factory.mktemp("case"), cells, weighted(weights.tolist())).impossible == []
