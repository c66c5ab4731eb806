import logging
import os
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import matplotlib
import pytest
from support import contents, edit_project, flight_project, run

import evidence_gen


@pytest.mark.requirement(id="TR-10")
def test_another_folder_time_zone_and_locale_give_the_same_bytes(built, tmp_path):
    copy = shutil.copytree(built.parent, tmp_path / "élsewhere", ignore=shutil.ignore_patterns("dossier"))
    (tmp_path / "matplotlibrc").write_text(
        "svg.fonttype: path\npath.simplify_threshold: 1\nfont.size: 30\nlines.scale_dashes: False"
    )
    environment = {
        "TZ": "Pacific/Kiritimati",
        "LC_ALL": "C",
        "LANG": "de_DE",
        "PYTHONHASHSEED": "7",
        "SOURCE_DATE_EPOCH": "1",
    }
    assert run("build", copy, "--no-cache", cwd=tmp_path, env=environment).returncode == 1
    assert contents(copy / "dossier") == contents(built)


def test_render_needs_only_the_results(built, tmp_path):
    shutil.copy(built / "results.json", tmp_path)
    assert run("render", "results.json", cwd=tmp_path).returncode == 0
    assert contents(tmp_path) == contents(built)


def test_no_absolute_path_or_host_name_gets_in(tmp_path):
    data = flight_project(tmp_path / "data").parent
    project = flight_project(tmp_path / "project")
    edit_project(project, lambda content: content["datasets"]["test"].update(files=[str(data / "test*.csv")]))
    edit_project(
        project, lambda content: content["datasets"]["training"].update(files=str(project.parent / "training.csv"))
    )
    results = evidence_gen.build(project, formats=["html"])
    assert [dataset.files[0].path for dataset in results.datasets.values()] == [
        "training.csv",
        "validation.csv",
        "test.csv",
    ]
    for content in contents(project.parent / "dossier").values():
        assert str(tmp_path).encode() not in content
        assert len(socket.gethostname()) < 8 or socket.gethostname().encode() not in content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "is not a valid results file"),
        ('{"format": 1}', "is not a valid results file"),
        ('{"format": 9}', "Upgrade"),
    ],
)
def test_damaged_or_newer_results_are_refused(tmp_path, content, message):
    (tmp_path / "results.json").write_text(content)
    done = run("render", tmp_path, "--out", tmp_path / "out", "--format", "html")
    assert (done.returncode, message in done.stderr, (tmp_path / "out").exists()) == (2, True, False)


def _global_state():
    logger = logging.getLogger("weasyprint")
    return dict(os.environ), dict(dict.items(matplotlib.rcParams)), logger.level, logger.handlers[:], sys.stdout


def test_builds_on_three_threads_give_the_same_bytes_and_change_no_global_state(built, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    folders = [
        shutil.copytree(built.parent, tmp_path / name, ignore=shutil.ignore_patterns("dossier")) for name in "abc"
    ]
    settings = {"svg.fonttype": "path", "svg.image_inline": False, "font.size": 30}
    with matplotlib.rc_context(settings), ThreadPoolExecutor(3) as pool:
        before = _global_state()
        builds = [pool.submit(evidence_gen.build, folder) for folder in folders]
        while wait(builds, timeout=0.02).not_done:
            assert _global_state() == before
        assert _global_state() == before
    for build, folder in zip(builds, folders, strict=True):
        build.result()
        assert contents(folder / "dossier") == contents(built)
