"""Generated modules, with white space and comments between any two tokens."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ptxlint.formatting import format_lines, format_string, is_formatted

seeded = settings(
    derandomize=True, max_examples=100, deadline=None, suppress_health_check=list(HealthCheck)
)

# In these templates a space separates two tokens; `N` is a name, `I` an integer, `C` a constant.
NAMES = ["a", "%r1", "%rd207", "$L__BB0_9", "_Z" + "6kernel" * 15, "add", "%f30"]
INTEGERS = ["0", "7", "255", "4096", "0x1F", "017", "0b101", "3U"]
FLOATS = ["1.5", ".5e-3", "0f3F800000", "0d3FF0000000000000", "WARP_SZ"]
EXPRESSIONS = ["- I", "( I + I ) * I", "I << I | ~ I", "I ? I : - - I", "( .s64 ) I", "I % I"]
MNEMONICS = ["add .s32", "frob", "ld .shared::cta .v4 .b32", "wgmma .mma_async .sync .aligned .f32"]
OPERANDS = ["N", "N", "C", "N .x", "! N", "N | N", "[ N ]", "[ N + I ]", "[ N + - I ]", "N + C"]
OPERANDS += ["N [ I ]", "_", "( )", "( N , N )", "[ N , { N , N } ]"]
DECLARATIONS = [
    ".reg .b32 N < I > , N ;",
    ".shared .align I .v2 .f32 N [ I ] [ ] ;",
    ".global .attribute ( .managed ) .u64 N = generic ( N ) + I ;",
    ".const .u8 N [ ] = { 0xFF ( N ) , C } , N = C ;",
    ".global .samplerref N = { filter_mode = nearest , width = I } ;",
]
BODY_DIRECTIVES = [
    "N :",
    ".loc 1 20 3",
    ".loc 1 2 0 , function_name N + 4 , inlined_at 1 9 5",
    '.pragma "nounroll" , "a // b" ;',
    "N : .branchtargets N , N < I > , N ;",
    "N : .callprototype ( .param .b32 _ ) _ ( .param .b64 _ , .reg .b32 _ ) ;",
]
MODULE_DIRECTIVES = [".target sm_90a , debug", ".address_size 64", '.file 1 "a  b.cu" , 1 , 2']
DATA = ["N :", ".b8 1", ".b16 - 5 , 3", ".b32 .debug_abbrev + 8", ".b64 N - N", ".b64 N"]
PARAMETERS = [".param .u64 .ptr .global .align 8 N", ".reg .b32 N", ".param .b8 N [ I ]"]
TUNING = [".maxntid I , I , I", ".noreturn", '.pragma "nounroll" ;']
COMMENTS = [
    " // a; {b} 12  \n",
    "\n// own line:\n",
    "\n\n// é after a blank line\n\n",
    ' /* ;, " */ ',
    " /* ends its line */\n",
    "\n/* a */ /* b */ // c\n",
    "\n/*\n   * stars\n   */ ",
    " /* two\n  lines */ ",
    "\n  #pragma  here\n",
]


class Writer:
    """Makes up a module as a list of tokens."""

    def __init__(self, rng):
        self.rng = rng

    def some(self, make, most, least=0, separator=" "):
        return separator.join(make() for _ in range(self.rng.randint(least, most)))

    def one_of(self, *choices):
        choice = self.rng.choice(choices)
        return choice() if callable(choice) else self.rng.choice(choice)

    def vector(self):
        return "{ " + self.some(lambda: self.one_of(["N", "N", "I"]), 20, 1, " , ") + " }"

    def instruction(self):
        operands = self.some(lambda: self.one_of(OPERANDS, OPERANDS, self.vector), 4, 0, " , ")
        return f"{self.one_of(['', '', '@ N', '@ ! N'])} {self.one_of(MNEMONICS)} {operands} ;"

    def numbers(self):
        return self.some(lambda: str(self.rng.randrange(256)), 40, 1, " , ")

    def values(self):
        rows = self.some(lambda: f"{{ {self.numbers()} }}", 3, 0, " , ")
        return f".global .u32 N [ ] = {{ {self.one_of([rows], self.numbers)} }} ;"

    def block(self):
        kinds = [self.instruction] * 6 + [BODY_DIRECTIVES] * 2 + [DECLARATIONS, self.block]
        return f"{{ {self.some(lambda: self.one_of(*kinds), 6)} }}"

    def function(self):
        start = self.one_of([".visible .entry", ".func", ".extern .func ( .reg .b32 N )"])
        parameters = self.some(lambda: self.one_of(PARAMETERS), 3, 0, " , ")
        tuning = self.some(lambda: self.one_of(TUNING), 2)
        end = self.one_of(self.block, self.block, [";", ""])
        return f"{start} N ( {parameters} ) {tuning} {end}"

    def section(self):
        lines = self.some(lambda: self.one_of(DATA, lambda: f".b8 {self.numbers()}"), 5)
        return f".section .debug_info {{ {lines} }}"

    def tokens(self):
        kinds = [self.function] * 3 + [MODULE_DIRECTIVES, DECLARATIONS, self.values, self.section]
        text = self.some(lambda: self.one_of(*kinds), 4, 1)
        for letter, words in ("C", FLOATS + EXPRESSIONS), ("I", INTEGERS), ("N", NAMES):
            text = re.sub(rf"\b{letter}\b", lambda _, words=words: self.one_of(words), text)
        return re.findall(r'"[^"]*"|\S+', text)


@st.composite
def modules(draw, comments=COMMENTS):
    """Its tokens, and for the gap after each a comment, a blank line or nothing."""
    rng = draw(st.randoms(use_true_random=True))
    tokens = Writer(rng).tokens()
    share = rng.choice([0, 0.03, 0.3])
    return [
        (token, rng.choice([*comments, "\n\n"]) if rng.random() < share else "") for token in tokens
    ]


def spaced(module, rng):
    """Either as a compiler would write it, which the outline takes in runs, or at random."""
    is_tidy = rng.random() < 0.5
    text = ""
    for (token, fixed), (following, _) in zip(module, [*module[1:], ("\n", "")], strict=True):
        may_touch = token in ",;()[]{}@" or following in ",;()[]{}:"
        may_touch |= token[-1].isalpha() and bool(re.match(r"\.(?!b\d)[a-z]", following))
        if is_tidy:
            gap = "\n" if token in ";:" or following.startswith(".b8") else " " * (not may_touch)
        else:
            gap = rng.choice([" ", "\t", "   ", "\n", " \n\t"] + [""] * 3 * may_touch)
        text += token + (fixed or gap)
    if rng.random() < 0.5:
        margins = ["", "  ", "    ", "    ", "     ", " " * 8, "\t", " " * 14, " " * 30]
        text = re.sub(r"\n[ \t]*(?![ \t]*(#|lines))", lambda _: "\n" + rng.choice(margins), text)
    return text


def content(text):
    words = re.findall(r'"[^"\n]*"|//.*|/\*(?s:.*?)\*/|\.?[\w$%]+|<<|\S', text)
    return [word.split() if word.startswith(("//", "/*")) else word for word in words]


spacings = st.randoms(use_true_random=True)
line_lengths = st.sampled_from([40, 72, 100])
both_layouts = pytest.mark.parametrize("keep_lines", [False, True])


@both_layouts
@seeded
@given(modules(), spacings, line_lengths)
def test_tokens_and_comments_are_kept(keep_lines, module, rng, line_length):
    text = spaced(module, rng)
    result = format_string(text, line_length=line_length, keep_lines=keep_lines)
    assert content(result) == content(text)


@both_layouts
@seeded
@given(modules(), spacings, line_lengths)
def test_a_second_pass_changes_nothing(keep_lines, module, rng, line_length):
    style = {"line_length": line_length, "keep_lines": keep_lines}
    text = spaced(module, rng)
    once = format_string(text, **style)
    assert format_string(once, **style) == once
    assert is_formatted(once.encode(), **style)
    assert is_formatted(text.encode(), **style) == (text == once)


@seeded
@given(modules(), spacings)
def test_kept_lines_hold_the_same_tokens(module, rng):
    def inked_lines(text):
        return ["".join(line.split()) for line in text.split("\n") if line.strip()]

    text = spaced(module, rng)
    assert inked_lines(format_string(text, keep_lines=True)) == inked_lines(text)


@seeded
@given(modules(comments=["\n"]), spacings)
def test_kept_lines_do_not_depend_on_the_spaces_within_a_line(module, rng):
    text = spaced(module, rng).replace("a  b", "a_b").replace("a // b", "a_b")
    respaced = re.sub(r"(?<=\S)[ \t]+", lambda _: rng.choice([" ", "\t", "   "]), text)
    assert format_string(respaced, keep_lines=True) == format_string(text, keep_lines=True)


@seeded
@given(modules(), spacings, line_lengths)
def test_respacing_the_input_changes_nothing(module, rng, line_length):
    results = {format_string(spaced(module, rng), line_length=line_length) for _ in range(3)}
    assert len(results) == 1


@both_layouts
@seeded
@given(modules(), spacings)
def test_line_endings_only_change_line_endings(keep_lines, module, rng):
    text = spaced(module, rng) + "\n"
    expected = format_string(text, keep_lines=keep_lines).replace("\n", "\r\n")
    assert format_string(text.replace("\n", "\r\n"), keep_lines=keep_lines) == expected


@seeded
@given(modules(comments=[]), spacings)
def test_lines_fit_unless_a_name_is_too_long(module, rng):
    for line in format_string(spaced(module, rng), line_length=80).splitlines():
        assert line == line.rstrip()
        assert len(line) <= 80 or "kernel" in line


@both_layouts
@seeded
@given(modules(), spacings)
def test_formatting_some_lines_keeps_the_content(keep_lines, module, rng):
    text = spaced(module, rng)
    first, last = sorted(rng.randint(1, text.count("\n") + 1) for _ in range(2))
    assert content(format_lines(text, first, last, keep_lines=keep_lines)) == content(text)
