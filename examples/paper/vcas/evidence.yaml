# The ranges of the paper's Table 4, and the results of its Table 6. ../README.md has the credit and the findings.
document:
  title: VCAS results as reported in the paper's Table 6
  constituent: Vertical collision avoidance (VCAS) neural network

odd:
  h:
    description: Relative altitude
    unit: ft
    range: [-2800, 2800]
    bins: 100                   # the paper's. Typed bins are judged as they are, not in ten bands
    target: &normal
      distribution: normal
      mean: 0
      std: 933
      source: expert
      rationale: The paper names the family only. This example takes the range to span three standard deviations each way.
      reference: The paper's Table 6
  hdot_own:
    description: Ownship vertical rate
    unit: ft/min
    range: [-3200, 3200]
    bins: 100
    target: {<<: *normal, std: 1067}
  hdot_int:
    description: Intruder vertical rate
    unit: ft/min
    value: 0
  tau:
    description: Time to the closest point of approach
    unit: s
    range: [0, 40]
    bins: 100
    target: {distribution: uniform, source: expert, rationale: As the paper assumes., reference: The paper's Table 6}

datasets:
  paper:
    reported: reported.csv
    origin: Table 6 of Stefani et al., Coverage-Driven Verification for Safety-by-Design in AI-Based Collision Avoidance Systems
