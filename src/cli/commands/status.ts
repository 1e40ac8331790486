import { Option } from 'commander';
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

export const command: CommandDefinition<ClusterOptions & { readonly output: 'text' | 'json' }> = {
  configure(command) {
    clusterFlags(command)
      .description("Show each component's health and version. Exits 1 unless all are healthy.")
      .addOption(new Option('--output <FORMAT>', 'how to print it').choices(['text', 'json']).default('text'));
  },

  examples: [
    ['umbrella status', 'See how the stack is doing'],
    ['umbrella status --output json', 'The same, for a script'],
  ],

  run: ([source], options, io) =>
    onCluster(source, options, io, { writes: false, checked: false }, async (session) => {
      const { inventory, components } = await status(session);
      const json = JSON.stringify({ formatVersion: 1, inventory, components }, undefined, 2);
      say(session, io, options.output === 'json' ? json : `Inventory ${inventory}\n${table(components)}`);
      return components.every(({ state }) => state === 'Healthy') ? 0 : 1;
    }),
};
