"""Replaces a file so that it holds either all of its old content or all of its new."""

import errno
import os
import stat
import sys
import tempfile
from contextlib import suppress

_ANY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def write_safely(path: str, data: bytes, *, was: bytes) -> None:
    """Replace an existing file, or a symlink's target, if it still holds what it `was`.

    On `OSError` the file is left alone.
    """
    target = os.path.realpath(path)
    status = os.stat(target)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    # A rename would go through, as would anything that root does.
    if not (status.st_mode & _ANY_WRITE and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "The file is read-only", path)
    folder = os.path.dirname(target)
    if not os.access(folder, os.W_OK):
        raise PermissionError(errno.EACCES, "The file's folder is read-only", path)
    handle, draft = tempfile.mkstemp(dir=folder, prefix=".ptxlint-", suffix=".tmp")
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        _copy_ownership(status, draft)
        os.chmod(draft, stat.S_IMODE(status.st_mode))
        # Editors take no lock, so all we can do is to look as late as possible.
        if not _holds(path, target, was):
            raise OSError(errno.EBUSY, "it changed after it was read, so it was left alone", path)
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def _holds(path: str, target: str, content: bytes) -> bool:
    with open(path, "rb") as file:
        return file.read(len(content) + 1) == content and os.path.realpath(path) == target


def _copy_ownership(status: os.stat_result, path: str) -> None:
    """Only root may give a file away, but any member of its group may keep that."""
    if sys.platform != "win32":
        for owner, group in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(OSError):
                os.chown(path, owner, group)
