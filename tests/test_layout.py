import importlib
import pkgutil

import evidence_gen


def test_every_subpackage_is_reached_by_its_name_and_the_functions_keep_theirs():
    for found in pkgutil.iter_modules(evidence_gen.__path__):
        if found.ispkg:
            module = importlib.import_module(f"evidence_gen.{found.name}")
            assert getattr(evidence_gen, found.name) is module
    assert all(map(callable, (evidence_gen.assess, evidence_gen.plan, evidence_gen.render)))
