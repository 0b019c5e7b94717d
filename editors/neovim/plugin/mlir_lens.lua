require("mlir_lens").setup()
