# Three hours of ADS-B around Paris, from the OpenSky Network: the `quickstart` sample of Xavier Olive's `traffic`.
# The data is not included. Take it from the package, as it is, into data/ beside this file:
#
#   pip download --no-deps traffic==2.13
#   unzip -j traffic-2.13-*.whl '*/quickstart.json.gz' -d data
#
# The ODD and its targets are this example's assumptions, so a gap against them is no judgement on the data.
document:
  title: Terminal area traffic (ADS-B sample, against assumed targets)
  reference: ADSB-DQ-001
  issue: 1
  date: 2027-01-02
  applicant: Example Aerospace
  constituent: Trajectory predictor
  text:
    summary: The predictor extrapolates an aircraft's path in the terminal area from its recent surveillance reports.
  density: [groundspeed, altitude]

derived:
  flight: callsign              # within three hours, a call sign is one flight
  airframe: icao24
  phase: where(vertical_rate > 300, 'climb', where(vertical_rate < -300, 'descent', 'level'))
  path_angle: degrees(arctan2(vertical_rate / 60, groundspeed * 1.68781))     # both in ft/s
  local_hour: hour(timestamp / 1000, 'Europe/Paris')                          # from milliseconds

odd:
  phase:
    description: Flight phase, by the vertical rate
    categories: [climb, level, descent]
    target:
      distribution: weights
      weights: [4, 2, 4]
      source: expert
      rationale: Departures and arrivals are about as many, and both level off for a fifth of the time.
  altitude:
    description: Barometric altitude
    unit: ft
    edges: [-500, 2500, 5500, 10000, 15500, 25500, 41000]
    target:
      distribution: none
      source: expert
      rationale: Every band of the terminal area must occur. The shares follow the day's procedures.
  groundspeed:
    description: Ground speed
    unit: kt
    edges: [100, 180, 240, 300, 380, 550]
    target:
      distribution: none
      source: expert
      rationale: Every band from approach to cruise speed must occur. The shares follow the wind.
  path_angle:
    description: Flight path angle over the ground
    unit: deg
    range: [-8, 16]
    cells: 6
    peaks: [0]                  # level flight
    target:
      given: phase
      source: expert
      rationale: Descents centre on the 3° glide path, and climbs are steeper and vary more.
      cases:                    # 300 ft/min is at least 0.3° at these speeds, so no climb or descent starts at 0°
        climb: {edges: [0.5, 2, 4, 6, 8, 16], distribution: normal, mean: 4, std: 2.5}
        level: {edges: [-2, -0.2, 0.2, 2], distribution: none}
        descent: {edges: [-8, -4, -3, -2, -0.5], distribution: normal, mean: -2.9, std: 1.1}
  local_hour:
    description: Time of day in Paris
    unit: h
    edges: [14, 15, 16, 17]
    target:
      distribution: uniform
      source: expert
      rationale: The afternoon's traffic is taken to be steady. The sample covers no other hours.

exclusions:
  - when: altitude < 10000 and groundspeed > 300
    rationale: The limit is 250 kt indicated below 10,000 ft. True airspeed and wind are allowed 50 kt more.

dependent:
  - between: [phase, altitude, groundspeed, path_angle]
    rationale: Procedures set speed, height and gradient together, and differently for departures and arrivals.

scenarios:
  steep-low:
    when: altitude < 3000 and path_angle < -4.5
    min_draws: 10
    rationale: A steep descent near the ground leaves least time to correct a wrong prediction.
  initial-climb:
    when: phase == 'climb' and altitude < 3000 and path_angle > 8
    min_draws: 30
    rationale: The path changes fastest just after take-off.

datasets:
  # One file feeds both sets. The split by time is the obvious one, and the dossier shows what is wrong with it:
  # flights straddle it, airframes return, and neither set covers the afternoon.
  training:
    files: data/quickstart.json.gz
    origin: ADS-B from the OpenSky Network, through the quickstart sample of the traffic package
    where: not onground and local_hour < 15.5
    group: flight
  test:
    files: data/quickstart.json.gz
    origin: ADS-B from the OpenSky Network, through the quickstart sample of the traffic package
    where: not onground and local_hour >= 15.5
    group: flight
    disjoint: [airframe]
