"""The function that MODULE:FUNCTION names."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from lemmata.numerics.errors import InputError, shorten, suggestion


def load_function(target: str) -> Callable[..., Any]:
    """The module is installed, lies in the working folder, or is the path of a .py file."""
    home, _, path = target.strip().rpartition(":")
    if not home or not path:
        raise InputError(f"name the function as MODULE:FUNCTION, such as scipy.special:expit, not '{shorten(target)}'")
    function: Any = _module(home)
    for part in path.split("."):
        if not hasattr(function, part):
            known = [name for name in dir(function) if not name.startswith("_")]
            raise InputError(f"{home} has no '{shorten(path)}'{suggestion(part, known)}")
        function = getattr(function, part)
    if not callable(function):
        raise InputError(f"{target} is a {type(function).__name__}, not a function")
    return function


def _module(name: str) -> ModuleType:
    file = Path(name)
    if name.endswith(".py") and not file.is_file():
        raise InputError(f"there is no file {shorten(name)}")
    # It stays on the path, since the function may import its neighbours only once it is called.
    folder = str((file.parent if name.endswith(".py") else Path()).resolve())
    if folder not in sys.path:
        sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        return _from_file(file) if name.endswith(".py") else importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"there is no module '{shorten(name)}', installed or in the working folder") from None
        raise InputError(
            f"importing {shorten(name)} raised {type(error).__name__}: {shorten(str(error), 200)}"
        ) from None


def _from_file(file: Path) -> ModuleType:
    name = file.stem if file.stem not in sys.modules else f"_audited_{file.stem}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
