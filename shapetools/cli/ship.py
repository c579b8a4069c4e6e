"""`shapetools ship`."""

from functools import partial
from pathlib import Path

from shapetools.cli.parser import Parser, load_extensions
from shapetools.errors import UsageError
from shapetools.ship.translation import ShipOptions, translated
from shapetools.system.installation import installation_at, own_installation


def _parser() -> Parser:
    parser = Parser(
        "ship",
        "Translate patterns to C++, write a test and a patch, and test them in stock mlir-opt.",
    )
    add = parser.add_argument
    add("source", metavar="FILE.py", help="a file of patterns, or a module")
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("-o", dest="output", metavar="DIR", help="the folder to write")
    goal.add_argument("--emit-cpp", action="store_true", help="only print the C++, unchecked")
    parser.add_list("--pattern", "NAME", "only this pattern or folder (default: all)")
    parser.add_list("--example", "FILE", "a lit file to mutate and take tests from, or a folder")
    add(
        "--llvm-project",
        metavar="PATH",
        help="also write a patch for this tree, which is only read",
    )
    add("--series", action="store_true", help="write a patch for each rule, as a series")
    add("--mlir", metavar="PREFIX", help="build and test against this installation of MLIR 22")
    parser.add_list("-I", "DIR", "a folder with the .td files or the headers of your own dialect")
    parser.add_extension_flags()
    add("--force", action="store_true", help="go on even if check has findings")
    add("--programs", type=int, default=1000, metavar="N", help="check so many (default: 1000)")
    add("--seed", type=int, default=0, metavar="N")
    add("--jobs", type=int, metavar="N", help="(default: one for each CPU)")
    return parser


def _files_in(path: Path) -> list[Path]:
    files = sorted(path.glob("*.mlir")) if path.is_dir() else [path]
    if not files:
        raise UsageError(f"the folder '{path}' has no .mlir file")
    return files


def run(arguments: list[str]) -> int:
    flags = _parser().parse_args(arguments)
    for folder in (*flags.I, *filter(None, [flags.llvm_project])):
        if not Path(folder).is_dir():
            raise UsageError(f"there is no folder '{folder}'")
    if flags.series and not flags.llvm_project:
        raise UsageError("--series needs --llvm-project")
    load_extensions(flags)
    options = ShipOptions(
        source=flags.source,
        patterns=[name.strip() for names in flags.pattern for name in names.split(",")],
        examples=[file for one in flags.example for file in _files_in(Path(one))],
        installation=installation_at(flags.mlir) if flags.mlir else own_installation(),
        include_dirs=[Path(folder).resolve() for folder in flags.I],
        llvm_project=flags.llvm_project and Path(flags.llvm_project),
        force=flags.force,
        programs=flags.programs,
        seed=flags.seed,
        jobs=flags.jobs,
        series=flags.series,
    )
    if flags.emit_cpp:
        print(translated(options).files.source(), end="")
    else:
        from shapetools.ship.steps import ship  # It takes a second to import `check`.

        ship(options, Path(flags.output), partial(print, flush=True))
    return 0
