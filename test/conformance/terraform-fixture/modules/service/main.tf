terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "name" {}
variable "settings" {}
variable "policies" {}

data "aws_region" "current" {}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ecs-tasks.amazonaws.com", "logs.${data.aws_region.current.region}.amazonaws.com"]
    }
  }
}

resource "aws_iam_role" "this" {
  name                 = var.name
  path                 = var.settings.path
  max_session_duration = try(var.settings.hours * 3600, null)
  assume_role_policy   = data.aws_iam_policy_document.trust.json
  tags                 = { tier = length(var.policies) }

  dynamic "inline_policy" {
    for_each = var.settings.actions
    iterator = action
    content {
      name   = replace(action.key, "/\\W/", "-")
      policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = action.value, Resource = "*" }] })
    }
  }
}

resource "aws_iam_role_policy_attachment" "this" {
  count      = length(var.policies)
  role       = aws_iam_role.this.name
  policy_arn = var.policies[count.index]
}

output "role" {
  value = aws_iam_role.this
}
