# gcloud iam roles create latchkeyRead --project PROJECT --file google-read.yaml
# Grant it on the project, so that no change to a bucket's own policy can take it away.
title: Latchkey read
description: Lets Latchkey plan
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
  - workflows.workflows.get
