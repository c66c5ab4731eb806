"""Target masses against closed forms and SciPy, and targets from reference data."""

from itertools import pairwise

import numpy as np
import pytest
from checks.cases import assess, even, one, repeated, target
from scipy import integrate, stats
from support import uniform, write_csv

pytestmark = pytest.mark.filterwarnings("error")


def shares(masses):
    return pytest.approx(np.array(masses) / np.sum(masses), rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("declared", "frozen", "low", "high"),
    [
        (target("normal", mean=3, std=2), stats.norm(3, 2), -1, 4),
        (target("Normal", mean=0, std=1), stats.norm(), -30, 30),
        (target("normal", mean=0, std=1), stats.norm(), 20, 22),
        (target("weibull_min", c=2, scale=8), stats.weibull_min(2, scale=8), 0, 100),
        (target("lognorm", parameters={"s": 0.5, "scale": 3}), stats.lognorm(0.5, scale=3), 0.01, 2),
        (target("beta", a=2, b=5, loc=1, scale=4), stats.beta(2, 5, 1, 4), 1, 5),
        (target("expon"), stats.expon(), 0, 500),
    ],
)
def test_masses_equal_the_integral_of_the_density_far_into_the_tails(tmp_path, declared, frozen, low, high):
    edges = np.linspace(low, high, 11)
    masses = [integrate.quad(frozen.pdf, a, b, epsabs=0)[0] for a, b in pairwise(edges)]
    assert one(tmp_path, {"range": [low, high], "bins": 10, "target": declared}, [low]).target == shares(masses)


def test_a_grid_point_carries_half_a_step_either_side_the_ends_too(tmp_path):
    parameter = {"range": [0, 4], "resolution": 1, "bins": 2, "target": target("normal", mean=1, std=2)}
    assert one(tmp_path, parameter, [0]).target == shares(np.diff(stats.norm.cdf([-0.5, 1.5, 4.5], 1, 2)))


def test_a_discrete_family_gives_its_own_masses(tmp_path):
    parameter = {"range": [0, 40], "resolution": 1, "target": target("poisson", mu=3)}
    assert one(tmp_path, parameter, [0]).target == shares(stats.poisson.pmf(range(41), 3))


@pytest.mark.parametrize("grid", [{}, {"resolution": 10}])
def test_mass_wraps_round_a_circle(tmp_path, grid):
    circle = {"range": [0, 360], "bins": 12, "circular": True, **grid}
    edges = np.arange(0, 361, 30) - (5 if grid else 0)
    wrapped = sum(np.diff(stats.norm.cdf(edges + 360 * turn, 350, 100)) for turn in range(-5, 6))
    assert one(tmp_path, circle | {"target": target("normal", mean=350, std=100)}, [0]).target == shares(wrapped)
    mises = [integrate.quad(lambda x: np.exp(2 * np.cos(np.radians(x - 350))), a, a + 30)[0] for a in edges[:-1]]
    assert one(tmp_path, circle | {"target": target("vonmises", kappa=2, loc=350)}, [0]).target == shares(mises)


RESHAPED = {"range": [0, 1], "bins": 10, "target": target("uniform", reshape=True)}
EDGES = np.linspace(0, 1, 11)


@pytest.mark.parametrize(
    ("others", "exclusions", "masses", "tolerance"),
    [
        ({"y": uniform(0, 1)}, [{"where": {"x": [0.55, 1], "y": [0.5, 1]}}], [4] * 5 + [3] + [2] * 4, 1e-9),
        (
            {"y": {"range": [-9, 9], "target": target("normal", mean=0, std=1)}},
            [{"where": {"x": [0, 0.2], "y": [1, 9]}}],
            [stats.norm.cdf(1)] * 2 + [1] * 8,
            1e-7,
        ),
        (
            {"y": {"categories": ["a", "b", "c"], "target": target("weights", weights=[7, 2, 1])}},
            [{"where": {"x": [0, 0.5], "y": ["b", "c"]}}, {"where": {"x": [0.3, 0.6], "y": "c"}}],
            [7] * 5 + [9] + [10] * 4,
            1e-9,
        ),
        ({"y": uniform(0, 360, circular=True)}, [{"where": {"x": [0, 0.5], "y": [315, 45]}}], [3] * 5 + [4] * 5, 1e-9),
        ({"y": uniform(0, 4, resolution=1)}, [{"where": {"x": [0, 0.5], "y": [1, 2]}}], [3] * 5 + [5] * 5, 1e-9),
        (  # y is tied to z, which thins y's lower half
            {"y": uniform(0, 1), "z": uniform(0, 1)},
            [{"where": {"x": [0, 0.5], "y": [0.5, 1]}}, {"where": {"y": [0, 0.5], "z": [0, 0.5]}}],
            [1] * 5 + [3] * 5,
            1e-9,
        ),
        ({"y": uniform(0, 1)}, [{"linear": {"x": 1, "y": 1}, "at_least": 1}], -np.diff((1 - EDGES) ** 2), 1e-4),
        (
            {"y": uniform(0, 1), "z": uniform(0, 1)},
            [{"linear": {"x": -1, "y": -1, "z": -1}, "at_most": -1}],
            -np.diff((1 - EDGES) ** 3),
            1e-3,
        ),
    ],
)
def test_a_reshaped_target_equals_the_analytic_marginal(tmp_path, others, exclusions, masses, tolerance):
    odd = {"x": RESHAPED, **others}
    results = assess(tmp_path, odd, {"test": {name: [] for name in odd}}, exclusions=exclusions)
    expected = np.array(masses) / np.sum(masses)
    assert results.datasets["test"].parameters["x"].target == pytest.approx(expected, abs=tolerance)


def test_a_failure_beside_an_exclusion_points_to_reshape(tmp_path):
    x, y = (np.indices((100, 100)).reshape(2, -1) + 0.5) / 100
    odd = {"x": RESHAPED, "y": uniform(0, 1, bins=10)}
    results = assess(tmp_path, odd, {"test": {"x": x, "y": y}}, exclusions=[{"where": {"x": [0.5, 1], "y": [0.5, 1]}}])
    reshaped, plain = results.datasets["test"].parameters.values()
    assert (reshaped.status, reshaped.cramers_v) == ("met", pytest.approx(0, abs=1e-9))
    assert (plain.status, plain.cramers_v) == ("not-met", pytest.approx(1 / 3))
    assert "`reshape: true`" in plain.advice[0]


def against(folder, reference, data, keys=None, **more):
    write_csv(folder / "reference.csv", reference)
    odd = {"x": {"range": [0, 10], "bins": 10, "target": target("empirical", files="reference.csv", **keys or {})}}
    results = assess(folder, odd | more, {"test": data}, {"test": keys or {}})
    return results, results.datasets["test"].parameters["x"]


def test_an_empirical_target_is_the_references_histogram_and_counts_as_a_sample(tmp_path):
    reference = np.arange(300, 1300, 100)
    counts = reference * 2 + [20, -20] * 5
    results, result = against(
        tmp_path,
        *({"x": repeated(each) + np.random.default_rng(each[0]).random(each.sum())} for each in (reference, counts)),
    )
    assert (result.status, result.target) == ("met", shares(reference))
    chi2 = stats.chisquare(counts, 2 * reference).statistic
    assert (result.chi2, result.p_value) == pytest.approx((chi2, stats.chi2.sf(chi2 * 750 / (1500 + 750), 9)))
    assert [(file.path, file.rows) for file in results.measurements.references["x"].files] == [("reference.csv", 7500)]


def test_reference_rows_outside_the_odd_set_no_target(tmp_path):
    reference = {"x": [*even(1000) * 10, *[0.5] * 500], "y": [0.5] * 1000 + [7] * 500}
    _, result = against(tmp_path, reference, {"x": even(999) * 10, "y": even(999, 1)}, y=uniform(0, 1))
    assert result.target == shares([1] * 10)


@pytest.mark.requirement(id="PE-03")
@pytest.mark.parametrize(
    ("reference", "keys", "told"),
    [
        ({"x": even(2000) * 10}, None, "2,000 distinct rows of values in common"),
        ({"x": even(999) * 10, "n": range(1999, 2998)}, {"id": "n"}, "Shared between test and the reference: 1 row."),
        ({"x": even(999) * 9}, None, "leaves 1 of 10 bins empty"),
        ({"x": even(99) * 10}, None, "The reference data weighs as 99 draws; the minimum is 100"),
    ],
)
def test_a_reference_that_overlaps_or_is_too_small_settles_nothing(tmp_path, reference, keys, told):
    _, result = against(tmp_path, reference, {"x": even(2000) * 10, "n": range(2000)}, keys)
    assert result.status == "inconclusive"
    assert told in result.finding
