include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
}

include "echo" {
  path           = "../../_shared/echo.hcl"
  merge_strategy = "deep"
}

dependency "skipped" {
  config_path  = "../network"
  skip_outputs = true
  mock_outputs = { name = "mock" }
}

inputs = {
  items   = [dependency.skipped.outputs.name, path_relative_to_include("root")]
  tags    = { nested = { b = 2 } }
  number  = 3
  untyped = null
}
