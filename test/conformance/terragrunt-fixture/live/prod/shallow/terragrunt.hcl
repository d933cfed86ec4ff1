include "root" {
  path = find_in_parent_folders("root.hcl")
}

include "echo" {
  path   = "${dirname(find_in_parent_folders("root.hcl"))}/_shared/echo.hcl"
  expose = true
}

dependency "network" {
  config_path  = "../network"
  mock_outputs = { name = "mock" }
}

inputs = {
  name    = "${dependency.network.outputs.name}-${include.echo.locals.suffix}"
  untyped = { b = [1, true], a = "x" }
  number  = 3
}
