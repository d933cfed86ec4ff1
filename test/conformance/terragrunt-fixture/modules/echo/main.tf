variable "name" {}

variable "untyped" {
  default = "unset"
}

variable "number" {
  type    = number
  default = 0
}

variable "tags" {
  type = any
}

variable "items" {
  type = list(string)
}

variable "paths" {
  type = map(string)
}

output "name" {
  value = var.name
}

output "rest" {
  value = {
    untyped  = var.untyped
    number   = var.number
    tags     = var.tags
    items    = var.items
    paths    = var.paths
    overlaid = file("${path.module}/overlaid.txt")
  }
}
