/** Makes a large picture small enough to read, by counting what there is much of. */
import { append } from '../../checks/lib/fields';
import { edgeKey, everyNode, type Graph, type GraphBox, type GraphNode } from './model';

/** By default Mermaid refuses more than 500 arrows or 50,000 characters, and a node or an arrow takes about 100. */
const MOST_PARTS = 400;
/** Of more than so many of one kind in a box, only the first few are drawn. */
const [MOST_OF_A_KIND, SHOWN] = [10, 3];

/** A small picture as it is. In a large one, a count takes the place and the arrows of the nodes that it stands for. */
export function condensed(graph: Graph): Graph {
  if (everyNode(graph.stack).length + graph.edges.length <= MOST_PARTS) return graph;
  const countedIn = new Map<string, string>();

  const condense = (box: GraphBox): GraphBox => {
    const alike = new Map<string, GraphNode[]>();
    for (const node of box.nodes) if (node.kind) append(alike, `${node.kind} ${node.dashed === true}`, node);
    const counts = new Map<GraphNode, GraphNode>();
    for (const nodes of alike.values()) {
      const [next, rest] = [nodes[SHOWN], nodes.slice(SHOWN)];
      if (!next || nodes.length <= MOST_OF_A_KIND) continue;
      // It takes the id of the first that it stands for, which nothing else can have.
      counts.set(next, { id: next.id, lines: [String(next.kind), `${rest.length} more`], dashed: next.dashed });
      for (const { id } of rest) countedIn.set(id, next.id);
    }
    const nodes = box.nodes.flatMap((node) => counts.get(node) ?? (countedIn.has(node.id) ? [] : node));
    return { ...box, boxes: box.boxes.map(condense), nodes };
  };

  const stack = condense(graph.stack);
  const edges = graph.edges.map(({ from, to, label }) => ({
    from: countedIn.get(from) ?? from,
    to: countedIn.get(to) ?? to,
    label,
  }));
  return { stack, edges: [...new Map(edges.map((edge) => [edgeKey(edge), edge])).values()] };
}
