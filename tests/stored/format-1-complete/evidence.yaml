# Simulated data. These files were written for format 1, and must never be edited.
document: {title: Stored formats, reference: ST-2, issue: 1, date: 2027-01-02}
odd:
  h:
    unit: ft
    range: [0, 100]
    bins: 10
    resolution: 1
    tier: high
    target: {distribution: uniform, source: physical, rationale: A steady descent.}
  speed:
    unit: kt
    range: [50, 150]
    bins: 10
    resolution: 1
    cells: 4
    target: {distribution: empirical, files: fleet.csv, source: real-world}
criteria: {min_per_bin: {power: 0.5}, tiers: {medium: excellent}, completeness: {min_per_cell: 2}}
datasets:
  training: {files: training.csv, origin: Simulated, group: flight}
  validation: {files: validation.csv}
  test: {files: test.csv, origin: Simulated, group: flight}
