# Simulated data. These files were written for format 1, and must never be edited.
document: {title: Stored formats, reference: ST-1, issue: 2, date: 2027-01-02, supersedes: issue-1}
odd:
  h:
    unit: ft
    range: [0, 90]
    resolution: 10
    tier: low
    target: {distribution: uniform, source: physical, rationale: A steady descent.}
  weather:
    categories: [clear, rain]
    target: {distribution: weights, weights: [3, 1], source: expert, rationale: Assumed.}
  flaps: {unit: deg, value: 15}
exclusions:
  - {where: {h: [90, 90], weather: rain}, rationale: Not flown.}
criteria: {max_outside: 0.05}
datasets:
  training: {files: training.csv, origin: Simulated, group: flight, id: [flight, step]}
  test: {files: test.csv, origin: Simulated, group: flight, id: [flight, step]}
  partner: {role: validation, counts: partner.csv, origin: Simulated}
