"""The git repository around a path: its root, and what it ignores."""

import os

# Git sets these for a hook. They would point a command in another folder at the wrong place.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def repository_root(folder: str) -> str | None:
    """`folder` is absolute. In a worktree or a submodule `.git` is a file."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


class RepositoryPaths(dict[str, str]):
    """Paths as CI services want them: from their repository's root, with `/` and no symlinks."""

    def __missing__(self, path: str) -> str:
        real, here = os.path.realpath(path), os.path.realpath(os.curdir)
        root, ours = repository_root(os.path.dirname(real)) or here, repository_root(here)
        # A run in a superproject reports on that, and its submodules are folders of it.
        is_linked = os.path.isfile(os.path.join(root, ".git"))
        if ours and is_linked and root.startswith(os.path.join(ours, "")):
            root = ours if os.path.exists(os.path.join(ours, ".gitmodules")) else root
        self[path] = real.removeprefix(os.path.join(root, "")).replace(os.sep, "/")
        return self[path]


def ignored_in(folder: str) -> set[str]:
    """The untracked files and folders that git ignores, as absolute paths like `folder`.

    It does not look into other repositories. Raises `OSError` if git cannot be asked.
    """
    names = _git(folder, "ls-files", "-z", "-oi", "--exclude-standard", "--directory")
    return {os.path.normpath(os.path.join(folder, it)) for it in names.split("\0") if it}


def is_ignored(folder: str) -> bool:
    """Whether a pattern names the folder or one above, even if it holds tracked files."""
    parent, name = os.path.split(folder)
    return bool(_git(parent, "check-ignore", "--no-index", f"./{name}"))


def _git(folder: str, *arguments: str) -> str:
    from subprocess import DEVNULL, run

    # A repository's own configuration must not make us start a program.
    command = "git", "-C", folder, "-c", "core.fsmonitor=", *arguments
    variables = {name: it for name, it in os.environ.items() if name not in _HOOK_VARIABLES}
    done = run(command, env=variables, stdin=DEVNULL, capture_output=True)
    if done.returncode not in (0, 1):
        raise OSError(os.fsdecode(done.stderr).partition("\n")[0].removeprefix("fatal: "))
    return os.fsdecode(done.stdout)
