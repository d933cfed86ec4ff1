locals {
  name     = "prod"
  folder   = basename(get_terragrunt_dir())
  original = basename(get_original_terragrunt_dir())
}
