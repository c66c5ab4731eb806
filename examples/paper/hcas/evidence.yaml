# The ranges of the paper's Table 3, and the results of its Table 7. ../README.md has the credit and the findings.
document:
  title: HCAS results as reported in the paper's Table 7
  constituent: Horizontal collision avoidance (HCAS) neural network

odd:
  rho:
    description: Range to the intruder
    unit: ft
    range: [0, 56000]
    bins: 100                   # the paper's. Typed bins are judged as they are, not in ten bands
    target: &uniform
      distribution: uniform
      source: expert
      rationale: As the paper assumes.
      reference: The paper's Table 7
  theta:
    description: Bearing of the intruder
    unit: deg
    range: [-180, 180]
    bins: 100
    circular: true
    target: *uniform
  psi:
    description: Relative heading of the intruder
    unit: deg
    range: [-180, 180]
    bins: 100
    circular: true
    target: *uniform
  v_own:
    description: Ownship speed
    unit: ft/s
    value: 865
  v_int:
    description: Intruder speed
    unit: ft/s
    range: [845, 868]
    bins: 20
    target: *uniform
  tau:
    description: Time to the closest point of approach
    unit: s
    range: [0, 55]
    bins: 100
    target: *uniform

datasets:
  paper:
    reported: reported.csv
    origin: Table 7 of Stefani et al., Coverage-Driven Verification for Safety-by-Design in AI-Based Collision Avoidance Systems
