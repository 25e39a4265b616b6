; Each place where a variable gets a value, or where its value changes.
[
  (assignment left: (identifier) @bound)
  (augmented_assignment left: (identifier) @bound)
  (named_expression name: (identifier) @bound)
  (for_statement left: (identifier) @bound)
  (for_in_clause left: (identifier) @bound)
  (pattern_list (identifier) @bound)
  (tuple_pattern (identifier) @bound)
  (list_pattern (identifier) @bound)
  (list_splat_pattern (identifier) @bound)
  (as_pattern_target (identifier) @bound)
  (aliased_import alias: (identifier) @bound)
  (import_from_statement name: (dotted_name (identifier) @bound))
  (case_pattern (dotted_name . (identifier) @bound .))
  (parameters (identifier) @bound)
  (lambda_parameters (identifier) @bound)
  (typed_parameter . (identifier) @bound)
  (default_parameter name: (identifier) @bound)
  (typed_default_parameter name: (identifier) @bound)
]

; These may change anywhere: through a method, an index or another scope.
[
  (global_statement (identifier) @shared)
  (nonlocal_statement (identifier) @shared)
  (assignment left: (subscript value: (identifier) @shared))
  (augmented_assignment left: (subscript value: (identifier) @shared))
]

(call
  function: (attribute object: (identifier) @shared attribute: (identifier) @_method)
  (#any-of? @_method "append" "extend" "insert" "pop" "remove" "reverse" "sort" "update" "clear"))

(function_definition name: (identifier) @function)

(call function: (identifier) @called)
