import type { Plan } from '../../core/plan';
import { condensed } from './condense';
import { buildGraph, everyNode, type Graph, type GraphBox, type GraphNode } from './model';

export type GraphFormat = 'mermaid' | 'dot';

const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
const inPairs = <T>(items: readonly T[]): [T, T][] => items.slice(1).map((item, index) => [items[index] as T, item]);

/**
 * The stacks' phases, components, and what selects or targets what. In a fleet each stack gets a box.
 * @param all draws every tenant, and every object of a large stack.
 */
export function drawGraph(plans: readonly Plan[], format: GraphFormat, all = false): string {
  const fleet = plans.length > 1;
  const whole = plans.map((plan, index) => buildGraph(plan, fleet ? `s${index}_` : '', all));
  const graphs = all ? whole : whole.map(condensed);
  return `${(format === 'dot' ? dot : mermaid)(graphs, fleet).join('\n')}\n`;
}

function mermaid(graphs: readonly Graph[], fleet: boolean): string[] {
  const escape = (text: string) => text.replace(/[^\p{L}\p{N} ./:_-]/gu, (char) => `#${char.codePointAt(0)};`);
  const node = ({ id, lines, dashed }: GraphNode) =>
    `${id}["${lines.map(escape).join('<br>')}"]${dashed ? ':::elsewhere' : ''}`;
  const inside = ({ boxes, nodes }: GraphBox): string[] => [...boxes.flatMap(box), ...nodes.map(node)];
  const box = (it: GraphBox): string[] => [`subgraph ${it.id}["${escape(it.title)}"]`, ...indent(inside(it)), 'end'];
  const body = graphs.flatMap(({ stack, edges }) => [
    ...(fleet ? box(stack) : inside(stack)),
    ...inPairs(stack.boxes).map(([first, next]) => `${first.id} ==> ${next.id}`),
    ...edges.map(({ from, to, label }) => `${from} -->|${label}| ${to}`),
  ]);
  return ['flowchart TB', ...indent([...body, 'classDef elsewhere stroke-dasharray: 4 4'])];
}

function dot(graphs: readonly Graph[], fleet: boolean): string[] {
  const label = (...lines: readonly string[]) =>
    `label="${lines.map((line) => line.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, ' ')).join('\\n')}"`;
  const node = ({ id, lines, dashed }: GraphNode) => `${id} [${label(...lines)}${dashed ? ', style=dashed' : ''}];`;
  const inside = ({ boxes, nodes }: GraphBox): string[] => [...boxes.flatMap(box), ...nodes.map(node)];
  const box = (it: GraphBox): string[] => [
    `subgraph cluster_${it.id} {`,
    ...indent([`${label(it.title)};`, ...inside(it)]),
    '}',
  ];
  // An edge between boxes must join two nodes, and is then clipped at the boxes.
  const body = graphs.flatMap(({ stack, edges }) => [
    ...(fleet ? box(stack) : inside(stack)),
    ...inPairs(stack.boxes).map(
      ([first, next]) =>
        `${everyNode(first).at(-1)?.id} -> ${everyNode(next)[0]?.id} ` +
        `[ltail=cluster_${first.id}, lhead=cluster_${next.id}, penwidth=3, minlen=2];`,
    ),
    ...edges.map(({ from, to, label: verb }) => `${from} -> ${to} [${label(verb)}];`),
  ]);
  return ['digraph umbrella {', ...indent(['compound=true;', 'rankdir=LR;', 'node [shape=box];', ...body]), '}'];
}
