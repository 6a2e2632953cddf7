from brinell.service.inbox import Inbox
from brinell.service.link import Link
from brinell.service.settings import MqttSettings
from tests.support.broker import Client
from tests.support.processes import wait_for


def test_a_small_queue_is_filled_in_reads_that_it_can_hold(broker):
    inbox = Inbox(1_000_000)
    link = Link(MqttSettings(port=broker.port), "test", "test", inbox)
    link.subscribe(["plant/#"])
    link.start()
    try:
        wait_for(lambda: link.problem is None)
        link.gather_for(600)
        with Client(broker.port) as sender:
            for _ in range(100):  # the first may be read at once, and the rest then gather
                sender.publish("plant/pump", bytes(4000))
        wait_for(lambda: inbox.size > inbox.batch_bytes)
    finally:
        link.stop()
    assert inbox.shed == 0
