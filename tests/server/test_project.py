"""The server follows the settings that the command line would."""

import subprocess
import sys

import pytest
from lsprotocol import types
from sources import kernel_text

TYPO = kernel_text("move.u32 %r1, 0;")


def announce(file, path):
    """Tell the server that a file changed, as a client that watches files does."""
    file.editor.published.pop(file.uri)
    event = types.FileEvent(path.as_uri(), types.FileChangeType.Changed)
    file.editor.client.workspace_did_change_watched_files(
        types.DidChangeWatchedFilesParams([event])
    )


@pytest.mark.parametrize(
    "settings",
    [
        'ignore = ["unknown-opcode"]',
        'per-file-ignores = { "kernel.ptx" = ["legality"] }',
        'exclude = ["kernel.*"]',
    ],
)
def test_a_new_settings_file_applies_at_once(open_file, tmp_path, settings):
    file = open_file(TYPO)
    assert len(file.findings) == 1
    (tmp_path / "ptxlint.toml").write_text(settings)
    announce(file, tmp_path / "ptxlint.toml")
    assert file.findings == []


def test_the_client_is_asked_to_watch_settings_files(open_file, editor):
    assert open_file(TYPO).findings
    (watching,) = editor.registrations
    assert {"globPattern": "**/ptxlint.toml"} in watching.register_options["watchers"]


@pytest.mark.parametrize("broken", ["ignore = [", "ignor = []", 'select = ["no-such-rule"]'])
def test_broken_settings_are_told_once_and_the_defaults_apply(open_file, editor, tmp_path, broken):
    (tmp_path / "ptxlint.toml").write_text(broken)
    file = open_file(TYPO)
    assert len(file.findings) == 1
    file.replace("ret;", "exit;")
    assert len(file.findings) == 1
    assert "ptxlint.toml" in editor.messages.pop()
    # No client need tell us that it is mended.
    (tmp_path / "ptxlint.toml").write_text('ignore = ["unknown-opcode"]')
    file.replace("exit;", "ret;")
    assert file.findings == []


@pytest.mark.parametrize("gap", ["", "\r" * 40], ids=["plain", "lines that end in CR"])
def test_a_baseline_hides_what_it_holds(open_file, tmp_path, gap):
    (tmp_path / "kernel.ptx").write_text(TYPO)
    (tmp_path / "ptxlint.toml").write_text('baseline = "known.json"')
    command = [sys.executable, "-m", "ptxlint", "--write-baseline", "known.json"]
    subprocess.run(command, cwd=tmp_path, check=True)
    file = open_file(TYPO)
    file.replace("ret;", f"{gap}rett;")
    assert file.findings == [("unknown-opcode", "rett")]


def test_flags_apply(new_editor, tmp_path):
    editor = new_editor(arguments=["--ignore", "unknown-opcode"])
    findings = editor.open((tmp_path / "a.ptx").as_uri(), TYPO).findings
    editor.quit()
    assert findings == []


def test_formatting_heeds_keep_lines(open_file, tmp_path):
    (tmp_path / "ptxlint.toml").write_text("keep-lines = true")
    file = open_file("ret ;ret ;\nret ;ret ;\n")
    options = types.FormattingOptions(4, True)
    file.apply(file.ask("rangeFormatting", range=file.range_of("ret"), options=options))
    assert file.text == "ret;  ret;\nret ;ret ;\n"
    file.apply(file.ask("formatting", options=options))
    assert file.text == "ret;  ret;\n" * 2
