import pytest
from sources import BODY_LINE, errors, kernel_text, module_text, read

from ptxlint.model.feature_uses import describe_requirements, uses

FENCE = "wgmma.fence.sync.aligned;\n"


@pytest.mark.parametrize(
    ("target", "arches"),
    [("sm_80", ("sm_80", "sm_90a", "sm_120")), ("sm_100f", ("sm_100a", "sm_103"))],
)
def test_a_target_that_runs_on_each_arch(target, arches):
    assert errors(kernel_text("", target=target), arches=arches) == []


def test_another_target_line_is_enough():
    [error] = errors(kernel_text("", target="sm_90a"), arches=("sm_80", "sm_90a", "sm_120"))
    assert error.text == "sm_90a"
    assert error.message == "ptxas does not build `.target sm_90a` for `sm_80` and `sm_120`"
    assert error.help == "no instruction stands in the way; `.target sm_80` is enough"


def test_the_other_target_may_need_a_newer_version():
    [error] = errors(kernel_text("", version="8.0", target="sm_90a"), arches=("sm_120",))
    assert error.help.endswith("`.target sm_120` with `.version 8.7` is enough")


def test_each_use_of_an_obstacle_is_reported_for_all_its_arches():
    found = errors(kernel_text(FENCE * 3, target="sm_90a"), arches=("sm_80", "sm_120"))
    lines = range(BODY_LINE, BODY_LINE + 3)
    assert [it[:3] for it in found] == [("unsupported-arch", n, FENCE[:-2]) for n in lines]
    [(message, help)] = {it[3:] for it in found}
    assert message.endswith("not available on `sm_80` and `sm_120`")
    assert "`.target sm_90a`" in help


def test_a_directive_can_be_the_obstacle():
    [error] = errors(module_text(".entry k() .explicitcluster { ret; }"), arches=("sm_80",))
    assert error.text == ".explicitcluster"


def test_old_addressing_on_a_new_arch():
    source = ".version 6.0\n.target sm_50\n.address_size 32\n"
    assert [error.text for error in errors(source, arches=("sm_50", "sm_90"))] == ["32"]


def test_a_lower_version_line_is_enough():
    [error] = errors(kernel_text(""), cuda="12.4")
    assert error[:3] == ("unsupported-toolkit", 1, "8.8")
    assert "`.version 8.4` is enough" in error.help
    assert errors(kernel_text(""), cuda="12.9") == []


def test_what_an_old_toolkit_lacks():
    found = errors(kernel_text("elect.sync %r1|%p1, -1;"), cuda="11.7")
    assert [error.text for error in found] == ["sm_90", "elect.sync"]
    assert found[1].message.endswith("(CUDA 12.0); CUDA 11.7 goes up to `.version 7.7`")


def test_requirements_name_what_forces_each():
    body = "tanh.approx.f32 %f1, %f2;\nredux.sync.add.u32 %r1, %r2, -1;\n.reg .b128 wide;"
    version, cuda, target = describe_requirements(read(kernel_text(body))).splitlines()
    assert version == f".version 8.3 or later, for `.b128` on line {BODY_LINE + 2}"
    assert cuda == "CUDA 12.3 or later"
    assert target.startswith(".target sm_80 or later, for `redux")
    assert target.endswith(f"on line {BODY_LINE + 1}")


def test_requirements_that_no_target_meets():
    source = kernel_text(FENCE + "tcgen05.fence::before_thread_sync;")
    assert describe_requirements(read(source)).startswith("no .target has all")


def test_a_use_is_found_again_after_its_function_was_dropped_from_memory():
    module = read(kernel_text("mov.u64 %r1, %clock64; tanh.approx.f32 %f1, %r1, 1;" + FENCE))
    before = [list(it.spans()) for it in module.once(uses)]
    module.functions[0].forget()
    assert all(before) and [list(it.spans()) for it in module.once(uses)] == before
