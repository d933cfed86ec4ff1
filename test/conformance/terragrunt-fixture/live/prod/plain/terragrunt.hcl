inputs = {
  name = "plain"
}
