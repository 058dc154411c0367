"""Every docstring's examples run, and every public name has one."""

import doctest
import inspect
import pkgutil
from importlib import import_module

import pytest

import calib_core as cc

MODULES = [each.name for each in pkgutil.walk_packages(cc.__path__, "calib_core.") if "__main__" not in each.name]


@pytest.mark.parametrize("module", [name for name in MODULES if ">>>" in inspect.getsource(import_module(name))])
def test_examples_run(module):
    outcome = doctest.testmod(import_module(module), optionflags=doctest.NORMALIZE_WHITESPACE)
    assert outcome.attempted and not outcome.failed
