-- Finds and starts the server, and never searches the user's working directory.

local M = {}

local this_file = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p")
local plugin_directory = vim.fn.fnamemodify(this_file, ":h:h:h")
local checkout = vim.fn.fnamemodify(plugin_directory, ":h:h")
local is_windows = vim.fn.has("win32") == 1

--- Outside the user's project, so that no relative command or Python import resolves into it.
M.working_directory = plugin_directory

M.install_instructions = ("Run `pipx install %s`, or see :help mlir-lens-install."):format(checkout)

--- Returns the path of `mlir-lens` on PATH, or else in this checkout's virtual environment.
---@return string?
function M.find_program()
  local directories = vim.split(vim.env.PATH or "", is_windows and ";" or ":")
  table.insert(directories, vim.fs.joinpath(checkout, ".venv", is_windows and "Scripts" or "bin"))
  for _, directory in ipairs(directories) do
    local program = vim.fs.joinpath(directory, is_windows and "mlir-lens.exe" or "mlir-lens")
    if vim.fn.isabsolutepath(directory) == 1 and vim.fn.executable(program) == 1 then
      return program
    end
  end
end

--- Starts the server. With a list as `cmd`, Neovim would not report a missing program.
---@param dispatchers vim.lsp.rpc.Dispatchers
---@param config? vim.lsp.ClientConfig not passed by the first releases of Neovim 0.11
function M.start(dispatchers, config)
  local program = M.find_program()
  if not program then
    error("mlir-lens is not installed. " .. M.install_instructions, 0)
  end
  return vim.lsp.rpc.start({ program, "serve" }, dispatchers, {
    cwd = config and config.cmd_cwd or M.working_directory,
    env = config and config.cmd_env,
  })
end

return M
