"""The language server."""

import gc
from collections.abc import Callable
from importlib.util import find_spec

from ptxlint.problems import InputError
from ptxlint.project.finder import SettingsFinder

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def serve(new_finder: Callable[[], SettingsFinder] = SettingsFinder) -> int:
    """Speak LSP on the standard streams until the client leaves. Returns the exit status."""
    if not find_spec("pygls"):
        raise InputError("the language server needs pygls: run `pip install 'ptxlint[server]'`")
    from ptxlint.server.protocol import Server

    # At Python's own pace, full collections cost many edits a tenth of a second or more.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    return Server(new_finder).run()
