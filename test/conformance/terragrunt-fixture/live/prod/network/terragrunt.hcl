terraform {
  source = "${get_repo_root()}/modules/echo"

  extra_arguments "values" {
    commands           = get_terraform_commands_that_need_vars()
    optional_var_files = ["${get_terragrunt_dir()}/../network.tfvars", "${get_terragrunt_dir()}/absent.tfvars"]
  }
}

feature "size" {
  default = 7
}

inputs = {
  name   = "beaten by the variable file"
  number = feature.size.value
  tags   = jsondecode(read_tfvars_file("../network.tfvars"))
  items  = [get_path_from_repo_root(), find_in_parent_folders("absent.hcl", "fallback")]
  paths  = read_terragrunt_config("absent.hcl", { inputs = { a = "default" } }).inputs
}
