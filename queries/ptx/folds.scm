[
  (function body: (block))
  (section body: (block))
  (parameter_list)
  (value_list)
  (comment)
] @fold

(block (block) @fold)
