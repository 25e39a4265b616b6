import pytest

from ptxlint.isa.catalog import Isa, unmet
from ptxlint.isa.targets import Platform
from ptxlint.problems import Span

ISA = Isa()
TARGETS = ISA.targets


def platform(version, target, *options):
    return Platform(version, TARGETS.get(target), frozenset(options))


def test_targets_are_found_by_either_prefix():
    assert TARGETS.get("compute_90a") == TARGETS.get("sm_90a")
    assert TARGETS.get("sm_91") is None
    target = TARGETS.get("sm_100f")
    assert (target.number, target.suffix, target.version) == (100, "f", (8, 8))


@pytest.mark.parametrize(
    ("target", "arch", "runs"),
    [
        ("sm_80", "sm_120a", True),
        ("sm_90", "sm_89", False),
        ("sm_90a", "sm_90a", True),
        ("sm_90a", "sm_90", False),
        ("sm_90a", "sm_100a", False),
        ("sm_100f", "sm_103", True),
        ("sm_100f", "sm_107a", True),
        ("sm_103f", "sm_100f", False),
        ("sm_100f", "sm_110f", False),
        ("sm_101a", "sm_110a", True),
        ("sm_101f", "sm_110f", True),
    ],
)
def test_runs_on(target, arch, runs):
    assert TARGETS.get(target).runs_on(TARGETS.get(arch)) == runs


@pytest.mark.parametrize(
    ("release", "version"),
    [
        ("11.8", (7, 8)),
        ("12.4.1", (8, 4)),
        ("12.6", (8, 5)),
        ("12.8", (8, 7)),
        ("13.5", (9, 5)),
        ("12.10", None),
        ("14.0", None),
        ("twelve", None),
        ("12", None),
    ],
)
def test_version_for_cuda(release, version):
    assert TARGETS.version_for_cuda(release) == version


@pytest.mark.parametrize(
    ("target", "limit"), [("sm_90", 49152), ("sm_90a", 232448), ("sm_120a", 101376)]
)
def test_shared_limit(target, limit):
    assert TARGETS.get(target).shared_limit == limit


@pytest.mark.parametrize(
    ("text", "where", "is_met"),
    [
        ("ptx 7.8, sm_80", platform((7, 8), "sm_90a"), True),
        ("ptx 7.8, sm_80", platform((7, 7), "sm_90a"), False),
        ("ptx 7.8, sm_80", Platform(), True),
        ("ptx 6.0", platform((5, 1), "sm_70"), True),
        ("sm_90a", platform((9, 0), "sm_100a"), False),
        ("sm_100f", platform((9, 0), "sm_103a"), True),
        ("sm_100f", platform((9, 0), "sm_103"), False),
        ("sm_100f", platform((9, 0), "sm_120f"), False),
        ("sm_100a|sm_120a@9.0", platform((8, 8), "sm_100a"), True),
        ("sm_100a|sm_120a@9.0", platform((8, 8), "sm_120a"), False),
        ("until ptx 6.4 on sm_70", platform((6, 3), "sm_75"), True),
        ("until ptx 6.4 on sm_70", platform((6, 4), "sm_60"), True),
        ("until ptx 6.4 on sm_70", platform((6, 4), "sm_70"), False),
        ("until ptx 6.4 on sm_70", Platform(), True),
        ("until ptx 1.4", Platform(), False),
        ("texmode_unified", platform((8, 0), "sm_80"), True),
        ("texmode_unified", platform((8, 0), "sm_80", "texmode_independent"), False),
        ("texmode_independent", platform((8, 0), "sm_80"), False),
        ("32-bit-address", platform((6, 0), "sm_70"), True),
        ("32-bit-address", platform((7, 0), "sm_75"), False),
    ],
)
def test_needs(text, where, is_met):
    need = ISA.need(text, "it")
    assert need.met(where) == is_met
    assert (unmet([need], where, Span(0, 1)) is None) == is_met


def test_the_most_demanding_need_is_reported():
    needs = [ISA.need("ptx 7.0, sm_80", "this"), ISA.need("ptx 8.0, sm_90a", "that")]
    problem = unmet(needs, platform((6, 5), "sm_75"), Span(3, 7))
    assert problem.message == "that needs `.target sm_90a`; this file has `sm_75`"
    assert problem.help == "it also needs `.version 8.0` (CUDA 12.0)"
    assert (problem.rule, problem.span) == ("wrong-target", Span(3, 7))
