"""Mangled names in messages."""

import pytest
from commands import kernel

from ptxlint import lint_string
from ptxlint.messages.demangling import readable


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_ZZ6kernelPfE4tile", "tile"),
        ("_ZZ11main_kernelE4bars", "bars"),
        ("_ZZ6kernelPfE4tile_$_0", "tile"),
        ("_ZZ6kernelPfE4tile_0", "tile"),
        ("_ZN2ns5tableE", "ns::table"),
        ("_ZN2ns4scanIfLi128EEEvPT_i", "ns::scan<float, 128>"),
        ("_Z1kIfLi128EEvPT_i_param_1", "k<float, 128>_param_1"),
        ("_ZN12_GLOBAL__N_11kEv", "k"),
        ("_ZN19_INTERNAL_1_4_a_cu_6__ballEj", "__ball"),
        ("__nv_static_25__aee9b43c_4_a_cu__Z1fPfPd__Z1kIfLi128EEvPT_i", "k<float, 128>"),
        ("_ZNK3VecltERKS_", "Vec::operator<"),
        ("_ZNK3VecclEi", "Vec::operator()"),
        ("_Z1fIPFviEEvT_", "f<void (*)(int)>"),
        (f"_ZN2ns4gemmI70{'T' * 70}EEvv", "ns::gemm<...>"),
        ("_ZN4core3mem4swap17h0123456789abcdefE", "core::mem::swap"),
        ("_RNvC4mine6kernel", "mine::kernel"),
        *((it, it) for it in ("_Zebra", "_R1", "plain", "my_Z3fooi", f"_Z1f{'P' * 10**6}i")),
    ],
    ids=lambda it: it[:40],
)
def test_a_name(symbol, name):
    assert readable(f"`{symbol}` is") == f"`{name}` is"


def test_an_error_names_the_overload():
    [finding] = lint_string(kernel("call _Z4stepfi;"))
    assert "`step(float, int)`" in finding.message


def test_a_misspelt_symbol_is_shown_as_it_is_spelt():
    text = kernel("call _Z4stepi;").replace(".entry", ".extern .func _Z4stepf();\n.entry")
    [finding] = lint_string(text)
    assert "`_Z4stepi`" in finding.message and "`_Z4stepf`" in finding.help
