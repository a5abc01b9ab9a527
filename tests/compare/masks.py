"""Hides what differs between two runs of one binary, and nothing else."""

import re
from datetime import UTC, datetime

CLOCK = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(\.\d+)?")
EPOCH = re.compile(r'("(?:at|secs_since_epoch)": ?)(\d{10})\b')
VARYING = re.compile(r'("(?:duration_ms|nanos_since_epoch)": ?)\d+|("checksum": ?")[0-9a-f]{64}')


def masked(text: str, started: float, ended: float) -> str:
    """Only times within the run are hidden, so those that come from a fixture are still compared."""

    def is_now(seconds: float) -> bool:
        return int(started) - 1 <= seconds <= ended

    def clock(match: re.Match[str]) -> str:
        try:
            time = datetime.fromisoformat(match[1]).replace(tzinfo=UTC)
        except ValueError:
            return match[0]
        # The shape stays. Nanoseconds lose their last zeros, so their length cannot.
        return re.sub(r"\d", "#", match[1] + (match[2] or "")[:5]) if is_now(time.timestamp()) else match[0]

    text = CLOCK.sub(clock, text)
    text = EPOCH.sub(lambda match: f"{match[1]}#" if is_now(int(match[2])) else match[0], text)
    return VARYING.sub(r"\1\2#", text)
