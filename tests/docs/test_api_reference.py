"""docs/api.md is generated from the source, and has every public name."""

import ast
import importlib
import inspect
import re

import pytest

import shapetools
from shapetools import helpers
from support import helper_reference
from support.api_reference import PACKAGES, PAGE, public_definitions, updated_page


def stub_under(heading):
    """The last function in the code block that follows a heading."""
    pattern = rf"^#+ `{re.escape(heading)}`\n\n```pyi\n(.*?)^```$"
    return ast.parse(re.search(pattern, PAGE.read_text(), re.M | re.S)[1]).body[-1]


def test_the_page_is_up_to_date():
    assert PAGE.read_text() == updated_page(), "run ci/generate-docs"


def test_the_page_of_the_helpers_is_up_to_date_and_has_each_name():
    text = helper_reference.PAGE.read_text()
    assert text == helper_reference.updated_page(), "run ci/generate-docs"
    assert set(helpers.__all__) - set(re.findall(r"^(?:def |class )?(\w+)", text, re.M)) == set()


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_has_an_entry(package):
    prefix = "" if package == "shapetools" else f"{package}."
    names = {prefix + name for name in importlib.import_module(package).__all__}
    assert names - set(re.findall(r"^### `(\S+)`$", PAGE.read_text(), re.M)) == set()


def test_every_public_name_has_a_docstring():
    assert [one.name for _, one in public_definitions() if not one.docstring] == []


def test_every_function_has_the_parameters_that_it_has_at_run_time():
    functions = {name: getattr(shapetools, name) for name in shapetools.__all__}
    functions["Rewriter.clone"] = shapetools.Rewriter.clone
    for name, function in functions.items():
        # The overloads of these two give their one positional-only parameter two names.
        if not inspect.isfunction(function) or name in ("native_constraint", "native_rewrite"):
            continue
        parameters = inspect.signature(function).parameters.values()
        positional = [one.name for one in parameters if one.kind == one.POSITIONAL_OR_KEYWORD]
        keywords = [one.name for one in parameters if one.kind == one.KEYWORD_ONLY]
        shown = stub_under(name).args
        assert [one.arg for one in shown.args] == positional, name
        assert [one.arg for one in shown.kwonlyargs] == keywords, name
