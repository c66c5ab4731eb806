"""Sizes past which the tool refuses at once. docs/limits.md lists them, and a test holds the two together."""

PARAMETERS = 200
BINS = 10_000  # per parameter; categories too
ALL_BINS = 100_000  # of all parameters together
GRID_POINTS = 10**12  # per parameter
CELLS = 5_000_000  # per data set, over all combinations
COMBINATIONS = 50_000
EXCLUSIONS = 200
DATASETS = 50
YAML_BYTES = 2**20
YAML_DEPTH = 20
YAML_NODES = 200_000  # with aliases expanded
PLAN_ROWS = 20_000_000
LOGO_BYTES = 2 * 2**20
CACHE_BYTES = 8 * 2**30
CACHE_ENTRIES = 5_000
LINE_BYTES = 4 * 2**20  # one row of a text file
COLUMNS = 20_000
HEADER_LINES = 1_000  # the header is among this many lines
HEADER_BYTES = 2**20  # and ends within this many bytes
WORKBOOK_BYTES = 256 * 2**20  # unpacked
MATLAB_BYTES = 512 * 2**20  # a file before version 7.3, unpacked
ARRAY_BYTES = 512 * 2**20  # one chunk or row of each needed array, together
SHEET_CELLS = 20_000_000  # from A1 to the last used row and column
