"""Prints the rows of docs/performance.md."""


def two_digits(number: float) -> str:
    """Two significant digits, which is all that a shared machine can tell."""
    rounded = float(f"{number:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"


def print_row(*cells: str | float) -> None:
    texts = (cell if isinstance(cell, str) else two_digits(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
