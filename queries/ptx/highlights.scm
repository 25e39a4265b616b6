; Each name here means the same to Neovim and Helix, in full or by its first part.
; Where two patterns match a node, the later one wins.

(identifier) @variable

((identifier) @variable.builtin
  (#match? @variable.builtin "^[%](n?(tid|ctaid|warpid|smid|clusterid)|gridid|laneid|lanemask_(eq|le|lt|ge|gt)|cluster_n?cta(id|rank)|is_explicit_cluster|clock(_hi|64)?|globaltimer(_lo|_hi)?|pm[0-7](_64)?|envreg[0-9]+|reserved_smem_offset_[a-z01]+|(total|dynamic|aggr)_smem_size|current_graph_exec|perctamemory(offset|size)|locality_domain_[a-z_]+)$"))

(sink) @variable.builtin

(parameter
  (declarator name: (identifier) @variable.parameter))

(label name: (identifier) @label)

(label_range (identifier) @label)

(target_list ".branchtargets" (identifier) @label)

(instruction
  opcode: (opcode) @_opcode
  (identifier) @label
  (#eq? @_opcode "bra"))

(function name: (identifier) @function)

(alias (identifier) @function)

(target_list ".calltargets" (identifier) @function)

(opcode) @function.builtin

(keyword) @function.builtin

(modifier) @attribute

((modifier) @type.builtin
  (#match? @type.builtin "^[.](([bsuf]|bf|tf)[0-9]+|u?e[0-9]m[0-9](p4)?|s2f6|pred|texref|samplerref|surfref)(x[24])?$"))

(selector) @variable.member

(section_name (modifier) @string.special)

(function_directive (modifier) @keyword.directive)

(target (identifier) @constant.builtin)

(warp_size) @constant.builtin

[
  ".version"
  ".target"
  ".address_size"
  ".file"
  ".loc"
  ".loc_intermediate"
  "function_name"
  "inlined_at"
  ".pragma"
  ".alias"
  ".branchtargets"
  ".calltargets"
  ".section"
  ".align"
  ".attribute"
  (hash_line)
  (dwarf_line)
  (source_section)
] @keyword.directive

[
  ".entry"
  ".func"
  ".callprototype"
] @keyword.function

[
  (linkage)
  (space)
] @keyword.storage.modifier

(data [".b8" ".b16" ".b32" ".b64"] @type.builtin)

[
  (integer)
  (integers)
] @constant.numeric.integer

(float) @constant.numeric.float

(string) @string

(comment) @comment

[
  "@" "=" "?" "!" "~"
  "+" "-" "*" "/" "%"
  "|" "^" "&" "||" "&&" "<<" ">>"
  "==" "!=" "<=" ">="
] @operator

["(" ")" "[" "]" "{" "}" "<" ">"] @punctuation.bracket

(binary ["<" ">"] @operator)

["," ";" ":"] @punctuation.delimiter
