variable "environment" {
  type = string
}

variable "services" {
  type = map(object({
    actions  = optional(set(string), [])
    path     = optional(string, "/")
    policies = optional(list(string), [])
    hours    = optional(number)
  }))
}

provider "aws" {
  alias                   = "tagged"
  region                  = "eu-west-2"
  skip_metadata_api_check = true
  max_retries             = 3
  default_tags {
    tags = { environment = var.environment, tier = 0 }
  }
}

data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}
data "aws_region" "current" {}

locals {
  root  = "arn:${data.aws_partition.current.partition}:iam::${data.aws_caller_identity.current.account_id}:root"
  users = csvdecode(file("${path.module}/users.csv"))
}

module "service" {
  source    = "./modules/service"
  for_each  = var.services
  providers = { aws = aws.tagged }
  name      = "${var.environment}-${each.key}"
  settings  = each.value
  policies  = [for name in each.value.policies : aws_iam_policy.named[name].arn]
}

data "aws_s3_bucket" "data" {
  bucket = "${var.environment}-data"
}

resource "aws_sns_topic" "events" {
  name = "events"
}

resource "aws_dynamodb_table" "locks" {
  name         = "locks"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_ecr_repository" "images" {
  name = "team/images"
}

resource "aws_cloudwatch_log_group" "app" {
  name = "/app/${terraform.workspace}"
}

data "aws_iam_policy_document" "base" {
  policy_id = "base"
  statement {
    sid       = "Read"
    actions   = ["s3:GetObject", "s3:GetBucketLocation", "s3:ListBucket", "s3:GetObject"]
    resources = [data.aws_s3_bucket.data.arn, "${data.aws_s3_bucket.data.arn}/home/&{aws:username}/*"]
  }
  statement {
    sid         = "Others"
    not_actions = ["iam:*"]
    resources = [
      aws_sns_topic.events.arn,
      aws_dynamodb_table.locks.arn,
      aws_ecr_repository.images.arn,
      "${aws_cloudwatch_log_group.app.arn}:*",
    ]
    condition {
      test     = "StringEquals"
      variable = "aws:RequestedRegion"
      values   = [data.aws_region.current.region, "eu-west-2"]
    }
    condition {
      test     = "Bool"
      variable = "aws:SecureTransport"
      values   = [true]
    }
    condition {
      test     = "StringEquals"
      variable = "aws:RequestedRegion"
      values   = ["ap-south-1"]
    }
  }
}

data "aws_iam_policy_document" "layered" {
  source_policy_documents = [data.aws_iam_policy_document.base.json]
  override_policy_documents = [
    jsonencode({ Statement = [{ Sid = "Last", Effect = "Deny", Action = "s3:DeleteBucket", Resource = "*" }] }),
  ]
  statement {
    sid           = "Read"
    actions       = ["s3:GetObject"]
    not_resources = ["${data.aws_s3_bucket.data.arn}/private/*"]
  }
  statement {
    sid       = "Last"
    actions   = ["s3:*"]
    resources = ["*"]
  }
  statement {
    actions   = ["sts:GetCallerIdentity"]
    resources = ["*"]
  }
}

resource "aws_iam_policy" "named" {
  for_each = {
    base    = data.aws_iam_policy_document.base.json
    layered = data.aws_iam_policy_document.layered.minified_json
    logs    = templatefile("logs.json.tftpl", { groups = [aws_cloudwatch_log_group.app.arn, "*"] })
  }
  name   = title(each.key)
  path   = each.key == "logs" ? "/team/" : null
  policy = each.value
}

data "aws_iam_policy_document" "bucket" {
  statement {
    effect    = "Deny"
    actions   = ["s3:PutObject"]
    resources = ["${data.aws_s3_bucket.data.arn}/*"]
    principals {
      type        = "*"
      identifiers = ["*"]
    }
  }
  statement {
    actions   = ["s3:GetObject"]
    resources = ["${data.aws_s3_bucket.data.arn}/*"]
    principals {
      type        = "AWS"
      identifiers = [for service in module.service : service.role.arn]
    }
    principals {
      type        = "AWS"
      identifiers = concat([local.root], aws_iam_user.member[*].arn)
    }
    principals {
      type        = "Service"
      identifiers = ["logging.s3.${data.aws_partition.current.dns_suffix}"]
    }
  }
}

resource "aws_s3_bucket_policy" "data" {
  bucket = data.aws_s3_bucket.data.id
  policy = data.aws_iam_policy_document.bucket.json
}

resource "aws_iam_user" "member" {
  count = length(local.users)
  name  = lower(local.users[count.index].name)
  path  = "/${local.users[count.index].team}/"
}

resource "aws_iam_group" "team" {
  for_each = toset(local.users[*].team)
  name     = each.key
}

resource "aws_iam_group_membership" "team" {
  for_each = aws_iam_group.team
  name     = each.key
  group    = each.value.id
  users    = [for user in aws_iam_user.member : user.name if user.path == "/${each.key}/"]
}

resource "aws_iam_openid_connect_provider" "ci" {
  url             = "https://ci.example.com/tokens"
  client_id_list  = ["sts.amazonaws.com"]
  thumbprint_list = [sha1("certificate")]
}

resource "aws_iam_role" "ci" {
  name                 = "replaced-by-the-override-file"
  permissions_boundary = aws_iam_policy.named["base"].id
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRoleWithWebIdentity"
      Principal = { Federated = aws_iam_openid_connect_provider.ci.arn }
      Condition = { StringEquals = { "${aws_iam_openid_connect_provider.ci.url}:sub" = "repo:acme/app" } }
    }]
  })
}
