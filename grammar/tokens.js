// The words of PTX and the list helpers that both grammars share.

const separated = (separator, item) => seq(item, repeat(seq(separator, item)));

module.exports = {
  separated,

  identifier: /[a-zA-Z][a-zA-Z0-9_$]*|[_$%][a-zA-Z0-9_$]+/,
  // ptxas knows no escapes: "dir\" is a whole string.
  string: /"[^"\n]*"/,
  lineComment: /\/\/[^\n]*/,
  blockComment: /\/\*[^*]*\*+([^/*][^*]*\*+)*\//,
  hashLine: /#([^\n]|\\\r?\n)*/,
  dwarfLine: /@@DWARF[^\r\n]*/,

  linkages: [".extern", ".visible", ".weak", ".common"],
  dataTypes: [".b8", ".b16", ".b32", ".b64"],
};
