// All of PTX, with a node for each modifier and operand.
//
// It knows shape, not legality: any opcode takes any modifiers and operands, and any statement
// may stand anywhere. So it also parses a single statement, or the text of an asm() string.

const tokens = require("../tokens.js");

const commaList = (item) => tokens.separated(",", item);

// From the loosest to the tightest, as in C.
const BINARY_OPERATORS = [
  ["||"],
  ["&&"],
  ["|"],
  ["^"],
  ["&"],
  ["==", "!="],
  ["<", ">", "<=", ">="],
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "%"],
];
const UNARY = BINARY_OPERATORS.length + 1;
const SPACES = [".reg", ".const", ".global", ".local", ".param", ".shared", ".tex"];

module.exports = grammar({
  name: "ptx",

  extras: ($) => [/\s/, $.comment, $.hash_line],
  inline: ($) => [$._statement, $._operand, $._element, $._qualifier, $._value],

  rules: {
    module: ($) => repeat($._statement),

    _statement: ($) =>
      choice(
        $.instruction,
        $.label,
        $.block,
        $.declaration,
        $.function,
        $.prototype,
        $.section,
        $.data,
        $.version,
        $.target,
        $.address_size,
        $.file,
        $.loc,
        $.loc_intermediate,
        $.pragma,
        $.alias,
        $.target_list,
        $.dwarf_line,
        $.source_section,
      ),

    block: ($) => seq("{", repeat($._statement), "}"),
    label: ($) => seq(field("name", $.identifier), ":"),

    // Directives

    version: ($) => seq(".version", $.float),
    target: ($) => seq(".target", commaList($.identifier)),
    address_size: ($) => seq(".address_size", $.integer),
    file: ($) => seq(".file", $.integer, $.string, optional(seq(",", $.integer, optional(seq(",", $.integer))))),
    loc: ($) =>
      seq(
        ".loc",
        $._place,
        optional(seq(",", "function_name", $._data_symbol, ",", "inlined_at", $._place)),
      ),
    loc_intermediate: ($) => seq(".loc_intermediate", $._place),
    _place: ($) => seq($.integer, $.integer, $.integer),
    pragma: ($) => seq(".pragma", commaList($.string), ";"),
    alias: ($) => seq(".alias", $.identifier, ",", $.identifier, ";"),
    target_list: ($) =>
      seq(choice(".branchtargets", ".calltargets"), commaList(choice($.identifier, $.label_range)), ";"),
    label_range: ($) => seq($.identifier, "<", $.integer, ">"),

    // Debug sections

    section: ($) =>
      prec.right(seq(".section", field("name", $.section_name), optional(field("body", $.block)))),
    section_name: ($) => $.modifier,
    data: ($) =>
      seq(
        choice(...tokens.dataTypes),
        choice(commaList(choice($.integer, $.negative_integer)), $._data_symbol, $.difference),
      ),
    negative_integer: ($) => seq("-", $.integer),
    _data_symbol: ($) => choice($.identifier, $.section_name, alias($._data_offset, $.offset)),
    _data_offset: ($) => seq(choice($.identifier, $.section_name), "+", $.integer),
    difference: ($) => seq($.identifier, "-", $.identifier),

    // Declarations

    declaration: ($) => seq(optional($.linkage), $._storage, optional(commaList($.declarator)), ";"),
    linkage: (_) => choice(...tokens.linkages),
    _storage: ($) => seq(repeat(choice($.align, $.attribute)), $.space, optional($.bank), repeat1($._qualifier)),
    space: (_) => choice(...SPACES),
    bank: ($) => seq("[", $.integer, "]"),
    _qualifier: ($) => choice($.align, $.attribute, $.modifier),
    align: ($) => seq(".align", $._count),
    attribute: ($) => seq(".attribute", "(", commaList($.attribute_item), ")"),
    attribute_item: ($) => seq($.modifier, optional(seq("(", commaList($.integer), ")"))),
    _count: ($) => choice($.integer, $.warp_size),

    declarator: ($) =>
      seq(
        field("name", $.identifier),
        choice($.range, seq(repeat($.dimension), optional(seq("=", field("value", $._value))))),
      ),
    range: ($) => seq("<", $._count, ">"),
    dimension: ($) => seq("[", optional($._count), "]"),

    _value: ($) => choice($._constant, $.identifier, $.offset, $.generic, $.mask, $.value_list),
    value_list: ($) =>
      seq(
        "{",
        optional(seq(repeat(choice(seq($._entry, ","), $.integers)), $._entry)),
        "}",
      ),
    _entry: ($) => choice($._value, $.field_value),
    // Tables of bytes run to megabytes, so a stretch of numbers that cannot overflow is one node.
    integers: (_) => {
      const item = /(0|[1-9][0-9]{0,17})\s*,/;
      const next = seq(/\s*/, item);
      return token(seq(item, next, next, repeat1(next)));
    },
    field_value: ($) => seq($.identifier, "=", choice($.identifier, $._constant)),
    generic: ($) =>
      seq(alias($.identifier, $.keyword), "(", $.identifier, ")", optional(seq("+", $._constant))),
    mask: ($) => seq($.integer, "(", choice($._constant, $.identifier, $.offset, $.generic), ")"),

    // Functions

    function: ($) =>
      prec.right(
        seq(
          optional($.linkage),
          choice(".entry", ".func"),
          optional($.attribute),
          optional(field("results", $.parameter_list)),
          field("name", $.identifier),
          optional(field("parameters", $.parameter_list)),
          repeat(choice($.function_directive, $.pragma)),
          // Old compilers end a declaration with nothing, and ptxas still takes that.
          optional(choice(field("body", $.block), ";")),
        ),
      ),
    prototype: ($) =>
      seq(
        ".callprototype",
        optional(field("results", $.parameter_list)),
        field("name", $.sink),
        optional(field("parameters", $.parameter_list)),
        repeat($.function_directive),
        ";",
      ),
    parameter_list: ($) => seq("(", optional(commaList($.parameter)), ")"),
    parameter: ($) => seq($._storage, alias($._parameter_name, $.declarator)),
    _parameter_name: ($) => seq(field("name", choice($.identifier, $.sink)), optional($.dimension)),
    function_directive: ($) => seq($.modifier, optional(commaList(choice($._count, $.string)))),

    // Instructions

    instruction: ($) =>
      seq(
        optional($.guard),
        field("opcode", alias($.identifier, $.opcode)),
        repeat($.modifier),
        optional(commaList($._operand)),
        ";",
      ),
    guard: ($) => seq("@", optional("!"), $.identifier),

    _operand: ($) =>
      choice($._element, $.offset, $.negated, $.subscript, $.vector, $.address, $.pair, $.argument_list),
    _element: ($) => choice($.identifier, $.selection, $.sink, $._constant),
    selection: ($) => seq($.identifier, repeat1(alias($.modifier, $.selector))),
    negated: ($) => seq(choice("!", "-"), choice($.identifier, $.selection)),
    offset: ($) => seq($.identifier, "+", $._constant),
    subscript: ($) => seq($.identifier, "[", choice($.identifier, $.offset, $._constant), "]"),
    vector: ($) => seq("{", commaList($._element), "}"),
    address: ($) =>
      seq(
        "[",
        commaList(choice($._element, $.offset, $.vector)),
        "]",
        optional(alias($.modifier, $.selector)),
      ),
    pair: ($) =>
      seq(choice($.identifier, $.selection, $.sink, $.vector), "|", choice($.identifier, $.sink)),
    // A lone constant in brackets is a `parenthesized`.
    argument_list: ($) =>
      seq(
        "(",
        optional(choice($._argument, seq($._any_argument, ",", commaList($._any_argument)))),
        ")",
      ),
    _argument: ($) => choice($.identifier, $.selection, $.sink, $.offset, $.negated, $.subscript, $.vector),
    _any_argument: ($) => choice($._argument, $._constant),

    // Constant expressions

    _constant: ($) =>
      choice($.integer, $.float, $.warp_size, $.parenthesized, $.unary, $.cast, $.binary, $.conditional),
    parenthesized: ($) => seq("(", $._constant, ")"),
    unary: ($) => prec(UNARY, seq(choice("+", "-", "!", "~"), $._constant)),
    cast: ($) => prec(UNARY, seq("(", $.modifier, ")", $._constant)),
    binary: ($) =>
      choice(
        ...BINARY_OPERATORS.flatMap((operators, index) =>
          operators.map((operator) => prec.left(index + 1, seq($._constant, operator, $._constant))),
        ),
      ),
    conditional: ($) => prec.right(seq($._constant, "?", $._constant, ":", $._constant)),

    // Words

    integer: (_) => /(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9][0-9]*)U?/,
    float: (_) =>
      token(
        choice(
          /0[fF][0-9a-fA-F]{8}/,
          /0[dD][0-9a-fA-F]{16}/,
          /([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+/,
        ),
      ),
    warp_size: (_) => "WARP_SZ",
    sink: (_) => "_",
    identifier: (_) => tokens.identifier,
    // It holds a letter, so that `.5` stays a number and `.2d` does not.
    modifier: (_) => /\.[0-9]*[a-zA-Z_$][a-zA-Z0-9_$]*(::[a-zA-Z0-9_]+(:[0-9]+)?)*/,
    string: (_) => tokens.string,
    comment: (_) => token(choice(tokens.lineComment, tokens.blockComment)),
    hash_line: (_) => tokens.hashLine,
    dwarf_line: (_) => tokens.dwarfLine,
    source_section: (_) => token(tokens.sourceSection),
  },
});
