"""Runs the installed commands in a scratch folder, and makes small files for them."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parent.parent
SCRIPTS = Path(sysconfig.get_path("scripts"))
GIT = "git", "-c", "user.name=Test", "-c", "user.email=test@example.com"
BODY_LINE = 7
# Each of these gives one finding.
MUL = "mul.s32 %r1, 2, 3;"  # missing-modifier, with no fix
MISSPELT = "mvo.u32 %r1, 2;"  # unknown-opcode, with an unsafe fix
REPEATED = "cvt.rzi.ftz.ftz.s32.f32 %r1, 1.0;"  # repeated-modifier, with a safe fix
UNSET = "add.s32 %r1, %r2, 1;"  # undefined-read, a warning


def kernel(*lines, target="sm_80"):
    """A module whose `lines` start on line `BODY_LINE`, in column 5."""
    body = "".join(f"    {line}\n" for line in (".reg .b32 %r<4>;", *lines, "ret;"))
    return f".version 8.0\n.target {target}\n.address_size 64\n.entry k()\n{{\n{body}}}\n"


def dump(*entries, source="", options=""):
    """What `cuobjdump -ptx` prints. An entry is a module, or the target of a cubin."""
    text = "\nmember lib.a:k.o:\n"
    for entry in entries:
        is_ptx, target = ".version" in entry, re.search(r"sm_\w+", entry)[0]
        text += f"\nFatbin {'ptx' if is_ptx else 'elf'} code:\n================\narch = {target}\n"
        text += "compressed\n" + f"identifier = {source}\n" * bool(source)
        text += f"ptxasOptions = {options}\n{entry}" * is_ptx
    return text


def environment(**variables):
    inherited = {
        k: v for k, v in os.environ.items() if not k.endswith("_COLOR") and k[:4] != "GIT_"
    }
    return inherited | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"} | variables


class Project:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def run(self, *command, stdin="", cwd=".", env=None, **options):
        done = subprocess.run(
            command,
            cwd=self.folder / cwd,
            input=stdin.encode(),
            capture_output=True,
            env=environment(**env or {}),
            timeout=300,
            **options,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr and "internal error" not in done.stderr, done.stderr
        return done

    def run_after(self, preamble, command, *arguments):
        """Run the command `lint` or `format` in a process that some code has prepared."""
        script = f"{preamble}\nfrom ptxlint.cli.{command} import main\nmain()"
        return self.run(sys.executable, "-c", script, *arguments)

    def lint(self, *arguments, **options):
        return self.run("ptxlint", *arguments, **options)

    def findings(self, *arguments, **options):
        done = self.lint("--output-format", "json", *arguments, **options)
        findings = json.loads(done.stdout)
        assert done.returncode == bool(findings), done.stderr
        return findings

    def rules(self, *arguments, **options):
        return [finding["rule"] for finding in self.findings(*arguments, **options)]

    def paths(self, *arguments, **options):
        return [finding["path"] for finding in self.findings(*arguments, **options)]

    def refusal(self, *arguments, **options):
        done = self.lint(*arguments, **options)
        assert done.returncode == 2
        return done.stderr
