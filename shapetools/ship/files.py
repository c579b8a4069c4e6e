"""The C++ files of translated rules, and the CMake file that builds them."""

import re
from collections.abc import Sequence
from pathlib import Path
from string import Template

from shapetools.rewrite.rules import CONVERSION
from shapetools.system.clang_format import formatted
from shapetools.translate.cpp.text import camel_case, string_literal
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
        """The signature of each function that the file exports, by what the function adds."""
        stem = re.sub(r"(?<=.)Patterns?$", "", self.stem)
        patterns, converter = "RewritePatternSet &patterns", "TypeConverter &converter"
        found = {}
        if self._rewrites:
            found["rewrites"] = f"void populate{stem}Patterns({patterns})"
        if self._conversions:
            kind = "Conversion" if self._rewrites else ""
            name = f"populate{stem}{kind}Patterns"
            found["conversions"] = f"void {name}(const {converter}, {patterns})"
        if self._converter:
            found["types"] = f"void populate{stem}TypeConversions({converter})"
        return found

    def source(self) -> str:
        has_folders = any(rule.kind == "folder" for rule in self._rules)
        headers = [header for part in self._parts for header in part.includes]
        if has_folders:
            headers += _FOR_FOLDERS
        pieces = [_banner(f"{self.stem}.cpp"), includes(headers)]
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
            is_done = "!original.contains(op)"
            if self._converter:
                is_done += " || converter.isLegal(op)"
            steps.append(
                template("converting.inc").substitute(
                    add_types=f"{names['types']}(converter);"
                    if self._converter
                    else "converter.addConversion([](Type type) { return type; });",
                    add_patterns=names["conversions"],
                    is_done=is_done,
                    materializes=str(bool(has_materializations)).lower(),
                )
            )
        if self._rewrites:
            steps.append(template("rewriting.inc").substitute(add_patterns=names["rewrites"]))
        headers = [header for part in self._parts for header in part.includes]
        if self._conversions:
            headers.append("mlir/Transforms/DialectConversion.h")
        text = template("plugin.inc").substitute(
            banner=_banner("Plugin.cpp"),
            includes=includes(headers),
            declarations="\n".join(f"{head};" for head in signatures.values()),
            replaced=", ".join(map(string_literal, replaced)),
            dialects=f"registry.insert<{', '.join(dialects)}>();" if dialects else "",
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
        return [folder_name(root.name) for root in rule.roots] if rule.replaces else []
    return list(rule.replaces)


def _adding(rules: Sequence[Translated]) -> str:
    """The `patterns.add` calls. The order is kept, since it breaks ties between equal benefits."""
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
        arguments = "patterns.getContext()"
        if rule.takes_converter:
            arguments = f"converter, {arguments}"
        if rule.benefit != 1 and rule.kind != "folder":
            arguments += f", /*benefit=*/{rule.benefit}"
        if not groups or groups[-1][0] != arguments:
            groups.append((arguments, []))
        groups[-1][1].extend(instances)
    return "\n".join(
        f"patterns.add<{', '.join(names)}>({arguments});" for arguments, names in groups
    )


def _cmake_literal(text: str) -> str:
    return '"' + re.sub(r'([\\"$;])', r"\\\1", text).replace("\n", r"\n") + '"'
