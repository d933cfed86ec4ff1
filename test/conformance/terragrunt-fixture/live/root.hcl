locals {
  account = read_terragrunt_config(find_in_parent_folders("account.hcl"))
  common  = yamldecode(file("${get_parent_terragrunt_dir()}/common.yaml"))
}

generate "extra" {
  path      = "extra.tf"
  if_exists = "overwrite_terragrunt"
  contents  = <<EOF
output "generated" {
  value = "${local.account.locals.name}-$${var.name}"
}
EOF
}

inputs = {
  name  = "from-root"
  tags  = { team = local.common.team, nested = { a = 1 } }
  items = ["root"]
  paths = {
    relative_to   = path_relative_to_include()
    relative_from = path_relative_from_include()
    unit          = basename(get_terragrunt_dir())
    parent        = basename(get_parent_terragrunt_dir())
    read_from     = local.account.locals.folder
    original      = local.account.locals.original
    beside        = trimspace(file("note.txt"))
  }
}
