# The ranges are those of the paper's Table 3. The data is simulated by this example and is not the paper's.
# `evidence-gen demo` writes this file with its data. Change something, then run `evidence-gen build` beside it.
document:
  title: HCAS data representativeness (simulated example data, not the paper's)
  reference: HCAS-DQ-001
  issue: 1
  date: 2027-01-02
  applicant: Example Aerospace
  constituent: Horizontal collision avoidance (HCAS) neural network
  text:
    summary: The network advises the crew to turn when another aircraft comes too close horizontally.
  assurance_level: DAL C (assumed for this example)
  statement: >-
    This dossier is an example and declares no compliance. Its data was simulated by evidence-gen's HCAS example,
    and its targets are assumptions.
  revisions:
    - {issue: 1, date: 2027-01-02, description: First issue.}
  density: [theta, rho]

odd:
  rho:
    description: Range to the intruder
    unit: ft
    range: [0, 56000]
    bins: 100                   # the paper's. Typed bins are judged as they are, not in ten bands
    tier: high
    target:
      distribution: uniform
      source: physical
      rationale: At a steady closing speed and a fixed logging rate, an encounter spends equally long at each range.
      reference: Family from the paper's Table 7
  theta:
    description: Bearing of the intruder
    unit: deg
    range: [-180, 180]
    bins: 100
    circular: true
    target:
      distribution: uniform
      source: expert
      rationale: No route structure is assumed, so no side of the ownship is favoured.
      reference: Family from the paper's Table 7
  psi:
    description: Relative heading of the intruder
    unit: deg
    range: [-180, 180]
    bins: 100
    circular: true
    target:
      distribution: uniform
      source: expert
      rationale: Crossing, head-on and in-trail traffic all need the right advisory, so all headings weigh the same.
      reference: Family from the paper's Table 7
  v_own:
    description: Ownship speed
    unit: ft/s
    value: 865
  v_int:
    description: Intruder speed
    unit: ft/s
    range: [845, 868]
    bins: 20                    # a narrow range, and one value per encounter
    tier: low
    target:
      distribution: uniform
      source: expert
      rationale: The band is under 3% of the cruise speed, too narrow for any speed in it to be the likeliest.
      reference: Family and bins from the paper's Table 7
  tau:
    description: Time to the closest point of approach
    unit: s
    range: [0, 55]
    resolution: 0.2             # logged at 5 Hz
    bins: 92                    # three of the 276 logged values in each
    tier: high
    target:
      distribution: uniform
      source: physical
      rationale: >-
        The time left runs down by one second per second and is logged at a fixed rate, so an encounter visits each
        value equally often.
      reference: Family from the paper's Table 5

exclusions:
  - where: {theta: [144, 216], psi: [108, 252]}     # both run on through 180°
    rationale: >-
      An intruder that is astern and flies the other way is drawing off. The closest point of approach has passed,
      so no time to it is left.

dependent:
  - between: [rho, theta, psi, tau]
    rationale: >-
      Only converging traffic has a time to the closest point. Its bearing and heading must then fit each other, they
      set the closing speed, and range over closing speed is about that time.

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
