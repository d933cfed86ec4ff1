environment = "replaced-by-the-auto-file"
services = {
  api    = { actions = ["sqs:SendMessage", "sns:Publish"], policies = ["base", "logs"], hours = 2 }
  worker = { path = "/batch/" }
}
