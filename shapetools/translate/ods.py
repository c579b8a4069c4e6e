"""What ODS says of an op: its class, its fields and its builders. TableGen does the reading."""

import functools
import json
import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from shapetools.errors import ShapetoolsError
from shapetools.rewrite.roots import Interface, Trait
from shapetools.system.installation import Installation
from shapetools.system.tools import output_of

Record = dict[str, Any]
Kind = Literal["operand", "attribute", "result", "region", "successor"]
Arity = Literal["one", "optional", "variadic", "nested"]

_KINDS: dict[str, Kind] = {
    "arguments": "operand",
    "results": "result",
    "regions": "region",
    "successors": "successor",
}


_MAX_DEPTH = 5
"""How far below one of the user's folders a file is looked for."""


class NotInOds(ShapetoolsError):
    """No .td file or header has it."""


class Field(NamedTuple):
    name: str
    kind: Kind
    arity: Arity
    cpp_type: str
    """The class of an attribute, or of a value's type."""
    plain_type: str = ""
    """What an attribute holds, as C++ builders take it."""
    builder: str = ""
    """Makes the attribute of `$0`, with `$_builder`."""
    constraint: str = ""
    """The record that constrains an attribute, such as `I64ArrayAttr`."""
    summary: str = ""
    """What ODS says of the constraint, such as "variadic of index"."""
    element: "Field | None" = None
    """Of an array attribute."""

    @property
    def accessor(self) -> str:
        """Without its `get` or `set`."""
        return re.sub(r"(?:^|_)([a-z])", lambda found: found[1].upper(), self.name)

    def is_called(self, name: str) -> bool:
        """The bindings put `_` after a name that is taken."""
        return name == f"{self.name}_" or (name == self.name and not keyword.iskeyword(name))


class Parameter(NamedTuple):
    type: str
    name: str
    has_default: bool


@dataclass(frozen=True, eq=False)
class OdsOp:
    name: str
    record: str
    namespace: str
    cpp_class: str
    dialect_class: str
    td_file: str
    header: str
    dialect_header: str
    """The one that declares `dialect_class`, which is mostly `header`."""
    fields: tuple[Field, ...]
    builders: tuple[tuple[Parameter, ...], ...]
    """The overloads of `create` that ODS generates, less the builder and the location."""
    interfaces: frozenset[str]
    has_terminators: bool
    """Whether each of its blocks ends in a terminator."""

    @property
    def spelled(self) -> str:
        return short(f"{self.namespace}::{self.cpp_class}")

    def of_kind(self, kind: Kind) -> list[Field]:
        return [field for field in self.fields if field.kind == kind]

    def field(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.is_called(name)), None)

    @property
    def has_one_result(self) -> bool:
        return [field.arity for field in self.of_kind("result")] == ["one"]


class OdsEnum(NamedTuple):
    spelled: str
    symbols: dict[int, str]
    header: str


def short(name: str) -> str:
    """As it is written under `using namespace mlir`."""
    return re.sub(r"(?<![\w>])::", "", re.sub(r"(?<!\w)(::)?mlir::", "", name)).strip()


class Catalog:
    """The ops of an installation, and of the .td files in `own_folders`."""

    def __init__(self, installation: Installation, own_folders: Sequence[Path] = ()) -> None:
        self._installation, self._own_folders = installation, list(own_folders)
        self._roots = [*own_folders, *map(Path, installation.include_dirs)]
        self._ops: dict[str, OdsOp] = {}
        self._enums: dict[tuple[str, str], OdsEnum] = {}
        self._read: set[Path] = set()
        self._errors: list[str] = []
        self.own_files: list[Path] = []
        """The user's .td files that have been of use."""

    def op(self, name: str) -> OdsOp:
        files = iter(() if name in self._ops else self._candidates(name.partition(".")[0]))
        while name not in self._ops:
            if (file := next(files, None)) is None:
                hint = self._errors[0] if self._errors else "give its folder with -I"
                raise NotInOds(f"no .td file defines '{name}'; {hint}")
            self._load(file)
        return self._ops[name]

    def op_of_class(self, spelled: str) -> OdsOp:
        """Such as `tensor::CastOp`, of a dialect that is named like its namespace."""
        for file in self._candidates(spelled.partition("::")[0]):
            self._load(file)
            for op in self._ops.values():
                if op.spelled == spelled:
                    return op
        raise NotInOds(f"no .td file defines {spelled}")

    def enum(self, dialect: str, name: str) -> OdsEnum:
        """`dialect` is that of the Python module."""
        for file in () if (dialect, name) in self._enums else self._candidates(dialect):
            self._load(file)
            if (dialect, name) in self._enums:
                break
        found = [one for key, one in self._enums.items() if key[1] == name]
        if (dialect, name) not in self._enums and len(set(one.spelled for one in found)) != 1:
            raise NotInOds(f"no .td file defines the enum '{name}'")
        return self._enums.get((dialect, name), found[0])

    def class_of(self, kind: Trait | Interface) -> tuple[str, str]:
        """Its C++ class and its header."""
        return self._trait(kind.name) if isinstance(kind, Trait) else self._interface(kind.name)

    def _trait(self, name: str) -> tuple[str, str]:
        for header in self._headers("mlir/IR", "mlir/Interfaces", "mlir/Dialect/Traits.h"):
            text = _text(header).partition("namespace OpTrait {")[2]
            if found := re.search(rf"(?:class|struct) ((?:Is)?{re.escape(name)})\s*:", text):
                return f"OpTrait::{found[1]}", self._included(header)
        raise NotInOds(f"no header of MLIR's core has the trait '{name}'")

    def _interface(self, name: str) -> tuple[str, str]:
        namespace, _, base = name.rpartition("::")
        folders = {file.parent for file in self._candidates(namespace)} if namespace else ()
        for header in self._headers(*folders, "mlir/Interfaces", "mlir/IR"):
            for included in re.findall(r'#include "(\S*Interface\S*\.h\.inc)"', _text(header)):
                generated = (root / included for root in self._roots)
                if any(f"class {base};" in _text(one) for one in generated if one.is_file()):
                    return name, self._included(header)
        raise NotInOds(f"no header has the interface '{name}'")

    @functools.cached_property
    def taken_names(self) -> set[str]:
        """Of the functions and classes that every file sees through `mlir` or its arguments."""
        places = "llvm/ADT", "llvm/Support", "mlir/IR", "mlir/Interfaces", "mlir/Dialect/Utils"
        declared = re.compile(r"^(?:(?:class|struct|using) (\w+)|(?:\w[^(\n]*[ *&])?(\w+)\()", re.M)
        found = (declared.findall(_text(header)) for header in self._headers(*places))
        return {name for pairs in found for pair in pairs for name in pair}

    def _headers(self, *places: str | Path) -> Iterator[Path]:
        for path in (root / place for place in places for root in self._roots):
            yield from [path] if path.is_file() else sorted(path.glob("*.h"))

    def _included(self, file: Path) -> str:
        stock = self._roots[len(self._own_folders) :]
        root = next(root for root in [*stock, *self._roots] if file.is_relative_to(root))
        return file.relative_to(root).as_posix()

    @functools.cached_property
    def _all_files(self) -> list[Path]:
        stock = [Path(folder, "mlir") for folder in self._installation.include_dirs]
        return [file for root in stock for file in sorted(root.rglob("*.td"))]

    def _candidates(self, dialect: str) -> list[Path]:
        """Those beside the one that defines the dialect, the likeliest first."""

        naming = re.compile(rf'let name\s*=\s*"{re.escape(dialect)}"')
        homes = {file.parent for file in self._all_files if naming.search(_text(file))}
        near = [file for file in self._all_files if file.parent in homes] or self._own("*.td")
        return sorted(near, key=lambda file: (not file.stem.endswith("Ops"), len(file.stem)))

    def _own(self, pattern: str) -> list[Path]:
        globs = ["*/" * depth + pattern for depth in range(_MAX_DEPTH)]
        return [
            file for root in self._own_folders for one in globs for file in sorted(root.glob(one))
        ]

    def _tablegen(self, tool: str, action: str, file: Path) -> str:
        folders = (f"-I{folder}" for folder in (*self._roots[::-1], file.parent))
        return output_of(self._installation.tool(tool), action, *folders, str(file))

    def _load(self, file: Path) -> None:
        if file in self._read:
            return
        self._read.add(file)
        try:
            records = json.loads(self._tablegen("llvm-tblgen", "--dump-json", file))
            instances = records["!instanceof"]
            ops = [records[name] for name in instances.get("Op", ())]
            declared = self._tablegen("mlir-tblgen", "-gen-op-decls", file) if ops else ""
        except ShapetoolsError as error:
            self._errors.append(str(error))
            return
        is_own = file not in self._all_files
        header = self._header_of(file, is_own) if ops else None
        dialects = {records[one["opDialect"]["def"]]["name"] for one in ops}
        for record in (records[name] for name in instances.get("EnumInfo", ()) if header):
            cases = [records[case["def"]] for case in record["enumerants"]]
            namespace, name = short(record["cppNamespace"] + "::"), record["className"]
            symbols = {case["value"]: case["symbol"] for case in cases}
            found = OdsEnum(namespace + name, symbols, str(header))
            for dialect in dialects:  # Its module has those that it includes too, after its own.
                if dialect == namespace.strip(":").lower() or (dialect, name) not in self._enums:
                    self._enums[dialect, name] = found
        for record in ops if header else ():
            op = self._op_of(record, records, declared, file, str(header))
            if is_own and op.name not in self._ops and file not in self.own_files:
                self.own_files.append(file)
            self._ops.setdefault(op.name, op)

    def _header_of(self, file: Path, is_own: bool) -> str | None:
        """The one that includes what is generated from `file`."""
        for header in self._own("*.h") if is_own else sorted(file.parent.glob("*.h")):
            generated = re.findall(r'#include "(?:\S*/)?(\w+)\.h\.inc"', _text(header))
            has_it = file.stem in generated or (is_own and f"{file.stem}Ops" in generated)
            if has_it and "GET_OP_CLASSES" in _text(header):
                return self._included(header)
        if is_own:
            self._errors.append(f"no header includes {file.stem}.h.inc; give its folder with -I")
        return None

    def _op_of(
        self, record: Record, records: Record, declared: str, file: Path, header: str
    ) -> OdsOp:
        dialect = records[record["opDialect"]["def"]]
        cpp_class = record["!name"].partition("_")[2] or record["!name"]
        defining = file.with_name(record["!locs"][-1].rpartition(":")[0])
        fields = tuple(
            _field(name or "", kind, records[entry["def"]], records)
            for group, kind in _KINDS.items()
            for entry, name in record[group]["args"]
        )
        traits = list(_traits_in(record["traits"], records))
        apart = file.with_name(f"{dialect['!name'].replace('_', '')}.h")
        beside = file.with_name(Path(header).name)
        included = _text(beside) if beside.is_file() else apart.name
        return OdsOp(
            f"{dialect['name']}.{record['opName']}",
            record["!name"],
            record["cppNamespace"].removeprefix("::"),
            cpp_class,
            short(f"{dialect['cppNamespace']}::{dialect['!name'].replace('_', '')}"),
            self._included(defining if defining.is_file() else file),
            header,
            self._included(apart) if apart.is_file() and apart.name not in included else header,
            fields,
            _builders(record, cpp_class, declared),
            frozenset(filter(None, map(_interface_of, traits))),
            not any(trait.get("trait") == "NoTerminator" for trait in traits),
        )


@functools.lru_cache(2048)
def _text(file: Path) -> str:
    return file.read_text(errors="replace")


def _field(name: str, kind: Kind, record: Record, records: Record) -> Field:
    if "OpVariable" in record["!superclasses"]:
        record = records[record["constraint"]["def"]]
    classes = record["!superclasses"]
    if "Property" in classes:
        return Field(name, "attribute", "optional", "")
    if "Attr" in classes:
        stored, plain = (short(record.get(key) or "") for key in ("storageType", "returnType"))
        arity: Arity = "optional" if record["isOptional"] else "one"
        base = records[record["baseAttr"]["def"]] if record["baseAttr"] else record
        builder = short(record["constBuilderCall"] or base["constBuilderCall"] or "")
        inner = base.get("elementAttr")
        element = _field("", kind, records[inner["def"]], records) if inner else None
        details = plain, builder, base["!name"], record["summary"] or "", element
        return Field(name, "attribute", arity, stored or "Attribute", *details)
    arities: dict[str, Arity] = {"VariadicOfVariadic": "nested", "Optional": "optional"}
    arity = next((arities[one] for one in classes if one in arities), "one")
    if arity == "one" and any(one.startswith("Variadic") for one in classes):
        arity = "variadic"
    cpp_type = short(record.get("cppType") or "Type")
    return Field(name, kind, arity, cpp_type, summary=record.get("summary") or "")


def _traits_in(listed: list[Record], records: Record) -> Iterator[Record]:
    for trait in (records[one["def"]] for one in listed):
        yield trait
        for key in ("traits", "baseInterfaces"):
            yield from _traits_in(trait.get(key) or [], records)


def _interface_of(trait: Record) -> str:
    name = trait.get("cppInterfaceName")
    return short(f"{trait['cppNamespace']}::{name}") if name else ""


def _builders(record: Record, cpp_class: str, declared: str) -> tuple[tuple[Parameter, ...], ...]:
    """One that is written by hand may do anything, so those are left out."""
    start = f"static {cpp_class} create(::mlir::OpBuilder &builder, ::mlir::Location location"
    overloads = re.findall(rf"{re.escape(start)}(.*)\);", declared)
    return tuple(map(_parameters, overloads[len(record["builders"] or ()) :]))


def _parameters(text: str) -> tuple[Parameter, ...]:
    flat = re.sub(r"/\*.*?\*/", "", text)
    parts = re.split(r", (?![^<(]*[>)])", flat)[1:]
    found = (re.fullmatch(r"(.*?)(\w+)( = .*)?", part.strip()) for part in parts)
    return tuple(Parameter(short(one[1]), one[2], bool(one[3])) for one in found if one)
