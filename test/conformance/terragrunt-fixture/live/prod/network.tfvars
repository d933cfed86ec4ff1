name = "network"
