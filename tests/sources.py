"""Small PTX sources for tests, and the steps from a source to its model and its problems."""

from collections import namedtuple

from ptxlint.checks.registry import Registry
from ptxlint.linting.engine import Engine
from ptxlint.model.module import Build
from ptxlint.model.reading.top_level import read_module
from ptxlint.model.shapes import Session
from ptxlint.syntax.source import Source

REGISTERS = (
    ".reg .b32 %r<8>; .reg .b64 %rd<8>; .reg .f32 %f<8>; .reg .f64 %fd<8>; .reg .pred %p<4>;"
)
BODY_LINE = 7

Error = namedtuple("Error", "rule line text message help")


def module_text(text, version="8.8", target="sm_90"):
    size = ".address_size 64" if float(version) >= 2.3 else ""
    return f".version {version}\n.target {target}\n{size}\n{text}\n"


def kernel_text(body, **header):
    """A kernel whose `body` starts on line `BODY_LINE`."""
    text = f".global .u32 g[8];\n.entry k(.param .u64 arg) {{\n{REGISTERS}\n{body}\nret;\n}}"
    return module_text(text, **header)


def read(text, session=None, **build):
    data = text.encode() if isinstance(text, str) else text
    return read_module(session or Session(), Source(data), Build(**build))


def errors(text, session=None, **build):
    """The errors in a source, each as its rule, line, marked text, message and help."""
    module = read(text, session, **build)
    registry = Registry()
    groups = ("legality", "portability")
    rules = {rule.name: rule for group in groups for rule in registry.in_group(group)}
    return [
        Error(it.rule, module.line_of(it.span.start), module.source.excerpt(it.span), *it[1:3])
        for it in Engine(rules).check(module)
    ]
