"""The options of the commands that read a recording."""

from typing import Annotated

from typer import Option

SampleRate = Annotated[
    float | None, Option(metavar="HZ", help="For a file that states none; else replaces its own.")
]
Channel = Annotated[
    str | None,
    Option(metavar="NAME", help="Which channel to read. Also several, as in `x,y`, or `all`."),
]
UnitName = Annotated[
    str | None, Option(metavar="NAME", help="Of the values after --scale: g, m/s2, mm/s, ...")
]
Scale = Annotated[
    float, Option(metavar="K", help="Multiplies every value. Integer audio starts as -1 to 1.")
]
Rpm = Annotated[float | None, Option(metavar="N", help="Shaft speed.")]
Start = Annotated[float | None, Option(metavar="SECONDS", help="Skip what comes before.")]
End = Annotated[float | None, Option(metavar="SECONDS", help="Skip what comes after.")]
Bursts = Annotated[bool, Option("--bursts", help="Each row of the file's matrix is a burst.")]
Bpfo = Annotated[float | None, Option(metavar="X", help="Outer-race fault order, in shaft speeds.")]
Bpfi = Annotated[float | None, Option(metavar="X", help="Inner-race fault order.")]
Bsf = Annotated[float | None, Option(metavar="X", help="Ball spin order.")]
