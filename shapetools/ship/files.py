"""The C++ files of translated rules, and the CMake file that builds them."""

import re
from collections.abc import Sequence
from pathlib import Path
from string import Template

from shapetools.rewrite.rules import CONVERSION
from shapetools.system.clang_format import formatted
from shapetools.translate.code import camel_case, string_literal
from shapetools.translate.rules import Translation
from shapetools.translate.translated import Translated, helpers_of, includes
from shapetools.upstream.names import folder_name

PASS = "shipped-patterns"
_FOR_FOLDERS = ("mlir/IR/Matchers.h",)


def template(name: str) -> Template:
    return Template((Path(__file__).with_name("templates") / name).read_text())


class Files:
    def __init__(self, name: str, translation: Translation) -> None:
        self.stem = camel_case(name, capital=True)
        self._rules, self._converter = translation.rules, translation.converter
        self._conversions = [rule for rule in self._rules if rule.kind == CONVERSION]
        self._rewrites = [rule for rule in self._rules if rule.kind != CONVERSION]
        self._parts = [*self._rules, *filter(None, [self._converter])]

    def _signatures(self) -> dict[str, str]:
        """Of the functions that the file exports, by what they add."""
        stem = re.sub(r"(?<=.)Patterns?$", "", self.stem)
        kind, into = "Conversion" * bool(self._rewrites), "RewritePatternSet &patterns"
        found = {
            "rewrites": f"populate{stem}Patterns({into})" * bool(self._rewrites),
            "conversions": f"populate{stem}{kind}Patterns(const TypeConverter &converter, {into})"
            * bool(self._conversions),
            "types": f"populate{stem}TypeConversions(TypeConverter &converter)"
            * bool(self._converter),
        }
        return {key: f"void {text}" for key, text in found.items() if text}

    def source(self) -> str:
        has_folders = any(rule.kind == "folder" for rule in self._rules)
        headers = [header for part in self._parts for header in part.includes]
        pieces = [_banner(f"{self.stem}.cpp"), includes(headers + list(_FOR_FOLDERS) * has_folders)]
        pieces += ["using namespace mlir;", *helpers_of(self._parts)]
        pieces += [rule.code for rule in self._rules if rule.kind == "folder"]
        structs = [rule.code for rule in self._rules if rule.kind != "folder"]
        if has_folders:
            pieces.append(template("folding.inc").substitute().strip())
            structs.append(template("fold_pattern.inc").substitute().strip())
        pieces.append("namespace {\n" + "\n\n".join(structs) + "\n} // namespace")
        bodies = {
            "rewrites": _adding(self._rewrites),
            "conversions": _adding(self._conversions),
            "types": self._converter.code if self._converter else "",
        }
        pieces += [f"{head} {{\n{bodies[key]}\n}}" for key, head in self._signatures().items()]
        return formatted("\n\n".join(pieces) + "\n")

    def plugin(self) -> str:
        signatures = self._signatures()
        names = {key: head.split()[1].partition("(")[0] for key, head in signatures.items()}
        replaced = [name for rule in self._rules for name in _replaced_by(rule)]
        dialects = sorted({dialect for part in self._parts for dialect in part.built_dialects})
        steps = []
        if self._conversions:
            has_materializations = self._converter and "Materialization" in self._converter.code
            steps.append(
                template("converting.inc").substitute(
                    add_types=f"{names['types']}(converter);"
                    if self._converter
                    else "converter.addConversion([](Type type) { return type; });",
                    add_patterns=names["conversions"],
                    is_done="!original.contains(op)"
                    + " || converter.isLegal(op)" * bool(self._converter),
                    materializes=str(bool(has_materializations)).lower(),
                )
            )
        if self._rewrites:
            steps.append(template("rewriting.inc").substitute(add_patterns=names["rewrites"]))
        headers = [header for part in self._parts for header in part.includes]
        text = template("plugin.inc").substitute(
            banner=_banner("Plugin.cpp"),
            includes=includes(
                headers + ["mlir/Transforms/DialectConversion.h"] * bool(self._conversions)
            ),
            declarations="\n".join(f"{head};" for head in signatures.values()),
            replaced=", ".join(map(string_literal, replaced)),
            dialects=f"registry.insert<{', '.join(dialects)}>();" * bool(dialects),
            steps="\n".join(f"{{\n{step}}}" if len(steps) > 1 else step.rstrip() for step in steps),
            name=PASS,
        )
        return formatted(text)

    def cmake(self, include_dirs: Sequence[Path]) -> str:
        own = "".join(f" {_cmake_literal(str(folder))}" for folder in include_dirs)
        return template("CMakeLists.inc").safe_substitute(stem=self.stem, own_folders=own)


def _banner(name: str) -> str:
    return f"//===- {name} ".ljust(75, "-") + "===//"


def _replaced_by(rule: Translated) -> list[str]:
    if isinstance(rule.replaces, bool):
        return [folder_name(root.name) for root in rule.roots] * rule.replaces
    return list(rule.replaces)


def _adding(rules: Sequence[Translated]) -> str:
    """In their order, which decides among those of one benefit."""
    groups: list[tuple[str, list[str]]] = []
    for rule in rules:
        instances = [root.instance for root in rule.roots] or [rule.symbol]
        if rule.kind == "folder":
            ops = (
                f"{root.namespace}::{root.cpp_class}".removeprefix("mlir::") for root in rule.roots
            )
            instances = [
                f"FoldPattern<{op}, {one}>" for op, one in zip(ops, instances, strict=True)
            ]
        arguments = "converter, " * rule.takes_converter + "patterns.getContext()"
        arguments += f", /*benefit=*/{rule.benefit}" * (rule.benefit != 1 and rule.kind != "folder")
        if not groups or groups[-1][0] != arguments:
            groups.append((arguments, []))
        groups[-1][1].extend(instances)
    return "\n".join(
        f"patterns.add<{', '.join(names)}>({arguments});" for arguments, names in groups
    )


def _cmake_literal(text: str) -> str:
    return '"' + re.sub(r'([\\"$;])', r"\\\1", text).replace("\n", r"\n") + '"'
