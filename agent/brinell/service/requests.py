"""Commands and their replies, as they travel over MQTT."""

from typing import Annotated

import msgspec

MAX_SHELVE_SECONDS = 30 * 86_400

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
Text = Annotated[str, msgspec.Meta(max_length=1000)]


class Request(
    msgspec.Struct, tag_field="command", tag=str.lower, kw_only=True, forbid_unknown_fields=True
):
    id: Name | None = None  # a request repeated under one id is obeyed once
    by: Text | None = None
    note: Text | None = None


class SensorRequest(Request, kw_only=True):
    sensor: Name


class Acknowledge(SensorRequest): ...


class Shelve(SensorRequest, kw_only=True):
    seconds: Annotated[float, msgspec.Meta(gt=0, le=MAX_SHELVE_SECONDS)]


class Unshelve(SensorRequest): ...


class Clear(SensorRequest): ...


class Relearn(SensorRequest): ...


class Capture(SensorRequest): ...


class Forget(SensorRequest): ...


class Reload(Request): ...


AnyRequest = Acknowledge | Shelve | Unshelve | Clear | Relearn | Capture | Forget | Reload


class Reply(msgspec.Struct):
    id: str | None
    ok: bool
    message: str
