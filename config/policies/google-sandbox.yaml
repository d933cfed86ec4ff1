# gcloud iam roles create latchkeySandbox --project PROJECT --file google-sandbox.yaml
# Grant it on the project, so that no change to a bucket's own policy can take it away.
title: Latchkey sandbox
description: Lets Latchkey run example tests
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
  - storage.buckets.create
  - storage.buckets.delete
  - storage.buckets.get
  - storage.buckets.getIamPolicy
  - storage.buckets.list
  - storage.buckets.setIamPolicy
  - storage.buckets.update
  - workflows.workflows.get
