import re
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs/python.md"


def test_the_page_works_word_for_word(capsys):
    blocks, names = re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", PAGE.read_text(), re.DOTALL), {}
    assert len(blocks) == PAGE.read_text().count("```python")
    for program, printed in blocks:
        exec(program, names)
        assert capsys.readouterr().out == printed
