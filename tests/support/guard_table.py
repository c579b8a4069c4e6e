"""The table of guards in docs/upstream-faults.md. `ci/generate-docs` runs this to write it."""

import itertools
import os
from pathlib import Path

import shapetools

PAGE = Path(__file__).resolve().parents[2] / "docs" / "upstream-faults.md"
MARK = "<!-- ci/generate-docs writes the rest of this page. -->\n"


def row_of(guard):
    link = f"../shapetools/upstream/reproducers/{os.path.basename(guard.reproducer)}"
    rules = ", ".join(f"`{rule}`" for rule in guard.rules)
    rules += f" in `{guard.in_pass}`" if guard.in_pass else ""
    return f"| [`{guard.name}`]({link}) | {rules} | {guard.reason} |\n"


def updated_page():
    text = PAGE.read_text().partition(MARK)[0] + MARK
    guards = (guard for guard in shapetools.list_guards() if guard._is_built_in)
    for module, group in itertools.groupby(guards, lambda guard: guard.function.__module__):
        text += f"\n### {module.rpartition('.')[2]}\n\n| guard | rules | fault |\n|---|---|---|\n"
        text += "".join(map(row_of, group))
    return text


if __name__ == "__main__":
    PAGE.write_text(updated_page())
