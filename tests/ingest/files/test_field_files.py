"""Files exactly as their publishers saved them, against a plain reading of each."""

import nptdms
import numpy as np
import pytest
import scipy.io

from brinell.errors import BrinellError
from brinell.ingest.frame import Continuity, Unit
from tests.support.files import read, samples_of


@pytest.fixture
def files(data):
    return data / "files"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("97.mat", "X097_DE_time, X097_FE_time; pass --channel.*--sample-rate"),
        ("105.mat", "X105_DE_time, X105_FE_time, X105_BA_time; pass --channel.*--sample-rate"),
        ("174.mat", "X173_DE_time, X173_FE_time; pass --channel.*--sample-rate"),
        ("3001.mat", "no sample rate; pass --sample-rate"),
        ("cooling tower pump.tdms", "MIH, MIA, MIV; pass --channel"),
        ("header_block.lvm", "F, m_1, m_2; pass --channel"),
        ("ims_no_extension", "1, 2, 3, 4; pass --channel.*--sample-rate"),
        ("mems_empty_cell.csv", "442 Hz if it is in ms.*pass --sample-rate"),
        ("pronostia_semicolons.csv", "5, 6; pass --channel.*--sample-rate"),
    ],
)
def test_what_a_file_does_not_say_is_asked_for(files, name, message):
    with pytest.raises(BrinellError, match=message):
        read(files / name)


@pytest.mark.parametrize(
    ("name", "variable", "rpm"),
    [("97", "X097", 1796), ("105", "X105", 1797), ("174", "X173", 1796), ("3001", "X056", None)],
)
def test_cwru(files, name, variable, rpm):
    frames = read(files / f"{name}.mat", channel="DE", sample_rate=12_000)
    expected = scipy.io.loadmat(files / f"{name}.mat")[f"{variable}_DE_time"].T
    np.testing.assert_allclose(samples_of(frames), expected, rtol=1e-6)
    assert frames[0].rpm == rpm


def test_the_shafts_rate_in_a_struct_is_not_the_sample_rate(files):
    frames = read(files / "mfpt_struct.mat")
    expected = scipy.io.loadmat(files / "mfpt_struct.mat", simplify_cells=True)["bearing"]["gs"]
    np.testing.assert_array_equal(samples_of(frames)[0], expected.astype(np.float32))
    assert frames[0].rate == 48_828


def test_tdms(files):
    (frame,) = read(files / "cooling tower pump.tdms", channel="MIV")
    expected = nptdms.TdmsFile.read(files / "cooling tower pump.tdms")["Waveform"]["MIV"][:]
    np.testing.assert_allclose(frame.samples[0], expected, rtol=1e-6)
    assert (frame.rate, frame.unit) == (5000, Unit.G)


def test_uff(files):
    frames = read(files / "four_channels.uff")
    body = (files / "four_channels.uff").read_bytes().split(b"\n", 13)[-1]
    np.testing.assert_array_equal(samples_of(frames)[0], np.frombuffer(body, "<f4", 79_292))
    assert frames[0].rate == 65_536


def test_lvm(files):
    path = files / "header_block.lvm"
    (frame,) = read(path, channel="all")
    expected = np.loadtxt(path, skiprows=22).T / [[1], [9.80665], [9.80665]]
    np.testing.assert_allclose(frame.samples, expected, rtol=1e-6)
    assert (frame.rate, frame.unit) == (1024, Unit.G)


@pytest.mark.parametrize(
    ("name", "delimiter", "column"),
    [("ims_no_extension", None, 1), ("pronostia_semicolons.csv", ";", 5)],
)
def test_columns_without_names(files, name, delimiter, column):
    frames = read(files / name, channel=str(column), sample_rate=20_480)
    expected = np.loadtxt(files / name, np.float32, delimiter=delimiter)[:, column - 1]
    np.testing.assert_array_equal(samples_of(frames)[0], expected)


def test_a_jittery_logger_with_an_empty_cell_and_one_pause(files):
    frames = read(files / "mems_empty_cell.csv", sample_rate=442)
    table = np.genfromtxt(files / "mems_empty_cell.csv", np.float32, delimiter=",", skip_header=2)
    np.testing.assert_array_equal(samples_of(frames), table[:, 1:].T)
    assert frames[0].channels == ("X", "Y", "Z")
    assert [frame.continuity for frame in frames] == [Continuity.START] * 2
