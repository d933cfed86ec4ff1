# gcloud iam roles create latchkeyWrite --project PROJECT --file google-write.yaml
# Grant it on the project, so that no change to a bucket's own policy can take it away.
title: Latchkey write
description: Lets Latchkey plan and apply
stage: GA
includedPermissions:
  - bigquery.datasets.get
  - bigquery.datasets.getIamPolicy
  - dataform.repositories.get
  - dataform.workflowConfigs.get
  - iam.roles.list
  - iam.serviceAccountKeys.list
  - iam.serviceAccounts.getIamPolicy
  - iam.serviceAccounts.list
  - iam.workloadIdentityPoolProviders.list
  - iam.workloadIdentityPools.list
  - resourcemanager.projects.getIamPolicy
  - serviceusage.services.use # only for requester-pays buckets
  - storage.buckets.get
  - storage.buckets.getIamPolicy
  - storage.buckets.list
  - storage.buckets.setIamPolicy
  - storage.buckets.update
  - workflows.workflows.get
