import { InvalidArgumentError } from 'commander';
import { Transport } from '../../cluster/client/transport';
import { runController } from '../../controller';
import type { Address } from '../../controller/endpoints';
import { type ClusterOptions, connectionFlags, openCluster, stateFlags } from '../cluster';
import type { CommandDefinition } from '../command';

interface Options extends Pick<
  ClusterOptions,
  'kubeconfig' | 'context' | 'timeout' | 'stateNamespace' | 'concurrency'
> {
  readonly probeAddress?: Address;
  readonly metricsAddress?: Address;
}

/** A request that fails for longer fails its pass, so that the status can say so. The pass is then tried again. */
const PATIENCE = 30_000;
const SIGNALS = ['SIGTERM', 'SIGINT'] as const;

function address(text: string): Address {
  const [, bracketed, host, port] = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port && Number(port) < 65_536) return { host: bracketed ?? (host || undefined), port: Number(port) };
  throw new InvalidArgumentError('Give HOST:PORT, or :PORT for every address.');
}

export const command: CommandDefinition<Options> = {
  configure(command) {
    stateFlags(connectionFlags(command))
      .description(
        'Roll out each KuadrantStack resource as apply would, undo drift, and report in its status. It runs until it is ' +
          'told to stop. Of several copies, one leads and the others wait.',
      )
      .option('--probe-address <HOST:PORT>', 'where to serve /healthz and /readyz (default: nowhere)', address)
      .option('--metrics-address <HOST:PORT>', 'where to serve /metrics (default: nowhere)', address);
  },

  examples: [
    ['umbrella controller --probe-address :8081 --metrics-address :8080', "In a pod, under the pod's ServiceAccount"],
    ['umbrella controller --context dev', 'From your own machine, to try it'],
  ],

  async run(_args, options, io) {
    const { cluster, close } = openCluster(options, io);
    const stop = new AbortController();
    const abort = () => stop.abort();
    for (const name of SIGNALS) process.once(name, abort);
    try {
      await runController({
        ...options,
        transport: new Transport(cluster.transport.connection, PATIENCE),
        host: io.env.POD_NAME,
        signal: stop.signal,
        log: (line) => io.stderr.write(`${new Date().toISOString()} ${line}\n`),
      });
      return 0;
    } finally {
      for (const name of SIGNALS) process.off(name, abort);
      close();
    }
  },
};
