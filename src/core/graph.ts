/** A directed graph: for each node, those that it has an edge to. A node with no edges may be left out. */
export type Graph = ReadonlyMap<string, readonly string[]>;

/** The nodes at the end of a path of one edge or more from any of `starts`. */
export function reachableFrom(graph: Graph, starts: Iterable<string>): Set<string> {
  const reached = new Set([...starts].flatMap((start) => graph.get(start) ?? []));
  for (const node of reached) for (const next of graph.get(node) ?? []) reached.add(next);
  return reached;
}

/** The largest sets of nodes that all lead to one another. This is Tarjan's algorithm, without recursion. */
export function findCycles(graph: Graph): string[][] {
  const cycles: string[][] = [];
  /** Where each node is in `open`, or infinity once its set is complete. */
  const positions = new Map<string, number>();
  const open: string[] = [];
  const enter = (node: string) => {
    const position = open.push(node) - 1;
    positions.set(node, position);
    return { node, position, lowest: position, edges: graph.get(node) ?? [], followed: 0 };
  };
  for (const root of graph.keys()) {
    const path = positions.has(root) ? [] : [enter(root)];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.edges[top.followed++];
      if (next !== undefined) {
        const position = positions.get(next);
        if (position === undefined) path.push(enter(next));
        else top.lowest = Math.min(top.lowest, position);
        continue;
      }
      path.pop();
      const parent = path.at(-1);
      if (parent) parent.lowest = Math.min(parent.lowest, top.lowest);
      if (top.lowest < top.position) continue;
      const members = open.splice(top.position);
      for (const member of members) positions.set(member, Number.POSITIVE_INFINITY);
      if (members.length > 1 || top.edges.includes(top.node)) cycles.push(members);
    }
  }
  return cycles;
}
