// Cuts a file into pieces, with as few nodes as it can. Every text has an outline, so one mistake
// never spoils the next statement. What a piece means is for the `ptx` grammar to say.

const tokens = require("../tokens.js");
const { separated, identifier, string } = tokens;

// Matches as many characters as it takes to tell that a word starts with none of `prefixes`.
function startingUnlike(prefixes) {
  const firsts = [...new Set(prefixes.map((prefix) => prefix[0]))];
  const deeper = firsts.flatMap((first) => {
    const tails = prefixes.filter((prefix) => prefix[0] === first).map((prefix) => prefix.slice(1));
    return tails.includes("") ? [] : [seq(first, startingUnlike(tails))];
  });
  const other = new RegExp(`[^\\W${firsts.join("")}]`);
  return deeper.length ? choice(other, ...deeper) : other;
}

// It runs to its line's end, so that no token can stop inside it.
const closedComment = choice(seq(tokens.lineComment, "\n"), tokens.blockComment);
// What cpp leaves in place of lines that it removes, also in the middle of a statement.
const lineMarker = seq(/#[ \t]*(line[ \t]*)?[0-9]+[ \t]+/, string);
const gap = repeat(choice(/\s/, closedComment));
const wideGap = repeat1(choice(/\s/, closedComment));
const spaces = /[ \t\r\n]*/;
const someSpaces = /[ \t\r\n]+/;
const word = /[-.$%\w]+/;
// It is known to fit in 32 bits.
const decimal = /0|[1-9][0-9]{0,8}/;
const integer = /(0[xX][0-9a-fA-F]+|0[bB][01]+|[0-9]+)U?/;

// Plain instructions. Their commas are known to be right, so the shape of one is its other tokens.
const list = (item) => separated(seq(spaces, ",", spaces), item);
const within = (open, item, close) => seq(open, spaces, list(item), spaces, close);
const vector = within("{", word, "}");
const offset = seq(word, optional(seq(spaces, "+", spaces, word)));
const operand = choice(
  offset,
  seq(choice(word, vector), "|", word),
  seq("!", word),
  vector,
  within("[", choice(offset, vector), "]"),
  within("(", word, ")"),
  seq("(", spaces, ")"),
);
const plainInstruction = seq(
  optional(seq(/@!?/, word, someSpaces)),
  /[a-z]\w*(\.\w+(::\w+(:\d+)?)*)*/,
  optional(seq(someSpaces, list(operand))),
  spaces,
  ";",
);
const dataName = seq(choice(identifier, /\.[a-z]\w*/), optional(seq("+", decimal)));
// A plain `.loc` has its line to itself, so a run's reader can drop the rest of that line.
const place = seq(/[ \t]+/, decimal, /[ \t]+/, decimal, /[ \t]+/, decimal);
const lineEnd = seq(/[ \t\r]*/, optional(tokens.lineComment), "\n");
const plainLoc = seq(".loc", place, lineEnd);
const inlinedLoc = seq(".loc", place, ", function_name ", dataName, ", inlined_at", place, lineEnd);
const between = seq(spaces, repeat(seq(tokens.lineComment, "\n", spaces)));
// Compilers put this pragma in every loop.
const plainPragma = '.pragma "nounroll";';
const marker = seq(choice(seq(choice(seq(identifier, ":"), plainPragma), /[ \t\r\n]/), plainLoc), between);
// What follows a marker can change its meaning, so no run ends with one. A bound on the markers in
// a row keeps the look-ahead linear.
const MOST_MARKERS = 4;
const markers = (most) => (most ? optional(seq(marker, markers(most - 1))) : blank());

// Plain debug data: a line of values that are known to fit their type.
const byte = /[0-9]|[1-9][0-9]|1[0-9][0-9]|2[0-4][0-9]|25[0-5]/;
const plainData = choice(
  seq(/\.b8[ \t]+/, separated(seq(",", spaces), byte)),
  seq(/\.b(32|64)[ \t]+/, choice(decimal, dataName)),
);
const plainDataLines = repeat1(seq(plainData, /[ \t\r]*\n[ \t]*/));
const datum = seq(optional(seq("-", gap)), word);
const moreData = seq(gap, /[-+,]/, gap, datum);

// A plain block is what compilers put around each call and each use of inline asm. It has no inner
// block, and declares only registers, parameters and labels.
const plainText = choice(/[^;{}/"#=:]/, "::", /\{[^;{}/"#:]*\}/);
const plainItem = choice(
  seq(/[a-z]|@[!%\w$]|\.(reg|param)\s/, repeat(plainText), ";"),
  seq(identifier, ":", /\s/),
  seq(".loc", /[ \t][-+,$\w \t]*\r?\n/),
  seq(tokens.lineComment, "\n"),
);

// Other statements end at their `;`, or at a brace that can only be a block's.
const inert = choice(/\/[^;{}/*]/, closedComment, string, /"[^;"\n]*\n/);
const text = choice(/[^;{}/"=]/, inert);
const vectorOrTypo = choice(
  seq("{", repeat(choice(/[^;{}/"#:]/, closedComment, lineMarker)), "}"),
  /[ \t,]\{[ \t]*[%\w$]+[ \t]*,/,
  /\}[ \t]*[,\]]/,
);
// It stops before a line that starts with a directive, in case its `;` is missing.
const lineBreak = seq("\n", gap);
const initializer = seq(
  "=",
  repeat(
    choice(
      /[^;/\n]|\/[^;/*]/,
      tokens.blockComment,
      seq(optional(tokens.lineComment), lineBreak, /[^;/.\s]|\.([0-9]|[su]64)/),
    ),
  ),
  gap,
);
const pragma = seq(".pragma", gap, separated(seq(gap, ",", gap), string), gap, ";");
// A function's declaration needs no `;`, so it also ends at a word that starts another statement.
const STARTS = "alia comm cons entr exte file func glob loca reg sect shar targ visi weak".split(" ");
const openList = seq("(", repeat(choice(/[^;{}/()"]/, closedComment, string)));
const signature = choice(
  /[^;{}/".(]/,
  inert,
  seq(openList, choice(")", seq(openList, ")", /\s*\)/))),
  seq(".", startingUnlike(STARTS)),
  pragma,
);
const numbers = repeat(seq(wideGap, integer, optional(/\.[0-9]*/)));
const locClause = seq(gap, ",", gap, word, optional(seq(wideGap, word, optional(seq(gap, "+", gap, word)), numbers)));

// The rest of a piece, which may be empty. As a token of its own it has its own lexer states;
// joined to the first, they would multiply with those of a run.
const rest = (...parts) => token.immediate(seq(...parts));

module.exports = grammar({
  name: "ptx_outline",

  extras: (_) => [/\s/],

  rules: {
    outline: ($) =>
      repeat(
        choice(
          $.run,
          $.data_run,
          $.label,
          prec.right(seq($.header, optional(alias($._body_start, "{")))),
          $.plain_block,
          $.directive,
          $.statement,
          $.comment,
          $.open_comment,
          $.hash_line,
          "{",
          "}",
        ),
      ),

    // Plain instructions, with the labels, `.loc` lines and line comments between them.
    run: (_) => token(repeat1(seq(markers(MOST_MARKERS), choice(plainInstruction, inlinedLoc), between))),
    data_run: (_) => token(plainDataLines),
    label: (_) => token(seq(identifier, gap, ":")),
    // It gets an outline of its own if it is read. No body is one, or it would be lexed twice.
    plain_block: (_) => token(seq("{", spaces, repeat1(seq(plainItem, spaces)), "}")),
    _body_start: (_) => token(prec(1, "{")),

    // Of a function or a section: up to the `{`, or the `;` of a declaration.
    header: ($) => choice(seq($._function_keyword, $._signature), $._section),
    _function_keyword: (_) =>
      token(seq(optional(seq(choice(...tokens.linkages), gap)), choice(".entry", ".func"))),
    _signature: (_) => rest(repeat(signature), optional(openList), optional(";")),
    _section: (_) => token(seq(".section", gap, word)),

    // Those that take no `;`.
    directive: ($) => choice($._whole_directive, seq($._loc, $._loc_clauses)),
    _whole_directive: (_) =>
      token(
        choice(
          seq(choice(".version", ".address_size"), wideGap, /[0-9]\w*(\.\w*(\.[0-9]\w*)*)?/),
          seq(".target", wideGap, separated(seq(gap, ",", gap), /\w+/)),
          seq(".file", numbers, gap, string, repeat(seq(gap, ",", gap, word))),
          seq(choice(...tokens.dataTypes), wideGap, datum, repeat(moreData)),
          // The last of these lines goes on, so they are not plain after all.
          seq(plainDataLines, repeat1(moreData)),
          seq(".loc_intermediate", numbers),
          tokens.dwarfLine,
          tokens.sourceSection,
        ),
      ),
    _loc: (_) => token(seq(".loc", wideGap, /[0-9]\w*/)),
    _loc_clauses: (_) => rest(numbers, repeat(locClause)),

    statement: ($) => choice($._stray_semicolon, seq($._first_character, $._remainder)),
    _stray_semicolon: (_) => /;/,
    _first_character: (_) => /[^\s;{}#]/,
    _remainder: (_) => rest(repeat(choice(text, vectorOrTypo)), optional(initializer), optional(";")),

    comment: (_) => token(choice(tokens.lineComment, tokens.blockComment)),
    open_comment: (_) => /\/\*([^*]|\*+[^*/])*\**/,
    hash_line: (_) => /#([^\n]|\\\r?\n)*/,
  },
});
