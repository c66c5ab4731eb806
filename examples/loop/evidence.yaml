# A braking-distance model, to show the loop from gaps to a plan to `met`. All data is simulated by run.py.
document:
  title: Landing roll data (simulated example data)

odd:
  speed:
    description: Ground speed at touchdown
    unit: kt
    range: [110, 170]
    bins: 20
    tier: high
    target:
      distribution: normal
      mean: 140
      std: 14
      source: expert
      rationale: Assumed for this example.
  crosswind:
    unit: kt
    range: [0, 29]
    resolution: 1
    target:
      distribution: uniform
      reshape: true             # uniform before the exclusion is cut out
      source: expert
      rationale: Assumed for this example.
  runway:
    categories: [dry, wet, icy]
    target:
      distribution: weights
      weights: [6, 3, 1]
      reshape: true
      source: expert
      rationale: Assumed for this example.

exclusions:
  - where: {runway: icy, crosswind: [15, 29]}
    rationale: Assumed to be beyond the crosswind limit for an icy runway.

datasets:
  training:
    files: [data/*.csv]
    origin: Simulated by this example
    id: landing
    independent: Each row is a landing of its own, drawn without regard to any other.
