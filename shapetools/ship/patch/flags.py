"""Reads and sets an op's flags in ODS, such as `hasFolder`."""

import re

from shapetools.ship.patch.locations import Op
from shapetools.ship.patch.syntax import Definition, records, records_code_of
from shapetools.ship.patch.tree import File


def has_flag(op: Op, flag: str) -> bool:
    return bool(_value(op, op.td, _record(op), flag))


def set_flag(op: Op, flag: str, value: bool) -> None:
    if has_flag(op, flag) == value:
        return
    if setting := _setting(op.td, _record(op), flag):
        if bool(_inherited(op, op.td, _record(op), flag)) == value:
            op.td.remove_lines(setting.start(), setting.end())
        else:
            op.td.replace(*setting.span(1), str(int(value)))
    else:
        add_field(op.td, _record(op), f"let {flag} = {int(value)};")


def add_field(file: File, record: Definition, field: str) -> None:
    """Adds the field after the record's `has...` flags, or else at the record's end."""
    body = records_code_of(file.text)[record.body : record.end]
    if not file.text[record.body : record.end].strip("{}; \n"):
        file.replace(len(file.text[: record.body].rstrip()), record.end, f" {{\n  {field}\n}}")
    elif flags := list(re.finditer(r"^ *let has\w+ = \w+; *\n", body, re.MULTILINE)):
        file.insert(record.body + flags[-1].end(), f"  {field}\n")
    else:
        last = len(file.text[: record.end - 1].rstrip())
        ends_its_line = "\n" in file.text[last : record.end]
        file.insert(last, f"\n  {field}" if ends_its_line else f" {field}")


def _record(op: Op) -> Definition:
    return next(record for record in records(op.td.text) if record.name == op.root.record)


def _setting(file: File, record: Definition, flag: str) -> re.Match[str] | None:
    setting = re.compile(rf"\blet\s+{flag}\s*=\s*(\w+)\s*;")
    return setting.search(records_code_of(file.text), record.body, record.end)


def _value(op: Op, file: File, record: Definition, flag: str) -> bool | None:
    if setting := _setting(file, record, flag):
        return setting[1] in ("1", "true")
    return _inherited(op, file, record, flag)


def _inherited(op: Op, file: File, record: Definition, flag: str) -> bool | None:
    head = records_code_of(file.text)[record.start : record.body]
    while (shorter := re.sub(r"<[^<>]*>", "", head)) != head:
        head = shorter
    # The last base class that sets a field wins.
    for base in reversed(re.findall(r"\w+", head.partition(":")[2])):
        for other in op.td_files:
            for parent in records(other.text) if f"class {base}" in other.text else ():
                is_base = parent.name == base and other.text.startswith("class", parent.start)
                if is_base and (value := _value(op, other, parent, flag)) is not None:
                    return value
    return None
