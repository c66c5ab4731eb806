"""Every SciPy family that a target may name, against its own samples."""

import warnings

import numpy as np
import pytest
from checks.cases import one, target
from scipy import stats
from support import write_project

import evidence_gen
from evidence_gen.odd.domain import Domain
from evidence_gen.project import families

USUAL_SHAPES = (1.5, 2.5, 3.5, 4.5)
SHAPES = {
    "bernoulli": (0.3,),
    "betabinom": (20, 2.3, 1.6),
    "betanbinom": (5, 9.3, 4),
    "binom": (30, 0.4),
    "boltzmann": (0.3, 19),
    "erlang": (3,),
    "genhyperbolic": (0.5, 1.5, -0.5),
    "geom": (0.2,),
    "hypergeom": (60, 25, 18),
    "irwinhall": (4,),
    "kappa4": (0.1, 0.2),
    "logser": (0.8,),
    "nbinom": (4, 0.4),
    "nchypergeom_fisher": (60, 25, 18, 0.5),
    "nchypergeom_wallenius": (60, 25, 18, 0.5),
    "nhypergeom": (30, 12, 5),
    "norminvgauss": (1.25, 0.5),
    "planck": (0.3,),
    "randint": (7, 31),
    "skewcauchy": (0.5,),
    "trapezoid": (0.2, 0.8),
    "triang": (0.3,),
    "truncweibull_min": (2.5, 0.25, 1.75),
    "wrapcauchy": (0.4,),
    "zipf": (2.2,),
    "zipfian": (0.75, 15),
}


def bin_masses(folder, parameter):
    path = write_project(folder, {"x": parameter}, {"test": {"x": [0]}})
    domain = Domain.of(evidence_gen.load_project(path))
    return domain.axes["x"].bins.total(domain.mass("x"))


def assert_fits(counts, masses):
    assert stats.chisquare(counts, masses * counts.sum()).pvalue > 1e-5, (counts / counts.sum(), masses)


@pytest.mark.parametrize("name", [name for name in families.names() if name not in families.BUILT_IN])
def test_a_familys_masses_are_the_shares_of_its_samples(tmp_path, name):
    family, discrete = getattr(stats, name), families.is_discrete(name)
    arguments = dict(zip(families.shapes(name), SHAPES.get(name, USUAL_SHAPES), strict=False))
    size = 20_000 if discrete or has_direct_sampler(family) else 300
    with warnings.catch_warnings(action="ignore"):
        standard = family.rvs(**arguments, size=size, random_state=np.random.default_rng(0))
    # Moved here, since SciPy wraps a periodic family's samples to 2π whatever the scale.
    arguments |= {"loc": 3} if discrete else {"loc": 3, "scale": 2}
    values = 3 + standard * arguments.get("scale", 1)
    edges = np.unique(np.quantile(values, np.linspace(0.01, 0.97, 9), method="nearest")).astype(float)
    if discrete:
        edges = np.append(edges, edges[-1] + 0.5)
    parameter = {"edges": edges.tolist(), "target": target(name, **arguments)} | ({"resolution": 1} if discrete else {})
    assert_fits(np.histogram(values, edges)[0], bin_masses(tmp_path, parameter))


def has_direct_sampler(family):
    return type(family)._rvs is not stats.rv_continuous._rvs or type(family)._ppf is not stats.rv_continuous._ppf


@pytest.mark.parametrize(("name", "shapes"), [("yulesimon", {"alpha": 2}), ("logser", {"p": 0.9}), ("zipf", {"a": 2})])
def test_a_wide_range_of_whole_numbers_sums_each_ones_probability(tmp_path, name, shapes):
    parameter = {"edges": [1, 2, 30, 50_000], "resolution": 1, "target": target(name, **shapes)}
    each = getattr(stats, name).pmf(np.arange(1, 50_001), **shapes)
    assert bin_masses(tmp_path, parameter) == pytest.approx(np.add.reduceat(each, [0, 1, 29]) / each.sum())


@pytest.mark.parametrize("name", ["genhyperbolic", "norminvgauss", "skewnorm"])
def test_an_integrated_density_equals_scipys_cdf(tmp_path, name):
    arguments = dict(zip(families.shapes(name), SHAPES.get(name, USUAL_SHAPES), strict=False))
    masses = np.diff(getattr(stats, name).cdf(np.linspace(-3, 5, 9), **arguments))
    parameter = {"range": [-3, 5], "bins": 8, "target": target(name, **arguments)}
    assert bin_masses(tmp_path, parameter) == pytest.approx(masses / masses.sum(), rel=1e-5)


PERIODIC = pytest.mark.parametrize(("name", "shape"), [("vonmises", {"kappa": 2}), ("wrapcauchy", {"c": 0.5})])


@PERIODIC
@pytest.mark.parametrize(
    ("parameter", "arguments", "radian"),
    [
        ({"range": [0, 360], "circular": True}, {"loc": 100}, 180 / np.pi),
        ({"range": [-180, 180], "circular": True}, {"scale": 57.3}, 180 / np.pi),
        ({"range": [-90, 90], "unit": "deg"}, {"loc": 10, "scale": 57.29578}, 180 / np.pi),
        ({"range": [-3.14, 3.14], "unit": "rad"}, {"loc": 1}, 1),
    ],
)
def test_a_periodic_family_follows_its_samples(tmp_path, name, shape, parameter, arguments, radian):
    angles = getattr(stats, name).rvs(**shape, size=20_000, random_state=np.random.default_rng(0))
    low, high = parameter["range"]
    values = low + (arguments.get("loc", 0) + angles * radian - low) % (2 * np.pi * radian)
    masses = bin_masses(tmp_path, parameter | {"bins": 12, "target": target(name, **shape, **arguments)})
    assert_fits(np.histogram(values, 12, (low, high))[0], masses)


@PERIODIC
@pytest.mark.parametrize(
    ("parameter", "arguments", "cause"),
    [
        ({"range": [0, 360]}, {}, "57.3 times over the range"),
        ({"range": [0, 360], "circular": True}, {"scale": 1}, "57.3 times over the range"),
        ({"range": [-3, 3], "unit": "deg"}, {}, "is in radians"),
        ({"range": [-3, 3]}, {"scale": -1}, "does not accept"),
    ],
)
def test_a_period_that_does_not_suit_the_range_is_refused(tmp_path, name, shape, parameter, arguments, cause):
    with pytest.raises(evidence_gen.EvidenceError, match=cause):
        one(tmp_path, parameter | {"target": target(name, **shape, **arguments)}, [0])


@pytest.mark.parametrize("name", families.REFUSED)
def test_a_family_that_cannot_serve_is_refused_by_name(tmp_path, name):
    with pytest.raises(evidence_gen.EvidenceError, match=f"'{name}'\\) takes"):
        one(tmp_path, {"range": [0, 9], "target": target(name)}, [0])


def test_a_sum_over_too_many_values_is_refused(tmp_path):
    with pytest.raises(evidence_gen.EvidenceError, match="at most 1,000,000"):
        one(tmp_path, {"range": [1, 10**8], "resolution": 1, "target": target("zipf", a=2)}, [1])
