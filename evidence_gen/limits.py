"""Sizes past which the tool refuses at once. docs/limits.md lists them, and a test holds the two together."""

PARAMETERS = 200
BINS = 10_000  # per parameter; categories too
GRID_POINTS = 10**12  # per parameter
CELLS = 5_000_000  # per data set, over all combinations
COMBINATIONS = 50_000
EXCLUSIONS = 200
DATASETS = 50
YAML_BYTES = 2**20
YAML_DEPTH = 20
YAML_NODES = 200_000  # with aliases expanded
PLAN_ROWS = 20_000_000
