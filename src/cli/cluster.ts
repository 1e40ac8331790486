import { delimiter, resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { Cluster } from '../cluster/client/cluster';
import { connect } from '../cluster/client/connection';
import { loadContext } from '../cluster/client/kubeconfig';
import { graceFor, type Progress as Reporter, type Session } from '../cluster/session';
import { Transport } from '../cluster/client/transport';
import { verify } from '../synth/render';
import { SOURCE_HELP } from './command';
import { type Io, printFindings } from './io';
import { questioner } from './questions';
import { chooseStack, loadPlans } from './source';

/** The flags that all commands on a cluster take. */
export interface ClusterOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly timeout: number;
  readonly wait: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly stack?: string;
  readonly inventory?: string;
  readonly acceptLoss?: readonly string[];
  readonly stateNamespace: string;
  readonly concurrency: number;
}

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** Off a terminal, a wait is mentioned again after this long. */
const REMIND_AFTER = 10_000;
/** Off a terminal, a question is given up after this long. */
const ANSWER_WITHIN = 30_000;

/** A duration as kubectl takes it, such as `1m30s`, in milliseconds. A bare number is seconds. */
export function duration(text: string): number {
  const spelled = /^\d+$/.test(text) ? `${text}s` : text;
  const parts = [...spelled.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/gy)];
  const total = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 0), 0);
  if (total > 0 && parts.map(([all]) => all).join('') === spelled) return total;
  throw new InvalidArgumentError('Give a duration above zero, such as 90s or 5m.');
}

export function dnsLabel(text: string): string {
  if (/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError('Use at most 63 lower-case letters, digits and hyphens.');
}

export function notEmpty(text: string): string {
  // An unset shell variable must not come to mean the current cluster.
  if (text === '') throw new InvalidArgumentError('It is empty.');
  return text;
}

function positive(text: string): number {
  if (/^[1-9]\d{0,2}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 999.');
}

export const ACCEPT_LOSS_HELP = 'replace this CRD although stored objects lose fields (repeatable)';

/** Every one of these commands accepts the same flags, so that a script can pass one set. Help shows those that matter. */
export function clusterFlags(
  command: Command,
  help: Partial<Record<'noWait' | 'dryRun' | 'yes' | 'acceptLoss', string>> = {},
): Command {
  const flag = (name: string, text: string | undefined) => new Option(name, text).hideHelp(!text);
  connectionFlags(command.argument('[SOURCE]', SOURCE_HELP))
    .addOption(flag('--no-wait', help.noWait))
    .addOption(flag('--dry-run', help.dryRun))
    .addOption(flag('-y, --yes', help.yes))
    .addOption(flag('--accept-loss <CRD>', help.acceptLoss).argParser((name, all: string[] = []) => [...all, name]))
    .option('--stack <ID>', 'which stack of an app that has several')
    .option('--inventory <NAME>', "the stack's inventory (default: the one that its objects name)", dnsLabel);
  return stateFlags(command);
}

/** Which cluster, and how long to wait for it. */
export function connectionFlags(command: Command): Command {
  return command
    .option('--kubeconfig <FILE>', 'the kubeconfig (default: $KUBECONFIG, or ~/.kube/config)', notEmpty)
    .option('--context <NAME>', 'its context (default: the current one)', notEmpty)
    .addOption(
      new Option('--timeout <DURATION>', 'the longest that any one wait, or one request with its retries, may take')
        .argParser(duration)
        .default(300_000, '5m'),
    );
}

/** Where the record is kept, and how much is done at once. */
export function stateFlags(command: Command): Command {
  return command
    .option('--state-namespace <NAME>', 'where inventories and the lock are kept', dnsLabel, 'default')
    .option('--concurrency <N>', 'how many objects or tenants are worked on at once', positive, 8);
}

function reporter({ stderr, env }: Io): Reporter {
  const live = stderr.isTTY && env.TERM !== 'dumb';
  let [shown, last] = [false, 0];
  const clear = () => {
    if (shown) stderr.write('\r\x1b[K');
    shown = false;
  };
  return {
    clear,
    done(line) {
      clear();
      last = 0;
      stderr.write(`${line}\n`);
    },
    waiting(line) {
      if (live) {
        shown = true;
        stderr.write(`\r\x1b[K${line.split('\n')[0]?.slice(0, ((stderr as { columns?: number }).columns || 80) - 1)}`);
      } else if (Date.now() - last > REMIND_AFTER) {
        last = Date.now();
        stderr.write(`${line}\n`);
      }
    },
  };
}

type ConnectOptions = Pick<ClusterOptions, 'kubeconfig' | 'context' | 'timeout' | 'concurrency'>;

/** Connects, and says to which cluster. */
export function openCluster(options: ConnectOptions, io: Io): { cluster: Cluster; progress: Reporter; close(): void } {
  const files = options.kubeconfig ? [options.kubeconfig] : io.env.KUBECONFIG?.split(delimiter).filter(Boolean);
  const context = loadContext(files?.map((file) => resolve(io.cwd, file)) ?? [], options.context, io.env);
  const progress = reporter(io);
  const connection = connect(context, {
    env: io.env,
    terminal: Boolean(io.stdin.isTTY && io.stderr.isTTY),
    print(text) {
      progress.clear();
      io.stderr.write(text);
    },
  });
  io.stderr.write(`Cluster ${connection.server} (context ${connection.context})\n`);
  const transport = new Transport(connection, options.timeout, (line) => progress.waiting(line));
  return {
    cluster: new Cluster(transport, options.concurrency),
    progress,
    close() {
      progress.clear();
      connection.close();
    },
  };
}

/**
 * Loads SOURCE, connects, and runs a command's work.
 *
 * @param checked whether the stack must pass the checks of `synth`. One that no longer does can still be removed.
 */
export async function onCluster(
  source: string | undefined,
  options: ClusterOptions,
  io: Io,
  { writes, checked }: { readonly writes: boolean; readonly checked: boolean },
  work: (session: Session) => Promise<0 | 1>,
): Promise<0 | 1> {
  const plan = chooseStack(await loadPlans(source, io, { required: writes }), options.stack);
  if (checked) verify([plan], (finding) => printFindings(io, [finding]));
  const { cluster, progress, close } = openCluster(options, io);
  const { timeout, wait, stateNamespace, inventory } = options;
  const questions = questioner(io, Math.min(ANSWER_WITHIN, timeout));
  try {
    return await work({
      plan,
      cluster,
      progress,
      timeout,
      grace: graceFor(timeout),
      wait,
      stateNamespace,
      inventory,
      acceptedLosses: options.acceptLoss,
      async confirm(question) {
        progress.clear();
        if (!options.yes) await questions.ask(question);
      },
    });
  } finally {
    close();
    questions.close();
  }
}

/** Prints a result, below any line of progress. */
export function say(session: Session, io: Io, text: string): void {
  session.progress.clear();
  io.stdout.write(`${text}\n`);
}
