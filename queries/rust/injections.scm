; extends

; `asm!` serves every architecture: only PTX has a dotted mnemonic and a `;` after it.
(macro_invocation
  macro: [
    (identifier) @_macro
    (scoped_identifier name: (identifier) @_macro)
  ]
  (token_tree
    [
      (string_literal (string_content) @injection.content)
      (raw_string_literal (string_content) @injection.content)
    ])
  (#eq? @_macro "asm")
  (#match? @injection.content "[a-z0-9 ][.][a-z][^;]*;")
  (#set! injection.language "ptx"))
