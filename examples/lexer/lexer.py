"""Says which kind of token a word is. The first pattern of `tokens.json` that matches it wins."""

import json
import re
import sys
from pathlib import Path

TOKENS = json.loads(Path(__file__).with_name("tokens.json").read_text(encoding="utf-8"))

for line in sys.stdin:
    word = json.loads(line)["word"]
    kinds = (kind for kind, pattern in TOKENS.items() if re.fullmatch(pattern, word))
    print(json.dumps({"label": next(kinds, "ERROR")}), flush=True)
