"""Every docstring's examples run, and every public name has one."""

import doctest
import inspect
import pkgutil
from importlib import import_module
from operator import attrgetter

import pytest

import calib_core as cc
from tests.test_compatibility import released

MODULES = [each.name for each in pkgutil.walk_packages(cc.__path__, "calib_core.") if "__main__" not in each.name]


@pytest.mark.parametrize("module", [name for name in MODULES if ">>>" in inspect.getsource(import_module(name))])
def test_examples_run(module):
    outcome = doctest.testmod(import_module(module), optionflags=doctest.NORMALIZE_WHITESPACE)
    assert outcome.attempted and not outcome.failed


def released_calls():
    for module, line in released():
        name, bracket, _ = line.partition("(")
        if bracket:
            yield pytest.param(attrgetter(name)(module), id=name)


@pytest.mark.parametrize("public", list(released_calls()))
def test_every_public_function_and_class_shows_an_example(public):
    assert ">>> " in inspect.getdoc(public).partition("\nExamples\n--------\n")[2]
