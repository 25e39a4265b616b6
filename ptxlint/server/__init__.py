"""The language server."""

from collections.abc import Callable
from importlib.util import find_spec

from ptxlint.problems import InputError
from ptxlint.settings import SettingsFinder


def serve(new_finder: Callable[[], SettingsFinder] = SettingsFinder) -> int:
    """Speak LSP on the standard streams until the client leaves. Returns the exit status."""
    if not find_spec("pygls"):
        raise InputError("the language server needs pygls: run `pip install 'ptxlint[server]'`")
    from ptxlint.server.protocol import Server

    return Server(new_finder).run()
