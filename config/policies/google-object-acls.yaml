# gcloud iam roles create latchkeyObjectAcls --project PROJECT --file google-object-acls.yaml
# Optional. storage.objects.get also allows reading the objects' data, though Latchkey asks for none.
# Grant it only on the buckets whose object ACLs the manifests declare. Without it, a change to one is unchecked.
title: Latchkey object ACLs
description: Lets Latchkey read the ACLs of single objects
stage: GA
includedPermissions:
  - storage.objects.get
  - storage.objects.getIamPolicy
