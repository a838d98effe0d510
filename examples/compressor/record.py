"""Writes this folder's recordings, which are simulated: a compressor under a changing load, once a second.

Today it draws too much current for its flow for a minute, and later its vibration sensor sticks.
No reading leaves its healthy range.
"""

import math
import random
from datetime import datetime, timedelta
from pathlib import Path


def write(name: str, start: datetime, rows: int, dragging: range, stuck: range) -> None:
    rng, vibration = random.Random(name), 0.0
    lines = ["timestamp,flow,current,vibration"]
    for row in range(rows):
        flow = 60 + 20 * math.sin(row / 30)
        current = 0.5 * flow + 3 * (row in dragging)
        vibration = vibration if row in stuck else rng.gauss(2.5, 0.2)
        readings = f"{rng.gauss(flow, 0.8):.1f},{rng.gauss(current, 0.4):.1f},{vibration:.2f}"
        lines.append(f"{start + timedelta(seconds=row)},{readings}")
    Path(__file__).with_name(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write("healthy.csv", datetime(2025, 3, 3, 8), 1200, range(0), range(0))
    write("today.csv", datetime(2025, 3, 10, 8), 600, range(110, 170), range(420, 480))
