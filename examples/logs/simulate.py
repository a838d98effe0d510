"""Writes the logs beside this file, of customers of shop.dot. On Tuesday, an order can be paid twice."""

import random
import re
from datetime import datetime, timedelta
from pathlib import Path

FOLDER = Path(__file__).parent
EDGES = re.findall(r'(\w+) -> (\w+) \[label="(\w+)/(\d+)"', (FOLDER / "shop.dot").read_text(encoding="utf-8"))
SHOP = {(source, action): (status, target) for source, target, action, status in EDGES}
REASONS = {"200": "OK", "201": "Created", "202": "Refunding", "204": "Done", "401": "Who?", "409": "Not now"}


def write(
    name: str, day: int, sessions: int, shop: dict[tuple[str, str], tuple[str, str]], glitches: float
) -> None:
    rng, rows = random.Random(day), []
    for session in range(sessions):
        state, time = "guest", datetime(2026, 3, day, 9) + timedelta(seconds=20 * session)
        for _ in range(rng.randint(4, 14)):
            options = [(action, *shop[source, action]) for source, action in shop if source == state]
            weights = [
                0.1 if status >= "400" else 0.2 if action == "logout" else 1 for action, status, _ in options
            ]
            action, status, state = rng.choices(options, weights)[0]
            reply = "503 Busy" if rng.random() < glitches else f"{status} {REASONS[status]}"
            path = f"/{action}/{rng.randrange(1000)}" if action in ("add", "pay") else f"/{action}"
            time += timedelta(seconds=rng.randint(1, 30))
            rows.append(f"{time},c{session},POST {path},{reply}\n")
            if action == "logout" and status < "400":
                break
        if session % 10 == 0:
            rows.append(f"{time},probe,GET /health,200 OK\n")
    (FOLDER / name).write_text(
        "time,session,request,response\n" + "".join(sorted(rows, key=lambda row: row[:19])), encoding="utf-8"
    )


write("monday.csv", 2, 150, SHOP, 0.003)
write("tuesday.csv", 3, 40, {**SHOP, ("paid", "pay"): ("200", "paid")}, 0)
