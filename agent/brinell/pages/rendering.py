"""Templates to pages that need nothing else: style and script are inside, pinned by hash."""

import base64
import hashlib
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from brinell import __version__
from brinell.pages import words
from brinell.pages.chart import GRID
from brinell.pages.trend_charts import SPARKLINE_HEIGHT, SPARKLINE_POINTS


def render(template: str, **values: object) -> bytes:
    # A file's name may hold bytes that are no text.
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def static_policy() -> str:
    """The Content-Security-Policy of a page that runs and fetches nothing."""
    return f"default-src 'none'; style-src {_hash('style.css')}; img-src data:; base-uri 'none'"


@cache
def live_policy() -> str:
    """That of a page that refreshes itself."""
    return (
        f"{static_policy()}; script-src {_hash('refresh.js')}; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'"
    )


def _hash(template: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(render(template)).digest()).decode()}'"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("brinell.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        duration=words.duration,
        figure=words.figure,
        headline=words.headline,
        indicator_unit=words.indicator_unit,
        percent="{:.2%}".format,
        plain=words.plain,
        sentence=words.sentence,
        utc=words.utc,
    )
    environment.globals.update(
        version=__version__,
        grid=GRID,
        sparkline_box=f"1 {-SPARKLINE_HEIGHT} {SPARKLINE_POINTS - 1} {SPARKLINE_HEIGHT}",
    )
    return environment
