/** Builders of permission changes, as a plan holds them. */
const pattern = (item) => (typeof item === "string" || item === null ? { pattern: item } : item);

export const object = (noun, name) => ({ type: "object", noun, name });
export const gained = (principal, permission) => ({ direction: "gained", principal, ...permission });
export const lost = (principal, permission) => ({ direction: "lost", principal, ...permission });

export function actions(service, level, names, resources, fields = {}) {
  const lists = { actions: names.map(pattern), resources: resources.map(pattern) };
  return { type: "actions", service, level, ...lists, conditions: [], ...fields };
}

export const assume = (name, conditions = []) => ({
  type: "assume-role",
  role: object("role", name),
  conditions,
});

export const lossesOf = ({ permissionChanges }) => permissionChanges.filter(({ direction }) => direction === "lost");
