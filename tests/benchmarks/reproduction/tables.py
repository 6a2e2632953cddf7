"""Tables of trials, and their Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import mean

from tests.benchmarks.reproduction.trials import Trial

NOT_MEASURED = "not measured"
HARDEST_SETS = ("D", "F")
_FORMATS = {"ssim": "{:.3f}", "psnr": "{:.1f}", "frechet": "{:.2f}"}  # the rest are per cent


@dataclass(frozen=True)
class Column:
    fields: Mapping[str, object]
    measures: Sequence[str] = ("accuracy",)  # keys of a result


@dataclass(frozen=True)
class Table:
    """A cell's trial is `base`, with the fields of its line and of its column."""

    name: str  # for the command line
    title: str
    base: Trial
    lines: Mapping[str, Mapping[str, object]]
    columns: Mapping[str, Column]
    seeds: int = 1  # on the hardest sets; the others have one
    mean_line: str | None = None  # the title of a last line that averages the others
    paper: Mapping[str, str] = field(default_factory=dict)  # its own figures, by line

    def cell(self, line, column):
        trial = replace(self.base, **self.lines[line], **self.columns[column].fields)
        seeds = self.seeds if trial.set in HARDEST_SETS else 1
        return [replace(trial, seed=seed) for seed in range(seeds)]

    def trials(self):
        cells = (self.cell(line, column) for line in self.lines for column in self.columns)
        return [trial for cell in cells for trial in cell]

    def markdown(self, bench):
        groups = {line: [line] for line in self.lines}
        if self.mean_line:
            groups[self.mean_line] = list(self.lines)
        heading = ["", *self.columns, *(["Paper"] if self.paper else [])]
        rows = [heading, ["---"] * len(heading)]
        for title, lines in groups.items():
            cells = (self._text(bench, lines, column) for column in self.columns)
            rows.append([title, *cells, *([self.paper.get(title, "")] if self.paper else [])])
        body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return f"### {self.title}\n\n{body}\n"

    def _text(self, bench, lines, column):
        """The mean over the finished seeds of each line, and then over the lines."""
        cells = [list(filter(None, map(bench.result, self.cell(line, column)))) for line in lines]
        if not all(cells):
            return NOT_MEASURED
        figures = (
            _figure(key, mean(mean(result[key] for result in cell) for cell in cells))
            for key in self.columns[column].measures
        )
        seeds = len(cells[0]) if len(cells) == 1 else 1
        return " / ".join(figures) + (f" ({seeds} seeds)" if seeds > 1 else "")


def varying(name, values):
    """Lines, named after the values that they give one field of the trial."""
    return {str(value): {name: value} for value in values}


def across(name, values, measures=("accuracy",)):
    """Columns, named likewise."""
    return {title: Column(fields, measures) for title, fields in varying(name, values).items()}


def gan_columns(*measures):
    """What a set rebalanced by a GAN scores, then the quality of the samples themselves."""
    alone = {"added_only": True}
    return {
        "Rebalanced": Column({}, measures),
        "Alone": Column(alone),
        "Copies": Column(alone, ("copies",)),
        "SSIM": Column(alone, ("ssim",)),
        "PSNR, dB": Column(alone, ("psnr",)),
        "Frechet": Column(alone, ("frechet",)),
    }


def _figure(key, value):
    return _FORMATS[key].format(value) if key in _FORMATS else f"{100 * value:.2f}"
