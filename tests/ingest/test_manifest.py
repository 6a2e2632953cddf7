import csv
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brinell.errors import BrinellError
from brinell.ingest.frame import Unit
from brinell.ingest.manifest import Entry, read_manifest, write_manifest

HEADER = ["path", "label", "start", "end", "sample_rate", "rpm", "bpfo", "bearing", "note"]
ROWS = [
    ["a/one.wav", "normal", "", "2.5", "12000", "1796", "3.585", "007", "x; y, z"],
    ["two 2.csv", "Inner race", "0.44", "", "", "", "", "", ""],
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("manifest")


def parse(folder, text, encoding="utf-8"):
    (folder / "m.csv").write_bytes(text.encode(encoding))
    return read_manifest(folder / "m.csv")


@given(
    marks=st.sampled_from([",.", ",,", ";,", ";.", "\t,"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    titles=st.lists(st.sampled_from([["Pump study"], [], ["sep=;"], ["", ""]]), max_size=3),
    spell=st.sampled_from([str, str.upper, lambda name: f" {name.replace('_', ' ').title()} "]),
    normal=st.sampled_from(["normal", "Normal", " NORMAL "]),
    slash=st.sampled_from("/\\"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_the_way_of_saving_makes_no_difference(
    folder, marks, quoting, titles, spell, normal, slash, end, encoding
):
    delimiter, decimal = marks
    rows = [
        [path.replace("/", slash), label.replace("normal", normal)]
        + [cell.replace(".", decimal) for cell in rest]
        for path, label, *rest in ROWS
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=end)
    writer.writerows([*titles, map(spell, HEADER), *rows, [""] * len(HEADER), []])
    first = {"end": 2.5, "sample_rate": 12_000, "rpm": 1796, "bpfo": 3.585, "bearing": "007"}
    assert parse(folder, text.getvalue(), encoding) == [
        Entry(path=folder / "a/one.wav", label="normal", **first),
        Entry(path=folder / "two 2.csv", label="Inner race", start=0.44),
    ]


def test_thousands_are_known_from_the_other_numbers(folder):
    (entry,) = parse(folder, "path;label;rpm;bpfo\na.wav;ball;1.796;3,585")
    assert (entry.rpm, entry.bpfo) == (1796, 3.585)


def test_labels_that_differ_in_case_are_one_class(folder):
    entries = parse(folder, "path,label\na,Ball\nb,BALL\nc,Normal")
    assert [entry.label for entry in entries] == ["Ball", "Ball", "normal"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,class\na,b", "needs a header with the columns path and label"),
        ("path,label\n", "lists no recordings"),
        ("path,label\na,b\nc,", "line 3: has no label"),
        ("path,label,rpm,RPM\na,b,1,2", "column rpm twice"),
        ("path,label,end\na,b,2,5", "line 2 has more cells than the header"),
        ("path,label,end (ms)\na,b,500", "must be in seconds"),
        ("path;label;rpm\na;b;1.796", "line 2: rpm '1.796' could be a fraction or thousands"),
        ("path,label,scale\na,b,#N/A", "line 2: scale must be a number"),
        ("path,label,start,end\na,b,3,2", r"line 2: end \(2 s\) must be after start"),
        ("path,label,unit\na,b,volts", "line 2: unknown unit"),
        ("path,label,bpfo\na,b,0", "line 2: bpfo must be above 0"),
    ],
)
def test_a_mistake_is_named_with_its_line(folder, text, message):
    with pytest.raises(BrinellError, match=message):
        parse(folder, text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_not_garbled(folder, encoding):
    with pytest.raises(BrinellError, match="CSV UTF-8"):
        parse(folder, "path,label\na.wav,Außenring", encoding)


def test_a_row_says_how_to_read_its_file(folder):
    np.save(folder / "two.npy", np.array([[0.0] * 400, [1, -1] * 200]))
    columns = "path,label,sample_rate,channel,unit,scale,start,rpm"
    told, untold = parse(folder, f"{columns}\ntwo.npy,a,200,2,mg,500,1,900\ntwo.npy,a")
    (frame,) = told.frames()
    assert (frame.length, frame.unit, frame.rpm, frame.samples.max()) == (200, Unit.G, 900, 0.5)
    with pytest.raises(BrinellError, match=r"column channel.*column sample_rate") as error:
        list(untold.frames())
    assert "--channel" not in str(error.value)


def test_a_folder_per_class_stands_in_for_a_manifest(tmp_path):
    recordings = ["Normal/a.wav", "ball/monday/b.csv", "ball/no_extension"]
    others = ["ball/.DS_Store", "ball/README.txt", "ball/rig.jpg", ".git/HEAD", "loose.wav"]
    for name in recordings + others:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = [(entry.path, entry.label) for entry in read_manifest(tmp_path)]
    assert found == [(tmp_path / name, name.partition("/")[0].lower()) for name in recordings]
    with pytest.raises(BrinellError, match="no sub-folders of recordings"):
        read_manifest(tmp_path / "Normal")


@pytest.mark.parametrize("label", ["=SUM(A1)", "-5", "'=x", 'a,"b";c', "it's"])
def test_a_written_label_reads_back_and_is_no_formula(folder, label):
    write_manifest(folder / "w.csv", [{"path": Path("a/b.wav"), "label": label, "rpm": None}])
    assert read_manifest(folder / "w.csv") == [Entry(path=folder / "a/b.wav", label=label)]
    (row,) = csv.DictReader((folder / "w.csv").read_text().splitlines())
    assert row["label"][0] not in "=+-@"
