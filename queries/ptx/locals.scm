; A function's name belongs to the module, and its parameters to the function.

[
  (module)
  (function)
  (prototype)
  (block)
] @local.scope

(function
  name: (identifier) @local.definition.function
  (#set! definition.function.scope "parent"))

(parameter
  (declarator name: (identifier) @local.definition.variable.parameter))

(declaration
  (declarator name: (identifier) @local.definition.variable))

(label name: (identifier) @local.definition.label)

(identifier) @local.reference
