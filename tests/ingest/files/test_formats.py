"""Every format's reader, on files that its own library wrote and on files from the field."""

import h5py
import nptdms
import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import pyuff
import scipy.io
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from brinell.errors import BrinellError
from brinell.ingest.files import source
from brinell.ingest.frame import Continuity, Unit
from tests.support.files import WRITERS, read, samples_of, save, uff_record

RATE = 25_600
RAMP = np.linspace(-1, 1, 70_000, dtype=np.float32)  # longer than a block
NOISE = np.random.default_rng(0).normal(size=(3, 500)).astype(np.float32)


@pytest.fixture(scope="module", params=WRITERS)
def ramp(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("ramp") / request.param
    return path, save(path, RAMP, RATE)


def test_a_ramp_survives_every_format(ramp):
    path, options = ramp
    first, *rest = frames = read(path, **options)
    np.testing.assert_allclose(samples_of(frames), [RAMP], atol=2e-6)
    assert (first.rate, first.continuity) == (RATE, Continuity.START)
    assert all(frame.continuity is Continuity.CONTINUES for frame in rest)


def test_start_and_end_select_the_same_samples_in_every_format(ramp):
    path, options = ramp
    frames = read(path, start=2.5, end=2.625, **options)
    np.testing.assert_allclose(samples_of(frames), [RAMP[64_000:67_200]], atol=2e-6)
    assert frames[0].time == 2.5
    with pytest.raises(BrinellError, match="holds no samples from 9 s"):
        read(path, start=9, **options)


@pytest.mark.parametrize("name", WRITERS)
def test_content_decides_the_format_not_the_extension(tmp_path, name):
    options = save(tmp_path / name, NOISE[0], RATE)
    renamed = (tmp_path / name).rename(tmp_path / "données 1.dat")
    np.testing.assert_allclose(samples_of(read(renamed, **options)), NOISE[:1], atol=2e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=10)
@given(kept=st.floats(0, 1))
def test_a_truncated_file_gives_its_own_samples_or_a_message(tmp_path_factory, name, kept):
    path = tmp_path_factory.mktemp("cut") / name
    options = save(path, NOISE[0], RATE)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    try:
        samples = samples_of(read(path, **options))[0, :-1]  # the last may have lost digits
    except BrinellError as error:
        assert str(path) in str(error)  # noqa: PT017
    else:
        np.testing.assert_allclose(samples, NOISE[0, : len(samples)], atol=2e-6)


def test_integer_audio_is_read_from_minus_one_to_one_then_scaled(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.array([-32768, 16384], np.int16), RATE)
    assert samples_of(read(tmp_path / "a.wav", scale=10)).tolist() == [[-10, 5]]


def test_channels_of_audio_are_chosen_by_number(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, NOISE.T, RATE, "FLOAT")
    with pytest.raises(BrinellError, match="several channels: 1, 2, 3; pass --channel"):
        read(path)
    with pytest.raises(BrinellError, match="no channel '0'; pass --channel with one of: 1, 2, 3"):
        read(path, channel="0")
    np.testing.assert_array_equal(samples_of(read(path, channel="3, 1")), NOISE[[2, 0]])
    assert read(path, channel="all")[0].channels == ("1", "2", "3")


@pytest.mark.parametrize("matrix", [NOISE, NOISE.T, np.asfortranarray(NOISE), NOISE.astype(">f8")])
def test_the_short_side_of_a_matrix_is_its_channels(tmp_path, matrix):
    np.save(tmp_path / "a.npy", matrix)
    frames = read(tmp_path / "a.npy", sample_rate=RATE, channel="2")
    np.testing.assert_array_equal(samples_of(frames), NOISE[1:2])


def test_rows_are_bursts_when_asked_or_too_many_for_channels(tmp_path):
    few, many = tmp_path / "few.npy", tmp_path / "many.mat"
    np.save(few, NOISE)
    scipy.io.savemat(many, {"life": np.tile(NOISE, (30, 1)), "fs": RATE})
    with pytest.raises(BrinellError, match=r"--channel.*--bursts.*--sample-rate"):
        read(few)
    frames = read(few, sample_rate=RATE, bursts=True)
    np.testing.assert_array_equal([frame.samples[0] for frame in frames], NOISE)
    assert [frame.continuity for frame in frames + read(many)] == [Continuity.BURST] * 93


def test_bursts_are_refused_where_there_is_no_matrix(tmp_path):
    save(tmp_path / "float.wav", NOISE[0], RATE)
    with pytest.raises(BrinellError, match="--bursts needs"):
        read(tmp_path / "float.wav", bursts=True)


@pytest.mark.parametrize("array", [np.zeros((20, 20, 20)), np.zeros(99, complex), np.zeros(3)])
def test_an_array_that_is_no_signal_is_described(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(BrinellError, match=f"found: {array.dtype}"):
        read(tmp_path / "a.npy", sample_rate=RATE)


def test_a_pickle_is_never_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", signal=np.array([{}]))
    with pytest.raises(BrinellError, match="allow_pickle"):
        read(tmp_path / "a.npz")


def test_fields_of_a_structured_array_are_columns(tmp_path):
    np.save(tmp_path / "a.npy", np.rec.fromarrays([np.arange(500) / 1000, *NOISE], names="t,x,y,z"))
    (frame,) = read(tmp_path / "a.npy")
    assert (frame.rate, frame.channels) == (1000, ("x", "y", "z"))


def test_matlab_variables_give_rate_speed_and_unit(tmp_path):
    run = {"data": NOISE[0], "dt": 1 / RATE, "shaftRPM": 1500, "unit": "mm/s"}
    scipy.io.savemat(tmp_path / "a.mat", {"test": {"runs": np.array([run, "note"], object)}})
    (frame,) = read(tmp_path / "a.mat")
    assert (frame.rate, frame.rpm, frame.unit) == (RATE, 1500, Unit.MM_PER_S)


def test_rates_that_disagree_are_not_used(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"x": NOISE[0], "fs": 1000, "sample_rate": 2000})
    with pytest.raises(BrinellError, match="pass --sample-rate"):
        read(tmp_path / "a.mat")


def test_hdf5_attributes_give_rate_and_unit(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["pump/de"] = NOISE[0]
        file["pump/de"].attrs.update(sampling_rate=RATE, units="g")
    (frame,) = read(tmp_path / "a.h5")
    assert (frame.rate, frame.unit) == (RATE, Unit.G)


@pytest.mark.parametrize("unit", ["mm/s", np.bytes_("mm/s"), ["mm/s"]])
def test_a_unit_in_hdf5_is_read_from_any_kind_of_text(tmp_path, unit):
    with h5py.File(tmp_path / "variable.h5", "w") as file:
        file.update(de=NOISE[0], fs=RATE, unit=unit)
    with h5py.File(tmp_path / "group.h5", "w") as file:
        file["pump/de"] = NOISE[0]
        file["pump"].attrs.update(fs=RATE, unit=unit)
    for path in tmp_path.iterdir():
        (frame,) = read(path)
        assert (frame.rate, frame.unit) == (RATE, Unit.MM_PER_S)


def test_an_attribute_speaks_for_its_own_data_set_alone(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.update(time=np.arange(500), acc=NOISE[0], vel=NOISE[1])
        file["time"].attrs["units"], file["vel"].attrs["units"] = "ms", "mm/s"
    frames = [read(tmp_path / "a.h5", channel=name)[0] for name in ("acc", "vel")]
    assert [(frame.rate, frame.unit) for frame in frames] == [(1000, None), (1000, Unit.MM_PER_S)]


def test_each_struct_has_its_own_rate_and_unit(tmp_path):
    acc = {"data": NOISE[0], "info": {"fs": 2000, "unit": "g"}}
    vel = {"data": NOISE[1], "fs": 1000, "unit": "mm/s"}
    scipy.io.savemat(tmp_path / "a.mat", {"acc": acc, "vel": vel})
    frames = [read(tmp_path / "a.mat", channel=name)[0] for name in ("acc", "vel")]
    assert [(frame.rate, frame.unit) for frame in frames] == [(2000, Unit.G), (1000, Unit.MM_PER_S)]


def test_a_unit_for_the_whole_file_is_not_that_of_its_time_or_speed(tmp_path):
    time, rpm = np.arange(500) / 1000, np.full(500, 1500)
    np.savez(tmp_path / "a.npz", time=time, de=NOISE[0], rpm=rpm, unit="g")
    table = np.transpose([time, NOISE[0], rpm])
    np.savetxt(tmp_path / "a.csv", table, delimiter=",", header="Unit: g\ntime,de,rpm", comments="")
    for path in tmp_path.iterdir():
        frame = read(path)[0]
        assert (frame.rate, frame.unit, frame.rpm) == (1000, Unit.G, 1500)


@pytest.mark.parametrize("header", ["de (ips)", "de\nips", "Unit: ips\nde"])
def test_a_unit_without_its_slash_is_known_wherever_it_stands(tmp_path, header):
    np.savetxt(tmp_path / "a.csv", NOISE[0], header=header, comments="")
    (frame,) = read(tmp_path / "a.csv", sample_rate=RATE)
    assert frame.unit is Unit.MM_PER_S
    np.testing.assert_allclose(frame.samples, 25.4 * NOISE[:1], rtol=1e-6)


@pytest.mark.parametrize("header", ["Unit: mm\nx", "x_um", "x\nmils"])
def test_a_displacement_is_refused_wherever_its_unit_stands(tmp_path, header):
    np.savetxt(tmp_path / "a.csv", NOISE[0], header=header, comments="")
    with pytest.raises(BrinellError, match="holds a displacement"):
        read(tmp_path / "a.csv", sample_rate=RATE)


def test_a_file_too_large_to_load_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_LOADED_BYTES", 1000)
    for name in ("variables.mat", "v7.3.mat", "arrays.npz", "text.uff"):
        save(tmp_path / name, np.zeros(500, np.float32), RATE)
        with pytest.raises(BrinellError, match="past the limit"):
            read(tmp_path / name)


def test_a_null_in_parquet_is_a_gap(tmp_path):
    columns = {"tag": ["pump"] * 5, "accel_mg": pa.array([1000, 3000, None, -2000, 0])}
    table = pa.table(columns, metadata={"sample_rate": "500"})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    frames = read(tmp_path / "a.parquet")
    assert [frame.time for frame in frames] == [0, 3 / 500]
    np.testing.assert_allclose(samples_of(frames), [[1, 3, -2, 0]], rtol=1e-6)


def test_channels_that_take_turns_in_parquet_are_refused(tmp_path):
    table = pa.table({"axis": ["x", "y"] * 250, "value": NOISE[0]})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    with pytest.raises(BrinellError, match="take turns among x, y"):
        read(tmp_path / "a.parquet", sample_rate=RATE)


def test_tdms_channels_at_different_rates_are_read_apart(tmp_path):
    path = tmp_path / "a.tdms"
    with nptdms.TdmsWriter(path) as file:
        for group, rate in (("Fan", 1000), ("Pump", 5000)):
            properties = {"wf_increment": 1 / rate, "unit_string": "g"}
            file.write_segment([nptdms.ChannelObject(group, "DE", NOISE[0], properties)])
    with pytest.raises(BrinellError, match="Fan/DE, Pump/DE differ in rate"):
        read(path, channel="all")
    (frame,) = read(path, channel="pump/de")
    assert (frame.rate, frame.unit) == (5000, Unit.G)


def test_a_spectrum_in_uff_is_not_taken_for_a_waveform(tmp_path):
    path = tmp_path / "a.uff"
    spectrum = uff_record(NOISE[0], RATE, func_type=4, abscissa_spec_data_type=18)
    pyuff.UFF(str(path)).write_sets(spectrum, "add")
    with pytest.raises(BrinellError, match="no evenly sampled time record"):
        read(path)
    pyuff.UFF(str(path)).write_sets(uff_record(NOISE[1], RATE), "add")
    np.testing.assert_allclose(samples_of(read(path)), NOISE[1:2], atol=1e-6)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b"PK\3\4" + bytes(99), "save it as CSV"), (b"RIFF1234", "damaged")],
)
def test_what_is_no_recording_is_named(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(BrinellError, match=message):
        read(tmp_path / "a")


@pytest.mark.parametrize(
    "options",
    [{"sample_rate": 5}, {"scale": 0}, {"rpm": np.nan}, {"start": 2, "end": 1}, {"unit": "V"}],
)
def test_a_senseless_option_is_named(tmp_path, options):
    with pytest.raises(BrinellError, match=next(iter(options)).replace("_", " ")):
        read(tmp_path / "a", **options)
