"""Asm statements in CUDA and C++. The tokens of that language are here."""

from ptxlint.inputs.hosts.text import Lexicon

_COMMENT = r"//(?>(?:[^\\\r\n]++|\\(?:\r?\n)?)*)|/\*(?>(?:[^*]++|\*(?!/))*)(?:\*/)?"
_RAW_STRING = r'R"(?P<fence>[^\s()\\]{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
STRING = r'"(?>(?:[^"\\\n]++|\\\r?\n|\\.)*)"?'
LITERAL = rf"{_RAW_STRING}|{STRING}|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.[0-9a-fA-F]*)'"
# A backslash that joins two lines goes with the comments.
CPP = Lexicon(rf"{_COMMENT}|\\\r?\n", LITERAL)
