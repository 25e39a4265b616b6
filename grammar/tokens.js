// The words of PTX and the list helpers that both grammars share.

const separated = (separator, item) => seq(item, repeat(seq(separator, item)));

// The rest of a line that does not start with `word`.
function lineUnlike(word) {
  const other = new RegExp(`([^\\n${word[0]}][^\\n]*)?\\n`);
  return word.length > 1 ? choice(other, seq(word[0], lineUnlike(word.slice(1)))) : other;
}

// A compiler's own IR, as raw text, for debuggers.
const rawLine = seq(/[ \t]*/, choice(/([^. \t\n][^\n]*)?\n/, seq(".", lineUnlike("source_end"))));
const codeBlock = seq(
  /\s*\.code_block\s*\{\s*/,
  repeat(/\.(ir_name|sourceFileName)[^\n]*\n\s*/),
  /\.source_begin[^\n]*\n/,
  repeat(rawLine),
  /[ \t]*\.source_end\s*\}/,
);

module.exports = {
  separated,

  identifier: /[a-zA-Z][a-zA-Z0-9_$]*|[_$%][a-zA-Z0-9_$]+/,
  // ptxas knows no escapes: "dir\" is a whole string.
  string: /"[^"\n]*"/,
  lineComment: /\/\/[^\n]*/,
  blockComment: /\/\*[^*]*\*+([^/*][^*]*\*+)*\//,
  // A line for the C preprocessor, or one that it leaves, such as `# 1 "k.ptx"`. `#4` is neither.
  hashLine: /#[ \t]*([a-z]|[0-9]+[ \t]+")([^\n]|\\\r?\n)*/,
  sourceSection: seq(/\.nv_intermediate_source_section\s*\{/, repeat(codeBlock), /\s*\}/),
  dwarfLine: /@@DWARF[^\r\n]*/,

  linkages: [".extern", ".visible", ".weak", ".common"],
  dataTypes: [".b8", ".b16", ".b32", ".b64"],
};
