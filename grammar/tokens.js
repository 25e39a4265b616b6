// The words of PTX and the list helpers that both grammars share.

const separated = (separator, item) => seq(item, repeat(seq(separator, item)));

module.exports = {
  separated,

  identifier: /[a-zA-Z][a-zA-Z0-9_$]*|[_$%][a-zA-Z0-9_$]+/,
  // ptxas knows no escapes: "dir\" is a whole string.
  string: /"[^"\n]*"/,
  lineComment: /\/\/[^\n]*/,
  blockComment: /\/\*[^*]*\*+([^/*][^*]*\*+)*\//,
  // A line for the C preprocessor, or one that it leaves, such as `# 1 "k.ptx"`. `#4` is neither.
  hashLine: /#[ \t]*([a-z]|[0-9]+[ \t]+")([^\n]|\\\r?\n)*/,
  dwarfLine: /@@DWARF[^\r\n]*/,

  linkages: [".extern", ".visible", ".weak", ".common"],
  dataTypes: [".b8", ".b16", ".b32", ".b64"],
};
