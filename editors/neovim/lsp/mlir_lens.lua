-- The configuration that vim.lsp.enable("mlir_lens") looks for.

local server = require("mlir_lens.server")

-- Neovim skips plugin/ in a directory that is added to the runtime path after start-up.
require("mlir_lens").setup()

---@type vim.lsp.Config
return {
  cmd = server.start,
  cmd_cwd = server.working_directory,
  filetypes = { "mlir" },
  capabilities = {
    -- Neovim checks an edit's version against the buffer's, but does not advertise that.
    workspace = { workspaceEdit = { documentChanges = true } },
    textDocument = { codeAction = { disabledSupport = true } },
  },
  root_dir = function(buffer, start)
    -- LSP identifies a buffer by its URI, and a buffer that was read from stdin has none.
    if vim.api.nvim_buf_get_name(buffer) == "" then
      vim.api.nvim_buf_set_name(buffer, ("untitled://%d.mlir"):format(buffer))
    end
    -- MLIR files import nothing, so one server without a root serves them all.
    start(nil)
  end,
}
