terraform {
  source = "../../../modules//echo"
}

locals {
  suffix = "shared"
}

inputs = {
  items = ["shared"]
  tags  = { team = "shared", extra = "yes" }
}
