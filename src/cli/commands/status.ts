import { Option } from 'commander';
import type { Enforcement } from '../../cluster/enforcement';
import { type ComponentStatus, status } from '../../cluster/status';
import { clusterFlags, type ClusterOptions, onCluster, say } from '../cluster';
import type { CommandDefinition } from '../command';

function table(components: readonly ComponentStatus[]): string {
  const rows = components.map(({ name, namespace, version, wanted, state }) => {
    const behind = version && wanted && version !== wanted;
    return [name, namespace || '-', behind ? `${version} (stack: ${wanted})` : (version ?? '-'), state];
  });
  const header = ['COMPONENT', 'NAMESPACE', 'VERSION', 'STATE'];
  const widths = header.map((title, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), title.length),
  );
  const line = (row: readonly string[]) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd();
  return [
    line(header),
    ...rows.flatMap((row, index) => [line(row), ...(components[index]?.notes ?? []).map((note) => `  ${note}`)]),
  ].join('\n');
}

const MOST_LISTED = 20;

/** The stack's own policies are counted here, and explained in the table. */
function policyLines({ total, overridden, notEnforced, unreadable }: Enforcement): string[] {
  const others = notEnforced.filter(({ inStack }) => !inStack);
  const counts = [
    `${total - overridden - notEnforced.length} enforced`,
    `${notEnforced.length} not enforced`,
    ...(overridden > 0 ? [`${overridden} overridden`] : []),
  ];
  return [
    `Policies in the cluster: ${counts.join(', ')}`,
    ...others.slice(0, MOST_LISTED).map(({ object, reason }) => `  ${object}, from outside this stack: ${reason}`),
    ...(others.length > MOST_LISTED ? [`  and ${others.length - MOST_LISTED} more, which --output json lists`] : []),
    ...(unreadable.length > 0 ? [`  Not counted, since you may not list them: ${unreadable.join(', ')}`] : []),
  ];
}

export const command: CommandDefinition<ClusterOptions & { readonly output: 'text' | 'json' }> = {
  configure(command) {
    clusterFlags(command)
      .description(
        "Show each component's health and version, and count the policies that are not enforced. Exits 1 unless all components are healthy.",
      )
      .addOption(new Option('--output <FORMAT>', 'how to print it').choices(['text', 'json']).default('text'));
  },

  examples: [
    ['umbrella status', 'See how the stack is doing'],
    ['umbrella status --output json', 'The same, for a script'],
  ],

  run: ([source], options, io) =>
    onCluster(source, options, io, { writes: false, checked: false }, async (session) => {
      const { inventory, components, policies } = await status(session);
      const json = JSON.stringify({ formatVersion: 1, inventory, components, policies }, undefined, 2);
      const lines = [`Inventory ${inventory}`, table(components), ...(policies ? ['', ...policyLines(policies)] : [])];
      say(session, io, options.output === 'json' ? json : lines.join('\n'));
      return components.every(({ state }) => state === 'Healthy') ? 0 : 1;
    }),
};
