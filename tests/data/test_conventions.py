"""What netCDF, HDF5 and MATLAB files state about their arrays: missing values, packing, names, units and rates."""

import io
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import h5py
import netCDF4
import numpy as np
import pytest
import scipy.io
from data.reading import read, refusal, source_of
from data.test_variables import save_matlab_7

import evidence_gen
from evidence_gen import limits
from evidence_gen.data import blocks
from evidence_gen.data.base import Wanted
from evidence_gen.data.files import DiskFile
from evidence_gen.errors import DataError

FORMATS = ["NETCDF4", "NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA"]


def save_netcdf(path, form, values, **attributes):
    """The values are stored as they are given."""
    with netCDF4.Dataset(path, "w", format=form) as file:
        file.createDimension("time", None)
        variable = file.createVariable("x", values.dtype, ("time",), fill_value=attributes.pop("_FillValue", None))
        variable[:] = values
        variable.setncatts(attributes)
    return path


def assessed(path, odd="{x: {range: [0, 1], bins: 2}}", more=""):
    project = path.with_name("evidence.yaml")
    project.write_text(f"odd: {odd}\ndatasets:\n  test: {{files: {path.name}, {more}}}\n")
    return evidence_gen.assess(project).datasets["test"]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    ("stored", "kind", "attributes", "expected"),
    [
        ([1, 9.969209968386869e36], "f4", {}, [1, None]),
        ([1, -32767], "i2", {}, [1, None]),
        ([-9, -32767], "i2", {"_FillValue": -9}, [None, -32767]),
        ([1, -999.9], "f4", {"missing_value": -999.9}, [1, None]),
        ([1, -9, -8], "i4", {"missing_value": "-9, -8"}, [1, None, None]),
        ([-1, 0, 0.7, 0.8], "f4", {"valid_range": [0, 0.7]}, [None, 0, 0.7, None]),
        ([1, -9, -8, -7], "i2", {"FillValue": -9, "fill_value": -8, "MissingValue": -7}, [1, None, None, None]),
        ([-1, 5], "f8", {"valid_min": 0}, [None, 5]),
        ([-1, 5], "f8", {"valid_range": "any"}, [-1, 5]),
        ([7, 3], "i2", {"scale_factor": np.float32(0.1)}, [0.7, 0.3]),
        ([2739], "i2", {"scale_factor": 0.1, "add_offset": -273.2}, [0.7]),
        ([7, 8], "i2", {"scale_factor": 0.1, "valid_max": np.int16(7)}, [0.7, None]),
        ([7, 8], "i2", {"scale_factor": 0.1, "valid_max": np.float32(0.7)}, [0.7, None]),
        ([-127, -1, -2], "i1", {"_Unsigned": "true", "valid_range": np.int8([0, -2])}, [129, None, 254]),
        ([-2, -1], "i2", {"_Unsigned": "true", "_FillValue": -1, "scale_factor": 0.5}, [32767, None]),
    ],
)
def test_missing_and_packed_values(tmp_path, form, stored, kind, attributes, expected):
    path = save_netcdf(tmp_path / "d.nc", form, np.array(stored, kind), **attributes)
    assert read(path, ["x"], block=2).numbers["x"] == expected


@pytest.mark.parametrize("seed", range(12))
def test_values_are_those_that_netcdf4_decodes(tmp_path, seed):
    random, kind = np.random.default_rng(seed), ["i1", "i2", "i4", "f8"][seed % 4]
    stored = random.integers(-100, 100, 300).astype(kind)
    stored[::50] = netCDF4.default_fillvals[kind]
    options = {"_FillValue": stored[1], "missing_value": stored[2:4], "valid_range": np.array([-90, 80], kind)}
    options |= {"scale_factor": random.random(), "add_offset": 273.15}
    chosen = {key: value for key, value in options.items() if random.random() < 0.5}
    with netCDF4.Dataset(path := save_netcdf(tmp_path / "d.nc", FORMATS[seed % 3], stored, **chosen)) as file:
        expected = file["x"][:].tolist()
    assert read(path, ["x"], block=64).numbers["x"] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("rows", [3, 5000])
def test_a_truncated_classic_file_is_not_read_as_zeros(tmp_path, rows):
    path = save_netcdf(tmp_path / "d.nc", "NETCDF3_CLASSIC", np.zeros(rows), history="made " * 40)
    assert read(path, ["x"]).rows == rows
    whole = path.read_bytes()
    for cut in (1, 8, 24, 100):
        path.write_bytes(whole[:-cut])
        assert "truncated" in refusal(path, ["x"]).cause


def test_netcdf_texts_names_ids_and_times(tmp_path):
    with netCDF4.Dataset(path := tmp_path / "d.nc", "w") as file:
        file.createDimension("time", None), file.createDimension("letters", 4)
        file.createVariable("id", "i8", ("time",))[:2] = [2**60 + 1, 2**60 + 2]  # the third is never written
        file.createVariable("tail", "S1", ("time", "letters"))[:] = np.array(["AB", "CD  ", "E"], "S4")[:, None].view(
            "S1"
        )
        file.createGroup("met").createVariable("sky", str, ("time",))[:] = np.array(["fog", "é", "sun"], object)
        phases = file.createEnumType("u1", "phases", {"climb": 0, "cruise": 1})
        file.createVariable("phase", phases, ("time",))[:2] = np.uint8([1, 0])
        gear = file.createVariable("gear", "i1", ("time",))
        gear[:], gear.flag_values, gear.flag_meanings = [1, 2, 3], np.int8([1, 2]), "up down"
        time = file.createVariable("t", "f8", ("time",))
        time[:], time.units, time.calendar = [0, 1, 2], "days since 2026-06-01", "noleap"
    result = read(path, ["t"], ["id", "tail", "met/sky", "phase", "gear"])
    assert result.units == {"t": "days since 2026-06-01, noleap calendar"}
    assert result.labels == {
        "id": [2**60 + 1, 2**60 + 2, None],
        "tail": ["AB", "CD", "E"],
        "met/sky": ["fog", "é", "sun"],
        "phase": ["cruise", "climb", None],
        "gear": ["up", "down", "3"],
    }


@pytest.mark.parametrize("link", ["external", "loop"])
def test_netcdf4_is_never_given_a_file_with_links(tmp_path, monkeypatch, link):
    path, other = (save_netcdf(tmp_path / name, "NETCDF4", np.arange(3.0)) for name in ("d.nc", "other.nc"))
    with h5py.File(path, "r+") as file:
        file["far"] = h5py.ExternalLink(other, "x") if link == "external" else file["/"]
    monkeypatch.setattr(netCDF4, "Dataset", lambda *_, **__: pytest.fail("netCDF4 would follow the link"))
    assert read(path, ["x"]).numbers == {"x": [0, 1, 2]}
    assert "hashed" in refusal(path, ["far"]).remedy


def test_netcdf_that_cannot_be_mapped_as_in_a_bucket(tmp_path, monkeypatch):
    new, classic = (save_netcdf(tmp_path / form, form, np.int16([1, -32767])) for form in FORMATS[:2])
    monkeypatch.setattr(
        DiskFile, "open", lambda self, seeking=False: io.BufferedReader(io.BytesIO(self.path.read_bytes()))
    )
    assert read(new, ["x"]).numbers == read(classic, ["x"]).numbers == {"x": [1, None]}
    monkeypatch.setattr(limits, "NETCDF_BYTES", 10)
    assert read(new, ["x"]).numbers == {"x": [1, None]}
    assert "limit" in refusal(classic, ["x"]).cause


def test_netcdf_on_threads(tmp_path):
    path = save_netcdf(tmp_path / "d.nc", "NETCDF4", np.arange(500.0))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: sum(read(path, ["x"]).numbers["x"]), range(24))) == {124_750}


def test_an_enumeration_keeps_its_names(tmp_path):
    phases = np.array([0, 1, 1, 2], h5py.enum_dtype({"climb": 0, "cruise": 1, "descent": 2}, "i1"))
    with h5py.File(path := tmp_path / "d.h5", "w") as file:
        file["x"], file["phase"] = np.zeros(4), phases
        file["log"] = np.array([(code,) for code in phases], [("phase", phases.dtype)])
    for where, rows in {"phase != 'climb'": 3, "column('log.phase') == 'cruise'": 2, "phase > 1": 1}.items():
        assert assessed(path, more=f'where: "{where}"').rows == rows


def test_matlab_logicals_are_true_and_false(tmp_path):
    scipy.io.savemat(old := tmp_path / "old.mat", {"x": np.zeros(3), "s": {"wow": [True, False, True]}, "z": [1j] * 3})
    save_matlab_7(new := tmp_path / "new.mat", {"x": np.zeros(3), "s": {"wow": np.uint8([1, 0, 1])}})
    with h5py.File(new, "r+") as file:
        file["s/wow"].attrs["MATLAB_class"] = np.bytes_("logical")
    for path in (old, new):
        assert read(path, [], ["s.wow"]).labels == {"s.wow": ["true", "false", "true"]}
        for where in (f"column('s.wow'){test}" for test in ("", " == 1", " != 'false'")):
            assert assessed(path, more=f'where: "{where}"').rows == 2
        for categories in ("[0, 1]", "[false, true]"):
            found = assessed(path, f"{{wow: {{categories: {categories}}}}}", "columns: {wow: s.wow}")
            assert list(found.parameters["wow"].counts) == [1, 2]
    assert "complex" in refusal(old, ["z"]).cause


def test_a_datasets_own_fill_value_is_missing_unless_it_is_zero(tmp_path):
    with h5py.File(path := tmp_path / "d.h5", "w") as file:
        file.create_dataset("x", (4,), "f4", fillvalue=-999.9)[:1] = 5
        file.create_dataset("chunked", (4,), "i2", chunks=(2,), fillvalue=-1)[:1] = 5
        file.create_dataset("zeros", data=[5, 0, 0, 0], fillvalue=0)
        file.create_dataset("endless", (10**12,), "f8", chunks=(4,), fillvalue=-1)
    found = read(path, ["x", "chunked", "zeros"]).numbers
    assert found == {"x": [5, None, None, None], "chunked": [5, None, None, None], "zeros": [5, 0, 0, 0]}
    assert "never written" in refusal(path, ["endless"]).cause


@pytest.mark.parametrize("key", ["missing_value", "_FillValue", "scale_factor", "add_offset"])
def test_an_attribute_in_words_harms_only_its_own_array(tmp_path, key):
    with h5py.File(path := tmp_path / "d.h5", "w") as file:
        file["x"], file["other"] = [1.0], [2.0]
        file["other"].attrs[key] = "see the manual"
    assert read(path, ["x"]).rows == 1
    assert key in refusal(path, ["other"]).cause


@pytest.mark.parametrize(
    "attributes",
    [
        {"units": ["ft", "kt"]},
        {"Units": "ft, kt"},
        {"units": np.array([("kt", "ft")], [("speed", "S2"), ("alt", "S2")])},
        {"alt_units": "ft", "speed_unit": "kt"},
        {"FIELD_0_UNITS": "ft", "FIELD_1_UNITS": "kt"},
    ],
)
def test_the_units_of_a_compound_dataset(tmp_path, attributes):
    with h5py.File(path := tmp_path / "d.h5", "w") as file:
        file["log"] = np.zeros(3, [("alt", "f8"), ("speed", "f4")])
        file["log"].attrs.update(attributes)
    assert read(path).units == {"alt": "ft", "speed": "kt"}


def test_a_unit_of_1_is_a_pure_number(tmp_path):
    path = save_netcdf(tmp_path / "d.nc", "NETCDF4", np.array([0.2, 0.7, 0.9]), units="1")
    for stated in (
        "unit: '%', range: [0, 100]",
        "unit: mach, range: [0, 1]",
        "unit: '1', range: [0, 1]",
        "range: [0, 1]",
    ):
        assert list(assessed(path, f"{{x: {{{stated}, bins: 2}}}}").parameters["x"].counts) == [1, 2]
    with pytest.raises(DataError, match="pure number"):
        assessed(path, "{x: {unit: kt, range: [0, 1], bins: 2}}")
    evidence_gen.init(path, tmp_path / "new.yaml")
    assert evidence_gen.assess(tmp_path / "new.yaml").datasets["data"].rows == 3


def test_netcdf_times_count_from_their_stated_start(tmp_path):
    stated = {"units": "minutes since 2026-06-01 12:00:00", "calendar": "proleptic_gregorian"}
    path = save_netcdf(tmp_path / "d.nc", "NETCDF3_CLASSIC", np.int32([0, 30, 60, -2147483647]), **stated)
    assert assessed(path, "{y: {value: 1}}\nderived: {y: '1'}", "where: hour(x) < 13 and hour(x) >= 12").rows == 2


def test_unit_string_and_the_units_of_a_matrix(tmp_path):
    with h5py.File(path := tmp_path / "d.h5", "w") as file:
        file["x"], file["X"] = np.zeros(3), np.zeros((3, 2))
        file["x"].attrs["unit_string"], file["X"].attrs["units"] = "m", ["ft", "kt"]
    assert read(path, ["x", "alt", "speed"], header=["alt", "speed"]).units == {"x": "m", "alt": "ft", "speed": "kt"}


@pytest.mark.parametrize("save", [scipy.io.savemat, save_matlab_7])
def test_channels_are_aligned_by_their_rates(tmp_path, save):
    rates = {"RALT": 8, "CAS": 4, "SAT": 0.25}
    channels = {name: {"data": np.arange(12 * rate) + 0.5, "Rate": rate} for name, rate in rates.items()}
    save(path := tmp_path / "f.mat", {**channels, "CUT": {"data": np.arange(9.5), "Rate": 4}})
    result = read(path, [f"{name}.data" for name in rates], block=7)
    for name, rate in rates.items():
        assert result.numbers[f"{name}.data"] == np.repeat(channels[name]["data"], int(8 / rate)).tolist()
    assert "8 Hz" in result.reading.description
    assert read(path, ["CAS.data"]).rows == 48
    assert "10 values at 4 Hz" in refusal(path, ["RALT.data", "CUT.data"]).cause
    draft = evidence_gen.init(path, tmp_path / "evidence.yaml")
    assert (set(draft.parameters), draft.rows) == ({"RALT.data", "CAS.data", "SAT.data"}, {"data": 96})
    assert "CUT.data" in draft.left_out


def test_init_takes_the_data_and_names_the_other_arrays(tmp_path):
    random = np.random.default_rng(1)
    shapes = {"X": (200, 3), "y": (200, 2), "means": 3, "ranges": 3}
    np.savez(path := tmp_path / "d.npz", **{name: random.random(shape) for name, shape in shapes.items()})
    draft = evidence_gen.init(path, tmp_path / "a.yaml")
    assert (len(draft.parameters), draft.rows, set(draft.left_out)) == (3, {"data": 200}, {"y", "means", "ranges"})
    assert evidence_gen.init(path, tmp_path / "b.yaml", header=["u", "v"], csv={"sheet": "y"}).parameters == ("u", "v")
    assert evidence_gen.init(path, tmp_path / "c.yaml", columns=["means"]).rows == {"data": 3}


@pytest.mark.parametrize("name", ["d.npy", "d.npz"])
def test_numpy_files_are_not_held_in_memory(tmp_path, monkeypatch, name):
    (np.save if name == "d.npy" else np.savez_compressed)(tmp_path / name, np.zeros((500_000, 2)))
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 10_000)
    source_of(tmp_path / name).preview()  # imports the reader
    tracemalloc.start()
    with source_of(tmp_path / name, header=["a", "b"]).open_table(Wanted(("a",))) as table:
        rows = sum(block.rows for block in blocks.blocks_of(table))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert rows == 500_000
    assert peak < 4_000_000  # half of the array


def test_numpys_missing_time_is_missing(tmp_path):
    stored = np.array(["1970-01-01T00:00:01", "NaT"], "M8[ns]").view("i8")
    path = save_netcdf(tmp_path / "d.nc", "NETCDF4", stored, units="nanoseconds since 1970-01-01")
    assert read(path, ["x"]).numbers["x"] == [1e9, None]


def save_hdf5(path, **arrays):
    with h5py.File(path, "w") as file:
        for name, (values, attributes) in arrays.items():
            file.create_dataset(name, data=values).attrs.update(attributes)
    return path


@pytest.mark.parametrize(
    ("attributes", "values", "units"),
    [
        ({"ScaleFactor": 0.5, "EngineeringUnits": "ft"}, [1, 2], {"x": "ft"}),
        ({"Scale Factor": 0.5, "Offset": 10, "NI_UnitDescription": "kt"}, [11, 12], {"x": "kt"}),
        ({"Offset": 10}, [2, 4], {}),
        ({"_FillValue": 2, "FillValue": 4}, [None, None], {}),
        ({"ValidRange": [3, 9]}, [None, 4], {}),
    ],
)
def test_attributes_in_any_spelling(tmp_path, attributes, values, units):
    result = read(save_hdf5(tmp_path / "d.h5", x=(np.int16([2, 4]), attributes)), ["x"])
    assert (result.numbers["x"], result.units) == (values, units)


def test_equally_long_arrays_at_different_rates_form_no_rows(tmp_path):
    path = save_hdf5(tmp_path / "d.h5", alt=(np.arange(80.0), {"Rate": 8}), speed=(np.arange(80.0), {"Rate": 1}))
    assert "80 values at 8 Hz and 'speed' has 80 values at 1 Hz" in refusal(path).cause


@pytest.mark.parametrize("form", FORMATS)
def test_variables_on_different_dimensions_form_no_rows(tmp_path, form):
    with netCDF4.Dataset(path := tmp_path / "d.nc", "w", format=form) as file:
        for name, size in {"time": 3, "level": 3, "one": 1}.items():
            file.createDimension(name, size)
        for name, dimensions in {"alt": ("time",), "speed": ("level",), "sink": ("one", "time")}.items():
            file.createVariable(name, "f8", dimensions)[:] = [1, 2, 3]
    assert "along 'time' and 'speed' has 3 values along 'level'" in refusal(path).cause
    assert read(path, ["alt", "sink"]).rows == 3
    assert source_of(path).preview().names == ("alt", "sink")
