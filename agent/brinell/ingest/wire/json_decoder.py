import msgspec
import numpy as np

from brinell.ingest.wire.drops import RejectedError
from brinell.ingest.wire.packet import FactReader, Packet, with_default_names
from brinell.ingest.wire.settings import WireSettings


class JsonDecoder:
    def __init__(self, wire: WireSettings) -> None:
        self._facts = with_default_names(wire.fields.facts())
        self._reader = FactReader(wire)

    def decode(self, payload: bytes) -> list[Packet]:
        try:
            record = msgspec.json.decode(payload, type=dict)
            samples = msgspec.convert(record.get("samples"), list[float])
        except (ValueError, RecursionError) as error:
            raise RejectedError(f"not a sample message: {error}") from None
        values = {fact: record.get(key) for fact, key in self._facts.items()}
        return [self._reader.fill(Packet(np.array(samples)), values)]
