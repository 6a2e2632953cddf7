"""Text as people and spreadsheets save it."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brinell.errors import BrinellError
from brinell.ingest.files import text
from brinell.ingest.frame import Continuity, Unit
from tests.support.files import read, samples_of

RATE = 2000
SIGNAL = np.random.default_rng(1).normal(size=400).round(4).astype(np.float32)
CELLS = [f"{value:.4f}" for value in SIGNAL]
ROWS = [f"{number / RATE:.4f},{cell}" for number, cell in enumerate(CELLS)]
MIDNIGHT = datetime(2024, 3, 2)


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "a.csv"

    def parse(lines, end="\n", encoding="utf-8", **options):
        path.write_bytes(end.join(lines).encode(encoding))
        return read(path, **options)

    return parse


def assert_clean(frames, unit=None):
    assert [frame.continuity for frame in frames].count(Continuity.START) == 1
    assert (frames[0].rate, frames[0].unit) == (RATE, unit)
    np.testing.assert_allclose(samples_of(frames), [SIGNAL], rtol=1e-6)


@given(
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", " .", " ,"]),
    titles=st.lists(st.sampled_from(["Pump 7", "", "# 2024-03-01 10:00:00", "Load;50", "sep=;"])),
    header=st.sampled_from(["time{0}accel_g", "Time(s){0}Accel[g]", "t{0}a\ns{0}g"]),
    cell=st.sampled_from(["{}", '"{}"', " {}"]),
    trailing=st.lists(st.sampled_from(["", "{0}", "  "]), max_size=30),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_the_way_of_saving_makes_no_difference(
    parse, marks, titles, header, cell, trailing, end, encoding
):
    delimiter, decimal = marks
    rows = [delimiter.join(map(cell.format, row.split(","))).replace(".", decimal) for row in ROWS]
    lines = [*titles, header.format(delimiter), *rows, *(t.format(delimiter) for t in trailing)]
    assert_clean(parse(lines, end, encoding), Unit.G)


@pytest.mark.parametrize("negative", ["\N{MINUS SIGN}{}", "({})", "{}-"])
def test_other_spellings_of_negative_numbers(parse, negative):
    cells = [negative.format(cell[1:]) if cell[0] == "-" else cell for cell in CELLS]
    assert_clean(parse(["value,rpm", *(f"{cell},1500" for cell in cells)], sample_rate=RATE))


@pytest.mark.parametrize(
    ("header", "stamp"),
    [
        ("Time (ms)", lambda seconds: f"{seconds * 1e3:.1f}"),
        ("t_us", lambda seconds: f"{seconds * 1e6:.0f}"),
        ("timestamp", lambda seconds: f"{1.7e9 + seconds:.4f}"),
        ("timestamp", lambda seconds: f"{1.7e12 + seconds * 1e3:.1f}"),
        ("", lambda seconds: f"{seconds:.4f}"),
        ("when", lambda seconds: f"{MIDNIGHT + timedelta(0, seconds - 0.1):%FT%T.%f}+02:00"),
        ("when", lambda seconds: f"{MIDNIGHT + timedelta(0, seconds):%d/%m/%Y %T.%f}"),
    ],
)
def test_a_time_column_gives_the_rate_and_is_not_the_signal(parse, header, stamp):
    rows = [f"{stamp(number / RATE)},{cell}" for number, cell in enumerate(CELLS)]
    assert_clean(parse([f"{header},value", *rows]))


@given(rate=st.sampled_from([1024, 3200, 12_000, 25_600, 51_200]), digits=st.integers(3, 8))
def test_rounded_times_give_the_exact_rate_and_no_gap(parse, rate, digits):
    (frame,) = parse(["time,x", *(f"{n / rate:.{digits}f},{n % 7}" for n in range(6000))])
    assert (frame.rate, frame.length) == (rate, 6000)


def test_fullwidth_numbers(parse):
    assert parse(["\uff0d\uff11\uff0e\uff15", *CELLS], sample_rate=RATE)[0].samples[0, 0] == -1.5


def test_times_with_no_unit_are_not_guessed_at(parse):
    with pytest.raises(BrinellError, match=r"1000 Hz if it is in ms.*pass --sample-rate"):
        parse(["time,x", *(f"{number},{cell}" for number, cell in enumerate(CELLS))])


@pytest.mark.parametrize(
    ("header", "message"),
    [("time (h),x", "names no known unit"), ("Frequency (Hz),Amplitude (g)", "holds a spectrum")],
)
def test_an_axis_that_is_not_in_seconds_gives_no_rate(parse, header, message):
    with pytest.raises(BrinellError, match=message):
        parse([header, *ROWS])


@pytest.mark.parametrize(("column", "tags"), [("axis", "xyz"), ("sensor_id", "12")])
def test_channels_that_take_turns_down_one_column_are_refused(parse, column, tags):
    rows = [f"{row},{tags[number % len(tags)]}" for number, row in enumerate(ROWS)]
    with pytest.raises(BrinellError, match="its rows take turns among"):
        parse([f"time,value,{column}", *rows])


def test_a_title_can_state_rate_and_unit(parse):
    assert_clean(parse(["Sample rate: 2 kHz", "Unit: g", "value", *CELLS]), Unit.G)


def test_a_title_that_disagrees_with_the_times_is_refused(parse):
    with pytest.raises(BrinellError, match="states 4000 Hz, but its times give 2000 Hz"):
        parse(["fs = 4000", "time,x", *ROWS])


def test_a_given_rate_wins_with_a_warning(parse, caplog):
    assert parse(["time,x", *ROWS], sample_rate=1000)[0].rate == 1000
    assert "though the file says 2000 Hz" in caplog.text


@given(
    missing=st.sets(st.integers(4, 399), min_size=1, max_size=8),
    cell=st.sampled_from(["", " ", "NaN", "#DIV/0!", "overload", "1e39", None]),
    block=st.sampled_from([1500, 1 << 20]),
)
def test_an_empty_cell_or_lost_row_is_a_gap_not_a_zero(parse, missing, cell, block):
    rows = [
        f"{row.partition(',')[0]},{cell}" if number in missing else row
        for number, row in enumerate(ROWS)
        if cell is not None or number not in missing
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_CHARACTERS", block)
        frames = parse(["time,x", *rows])
    starts = {round(f.time * RATE) for f in frames if f.continuity is Continuity.START}
    assert starts == {0, *(number + 1 for number in missing)} - missing - {400}
    np.testing.assert_array_equal(samples_of(frames)[0], np.delete(SIGNAL, list(missing)))


@pytest.mark.parametrize("row", ["{0}", "{0}\t{0}", "{0};{0}"])
def test_a_row_of_empty_cells_is_a_gap(parse, row):
    rows = map(row.format, [*CELLS[:100], "", *CELLS[101:]])
    frames = parse(rows, sample_rate=RATE, channel="1")
    assert [(frame.time, frame.length) for frame in frames] == [(0, 100), (101 / RATE, 299)]


@pytest.mark.parametrize("cell", ["n/a", "#DIV/0!"])
@pytest.mark.parametrize("before", ["", "10:00:00.0,"])
def test_a_gap_in_the_first_row_is_not_taken_for_the_header(parse, before, cell):
    header = "when,accel_g" if before else "accel_g"
    frames = parse([header, *(before + value for value in [cell, *CELLS])], sample_rate=RATE)
    assert_clean(frames, Unit.G)


def test_a_word_among_numbers_is_reported_and_many_are_refused(parse, caplog):
    parse(["x", *CELLS[:50], "overload", *CELLS], sample_rate=RATE)
    assert "line 52: 'overload' is no number" in caplog.text
    with pytest.raises(BrinellError, match="line 52: 'overload' and many after it"):
        parse(["x", *CELLS[:50], *["overload"] * 60, *CELLS], sample_rate=RATE)


def test_rows_out_of_order_are_refused(parse):
    with pytest.raises(BrinellError, match="sort them by time"):
        parse(["time,x", *reversed(ROWS)])


def test_a_change_of_rate_is_refused(parse):
    times = np.cumsum([0.001] * 9000 + [0.0005] * 9000)
    with pytest.raises(BrinellError, match="save each rate in a file of its own"):
        parse(["time,x", *(f"{time:.4f},{n % 7}" for n, time in enumerate(times))])


def test_a_comma_that_could_mark_thousands_is_refused(parse):
    with pytest.raises(BrinellError, match="decimals or thousands"):
        parse(["a\tb", *["1,234\t2,345", "3,456\t1,111"] * 9], sample_rate=RATE, channel="a")


@pytest.mark.parametrize(
    ("header", "unit", "factor"),
    [
        ("Accel (m/s²)", Unit.G, 1 / 9.80665),
        ("accel_mg", Unit.G, 1e-3),
        ("velocity in in/s", Unit.MM_PER_S, 25.4),
        ("a \uff08g\uff09\n-", Unit.G, 1),
        ("Amplitude [V]", None, 1),
    ],
)
def test_a_unit_in_the_header_is_converted(parse, header, unit, factor):
    (frame,) = parse([header, *CELLS], sample_rate=RATE)
    assert frame.unit is unit
    np.testing.assert_allclose(frame.samples[0], SIGNAL * factor, rtol=1e-6)


@pytest.mark.parametrize(
    ("header", "encoding", "message"),
    [
        ("a (m/s²)", "cp1252", "not in UTF-8; pass --unit"),
        ("a (g)", "utf-16", "save it as CSV UTF-8"),
        ("probe (µm)", "utf-8", "holds a displacement"),
    ],
)
def test_a_header_that_cannot_be_followed_is_refused(parse, header, encoding, message):
    with pytest.raises(BrinellError, match=message):
        parse([header, *CELLS], encoding=encoding, sample_rate=RATE)


def test_axes_are_read_together_and_other_quantities_left_out(parse):
    rows = [f"{n},{row},{n % 3},21.{n % 5},1500,ok" for n, row in enumerate(ROWS)]
    (frame,) = parse([",time,acc_x,acc_y,temperature,rpm,note", *rows])
    assert (frame.rate, frame.channels, frame.rpm) == (RATE, ("acc_x", "acc_y"), 1500)


def test_another_quantity_never_stands_in_for_an_unreadable_signal(parse):
    lines = ["time,accel,rpm", *(f"{row} g,1500" for row in ROWS)]
    with pytest.raises(BrinellError, match="looks like a vibration, only time, rpm"):
        parse(lines)


def test_a_number_does_not_pick_a_channel_that_merely_holds_it(parse):
    lines = ["time,ch0,ch1", *(f"{row},0.{n % 3}" for n, row in enumerate(ROWS))]
    with pytest.raises(BrinellError, match="no channel '1'; pass --channel with one of: ch0, ch1"):
        parse(lines, channel="1")
    assert_clean(parse(lines, channel="CH0"))


@pytest.mark.parametrize(("second", "lengths"), [("00,15", [400]), ("07,15", [300, 100])])
def test_segments_of_lvm_join_only_if_their_times_do(parse, second, lengths):
    def segment(start, cells):
        header = ["\t", f"Time\t09:18:{start}", "Delta_X\t0,0005", "***End_of_Header***"]
        rows = [f"\t{cell}".replace(".", ",") for cell in cells]
        return [*header, "X_Value\tDE\tComment", *rows]

    segments = [*segment("00", CELLS[:300]), *segment(second, CELLS[300:])]
    frames = parse(["LabVIEW Measurement", *segments])
    assert [frame.length for frame in frames] == lengths
    np.testing.assert_array_equal(samples_of(frames), [SIGNAL])


@pytest.mark.parametrize(
    ("lines", "message"),
    [(["1.5," * 20_000], "line of over"), (["1.5," * 2000] * 9, "over 1024 columns")],
)
def test_input_past_the_limits_is_refused(parse, lines, message):
    with pytest.raises(BrinellError, match=message):
        parse(lines, sample_rate=RATE)


@given(st.lists(st.text('0123456789-.,;:\t "etx(g)#', max_size=12), max_size=30))
def test_any_text_gives_finite_samples_or_a_message_of_our_own(parse, lines):
    try:
        assert np.isfinite(samples_of(parse(lines, sample_rate=RATE, channel="all"))).all()
    except BrinellError as error:
        assert "may be damaged" not in str(error)  # noqa: PT017
