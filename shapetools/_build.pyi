"""What the bridge was built for. cmake/record.cmake writes it, and toolchain.py reads it."""

VERSION: str
OWN_MLIR: tuple[str, str, str, list[str], list[str]] | None
COMPILER_FAMILY: str
COMPILER: str
FLAGS: list[str]
LIBRARY_STARTS: dict[str, str]
