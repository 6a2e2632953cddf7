"""`brinell check`"""

import logging
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from brinell.cli.common import Config
from brinell.errors import BrinellError

if TYPE_CHECKING:
    from paho.mqtt.client import MQTTMessage

    from brinell.ingest.frame import Frame
    from brinell.ingest.wire.survey import Survey
    from brinell.service.settings import MqttSettings

MAX_LISTEN_SECONDS = 86_400

log = logging.getLogger(__name__)


def check(
    config: Config,
    listen: Annotated[
        float,
        typer.Option(
            min=0,
            max=MAX_LISTEN_SECONDS,
            metavar="SECONDS",
            help="Also listen to the broker and show what each sensor's messages decode to.",
        ),
    ] = 0,
) -> None:
    """Validate the settings, and optionally try them on live messages. Publishes nothing."""
    from brinell.diagnosis.verdict import Refusal
    from brinell.ingest.wire.survey import Survey
    from brinell.service.connection import make_client
    from brinell.service.models import load_models
    from brinell.service.settings import load_settings

    settings = load_settings(config)
    survey = Survey(settings.sensors, settings.limits.sensors)
    make_client(settings.mqtt, "check")  # reads the password and certificates; does not connect
    models = load_models(settings)
    print(f"{config} is valid. It subscribes to {', '.join(survey.subscriptions)}")
    if not listen > 0:
        return

    def objection(source: int, measurement: "Frame") -> str | None:
        model = models.get(settings.model_for(settings.sensors[source]))
        answer = model.classify([measurement])[0] if model else None
        return answer.reason if isinstance(answer, Refusal) else None

    _listen(settings.mqtt, survey, listen)
    print(f"Messages heard: {survey.messages}\n")
    print(*survey.report(objection), sep="\n")
    if survey.silent_topics:
        raise BrinellError(f"no samples were decoded from {', '.join(survey.silent_topics)}")


def _listen(mqtt: "MqttSettings", survey: "Survey", seconds: float) -> None:
    from brinell.service.connection import connected
    from brinell.service.topics import OWN_PREFIXES

    def hear(message: "MQTTMessage") -> None:
        if not message.topic.startswith(OWN_PREFIXES):
            survey.hear(message.topic, bytes(message.payload), message.retain, time.time())

    with connected(mqtt, survey.subscriptions, hear), suppress(KeyboardInterrupt):
        log.info("listening for %g s; Ctrl-C ends it sooner", seconds)
        time.sleep(seconds)
    survey.finish(time.time())
