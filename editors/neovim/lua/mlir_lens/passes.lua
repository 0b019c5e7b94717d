-- The commands that move between the passes of a dump.

local M = {}

--- Sends `method` for the cursor position, and passes the result to `on_result`.
---@param client vim.lsp.Client
local function request_at_cursor(client, method, on_result)
  local window, buffer = vim.api.nvim_get_current_win(), vim.api.nvim_get_current_buf()
  local params = vim.lsp.util.make_position_params(window, client.offset_encoding)
  client:request("mlirLens/" .. method, params, function(failure, result)
    if failure or not result then
      local cause = failure and failure.message or "this buffer is not analyzed"
      vim.notify("mlir-lens: " .. cause, vim.log.levels.ERROR)
    elseif vim.api.nvim_get_current_buf() == buffer then
      on_result(result)
      if result.message then
        vim.notify("mlir-lens: " .. result.message)
      end
    end
  end, buffer)
end

--- Moves the cursor to the same value in an adjacent pass.
---@param client vim.lsp.Client
---@param method "previousPass"|"nextPass"
function M.jump_to_pass(client, method)
  request_at_cursor(client, method, function(result)
    if result.location then
      vim.lsp.util.show_document(result.location, client.offset_encoding, { focus = true })
    end
  end)
end

--- Shows `side`, a function's text and title, in the current window in diff mode.
local function show_diff_side(side)
  local buffer = vim.api.nvim_get_current_buf()
  local options = vim.bo[buffer]
  options.buftype, options.bufhidden, options.buflisted = "nofile", "wipe", false
  options.swapfile = false
  vim.api.nvim_buf_set_name(buffer, ("mlir-lens://%d/%s"):format(buffer, side.title))
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(side.text, "\n", { trimempty = true }))
  options.modifiable, options.filetype = false, "mlir"
  vim.cmd.diffthis()
end

--- Opens a tab page that compares the function at the cursor with its previous pass.
---@param client vim.lsp.Client
function M.open_diff(client)
  request_at_cursor(client, "passDiff", function(result)
    if result.before then
      vim.cmd.tabnew()
      show_diff_side(result.before)
      vim.cmd("rightbelow vnew")
      show_diff_side(result.after)
    end
  end)
end

return M
