"""The buffered client hears what a plain paho client hears."""

import numpy as np
import paho.mqtt.client as paho
import pytest
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from brinell.service.connection import connected, make_client
from brinell.service.settings import MqttSettings
from tests.support.broker import Client
from tests.support.processes import wait_for

# Each side of where a packet's size takes one more byte, and more than one read holds.
SIZES = [0, 1, *range(110, 130), 4096, *range(16_365, 16_385), 2_100_000]


@pytest.mark.parametrize("protocol", ["3.1.1", "5"])
def test_messages_of_every_kind_arrive_whole_and_in_order(broker, protocol):
    plain, heard, subscribed = [], [], []
    client = make_client(MqttSettings(protocol=protocol), "listener")
    client.period, client.unread_bytes, client.on_gathered = 0.2, 50_000, lambda: None
    client.on_connect = lambda *_: client.subscribe("plant/#", 1)
    client.on_subscribe = lambda *_: subscribed.append(True)
    client.on_message = lambda _client, _data, message: heard.append(
        (message.topic, message.payload)
    )
    client.on_plain_message = lambda *message: (heard.append(message), plain.append(message))
    client.connect("127.0.0.1", broker.port)
    client.loop_start()
    wait_for(lambda: subscribed)

    rng = np.random.default_rng(0)
    described = Properties(PacketTypes.PUBLISH)
    described.ContentType = "samples"
    sent = [
        (f"plant/{rng.choice(['a', 'pumpe-süd', '0'])}", rng.bytes(size))
        for size in rng.permutation(SIZES * 3)
    ]
    with Client(broker.port, protocol=paho.MQTTv5) as sender:
        for number, (topic, payload) in enumerate(sent):
            properties = None if number % 7 else described
            sending = sender.paho.publish(topic, payload, int(number % 11 == 0), False, properties)
            sending.wait_for_publish(30)
        wait_for(lambda: len(heard) == len(sent))
    client.disconnect()
    client.loop_stop()
    assert heard == sent
    assert 0 < len(plain) < len(sent)


@pytest.mark.parametrize("protocol", ["3.1.1", "5"])
def test_retained_messages_in_one_write_all_arrive(broker, protocol):
    sent = {f"brinell/süd-{size}": "x" * size for size in (0, 100, 200, 20_000, 2_100_000)}
    with connected(MqttSettings(port=broker.port, protocol=protocol)) as client:
        client.publish_retained((topic, f'"{text}"'.encode()) for topic, text in sent.items())
        client.publish("last", b"", qos=1).wait_for_publish(30)
    with Client(broker.port) as latecomer:
        wait_for(lambda: len(latecomer.heard) == len(sent))
    assert dict(latecomer.heard) == sent


def test_a_burst_is_read_before_the_period_ends_so_that_the_broker_drops_none(broker):
    heard, subscribed = [], []
    client = make_client(MqttSettings(), "listener")
    client.on_connect = lambda *_: client.subscribe("plant/#")
    client.on_subscribe = lambda *_: subscribed.append(setattr(client, "period", 600))
    client.unread_bytes, client.on_gathered = 100_000, lambda: None
    client.on_message = client.on_plain_message = lambda *_: heard.append(None)
    client.connect("127.0.0.1", broker.port)
    client.loop_start()
    wait_for(lambda: subscribed)
    with Client(broker.port) as sender:
        for _ in range(500):
            sender.paho.publish("plant/pump", bytes(4000))
        wait_for(lambda: len(heard) >= 475)
    client.disconnect()
    client.loop_stop()
