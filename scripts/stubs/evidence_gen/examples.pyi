# The folder examples/ ships as evidence_gen.examples. mypy knows it by its folder's name only.
from examples import write_demo as write_demo
from examples import write_finished as write_finished
