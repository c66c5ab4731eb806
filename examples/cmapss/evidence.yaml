# C-MAPSS is NASA's simulation of turbofan engines that wear until they fail: Saxena et al., PHM 2008.
# Its data is not included. Download the "Turbofan Engine Degradation Simulation" data set, and put train_FD002.txt
# in data/ beside this file, as it is or compressed. Then run:
#
#   evidence-gen split examples/cmapss      # deals the 260 engines into three sets, and writes split.csv
#   python examples/cmapss/train.py         # trains a small model, and writes its predictions into data/
#   evidence-gen build examples/cmapss
#
# NASA's test_FD002.txt is left out. Its engines stop before they fail, so their last cycle is not their life.
# The targets and limits are this example's assumptions, so a gap against them is no judgement on C-MAPSS.
document:
  title: Turbofan remaining life (simulated C-MAPSS data, against assumed targets)
  reference: CMAPSS-DQ-001
  issue: 1
  date: 2027-01-02
  applicant: Example Aerospace
  constituent: Remaining-life estimator
  model: {name: the ridge regression of train.py, file: data/model.txt}
  text:
    summary: The estimator tells from an engine's sensors how many cycles it has left before it fails.

derived:
  rul: group_max(cycle) - cycle         # each engine's last cycle is the one in which it fails
  altitude: floor(altitude + 0.5)       # the simulation adds a few feet of noise to each of six levels

odd:
  rul:
    description: Remaining useful life
    unit: cycles
    edges: [0, 25, 50, 75, 100, 125, 400]
    resolution: 1
    tier: high
    target:
      distribution: weights
      weights: [25, 25, 25, 25, 25, 80]
      source: expert
      rationale: Every engine passes once through each of its last 125 cycles. The mean life is taken as 205 cycles.
  altitude:
    description: Altitude of the operating point, which also fixes its Mach number and throttle
    unit: kft
    categories: [0, 10, 20, 25, 35, 42]
    target:
      distribution: weights
      weights: [3, 3, 3, 3, 3, 5]
      source: expert
      rationale: A quarter of the readings are taken in high cruise, and the rest equally at the other five points.

scenarios:
  worn-at-take-off:
    when: rul < 10 and altitude == 0
    min_draws: 20
    rationale: Full power at sea level leaves a worn engine the least margin.

lookups:
  model: {file: data/predictions.csv, key: [unit, cycle]}

performance:
  error:
    value: abs(model.rul - min(rul, 125))
    unit: cycles
    at_most: 30
    per_cell: 40
    rationale: An overhaul is booked 50 cycles ahead. A life beyond 125 cycles need not be told apart.

datasets:
  fleet:
    files: data/train_FD002.txt*
    origin: NASA C-MAPSS, FD002, engines run to failure (Saxena et al., PHM 2008)
    kind: simulated
    csv:
      header: [unit, cycle, altitude, mach, throttle, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11,
               s12, s13, s14, s15, s16, s17, s18, s19, s20, s21]
    group: unit                         # one engine's cycles are not independent
    id: [unit, cycle]
    split:
      shares: {training: 70%, validation: 15%, test: 15%}
