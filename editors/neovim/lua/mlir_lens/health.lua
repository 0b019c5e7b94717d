-- :checkhealth mlir_lens

local health = vim.health
local server = require("mlir_lens.server")

local M = {}

local VERSION_TIMEOUT_MS = 30000

local function check_program(config)
  if config.cmd ~= server.start then
    health.info("Your configuration sets the server's command: " .. vim.inspect(config.cmd))
    if type(config.cmd) == "table" and vim.fn.executable(config.cmd[1]) == 0 then
      health.error(config.cmd[1] .. " is not executable", "Correct `cmd`, or remove it.")
    end
    return
  end
  local program = server.find_program()
  if not program then
    health.error("mlir-lens is not installed", server.install_instructions)
    return
  end
  local has_started, result = pcall(function()
    return vim.system({ program, "--version" }, { cwd = config.cmd_cwd }):wait(VERSION_TIMEOUT_MS)
  end)
  if has_started and result.code == 0 then
    health.ok(("%s at %s"):format(vim.trim(result.stdout), program))
  else
    local cause = has_started and result.stderr or result
    health.error(("%s does not run: %s"):format(program, cause), server.install_instructions)
  end
end

--- Checks `program`, the first item of the setting `section`.command.
local function check_command(title, section, program)
  if program:find("/") and vim.fn.isabsolutepath(program) == 0 then
    health.error(("The %s's path is relative: %s"):format(title, program), "Give an absolute path.")
  elseif vim.fn.executable(program) == 0 then
    local advice = ("Correct `%s.command`."):format(section)
    health.error(("The %s is not executable: %s"):format(title, program), advice)
  else
    health.ok(("The %s is %s"):format(title, vim.fn.exepath(program)))
  end
end

local function check_verifier(config)
  local program = vim.tbl_get(config, "settings", "mlirLens", "verifier", "command", 1)
  if program then
    check_command("verifier", "verifier", program)
  else
    health.info("No verifier is set. See :help mlir-lens-settings.")
  end
end

local function check_tablegen(config)
  local settings = vim.tbl_get(config, "settings", "mlirLens", "tablegen") or {}
  if vim.tbl_get(settings, "files", 1) then
    local program = vim.tbl_get(settings, "command", 1) or "llvm-tblgen"
    check_command("TableGen tool", "tablegen", program)
  end
end

local function check_client()
  local client = vim.lsp.get_clients({ name = "mlir_lens" })[1]
  if client then
    health.ok(("Running, on %d buffer(s)"):format(vim.tbl_count(client.attached_buffers)))
  elseif vim.lsp.is_enabled and not vim.lsp.is_enabled("mlir_lens") then
    health.warn("Not enabled", 'Add vim.lsp.enable("mlir_lens") to your configuration.')
  else
    health.info("Not running. It starts with the first MLIR buffer.")
  end
end

function M.check()
  health.start("mlir-lens")
  if vim.fn.has("nvim-0.11") == 0 then
    health.error("Neovim 0.11 or later is needed")
    return
  end
  local config = vim.lsp.config.mlir_lens
  check_program(config)
  check_verifier(config)
  check_tablegen(config)
  check_client()
end

return M
