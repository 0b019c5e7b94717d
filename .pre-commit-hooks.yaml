- id: mlir-lens-check
  name: mlir-lens check
  description: Report errors and warnings in MLIR files.
  entry: mlir-lens check --no-hints
  language: python
  files: \.(mlir|ttir|ttgir)$
  types: [text]
  require_serial: true # It uses all cores itself.

- id: mlir-lens-fix
  name: mlir-lens fix
  description: Simplify affine maps and fold min and max, where that is proved right.
  entry: mlir-lens fix
  language: python
  files: \.(mlir|ttir|ttgir)$
  types: [text]
  require_serial: true
