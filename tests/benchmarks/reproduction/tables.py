"""Tables of trials, and their Markdown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mean

from tests.benchmarks.reproduction.trials import Trial

UNMEASURED = "unmeasured"


@dataclass(frozen=True)
class Table:
    """A cell's trial is `base`, with the fields of its line and of its column."""

    name: str  # for the command line
    title: str
    base: Trial
    lines: Mapping[str, Mapping[str, object]]
    columns: Mapping[str, Mapping[str, object]]
    measures: Sequence[str] = ("accuracy",)  # keys of a result, shown in per cent
    seeds: Callable[[Trial], int] = lambda trial: 1

    def cell(self, line, column):
        trial = replace(self.base, **self.lines[line], **self.columns[column])
        return [replace(trial, seed=seed) for seed in range(self.seeds(trial))]

    def trials(self):
        cells = (self.cell(line, column) for line in self.lines for column in self.columns)
        return [trial for cell in cells for trial in cell]

    def markdown(self, bench):
        rows = [["", *self.columns], ["---"] * (len(self.columns) + 1)]
        for line in self.lines:
            rows.append([line, *(self._text(bench, line, column) for column in self.columns)])
        body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return f"### {self.title}\n\n{body}\n"

    def _text(self, bench, line, column):
        results = [each for each in map(bench.result, self.cell(line, column)) if each]
        if not results:
            return UNMEASURED
        figures = (f"{100 * mean(each[key] for each in results):.2f}" for key in self.measures)
        return " / ".join(figures) + (f" ({len(results)} seeds)" if len(results) > 1 else "")


def varying(field, values):
    """Lines or columns, named after the values that they give one field of the trial."""
    return {str(value): {field: value} for value in values}
