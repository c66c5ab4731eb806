# Simulated data. These files were written for format 2, and must never be edited.
document: {title: Stored formats, reference: ST-3, issue: 1, date: 2027-01-02}
odd:
  h:
    unit: ft
    range: [0, 100]
    bins: 5
    cells: 5
    resolution: 1
    target: {distribution: uniform, source: physical, rationale: A steady descent.}
  speed:
    unit: kt
    range: [50, 150]
    bins: 4
    cells: 2
    resolution: 1
    target: {distribution: uniform}
  weather:
    categories: [clear, rain]
    target: {distribution: weights, weights: [1, 1], source: expert, rationale: Assumed.}
requirements:
  - {id: R-1, item: DA-04(c), text: The speed shall stay below 140 kt., rule: speed < 140}
criteria: {max_outside: 0.02}
datasets:
  training: {files: training.csv, origin: Simulated, group: flight, id: [flight, step]}
  validation: {files: validation.csv, id: [flight, step]}
  test: {files: test.csv, origin: Simulated, group: flight, id: [flight, step]}
