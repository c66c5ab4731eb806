"""The simulated encounters obey kinematics, and their manoeuvres avoid the intruder."""

import numpy as np
import pytest

from evidence_gen.examples.simulator import horizontal, vertical

STEP = 0.2


def fly(system):
    encounters = system.simulate(np.random.default_rng(1), 1000)
    return {name: np.broadcast_to(state, encounters.tracked.shape) for name, state in encounters.states.items()}


@pytest.fixture(scope="module")
def vcas():
    return fly(vertical)


@pytest.fixture(scope="module")
def hcas():
    return fly(horizontal)


def midpoints(values):
    return (values[:, 1:] + values[:, :-1]) / 2


def test_relative_altitude_falls_as_the_ownship_climbs(vcas):
    climbed = midpoints(vcas["hdot_own"]) / 60 * STEP
    np.testing.assert_allclose(np.diff(vcas["h"]), -climbed, atol=0.11)


def test_vertical_acceleration_stays_under_half_a_g(vcas):
    g = np.abs(np.diff(vcas["hdot_own"])) / 60 / STEP / 32.174
    assert 0.25 < g.max() < 0.5


def test_the_ownship_climbs_or_descends_about_30_s_ahead(vcas):
    changed = np.abs(vcas["hdot_own"] - vcas["hdot_own"][:, :1]) > 700
    assert changed[vcas["tau"] > 33].mean() < 0.001
    assert changed[vcas["tau"] == 20].mean() > 0.7


def test_the_vertical_manoeuvre_prevents_near_collisions(vcas):
    unmitigated = vcas["h"][:, 0] - vcas["hdot_own"][:, 0] / 60 * 40
    assert (np.abs(unmitigated) < 100).mean() > 0.2
    assert (np.abs(vcas["h"][:, -1]) < 100).mean() < 0.01


def relative_motion(hcas):
    """The intruder's position and velocity, in the frame of the ownship's nose."""
    position = hcas["rho"] * np.exp(1j * np.radians(hcas["theta"]))
    return position, hcas["v_int"] * np.exp(1j * np.radians(hcas["psi"])) - hcas["v_own"]


def test_position_follows_from_speeds_and_headings(hcas):
    position, velocity = relative_motion(hcas)
    to_intruder_frame = np.exp(-1j * np.radians(hcas["psi"]))  # The intruder flies straight, so its frame is fixed.
    error = np.diff(position * to_intruder_frame) - midpoints(velocity * to_intruder_frame) * STEP
    rounding = 0.2 + np.radians(0.02) * hcas["rho"][:, :-1]
    assert (np.abs(error) < rounding).all()


def test_tau_is_the_time_to_the_closest_point(hcas):
    position, velocity = relative_motion(hcas)
    seconds_left = -(position * velocity.conj()).real / np.abs(velocity) ** 2
    straight = hcas["tau"] < 5
    assert (np.diff(hcas["rho"]) <= 0).all()
    np.testing.assert_allclose(seconds_left[straight], hcas["tau"][straight], atol=0.05)


def test_the_ownship_turns_about_30_s_ahead_within_40_degrees_of_bank(hcas):
    rate = np.abs(np.diff(np.unwrap(np.radians(hcas["psi"])))) / STEP
    tau = hcas["tau"][:, 1:]
    assert not rate[tau > 35].any()
    assert (rate[tau == 27] > 0).mean() > 0.7
    assert 25 < np.degrees(np.arctan(865 * rate.max() / 32.174)) < 40


def test_the_turn_widens_every_close_miss(hcas):
    position, velocity = relative_motion(hcas)
    unmitigated = np.abs((position * velocity.conj()).imag / np.abs(velocity))[:, 0]
    close = unmitigated < 3000
    assert (unmitigated < 500).mean() > 0.15
    assert (hcas["rho"][close, -1] > unmitigated[close]).all()
    assert (hcas["rho"][:, -1] < 500).mean() < 0.01


def test_no_sample_lies_in_the_excluded_region(hcas):
    assert not ((np.abs(hcas["theta"]) >= 144) & (np.abs(hcas["psi"]) >= 108)).any()
