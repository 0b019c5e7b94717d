-- Extends Neovim's LSP client with file types, inlay hints and commands.

local M = {}

local TriggerKind = { Invoked = 1, Automatic = 2 }

local CLIENT_NAME = "mlir_lens"
local FIX_ALL_KIND = "source.fixAll.mlir-lens"
local FIX_ALL_TIMEOUT_MS = 60000

---@param buffer? integer
---@param trigger_kind lsp.CodeActionTriggerKind
---@return boolean is_changed
---@return string? summary what was fixed or skipped; nil after an error, which is reported here
local function request_fix_all(buffer, trigger_kind)
  -- With buffer number 0, Neovim sends the request without flushing pending changes.
  if not buffer or buffer == 0 then
    buffer = vim.api.nvim_get_current_buf()
  end
  local client = vim.lsp.get_clients({ name = CLIENT_NAME, bufnr = buffer })[1]
  if not client then
    vim.notify("mlir-lens is not attached. See :checkhealth mlir_lens.", vim.log.levels.WARN)
    return false
  end

  local changedtick = vim.b[buffer].changedtick
  local origin = { line = 0, character = 0 }
  local response, failure = client:request_sync("textDocument/codeAction", {
    textDocument = vim.lsp.util.make_text_document_params(buffer),
    range = { start = origin, ["end"] = origin },
    context = { diagnostics = {}, only = { FIX_ALL_KIND }, triggerKind = trigger_kind },
  }, FIX_ALL_TIMEOUT_MS, buffer)
  if not response or response.err then
    local cause = response and response.err.message or failure or "the server has stopped"
    vim.notify("mlir-lens could not fix the buffer: " .. cause, vim.log.levels.ERROR)
    return false
  end

  local action = vim.tbl_get(response, "result", 1)
  if vim.b[buffer].changedtick ~= changedtick then
    return false, "the buffer changed during the request; try again"
  elseif not action then
    return false, "nothing to fix"
  elseif action.disabled then
    return false, action.disabled.reason
  end
  vim.lsp.util.apply_workspace_edit(action.edit, client.offset_encoding)
  return true, action.data.summary
end

--- Applies every proved fix. It waits for the server, so it also works in BufWritePre.
---@param buffer? integer the current one by default
---@return boolean is_changed
function M.fix_all(buffer)
  return (request_fix_all(buffer, TriggerKind.Automatic))
end

local function on_attach(event)
  local client = vim.lsp.get_client_by_id(event.data.client_id)
  if not client or client.name ~= CLIENT_NAME then
    return
  end
  vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
  vim.api.nvim_buf_create_user_command(event.buf, "MlirLensFixAll", function()
    local _, summary = request_fix_all(0, TriggerKind.Invoked)
    if summary then
      vim.notify("mlir-lens: " .. summary)
    end
  end, { bar = true, desc = "Apply every proved fix" })

  local passes = require("mlir_lens.passes")
  vim.api.nvim_buf_create_user_command(event.buf, "MlirLensPreviousPass", function()
    passes.jump_to_pass(client, "previousPass")
  end, { desc = "Go to the value at the cursor in the previous pass" })
  vim.api.nvim_buf_create_user_command(event.buf, "MlirLensNextPass", function()
    passes.jump_to_pass(client, "nextPass")
  end, { desc = "Go to the value at the cursor in the next pass" })
  vim.api.nvim_buf_create_user_command(event.buf, "MlirLensDiffPass", function()
    passes.open_diff(client)
  end, { desc = "Compare the function at the cursor with its previous pass" })
end

--- Registers the file types, a highlight group and the LspAttach autocommand. Idempotent.
function M.setup()
  vim.filetype.add({ extension = { ttir = "mlir", ttgir = "mlir" } })
  -- Block labels are not a standard token type, so Neovim defines no highlight for them.
  vim.api.nvim_set_hl(0, "@lsp.type.label.mlir", { link = "Label", default = true })
  local group = vim.api.nvim_create_augroup(CLIENT_NAME, {})
  -- Not the configuration's `on_attach`, which would replace the user's own or be replaced by it.
  vim.api.nvim_create_autocmd("LspAttach", { group = group, callback = on_attach })
end

return M
