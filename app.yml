# The GitHub App's manifest, which `latchkey setup` registers.
name: Latchkey
description: Tells a reviewer what a Terraform or Crossplane pull request will really do to cloud access
public: false

default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - push

default_permissions:
  checks: write # the check run, and its re-run button
  contents: read # manifests, and push events
  issues: write # slash commands, and the drift issue
  members: read # `apply.teams`
  merge_queues: read # merge_group events
  metadata: read # who has write access
  pull_requests: write # the comment and suggestions
