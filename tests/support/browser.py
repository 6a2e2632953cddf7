"""The Chromium that is on the path, driven by Playwright."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.processes import program

LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


@contextmanager
def chromium():
    executable = program("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable) as browser,
    ):
        yield browser


def texts(page, selector):
    """With white space collapsed, and whether or not it is scrolled into view."""
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def fits_its_window(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
