team: platform
