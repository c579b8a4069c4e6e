"""Keeps text from being read as syntax by FileCheck, lit or `mlir-opt`."""

import re
from collections.abc import Collection

LIT_KEYWORDS = r"\b(?:RUN|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|(?:RE)?DEFINE):|END\."
_SUFFIX = r"(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?(?:\{LITERAL\})?"
# A place in the test itself depends on the checkout, and on how many CHECK lines are above it.
_PLACE = r'\{?"?(?:(?<![\w.])/[^\s"]+|<stdin>)"?(?::\d+)+'
_BRACKETS = r"[\[{]*(?:\[\[|\{\{)[\[{]*"


def directive_pattern(prefixes: Collection[str]) -> str:
    return rf"(?<![\w-])(?:{'|'.join(map(re.escape, prefixes))}){_SUFFIX}:"


def escaped(text: str, prefixes: Collection[str]) -> str:
    """A FileCheck pattern that matches `text`."""
    words = rf"{LIT_KEYWORDS}|{directive_pattern(['CHECK', *prefixes])}|expected-|// -(?=----)"

    def pattern(match: re.Match[str]) -> str:
        if match["place"]:
            return "{{[^ )]+}}"
        if match["word"]:
            return match[0][:-1] + "{{[" + match[0][-1] + "]}}"
        return "{{" + match[0].replace("[", r"\[").replace("{", "[{]") + "}}"

    return re.sub(rf"(?P<place>{_PLACE})|(?P<word>{words})|{_BRACKETS}", pattern, text)
