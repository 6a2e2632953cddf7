"""One signal, saved in every format by that format's own library where it has one."""

import io

import h5py
import nptdms
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pyuff
import scipy.io
import soundfile

from brinell.ingest.files import ReadOptions, read_frames

FULL_SCALE = 8.0  # of the integer audio files


def read(path, **options):
    return list(read_frames(path, ReadOptions(**options)))


def samples_of(frames):
    return np.concatenate([frame.samples for frame in frames], axis=1)


def _rows(*columns):
    """Comma-separated lines. Arrow writes millions of them in seconds."""
    text = io.BytesIO()
    table = pa.table({str(number): column for number, column in enumerate(columns)})
    pyarrow.csv.write_csv(table, text, pyarrow.csv.WriteOptions(include_header=False))
    return text.getvalue()


def _seconds(signal, rate):
    return np.round(np.arange(len(signal)) / rate, 7)


def _timestamps(signal, rate):
    elapsed = np.round(_seconds(signal, rate) * 1e6).astype("m8[us]")
    return np.datetime64("2024-03-01T23:59:59.5") + elapsed


def wav(path, signal, rate):
    soundfile.write(path, signal, rate, "FLOAT")


def integer_audio(path, signal, rate):
    soundfile.write(path, signal / FULL_SCALE, rate, "PCM_24")
    return {"scale": FULL_SCALE}


def bare_text(path, signal, rate):
    path.write_bytes(_rows(signal))
    return {"sample_rate": rate}


def csv(path, signal, rate):
    path.write_bytes(b"time,acceleration\n" + _rows(_seconds(signal, rate), signal))


def tsv(path, signal, rate):
    rows = _rows(np.round(_seconds(signal, rate) * 1000, 4), signal)
    path.write_bytes((b"Time [ms],Acceleration\n" + rows).replace(b",", b"\t"))


def european_csv(path, signal, rate):
    rows = _rows(_seconds(signal, rate), signal).translate(bytes.maketrans(b",.", b";,"))
    text = b"\xef\xbb\xbfPumpe 7;\n;\nZeit (s);Beschleunigung\n" + rows + b";\n;\n"
    path.write_bytes(text.replace(b"\n", b"\r\n"))


def timestamped_csv(path, signal, rate):
    path.write_bytes(b"timestamp,value\n" + _rows(_timestamps(signal, rate), signal))


def matlab(path, signal, rate):
    scipy.io.savemat(path, {"vibration": signal.astype(float)[:, None], "fs": rate})


def matlab_struct(path, signal, rate):
    scipy.io.savemat(path, {"rig": {"gs": signal.astype(float), "sr": rate}}, do_compression=True)


def matlab_73(path, signal, rate):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in {"rig/vibration": signal, "rig/Fs": [rate]}.items():
            file[name] = np.array([values], float)
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def npy(path, signal, rate):
    np.save(path, signal)
    return {"sample_rate": rate}


def npz(path, signal, rate):
    np.savez(path, signal=signal, sample_rate=rate)


def parquet(path, signal, rate):
    pyarrow.parquet.write_table(pa.table({"at": _timestamps(signal, rate), "value": signal}), path)


def tdms(path, signal, rate):
    with nptdms.TdmsWriter(path) as file:
        for start in range(0, len(signal), rate):
            second = signal[start : start + rate]
            channel = nptdms.ChannelObject("Pump", "DE", second, {"wf_increment": 1 / rate})
            file.write_segment([channel])


def uff_record(signal, rate, **changes):
    record = {
        "type": 58,
        "binary": 0,
        "func_type": 1,
        "rsp_node": 1,
        "rsp_dir": 1,
        "ref_node": 1,
        "ref_dir": 1,
        "abscissa_spacing": 1,
        "abscissa_spec_data_type": 17,
        "ordinate_spec_data_type": 12,
        "orddenom_spec_data_type": 0,
        "data": signal.astype(float),
        "x": np.arange(len(signal)) / rate,
    }
    return record | changes


def uff(path, signal, rate):
    pyuff.UFF(str(path)).write_sets(uff_record(signal, rate), "add")


def binary_uff(path, signal, rate):
    pyuff.UFF(str(path)).write_sets(uff_record(signal, rate, binary=1), "add")


def lvm(path, signal, rate):
    header = (
        "LabVIEW Measurement,\nWriter_Version,2\nSeparator,Tab\nX_Columns,One\n"
        f"***End_of_Header***,\n,\nChannels,1,\nSamples,{len(signal)},\nDelta_X,{1 / rate:.6E},\n"
        "***End_of_Header***,,\nX_Value,Acceleration,Comment\n"
    )
    path.write_bytes((header.encode() + _rows(_seconds(signal, rate), signal)).replace(b",", b"\t"))


WRITERS = {
    "float.wav": wav,
    "24-bit.wav": integer_audio,
    "24-bit.flac": integer_audio,
    "values.txt": bare_text,
    "seconds.csv": csv,
    "milliseconds.tsv": tsv,
    "european.csv": european_csv,
    "timestamps.csv": timestamped_csv,
    "variables.mat": matlab,
    "struct.mat": matlab_struct,
    "v7.3.mat": matlab_73,
    "array.npy": npy,
    "arrays.npz": npz,
    "table.parquet": parquet,
    "segments.tdms": tdms,
    "text.uff": uff,
    "binary.uff": binary_uff,
    "table.lvm": lvm,
}


def save(path, signal, rate):
    """Write the format that the file's name selects; return the options needed to read it."""
    return WRITERS[path.name](path, signal, rate) or {}


def as_arguments(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
