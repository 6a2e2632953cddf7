import pytest

from brinell.alarms.store import SensorRecord
from brinell.errors import BrinellError
from brinell.service.settings import load_settings

SENSOR = '[[sensors]]\ntopic = "plant/+/vibration"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "brinell.toml").write_text(text, encoding)
        return load_settings(tmp_path / "brinell.toml")

    return load


def test_defaults_stay_on_loopback_and_paths_follow_the_file(load, tmp_path):
    settings = load('model = "m.onnx"\n' + SENSOR, "utf-8-sig")
    assert (settings.http.host, settings.mqtt.address) == ("127.0.0.1", ("127.0.0.1", 1883))
    assert (settings.model, settings.state_dir) == (tmp_path / "m.onnx", tmp_path / "state")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("modle = 'x'\n" + SENSOR, "modle: unknown setting"),
        ("[mqtt]\nprot = 1\n" + SENSOR, "mqtt.prot: unknown setting"),
        ("[mqtt]\nport = 70000\n" + SENSOR, "mqtt.port"),
        (SENSOR + "sample_rate = -1", r"sensors\[0\].sample_rate"),
        (SENSOR + "unit = 'furlong'", r"sensors\[0\].unit"),
        (SENSOR.replace("plant", "$share/group/plant"), r"sensors\[0\].topic.*share"),
        (SENSOR * 2, "sensors"),
        ("[alarm]\nraise_after = 9\n" + SENSOR, "raise_within"),
        ("name = 'a/b'\n" + SENSOR, "name"),
        ("", "sensors"),
        ("[mqtt\n", "not valid TOML.*line 1"),
    ],
)
def test_a_wrong_setting_is_named(load, text, named):
    with pytest.raises(BrinellError, match=named):
        load(text)


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(BrinellError, match="No such file"):
        load_settings(tmp_path / "absent.toml")


def test_variables_override_secret_files_which_override_the_file(load, tmp_path, monkeypatch):
    (secrets := tmp_path / "secrets").mkdir()
    (secrets / "brinell_mqtt__password").write_text("12345\n")
    (secrets / "brinell_mqtt__host").write_text("from-secret")
    monkeypatch.setenv("BRINELL_SECRETS_DIR", str(secrets))
    monkeypatch.setenv("BRINELL_MQTT__HOST", "from-variable")
    monkeypatch.setenv("BRINELL_HTTP__PORT", "9000")
    settings = load('[mqtt]\nhost = "file"\nusername = "agent"\npassword = "file"\n' + SENSOR)
    assert (settings.mqtt.host, settings.mqtt.username) == ("from-variable", "agent")
    assert (settings.mqtt.password.get_secret_value(), settings.http.port) == ("12345", 9000)


@pytest.mark.parametrize(
    ("variable", "named"),
    [("BRINELL_MQTT_HOST", "BRINELL_MQTT_HOST"), ("BRINELL_MQTT__HOTS", "mqtt.hots")],
)
def test_a_misspelt_variable_is_named(load, monkeypatch, variable, named):
    monkeypatch.setenv(variable, "x")
    with pytest.raises(BrinellError, match=named):
        load(SENSOR)


@pytest.mark.parametrize("line", ["password = 'hunter2'", "pasword = 'hunter2'"])
def test_errors_never_show_a_password(load, line):
    with pytest.raises(BrinellError) as error:
        load(f"[mqtt]\n{line}\n{SENSOR}")
    assert "hunter2" not in str(error.value)


def test_a_stored_sensor_finds_its_table_among_those_that_share_its_topic(load):
    def source(settings, **where):
        return settings.source_of(SensorRecord("plant/+/vibration", None, None, 0.0, where))

    shared = load("".join(f"{SENSOR}name = 'k{n}'\nwhere = {{ kind = {n} }}\n" for n in (7, 8)))
    assert [source(shared, kind=kind) for kind in (7, 8, 9)] == [0, 1, None]
    assert source(load(SENSOR), kind=7) == 0
    assert source(load('[[sensors]]\ntopic = "other/+"')) is None
