"""The status page of a real agent, in a real browser."""

import json
import time
import urllib.error
import urllib.request
from types import SimpleNamespace

import numpy as np
import pytest

from brinell.alarms.history import History, TrendPoint
from brinell.diagnosis.verdict import Status
from brinell.simulator import Rig, Simulator
from tests.support.agent import SENSORS, AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.browser import LAPTOP, PHONE, fits_its_window, texts
from tests.support.processes import wait_for

TABLES = (
    SENSORS
    + """unit = "g"
learn = 3
stale_after = 3600

[[sensors]]
topic = "bursts/+"
mode = "burst"
stale_after = 3600
"""
)
HOSTILE = (
    "<img src=x onerror=alert(1)>",
    '"><script>alert(1)<script>',
    "' onmouseover='alert(1)",
    "..",
    "..\\..\\state.db",
    "a&sensor=pump?%2F%00=",
    "{{ 7 * 7 }}",
    "javascript:alert(1)",
    "مضخة 泵 🛠",
    "W" * 200,
    "9" * 200,
)
MARKUP = "<b onclick=alert(1)>&amp;"


def machine():
    return Simulator(Rig(), 12000)


def command(client, **request):
    answered = len(client.on("brinell/agents/test/reply"))
    client.publish("brinell/agents/test/command", request)
    assert wait_for(lambda: client.on("brinell/agents/test/reply")[answered:])[0]["ok"]


def refresh_until(page, condition):
    wait_for(lambda: page.clock.fast_forward(5000) or page.wait_for_timeout(100) or condition())


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plant")
    history = History(folder / "state", 10)
    days = [time.time() - 86_400 * days for days in (20, 5, 3)]
    history.write([], [], [("pump", TrendPoint(t, Status.ANOMALY, 7, 9, 3, 3, 1)) for t in days])
    history.close()
    with (
        Mosquitto(folder) as broker,
        AgentProcess(folder, broker.port, TABLES) as agent,
        Client(broker.port) as client,
    ):
        for name in ("fan-10", "fan-2"):
            client.send(name, machine().stream(5))
        for name, part in (("pump", "outer_race"), ("mill", "inner_race"), ("press", "outer_race")):
            client.send(name, machine().stream(5, {part: 2}))
        client.send("press", machine().stream(1, rpm=0))
        client.publish("bursts/flat", {"samples": [0] * 1000, "sample_rate": 1000})
        noise = np.random.default_rng(0).normal(size=(2, 1000)) * [[1], [100]]
        axes = dict(zip(("quiet", MARKUP), noise.tolist(), strict=True))
        for name in HOSTILE:
            client.publish(f"bursts/{name}", {"samples": axes, "sample_rate": 1000})
        wait_for(lambda: len(client.states()) == 27 + len(HOSTILE) and len(client.alerts()) == 3)
        command(client, command="acknowledge", sensor="mill", by=MARKUP, note=MARKUP)
        command(client, command="shelve", sensor="fan-10", seconds=3600)
        yield SimpleNamespace(agent=agent, client=client, url=agent.url)
        assert "Traceback" not in agent.log


def test_the_worst_come_first_and_an_alarm_outlasts_a_stop(plant, visit):
    page = visit(plant.url)
    names = texts(page, ".name")
    assert names[:4] == ["press", "pump", "mill", "flat"]
    assert names[-2:] == ["fan-2", "fan-10"]
    assert texts(page, ".row .badge")[:4] == ["Off", "Fault", "Fault", "Bad signal"]
    assert texts(page, ".finding b")[:3] == 2 * ["Outer race fault"] + ["Inner race fault"]
    assert texts(page, ".flag") == ["Alarm", "Alarm", "Acknowledged", "Shelved"]
    assert page.title().startswith("(3) ")


def test_tiles_and_search_narrow_the_list(plant, visit):
    page = visit(plant.url)
    with page.expect_navigation():
        page.get_by_role("link", name="3 In alarm").click()
    assert texts(page, ".name") == ["press", "pump", "mill"]
    page.get_by_role("searchbox").fill(" PU")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert texts(page, ".name") == ["pump"]


def test_a_sensor_shows_its_verdict_evidence_and_history(plant, visit):
    page = visit(f"{plant.url}/?sensor=mill", timezone_id="Asia/Tokyo")
    state = plant.client.states("mill")[-1]
    assert [text.lower() for text in texts(page, ".verdict li")] == [
        reason.lower() for reason in state["reasons"]
    ]
    assert f"RMS {state['indicators']['rms']:.3g} g" in texts(page, ".indicators div")
    assert texts(page, "#channel h3") == ["Envelope spectrum", "Waveform", "Spectrum"]
    assert texts(page, "#range h3") == ["RMS", "Velocity RMS", "Kurtosis", "Crest factor"]
    assert page.locator(".marker").count() == 9
    assert texts(page, ".marker.found")[0] == "BPFI"
    assert texts(page, ".standing .flag") == ["Acknowledged"]
    assert texts(page, ".events li > b") == ["Acknowledged", "Raised"]
    assert texts(page, ".events bdi") == [MARKUP, MARKUP]
    assert "UTC" not in page.locator(".events time").first.inner_text()


def test_longer_trends_come_from_the_stored_history(plant, visit):
    page = visit(f"{plant.url}/?sensor=pump")
    for name, stored in (("Day", False), ("Week", True), ("Month", True)):
        with page.expect_navigation():
            page.get_by_role("link", name=name).click()
        strip = page.locator(".trends figure").first.locator(".span.anomaly")
        assert bool(strip.count()) == stored
    assert texts(page, ".trends .y")[4] == "8"


def test_hostile_names_stay_text_and_lead_to_their_own_sensor(plant, visit):
    page = visit(plant.url, PHONE)
    links = page.eval_on_selector_all(".row", "rows => rows.map(row => row.href)")
    links = dict(zip(texts(page, ".name"), links, strict=True))
    for url, name in [(plant.url, "Machines"), *((links[name], name) for name in HOSTILE)]:
        page.goto(url)
        assert texts(page, "h1") == [name]
        assert page.locator("#page :is(img, script, [onmouseover], [onclick])").count() == 0
        assert fits_its_window(page)


def test_what_is_typed_into_the_address_stays_text(plant, visit):
    page = visit(f"{plant.url}/?sensor={HOSTILE[0]}x")
    assert texts(page, ".empty code") == [HOSTILE[0] + "x"]
    page.goto(f"{plant.url}/?find={HOSTILE[1]}&show={HOSTILE[1]}")
    assert page.get_by_role("searchbox").input_value() == HOSTILE[1]
    assert plant.agent.get("/?sensor=%ff%00")[0] == 404
    assert plant.agent.get("/?sensor=pump&range=x&channel=x&self=x&%=%")[0] == 200
    assert plant.agent.get("/templates/style.css")[0] == 404


def test_each_channel_can_be_chosen(plant, visit):
    page = visit(f"{plant.url}/?sensor=..")
    assert texts(page, "#channel [aria-current]") == [MARKUP]
    with page.expect_navigation():
        page.get_by_role("link", name="quiet").click()
    waveform = page.get_by_role("img", name="Waveform").locator(".y")
    assert float(waveform.last.text_content()) < 10
    assert "fault orders are not given" in texts(page, "figcaption")[0]


@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_pages_fit_the_screen_and_ask_for_nothing_else(plant, visit, device):
    page, asked = visit("about:blank", device), set()
    page.on("request", lambda request: asked.add(request.url))
    urls = {
        f"{plant.url}/{query}" for query in ("", "?sensor=press", "?sensor=pump", "?sensor=flat")
    }
    for url in urls:
        policy = page.goto(url).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        assert fits_its_window(page)
        assert page.locator("header").bounding_box()["height"] == 52  # the style was let in
    assert asked == urls


def test_nothing_can_be_posted(plant):
    with pytest.raises(urllib.error.HTTPError, match="501"):
        urllib.request.urlopen(plant.url, json.dumps({"command": "clear"}).encode())


def test_a_hidden_page_asks_for_nothing_and_owns_up_to_its_age(plant, visit):
    page = visit(plant.url)
    page.evaluate("""() => {
        Object.defineProperty(document, "hidden", { value: true, configurable: true });
        window.asked = 0;
        window.fetch = () => new Promise(() => window.asked++);
    }""")
    page.clock.run_for(60_000)
    assert page.evaluate("asked") == 0
    page.evaluate("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")
    assert page.evaluate("asked") == 1
    page.clock.run_for(1000)
    assert page.locator("#lost").is_visible()


def test_an_open_page_follows_the_agent_through_its_troubles(tmp_path, visit):
    def problems():
        return " ".join(texts(page, ".problems p"))

    with (
        Mosquitto(tmp_path) as broker,
        AgentProcess(tmp_path, broker.port, SENSORS + "stale_after = 2") as agent,
    ):
        page = visit(agent.url)
        assert "plant/+/vibration" in texts(page, ".empty")[0]
        page.get_by_role("searchbox").fill("half typ")
        with Client(broker.port) as client:
            client.send("pump", machine().stream(5, {"outer_race": 2}))
            wait_for(client.alerts)
        refresh_until(page, lambda: texts(page, ".row .badge, .flag") == ["Stale", "Alarm"])
        page.keyboard.type("ed")
        assert page.get_by_role("searchbox").input_value() == "half typed"

        page.goto(f"{agent.url}/?sensor=pump")
        assert page.locator("#channel .outdated").is_visible()
        assert not problems()
        agent.configure("[[sensors]]\nmisspelt = 1")
        broker.stop()
        refresh_until(page, lambda: "misspelt" in problems() and "the broker at" in problems())

        agent.kill()
        refresh_until(page, lambda: page.title().startswith("No answer"))
        assert page.locator("#lost").is_visible()
        assert page.locator(".pulse").is_hidden()
        agent.configure()
        agent.start(ready=False)
        page.get_by_text("Waiting for its first measurement").wait_for()
        assert page.locator("#lost").is_hidden()
        assert texts(page, ".standing h2") == ["In alarm"]
