"""`shapetools doctor`."""

from shapetools.cli.parser import Parser
from shapetools.doctor.probes import run_probes
from shapetools.doctor.results import Found, Problem


def run(arguments: list[str]) -> int:
    parser = Parser(
        "doctor",
        "Say what was found, and how to get what is missing.",
        "The exit status is 1 if shapetools cannot be imported.",
    )
    parser.parse_args(arguments)
    results = list(run_probes())
    width = max(len(result.name) for result in results)
    for result in results:
        status = "ok" if isinstance(result, Found) else "broken" if result.is_broken else "missing"
        lines = result.details.splitlines()
        if isinstance(result, Problem):
            lines += [f"needed for: {result.needed_for}"]
            lines += [f"to fix: {result.remedy}"] if result.remedy else []
        heading = f"{status:<8} {result.name:<{width}}  "
        print(heading + f"\n{' ' * len(heading)}".join(lines))
    return int(any(isinstance(result, Problem) and result.is_fatal for result in results))
