"""NumPy, HDF5 and MATLAB files, as NumPy, h5py and SciPy write them."""

import hashlib
import pickle
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from data.reading import read, refusal, source_of, write

import evidence_gen
from evidence_gen import limits

ALT, SPEED = [100.5, 0.3, 300.0, 7.0, 9.0], [61.0, 62.0, 63.0, 64.0, 65.0]
BOTH = {"alt": ALT, "speed": SPEED}
SKY = ["clear", "fog", "nuagé", "fog", "rain"]
MATRIX = np.column_stack([ALT, SPEED, range(5)])
HEADER = ["alt", "speed", "step"]


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            stored = np.char.encode(values) if values.dtype.kind == "U" else values
            file.create_dataset(name, data=stored, chunks=(2,) * values.ndim, compression="gzip")


def save_matlab_7(path, arrays):
    """Laid out as MATLAB does: a header before the HDF5 data, and each array transposed, with its class."""

    def put(group, name, value):
        if isinstance(value, dict):
            item, kind = group.create_group(name), "struct"
            for field, inner in value.items():
                put(item, field, inner)
        elif (value := np.atleast_1d(value)).dtype.kind == "O":
            store = group.file.require_group("#refs#")
            cells = [put(store, str(len(store)), cell).ref for cell in value]
            item, kind = group.create_dataset(name, data=[cells], dtype=h5py.ref_dtype), "cell"
        elif value.dtype.kind == "U":
            codes = [[ord(letter) for letter in text.ljust(max(map(len, value)))] for text in value]
            item, kind = group.create_dataset(name, data=np.array(codes, "u2").T), "char"
        else:
            item, kind = group.create_dataset(name, data=np.atleast_2d(value.T)), "double"
        item.attrs["MATLAB_class"] = np.bytes_(kind)
        return item

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in arrays.items():
            put(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def with_stream(save):
    def write_file(path, arrays):
        with path.open("wb") as file:
            save(file, **arrays)

    return write_file


WRITERS = {
    "npz": with_stream(np.savez),
    "packed npz": with_stream(np.savez_compressed),
    "hdf5": save_hdf5,
    "matlab 5": lambda path, arrays: scipy.io.savemat(path, arrays, appendmat=False, oned_as="column"),
    "packed matlab 5": lambda path, arrays: scipy.io.savemat(path, arrays, appendmat=False, do_compression=True),
    "matlab 7": save_matlab_7,
}
MATLAB = ["matlab 5", "matlab 7"]


@pytest.fixture(params=WRITERS)
def saved(request, tmp_path):
    """The file has no suffix, so its bytes decide."""

    def save(**arrays):
        arrays = {name: value if isinstance(value, dict) else np.asanyarray(value) for name, value in arrays.items()}
        WRITERS[request.param](tmp_path / "data", arrays)
        return tmp_path / "data"

    return save


@pytest.mark.parametrize("block", [None, 2])
def test_named_vectors(saved, block):
    path = saved(Alt=np.array(ALT, "f4"), speed=np.array(SPEED, ">i2"), sky=SKY, other=np.zeros((2, 3, 4)))
    result = read(path, labels=["sky"], block=block)
    assert (result.numbers, result.labels) == (BOTH, {"sky": SKY})
    assert result.reading.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert set(source_of(path).preview().names) == {"Alt", "speed", "sky"}


@pytest.mark.parametrize("matrix", [MATRIX, np.asfortranarray(MATRIX), MATRIX.T.copy(), MATRIX.T])
def test_a_matrix_with_a_header_beside_a_vector(saved, matrix):
    path = saved(X=matrix, sky=SKY)
    result = read(path, labels=["sky"], header=HEADER, block=2)
    assert (result.numbers, result.labels) == (BOTH, {"sky": SKY})
    assert "header:" in refusal(path).remedy
    assert "has 2 names" in refusal(path, header=HEADER[:2]).cause


def test_a_square_matrix_is_read_by_rows(saved):
    assert read(saved(X=[[1, 2], [3, 4]]), header=HEADER[:2]).numbers == {"alt": [1, 3], "speed": [2, 4]}


def test_one_of_two_matrices_must_be_named(saved):
    path = saved(X=MATRIX + 1, Y=MATRIX)
    assert "sheet:" in refusal(path, header=HEADER).remedy
    assert read(path, header=HEADER, sheet="Y").numbers == BOTH


def test_what_does_not_form_rows_is_refused(saved):
    assert "'alt' has 5 values and 'speed' has 4" in refusal(saved(alt=ALT, speed=SPEED[:4])).cause
    assert "'alt' is an array of 5 × 3 values" in refusal(saved(alt=MATRIX, speed=SPEED)).cause
    assert "'alt'" in refusal(saved(alt=np.array(ALT) * 1j, speed=SPEED)).cause


def test_a_truncated_file(saved):
    path = saved(**BOTH)
    path.write_bytes(path.read_bytes()[:-9])
    assert "truncated" in refusal(path).cause


def test_init_and_assess(saved, tmp_path):
    random = np.random.default_rng(3)
    path = saved(X=random.uniform(0, 50, (40, 2)))
    draft = evidence_gen.init(path, tmp_path / "evidence.yaml", header=["alt", "speed"])
    assert (draft.parameters, draft.rows) == (("alt", "speed"), {"data": 40})
    assert evidence_gen.assess(tmp_path / "evidence.yaml").datasets["data"].rows == 40


def test_a_lone_array(tmp_path):
    path = tmp_path / "data.npy"
    np.save(path, np.asfortranarray(MATRIX))
    assert read(path, header=HEADER, block=2).numbers == BOTH
    np.save(path, ALT)
    assert read(path, ["alt"], header=["alt"]).numbers == {"alt": ALT}
    np.save(path, np.rec.fromarrays([ALT, np.arange(5).astype("m8[m]")], names="alt,wait"))
    result = read(path, ["alt", "wait"], block=2)
    assert (result.numbers["wait"], result.units) == ([0, 60, 120, 180, 240], {"wait": "s"})
    path.write_bytes(path.read_bytes() * 2)
    assert "not that of one array" in refusal(path).cause


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled(tmp_path):
    trap = np.array([Trap(tmp_path / "sprung")])
    np.savez(tmp_path / "data.npz", alt=ALT, speed=trap)
    np.save(tmp_path / "data.npy", trap)
    assert read(tmp_path / "data.npz", ["alt"]).rows == 5
    for path in (tmp_path / "data.npz", tmp_path / "data.npy", write(tmp_path, pickle.dumps(trap))):
        assert "pickle" in refusal(path).cause
    assert not (tmp_path / "sprung").exists()


def test_hdf5_groups_records_units_and_packing(tmp_path):
    with h5py.File(path := tmp_path / "data.h5", "w") as file:
        file["one/alt"] = np.array([2, -1, 6], "i2")
        file["one/alt"].attrs.update(units="ft", _FillValue=-1, scale_factor=np.float32(0.1), add_offset=100)
        file["one/sky"] = ["fog", "sun", "é"]
        file["one/loop"] = file["one"]
        file["log"] = np.rec.fromarrays([ALT, SPEED], names="alt,speed")
    for name in ("one/alt", "/one/alt", "one.alt"):
        result = read(path, [name], ["one/sky"])
        assert (result.numbers[name], result.units) == ([100.2, None, 100.6], {name: "ft"})
        assert result.labels["one/sky"] == ["fog", "sun", "é"]
    assert read(path, ["alt"], sheet="one").rows == 3
    assert read(path, sheet="log").numbers == BOTH
    assert read(path, ["log.speed"]).numbers == {"log.speed": SPEED}
    assert "'log.speed'" in refusal(path, ["speed"]).remedy


def test_hdf5_values_that_are_not_in_the_file_are_refused(tmp_path):
    save_hdf5(other := tmp_path / "other.h5", {"alt": np.array(ALT)})
    np.array(ALT).tofile(tmp_path / "raw")
    with h5py.File(path := tmp_path / "data.h5", "w") as file:
        file["speed"], file["linked"], file["far"] = (
            SPEED,
            h5py.ExternalLink(other, "alt"),
            h5py.ExternalLink(other, "/"),
        )
        file["soft"] = h5py.SoftLink("/far/alt")
        file.create_dataset("stored", (5,), "f8", external=[(tmp_path / "raw", 0, 40)])
        layout = h5py.VirtualLayout((5,), "f8")
        layout[:] = h5py.VirtualSource(other, "alt", (5,))
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("begun", (10**12,), "f8", chunks=(4,))[:4] = 1
        file.create_dataset("unwritten", (5,), "f8")
    assert read(path, ["speed"]).rows == 5
    causes = {"linked": "another file", "soft": "a link", "stored": "other files", "virtual": "other files"}
    for name, words in {**causes, "far/alt": "no column", "begun": "never", "unwritten": "never"}.items():
        assert words in refusal(path, [name]).cause


@pytest.mark.parametrize("saved", MATLAB, indirect=True)
def test_matlab_structs_cells_and_units(saved):
    path = saved(ALT={"data": np.array(ALT), "Units": "ft", "Rate": 4.0}, sky=np.array(SKY, object))
    result = read(path, ["ALT.data"], ["sky"], block=2)
    assert (result.numbers, result.labels, result.units) == ({"ALT.data": ALT}, {"sky": SKY}, {"ALT.data": "ft"})


def test_matlab_objects_are_not_taken_for_numbers(tmp_path):
    scipy.io.savemat(tmp_path / "old.mat", {"alt": scipy.sparse.eye_array(3)})
    save_matlab_7(tmp_path / "new.mat", {"alt": np.arange(6)})
    with h5py.File(tmp_path / "new.mat", "r+") as file:
        file["alt"].attrs["MATLAB_class"] = np.bytes_("datetime")
    for name in ("old.mat", "new.mat"):
        assert "MATLAB object" in refusal(tmp_path / name, ["alt"]).cause


def test_a_matlab_element_of_an_unknown_type(tmp_path):
    scipy.io.savemat(path := tmp_path / "data.mat", {"alt": ALT})
    five_doubles = (9).to_bytes(4, sys.byteorder) + (40).to_bytes(4, sys.byteorder)
    path.write_bytes(path.read_bytes().replace(five_doubles, (200).to_bytes(4, sys.byteorder) + five_doubles[4:]))
    assert "unknown type" in refusal(path, ["alt"]).cause


def test_without_h5py_the_message_says_how_to_install_it(tmp_path, monkeypatch):
    save_hdf5(tmp_path / "data.h5", {"alt": np.array(ALT)})
    monkeypatch.setitem(sys.modules, "h5py", None)
    monkeypatch.delitem(sys.modules, "evidence_gen.data.formats.variables.hdf5", raising=False)
    assert "pip install '.[hdf5]'" in refusal(tmp_path / "data.h5").remedy


def test_the_limits_are_on_unpacked_bytes(tmp_path, monkeypatch):
    scipy.io.savemat(tmp_path / "data.mat", {"alt": np.zeros(20_000)}, do_compression=True)
    with h5py.File(tmp_path / "data.h5", "w") as file:
        file.create_dataset("alt", data=np.zeros(20_000), chunks=(20_000,), compression="gzip")
    for limit, name in (("MATLAB_BYTES", "data.mat"), ("ARRAY_BYTES", "data.h5")):
        monkeypatch.setattr(limits, limit, 100_000)
        assert "larger than the limit" in refusal(tmp_path / name, ["alt"]).cause


def test_a_file_that_matlab_itself_saved_as_hdf5():
    """SciPy installs it with its tests. It holds `0:pi/4:2*pi`."""
    path = Path(scipy.io.matlab.__file__).parent / "tests/data/testhdf5_7.4_GLNX86.mat"
    if not path.exists():
        pytest.skip("SciPy is installed without its tests")
    result = read(path, ["testdouble"])
    assert result.numbers["testdouble"] == pytest.approx(np.arange(9) * np.pi / 4)
    assert result.reading.description == "MATLAB 7.3"


def test_init_on_packed_numbers(tmp_path):
    with h5py.File(path := tmp_path / "data.nc", "w") as file:
        file["oat"] = np.arange(50, dtype=">i2") * 7
        file["oat"].attrs.update(scale_factor=0.25)
    assert evidence_gen.init(path, tmp_path / "evidence.yaml").parameters == ("oat",)
    assert read(path, ["oat"]).numbers["oat"][:3] == [0, 1.75, 3.5]
