"""Asm statements in CUDA and C++. The tokens of that language are here."""

from ptxlint.inputs.hosts.text import Lexicon

COMMENT = r"//(?>(?:[^\\\r\n]++|\\(?:\r?\n)?)*)|/\*(?>(?:[^*]++|\*(?!/))*)(?:\*/)?"
_RAW_STRING = r'R"(?P<fence>[^\s()\\]{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
STRING = r'"(?>(?:[^"\\\n]++|\\\r?\n|\\.)*)"?'
LITERAL = rf"{_RAW_STRING}|{STRING}|'(?<![0-9a-fA-F]')(?:[^'\\\n]|\\.[0-9a-fA-F]*)'"
GAP = rf"(?>(?:\s|\\\r?\n|{COMMENT})*)"
CPP = Lexicon(COMMENT, LITERAL)
