apiVersion: iam.aws.crossplane.io/v1beta1
kind: RolePolicyAttachment
metadata:
  name: b
spec:
  forProvider:
    roleName: { { .Values.role } }
    policyArn: { { .Values.policy } }
