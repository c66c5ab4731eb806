# A finished dossier: no gap and no open item. The data is simulated, and the company and its documents are fiction.
# `evidence-gen demo` takes this project through two issues, and review.yaml then holds the records of both.
document:
  title: Approach monitor data (example with simulated data)
  reference: APM-DQ-001
  applicant: Example Aerospace
  constituent: Unstable approach classifier
  model: {name: a simulated model, file: model/monitor.json}
  text:
    summary: The classifier tells from height, speed, wind and light whether an approach to land is unstable.
  assurance_level: DAL D (assumed for this example)
  statement: >-  # a real one says which objectives are complied with, and under which deviations
    This dossier is an example and declares no compliance. Its data is simulated, and its requirements, documents and
    records were written for the example.
  density: [height, speed_error]
  issue: 1
  date: 2027-01-02
  revisions:
    - {issue: 1, date: 2027-01-02, description: First issue.}

odd:
  height:
    description: Height above the threshold
    unit: ft
    range: [100, 1000]
    bins: 10
    accuracy: 10
    traces_to: OD-1.1
    target: {distribution: uniform, source: physical, rationale: The descent rate is steady on the glide path.}
  speed_error:
    description: Airspeed above the reference
    unit: kt
    range: [-10, 20]
    bins: 10
    accuracy: 1
    traces_to: OD-1.2
    tier: high
    target:
      distribution: normal
      mean: 5
      std: 9
      source: expert
      rationale: Crews aim 5 kt above the reference speed. The spread is widened so that unstable approaches are common.
  crosswind:
    description: Crosswind, positive from the right
    unit: kt
    range: [-20, 20]
    bins: 10
    accuracy: 1
    traces_to: OD-2.1
    target: {distribution: uniform, source: expert, rationale: The monitor must do as well in any permitted wind.}
  light:
    description: Daylight at the runway
    categories: [day, twilight, night]
    traces_to: OD-2.2
    target:
      distribution: weights
      weights: [7, 1, 2]
      source: expert
      rationale: The shares of landings in the planned timetable.

scenarios:
  night-crosswind:
    when: light == 'night' and abs(crosswind) > 18
    min_draws: 30
    rationale: Hazard H-4, drift that the crew sees late.

requirements: requirements.csv

lookups:
  monitor: {file: model/predictions.csv, key: [flight, sample]}

performance:
  accuracy:
    value: monitor.state == state
    at_least: 97%
    per_cell: 80%
    rationale: Hazard H-2, a wrong call on a stable or an unstable approach.

criteria:
  completeness: {bins: 5}

datasets:
  training: &set
    files: data/training-*.csv
    origin: Simulated by evidence-gen's approach example
    kind: simulated
    checksums: data/SHA256SUMS
    time: time
    id: [flight, sample]
    group: flight
    label: {column: state, inputs: [height, speed_error], min_class_share: 10%}
  validation:
    <<: *set
    files: data/validation-*.csv
  test:
    <<: *set
    files: data/test-*.csv
