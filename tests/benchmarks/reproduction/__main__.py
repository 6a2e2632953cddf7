"""Rebuild the tables of both papers: `python -m tests.benchmarks.reproduction [TABLE...]`.

Finished trials and half-trained networks are kept, so an interrupted run carries on.
"""

import argparse
import logging
import re
from pathlib import Path

from tests.benchmarks.reproduction import multiscale, scalogram
from tests.benchmarks.reproduction.trials import Bench
from tests.support.data import ROOT

log = logging.getLogger(__name__)

TABLES = {table.name: table for table in (*scalogram.TABLES, *multiscale.TABLES)}
PAGE = ROOT / "docs" / "reproduction.md"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"default: all of {', '.join(TABLES)}")
    parser.add_argument("--out", type=Path, default=ROOT / "runs" / "reproduction")
    parser.add_argument("--size", choices=("compact", "published"), default="compact")
    parser.add_argument("--effort", type=float, default=1.0, help="multiplies training steps")
    parser.add_argument("--only", default="", help="run only trials whose name has this regex")
    parser.add_argument("--write-docs", action="store_true", help=f"update {PAGE.name}")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")
    logging.basicConfig(format="%(message)s", level=logging.INFO)

    bench = Bench(arguments.out, arguments.size, arguments.effort)
    tables = [TABLES[name] for name in arguments.tables or TABLES]
    trials = (trial for table in tables for trial in table.trials())
    for trial in sorted(trials, key=lambda trial: trial.seed):  # every cell before any repeat
        if re.search(arguments.only, trial.name) and not bench.result(trial):
            result = bench.run(trial)
            log.info("%s: %.4f, %.0f s", trial.name, result["accuracy"], result["cpu_seconds"])
    print("\n".join(table.markdown(bench) for table in tables))
    if arguments.write_docs:
        PAGE.write_text(with_tables(PAGE.read_text(), tables, bench))


def with_tables(page, tables, bench):
    """Replace each table where the page has its heading, and append the others."""
    for table in tables:
        old = re.search(rf"### {re.escape(table.title)}\n\n(\|.*\n)+", page)
        new = table.markdown(bench)
        page = page.replace(old[0], new) if old else f"{page}\n{new}"
    return page


if __name__ == "__main__":
    main()
