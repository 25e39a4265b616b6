"""An asm statement, in terms that all host languages share. Spans are in the host file."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal, NamedTuple

from ptxlint.inputs.hosts.guards import Guard
from ptxlint.inputs.hosts.text import MappedText
from ptxlint.problems import Fix, Span
from ptxlint.resources import load_table

TABLE = load_table("asm.toml")

# Whose rules a statement follows. Each has an entry in rules/asm.toml.
Dialect = Literal["nvcc", "clang", "llvm", "cute", "rust"]
Direction = Literal["in", "out", "inout"]

# The PTX type of the register that each constraint letter stands for.
REGISTERS = {"h": "b16", "r": "b32", "l": "b64", "q": "b128", "f": "f32", "d": "f64"}
LLVM_REGISTERS = {**REGISTERS, "b": "pred", "c": "b16", "N": "b64"}
CONSTANT = "n"
ANY = ""  # A register of unknown type, or a constant.
PASTED = "C"  # A constant string, which becomes part of the template.
TO_SHARED = "__cvta_generic_to_shared"  # The one source of values known to be shared addresses.

RUST_CLASSES: dict[str, str] = TABLE["rust_classes"]
RUST_DIRECTIONS: dict[str, list[Any]] = TABLE["rust_directions"]
_MARKS: dict[Direction, str] = {"in": "", "out": "=", "inout": "+"}


class Constraint(NamedTuple):
    letter: str  # Or a number: that of the output whose register this input shares.
    direction: Direction
    is_early: bool = False  # It may be written before the inputs are read.

    @classmethod
    def parse(cls, text: str) -> "Constraint":
        """Read a constraint such as `=&r`.

        Of several letters, the compiler takes one that suits.
        """
        letters = text.strip("=+&% ").replace("i", CONSTANT)
        letter = letters if len(letters) == 1 or letters.isdigit() else ANY
        direction: Direction = "out" if "=" in text else "in"
        return cls(letter, "inout" if "+" in text else direction, "&" in text)

    def spelt(self, dialect: Dialect) -> str:
        if dialect == "cute":
            return str(TABLE["cute_lists"][self.direction]["keyword"])
        if dialect != "rust":
            return _MARKS[self.direction] + ("&" if self.is_early else "") + self.letter
        if self.letter not in RUST_CLASSES.values():
            return "const"
        keywords = {tuple(meaning): word for word, meaning in RUST_DIRECTIONS.items()}
        classes = {letter: name for name, letter in RUST_CLASSES.items()}
        return f"{keywords[self.direction, self.is_early]}({classes[self.letter]})"


class AsmOperand(NamedTuple):
    """Its spans go through `Asm.place`, so that statements can share their operands."""

    constraint: Constraint
    span: Span  # Of the constraint, without quotes.
    value: Span | None = None  # The host's expression.
    code: str = ""  # That expression as a person reads it.
    name: str = ""
    written: str | None = None  # The constraint, in dialects that have such strings.


class HostType(NamedTuple):
    """As much of the type of a host's expression as constraints care about."""

    name: str
    kind: Literal["integer", "float", "pointer"]
    bits: int
    target: "HostType | None" = None  # What a pointer points to.
    address: Literal["", "generic", "shared"] = ""  # The sort of address that the value is.
    is_guess: bool = False  # Good enough for a warning, but not for an error.
    is_variable: bool = False  # Surely not a constant expression.


class Packing(NamedTuple):
    """What a Triton call says of its tensors."""

    pack: int
    tensors: int | None  # How many go in, if known.
    result_bits: list[int]  # The width of each result's elements; empty unless all are known.


class Pick(NamedTuple):
    """The alternative that one variant of a statement takes at one choice."""

    number: int
    place: Span | None
    is_sure: bool


class Asm:
    """One variant of a statement. Most statements have only one."""

    def __init__(self, dialect: Dialect, span: Span, keyword: Span) -> None:
        self.dialect = dialect
        self.span = span
        self.keyword = keyword
        self.template = MappedText()
        self.picks: dict[Hashable, Pick] = {}
        self.skipped_because = ""  # If its reader has given up on it.
        # Where a fix may not put text that a pattern matches, such as `\n` into a raw string.
        self.reserved: list[tuple[Span, str]] = []
        self.has_placeholders = True  # If not, the template is PTX as it stands.
        self.operands: list[AsmOperand] = []
        self.has_all_operands = True  # If not, these are only the first.
        self.place: Callable[[Span], Span] = lambda span: span  # From an operand to the file.
        self.output_count = 0  # How many operands are listed as outputs.
        self.clobbers: list[tuple[str, Span]] = []  # Other than memory.
        self.is_volatile = True
        self.may_read_memory = True
        self.may_write_memory = True
        self.volatile_advice = ""
        self.volatile_fix: Fix | None = None
        self.memory_fix: Fix | None = None
        self.guard: Guard | None = None
        self.is_in_macro = False
        self.is_for_gpu = False  # What stands around it says so.
        self.is_for_host = False
        self.packing: Packing | None = None
        self.type_at: Callable[[Span], HostType | None] = lambda span: None
        self.has_value_at: Callable[[Span], bool] = lambda span: False

    @property
    def is_cpp(self) -> bool:
        return self.dialect in ("nvcc", "clang")

    def constraint_span(self, number: int) -> Span:
        return self.place(self.operands[number].span)

    def value_span(self, number: int) -> Span | None:
        value = self.operands[number].value
        return value and self.place(value)

    def type_of(self, number: int) -> HostType | None:
        value = self.value_span(number)
        return value and self.type_at(value)


class Extraction(NamedTuple):
    statements: Sequence[Asm]  # The variants of a statement follow each other, with one span.
    comments: list[Span]
    strings: Sequence[MappedText] = ()  # Those that may hold CUDA source or a PTX module.
    literals: Sequence[Span] = ()  # Of templates that are written outside their statement.
