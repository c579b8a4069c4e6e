"""The first step of `ship`, and all of `--emit-cpp`: loads the rules, and translates them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from shapetools.conversion.types import TypeConverter
from shapetools.errors import UsageError
from shapetools.passes.loader import load_plugins, load_python
from shapetools.rewrite.rules import Rule
from shapetools.ship.files import Files
from shapetools.ship.selection import converter_in, rules_in
from shapetools.system.installation import Installation
from shapetools.translate.ods import Catalog
from shapetools.translate.rules import Translation, translate


@dataclass
class ShipOptions:
    source: str
    patterns: list[str]
    examples: list[Path]
    installation: Installation
    include_dirs: list[Path]

    llvm_project: Path | None
    force: bool
    programs: int
    seed: int
    jobs: int | None
    series: bool = False


class TranslatedFile(NamedTuple):
    name: str
    rules: list[Rule]
    converter: TypeConverter | None
    translation: Translation
    own_folders: list[Path]
    """Those with the .td files of the user's dialect, if a rule needs any."""

    @property
    def files(self) -> Files:
        return Files(self.name, self.translation)


def translated(options: ShipOptions) -> TranslatedFile:
    if options.source.lower().endswith((".pdll", ".mlir")):
        raise UsageError(
            f"'{options.source}' is no Python file, and ship translates only Python; upstream"
            " compiles PDLL itself, with `mlir-pdll -x cpp`"
        )
    load_plugins()
    module = load_python(options.source)
    rules = rules_in(module, options.source, options.patterns)
    converter = converter_in(module, options.source, rules)
    folders = [*options.include_dirs, Path(module.__file__ or ".").resolve().parent]
    catalog = Catalog(options.installation, folders)
    translation = translate(rules, catalog, converter)
    name = rules[0].name if len(rules) == 1 else module.__name__.split()[0]
    own_folders = folders if catalog.own_files else []
    return TranslatedFile(name.rpartition(".")[2], rules, converter, translation, own_folders)
