"""A short seeded run of tools/fuzz.py."""

import pytest

from tools import fuzz


@pytest.mark.parametrize("seed", [1, 2])
def test_mutated_files_cause_no_crash_or_hang(seed):
    fuzzer = fuzz.Fuzzer(fuzz.rule_examples(), seed)
    for _ in range(150):
        suffix, data = fuzzer.next_input()
        for error in fuzzer.failures(suffix, data):
            raise AssertionError(f"{suffix}: {data!r}") from error


def test_the_fuzzer_notices_a_crash(monkeypatch):
    monkeypatch.setattr(fuzz, "format_bytes", lambda data: data[len(data)])
    [error] = fuzz.Fuzzer([], 0).failures(".ptx", b"ret;")
    assert isinstance(error, IndexError)
