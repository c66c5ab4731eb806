# The ranges are those of the paper's Table 4. The data is simulated by this example and is not the paper's.
# `evidence-gen demo` writes this file with its data. Change something, then run `evidence-gen build` beside it.
document:
  title: VCAS data representativeness (simulated example data, not the paper's)
  reference: VCAS-DQ-001
  issue: 1
  date: 2027-01-02
  applicant: Example Aerospace
  constituent: Vertical collision avoidance (VCAS) neural network
  text:
    summary: The network advises the crew to climb or descend when another aircraft comes too close vertically.
  assurance_level: DAL C (assumed for this example)
  statement: >-
    This dossier is an example and declares no compliance. Its data was simulated by evidence-gen's VCAS example,
    and its targets are assumptions.
  revisions:
    - {issue: 1, date: 2027-01-02, description: First issue.}
  density: [tau, hdot_own]

odd:
  h:
    description: Relative altitude
    unit: ft
    range: [-2800, 2800]
    bins: 100                   # the paper's. Typed bins are judged as they are, not in ten bands
    tier: high
    target:
      distribution: normal
      mean: 0
      std: 933
      source: expert
      rationale: >-
        Conflicts cluster around co-altitude, with the intruder as often above as below. The range is taken to span
        three standard deviations each way.
      reference: Family from the paper's Table 6; spread assumed for this example
  hdot_own:
    description: Ownship vertical rate
    unit: ft/min
    range: [-3200, 3200]
    bins: 100
    tier: high
    target:
      distribution: normal
      mean: 0
      std: 1067
      source: expert
      rationale: >-
        An aircraft spends most of its time level or in a gentle climb or descent, and the steeper a rate, the rarer
        it is. The range is taken to span three standard deviations each way.
      reference: Family from the paper's Table 5; spread assumed for this example
  hdot_int:
    description: Intruder vertical rate
    unit: ft/min
    value: 0                    # only the ownship manoeuvres
  tau:
    description: Time to the closest point of approach
    unit: s
    range: [0, 40]
    resolution: 0.2             # logged at 5 Hz
    bins: 67                    # three of the 201 logged values in each
    tier: high
    target:
      distribution: uniform
      source: physical
      rationale: >-
        The time left runs down by one second per second and is logged at a fixed rate, so an encounter visits each
        value equally often.
      reference: Family from the paper's Table 6

dependent:
  - between: [h, hdot_own, tau]
    rationale: >-
      The ownship's vertical rate is what changes the relative altitude, and it follows an advisory given about 30 s
      before the closest point. So large rates and separations come late, and in matching directions.

datasets:
  training:
    role: training
    files: [data/training*.csv]
    origin: Encounters simulated by this example, not the paper's data; split by encounter
    group: encounter
    id: [encounter, step]
  validation:
    role: validation
    files: [data/validation*.csv]
    origin: Encounters simulated by this example, not the paper's data; split by encounter
    group: encounter
    id: [encounter, step]
  test:
    role: test
    files: [data/test*.csv]
    origin: Encounters simulated by this example, not the paper's data; split by encounter
    group: encounter
    id: [encounter, step]
