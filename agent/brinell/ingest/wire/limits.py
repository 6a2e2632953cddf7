"""How much input is taken. Each limit lies well above what real sensors send."""

MIB = 2**20

MAX_MESSAGE_BYTES = 8 * MIB
MAX_CHANNELS = 16
MAX_RECORDS = 1024  # waveforms in one JSON list
MAX_CONTAINERS = 500_000  # lists and objects in one JSON message
MAX_METRICS = 65_536  # in one Sparkplug message
MAX_RPM = 1_000_000.0

MAX_BURST_BYTES = 32 * MIB
MAX_PENDING_BYTES = 128 * MIB  # the unfinished bursts of all sensors together
MAX_PENDING_BURSTS = 4096
