-- Simulated user actions and UI queries, for the scripts of test_neovim.py.

local user = { messages = {} }

-- Every wait ends as soon as its condition holds. The timeout allows for a slow, busy machine.
local TIMEOUT_MS = 120000

function vim.notify(message)
  table.insert(user.messages, message)
end

vim.lsp.handlers["window/showMessage"] = function(_, params)
  vim.notify(params.message)
end

--- Polls `get_result` and returns its first result that is neither nil nor false.
function user.wait_until(description, get_result)
  local result
  local has_result = vim.wait(TIMEOUT_MS, function()
    result = get_result()
    return result and true or false
  end, 20)
  assert(has_result, ("timed out waiting for %s\n%s"):format(description, vim.inspect(user.messages)))
  return result
end

function user.wait_for_client()
  return user.wait_until("the server", function()
    return vim.fn.exists(":MlirLensFixAll") == 2 and vim.lsp.get_clients({ bufnr = 0 })[1]
  end)
end

--- Waits for a hint with `label`, and returns the text before it on its line.
function user.get_text_before_hint(label)
  return user.wait_until("the hint " .. label, function()
    for _, entry in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
      local hint = entry.inlay_hint
      if hint.label == label then
        return vim.fn.getline(hint.position.line + 1):sub(1, hint.position.character)
      end
    end
  end)
end

function user.get_text()
  return table.concat(vim.fn.getline(1, "$"), "\n") .. "\n"
end

function user.get_first_message()
  return user.wait_until("a message", function()
    return user.messages[1]
  end)
end

function user.move_cursor_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "c") > 0, text .. " is not in the buffer")
end

function user.get_token_type(text)
  user.move_cursor_to(text)
  return user.wait_until("a token on " .. text, function()
    return (vim.lsp.semantic_tokens.get_at_pos() or {})[1]
  end).type
end

function user.get_hover()
  vim.lsp.buf.hover()
  local window = user.wait_until("the hover", function()
    return vim.b.lsp_floating_preview
  end)
  return table.concat(vim.fn.getbufline(vim.api.nvim_win_get_buf(window), 1, "$"), "\n")
end

function user.apply_quick_fix(title)
  local changedtick = vim.b.changedtick
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
  user.wait_until("the fix", function()
    return vim.b.changedtick ~= changedtick
  end)
end

--- Waits for an error, and returns its code and the text that it underlines.
function user.get_first_error()
  local diagnostic = user.wait_until("an error", function()
    return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })[1]
  end)
  local text = vim.api.nvim_buf_get_text(
    0, diagnostic.lnum, diagnostic.col, diagnostic.end_lnum, diagnostic.end_col, {}
  )
  return { code = diagnostic.code, text = table.concat(text, "\n") }
end

function user.get_health_report()
  vim.cmd.checkhealth("mlir_lens")
  return user.wait_until("the report", function()
    return vim.bo.filetype == "checkhealth" and user.get_text()
  end)
end

return user
