# `python examples/runways/render.py FOLDER` writes this file with its images, which are all simulated.
# The ODD says nothing of the weather, so only the discriminator can see that the test set has no fog.
document:
  title: Runway detection data (simulated, rendered images)
  reference: RWY-DQ-001
  issue: 1
  date: 2027-01-02
  applicant: Example Aerospace
  constituent: Runway detection neural network
  statement: This dossier is an example and declares no compliance. Its images were rendered by a script.

odd:
  distance:
    description: Distance to the threshold
    unit: m
    range: [300, 1200]
    bins: 10
    target: {distribution: uniform, source: physical, rationale: The speed on final approach is steady.}
  offset:
    description: Offset from the centre line
    unit: m
    range: [-40, 40]
    bins: 10
    target: {distribution: uniform, source: expert, rationale: Every offset is to weigh alike.}

high_dimensional:
  features: image
  reference:                    # stands for what the fleet's cameras see
    files: data/fleet.csv
    group: approach
    images: {column: image, folder: data/frames}

datasets:
  training:
    files: data/training.csv
    kind: simulated
    origin: Rendered by this example.
    group: approach
    images: {column: image, folder: data/frames}
  test:
    files: data/test.csv
    kind: simulated
    origin: Rendered by this example.
    group: approach
    images: {column: image, folder: data/frames}
