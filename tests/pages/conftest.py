import pytest

from tests.support.browser import LAPTOP, chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on a script error, a dialog or a breach of the policy."""
    complaints, pages = [], []

    def listen(message):
        if "Content Security Policy" in message.text or "attribute" in message.text:
            complaints.append(message.text)

    def visit(url, device=LAPTOP, **options):
        page = browser.new_page(**device, **options)
        pages.append(page)
        page.set_default_timeout(60_000)
        page.on("console", listen)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.clock.install()
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not complaints
