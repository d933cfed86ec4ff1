import { splitObject } from "../../../core/entry.ts";
import type { IamReads, IamWrites, Paging } from "./client.ts";

/** IAM has each of these calls three times over. This picks the one for a role, a user or a group. */
export function principalReads(iam: IamReads, on: string) {
  const [type, name] = splitObject(on);
  if (type === "user") {
    const user = { UserName: name };
    return {
      listAttached: (paging: Paging) => iam.listAttachedUserPolicies({ ...user, ...paging }),
      listInline: (paging: Paging) => iam.listUserPolicies({ ...user, ...paging }),
      getInline: (PolicyName: string) => iam.getUserPolicy({ ...user, PolicyName }),
    };
  }
  if (type === "group") {
    const group = { GroupName: name };
    return {
      listAttached: (paging: Paging) => iam.listAttachedGroupPolicies({ ...group, ...paging }),
      listInline: (paging: Paging) => iam.listGroupPolicies({ ...group, ...paging }),
      getInline: (PolicyName: string) => iam.getGroupPolicy({ ...group, PolicyName }),
    };
  }
  const role = { RoleName: name };
  return {
    listAttached: (paging: Paging) => iam.listAttachedRolePolicies({ ...role, ...paging }),
    listInline: (paging: Paging) => iam.listRolePolicies({ ...role, ...paging }),
    getInline: (PolicyName: string) => iam.getRolePolicy({ ...role, PolicyName }),
  };
}

interface PrincipalWrites {
  attach(policyArn: string): Promise<unknown>;
  detach(policyArn: string): Promise<unknown>;
  putInline(name: string, document: string): Promise<unknown>;
  deleteInline(name: string): Promise<unknown>;
}

export function principalWrites(iam: IamWrites, on: string): PrincipalWrites {
  const [type, name] = splitObject(on);
  if (type === "user") {
    return {
      attach: (PolicyArn) => iam.attachUserPolicy({ UserName: name, PolicyArn }),
      detach: (PolicyArn) => iam.detachUserPolicy({ UserName: name, PolicyArn }),
      putInline: (PolicyName, PolicyDocument) => iam.putUserPolicy({ UserName: name, PolicyName, PolicyDocument }),
      deleteInline: (PolicyName) => iam.deleteUserPolicy({ UserName: name, PolicyName }),
    };
  }
  if (type === "group") {
    return {
      attach: (PolicyArn) => iam.attachGroupPolicy({ GroupName: name, PolicyArn }),
      detach: (PolicyArn) => iam.detachGroupPolicy({ GroupName: name, PolicyArn }),
      putInline: (PolicyName, PolicyDocument) => iam.putGroupPolicy({ GroupName: name, PolicyName, PolicyDocument }),
      deleteInline: (PolicyName) => iam.deleteGroupPolicy({ GroupName: name, PolicyName }),
    };
  }
  return {
    attach: (PolicyArn) => iam.attachRolePolicy({ RoleName: name, PolicyArn }),
    detach: (PolicyArn) => iam.detachRolePolicy({ RoleName: name, PolicyArn }),
    putInline: (PolicyName, PolicyDocument) => iam.putRolePolicy({ RoleName: name, PolicyName, PolicyDocument }),
    deleteInline: (PolicyName) => iam.deleteRolePolicy({ RoleName: name, PolicyName }),
  };
}
