"""An MQTT broker on loopback, on a thread of this process."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from amqtt.broker import Broker


@contextmanager
def embedded_broker(port: int) -> Iterator[None]:
    logging.getLogger("amqtt").setLevel(logging.ERROR)  # it warns of every client that leaves
    with asyncio.Runner() as runner, ThreadPoolExecutor(1) as thread:
        broker = runner.run(_start(port))
        loop = runner.get_loop()
        thread.submit(loop.run_forever)
        try:
            yield
        finally:
            shutdown = asyncio.run_coroutine_threadsafe(broker.shutdown(), loop)
            shutdown.add_done_callback(lambda _: loop.call_soon_threadsafe(loop.stop))


async def _start(port: int) -> Broker:
    broker = Broker(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"127.0.0.1:{port}"}},
            "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {}},
        }
    )
    await broker.start()
    return broker
