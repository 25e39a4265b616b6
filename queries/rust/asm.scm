(macro_invocation
  macro: [
    (identifier) @keyword
    (scoped_identifier name: (identifier) @keyword)
  ]
  (token_tree) @arguments
  (#eq? @keyword "asm"))

; Inside another macro's arguments or definition there are only tokens.
(token_tree
  (identifier) @keyword
  .
  "!"
  .
  (token_tree) @arguments
  (#eq? @keyword "asm"))

[
  (line_comment)
  (block_comment)
] @comment
