# yaml-language-server: $schema=operator.schema.json
# The server's config, named by LATCHKEY_CONFIG. It alone decides which repository reaches which account.
# A repository that is not listed gets offline plans. docs/configuration.md lists every key.
version: 1

aws:
  - account: "222222222222"
    region: eu-west-1
    # The policies for these roles are in policies/.
    planRole: arn:aws:iam::222222222222:role/latchkey-plan
    # Without this, or `allowWrites: true`, the account is only read.
    applyRole: arn:aws:iam::222222222222:role/latchkey-apply
    # The id is what binds a repository. `latchkey doctor` prints it.
    repositories:
      - repository: example/infrastructure
        id: 100200300
      # This one can read and change only what has such a name.
      - repository: example/reports
        id: 100200301
        names: ["reports-*"]

  # Example tests run unreviewed manifests, so a sandbox is never also a managed account.
  - account: "333333333333"
    applyRole: arn:aws:iam::333333333333:role/latchkey-sandbox
    repositories:
      - repository: example/infrastructure
        id: 100200300
    sandbox:
      allowPublic: false
      maxTimeoutSeconds: 1200
      maxConcurrentRuns: 2
      values:
        aws_account_id: "333333333333"

google:
  - project: example-data
    planServiceAccount: latchkey-plan@example-data.iam.gserviceaccount.com
    applyServiceAccount: latchkey-apply@example-data.iam.gserviceaccount.com
    repositories:
      - repository: example/infrastructure
        id: 100200300

moduleHosts: [registry.terraform.io, registry.opentofu.org, github.com]
driftEveryHours: 24
retentionDays: 30
