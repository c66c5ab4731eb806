# LARD (Landing Approach Runway Detection) is the work of DEEL: Ducoffe et al., arXiv:2304.09938.
# Its data is not included. Download it and put LARD_train.csv and LARD_test_synth.csv in data/ beside this file.
# The images are not needed.
#
# The ranges are those of LARD's published approach cone. The targets are this example's assumptions,
# so a gap against them is no judgement on LARD.
document:
  title: Runway detection data representativeness (LARD, against assumed targets)
  reference: LARD-DQ-001
  issue: 1
  date: 2027-01-02
  applicant: Example Aerospace
  constituent: Runway detector
  text:
    summary: The detector finds the runway in a forward camera's image during the last three nautical miles of an approach.
  density: [along_track_distance, lateral_path_angle]

derived:
  # The longer of the runway's two ends in the image, whose corners are A to B and C to D
  runway_width: max(hypot(x_B - x_A, y_B - y_A), hypot(x_D - x_C, y_D - y_C))

odd:
  along_track_distance:
    description: Distance to the runway, along its centreline
    unit: NM
    range: [0.08, 3]
    resolution: 0.01            # LARD records two decimals
    bins: 20                    # a few thousand test rows cannot fill the default 100
    target:
      distribution: uniform
      source: physical
      rationale: On a stabilised approach the ground speed hardly changes, so the camera sees each distance as often.
  vertical_path_angle:
    description: Elevation of the aircraft, seen from the runway
    unit: deg
    range: [2.2, 3.8]
    resolution: 0.01
    bins: 20
    tier: high
    target:
      distribution: normal
      mean: 3
      std: 0.4
      source: expert
      rationale: Crews hold a 3° glide path. The edges of the cone are taken as two standard deviations.
  lateral_path_angle:
    description: Angle of the aircraft off the extended centreline
    unit: deg
    range: [-4, 4]
    resolution: 0.01
    bins: 20
    target:
      distribution: normal
      mean: 0
      std: 2
      source: expert
      rationale: Crews track the centreline and stray to either side alike.
  pitch:
    description: Camera pitch from the horizon
    unit: deg
    range: [-8, 0]
    bins: 20
    target:
      distribution: normal
      mean: -4
      std: 2
      source: expert
      rationale: The camera looks slightly down, and pitch corrections move it about the middle of the range.
  roll:
    description: Camera roll
    unit: deg
    range: [-10, 10]
    bins: 20
    target:
      distribution: normal
      mean: 0
      std: 5
      source: expert
      rationale: The wings are level on final approach, but for brief corrections.
  runway_width:
    description: Width of the runway's near end in the image
    unit: px
    edges: [0, 50, 100, 200, 400, 2448]
    target:
      distribution: none
      source: expert
      rationale: The detector must see runways of every size up to the image's width. No share is claimed.

dependent:
  - between: [along_track_distance, runway_width]
    rationale: The nearer the runway, the wider it looks.

datasets:
  training:
    role: training
    files: [data/LARD_train.csv]
    origin: Camera poses of LARD's synthetic training images (DEEL; Ducoffe et al., arXiv:2304.09938)
    group: scenario             # the images of one scenario are not independent
    id: [image]
    columns:
      pitch: {offset: -90}      # LARD records a level camera as 90
  test:
    role: test
    files: [data/LARD_test_synth.csv]
    origin: Camera poses of LARD's synthetic test images (DEEL; Ducoffe et al., arXiv:2304.09938)
    group: scenario
    id: [image]
    disjoint: [airport]         # a runway's other end is the same strip in the same scenery
    columns:
      pitch: {offset: -90}
