/** Finds, merges and reads kubeconfig files by kubectl's rules. */
import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { OptionsError, UmbrellaError } from '../../core/finding';
import { isRecord } from '../../core/manifest';
import { readText } from '../../readers/text';
import { readYaml } from '../../readers/yaml-document';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ClusterEntry {
  readonly server: string;
  readonly 'certificate-authority'?: string;
  readonly 'certificate-authority-data'?: string;
  readonly 'insecure-skip-tls-verify'?: boolean;
  readonly 'tls-server-name'?: string;
  readonly 'proxy-url'?: string;
  readonly extensions?: readonly { readonly name?: string; readonly extension?: unknown }[];
}

export interface ExecEntry {
  readonly command: string;
  readonly apiVersion?: string;
  readonly args?: readonly string[];
  readonly env?: readonly { readonly name: string; readonly value: string }[];
  readonly installHint?: string;
  readonly interactiveMode?: string;
  readonly provideClusterInfo?: boolean;
}

export interface UserEntry {
  readonly token?: string;
  readonly tokenFile?: string;
  readonly username?: string;
  readonly password?: string;
  readonly 'client-certificate'?: string;
  readonly 'client-certificate-data'?: string;
  readonly 'client-key'?: string;
  readonly 'client-key-data'?: string;
  readonly exec?: ExecEntry;
  readonly 'auth-provider'?: { readonly name?: string; readonly config?: object };
  readonly as?: string;
  readonly 'as-uid'?: string;
  readonly 'as-groups'?: readonly string[];
  readonly 'as-user-extra'?: Readonly<Record<string, readonly string[]>>;
}

/** One context, with its cluster and user looked up. Their paths are absolute. */
export interface Context {
  readonly name: string;
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The context to use: from the given files, else from ~/.kube/config, else the pod's own ServiceAccount. */
export function loadContext(given: readonly string[], wanted: string | undefined, env: Environment): Context {
  const candidates = given.length > 0 ? given : [join(env.HOME ?? homedir(), '.kube', 'config')];
  const files = candidates.filter((file) => existsSync(file));
  const configs = files.map(readKubeconfig);
  const [clusters, users, contexts] = [merged(configs, 'cluster'), merged(configs, 'user'), merged(configs, 'context')];
  const name = wanted ?? configs.map(({ content }) => String(content['current-context'] ?? '')).find(Boolean);

  // A mistyped file name must not come to mean the pod's own cluster.
  const missing = files.length === 0 && given.length > 0;
  if (!name && contexts.size === 0 && !missing && env.KUBERNETES_SERVICE_HOST) return podContext(env);
  // kubectl would try localhost:8080, which is never what the user meant.
  if (files.length === 0) {
    throw new UmbrellaError(
      `There is no kubeconfig at ${candidates.join(', ')}.\n  Name one with --kubeconfig or KUBECONFIG.`,
    );
  }

  const context = contexts.get(name ?? '')?.fields;
  const cluster = clusters.get(String(context?.cluster));
  if (!name || !context || !cluster?.fields.server) {
    const known = [...contexts.keys()].join(', ') || 'none';
    const fault = name ? `has no context "${name}" with a cluster` : 'has no current context';
    throw new UmbrellaError(`${files.join(', ')}: ${fault}.\n  Choose one with --context. It has: ${known}.`);
  }
  const user = users.get(String(context.user));
  if (context.user && !user && /^https:/i.test(String(cluster.fields.server))) {
    throw new UmbrellaError(
      `${files.join(', ')}: context "${name}" names the user "${String(context.user)}", who is not defined.\n  Add that user, or add the file that has it to KUBECONFIG.`,
    );
  }
  return { name, cluster: clusterOf(cluster), user: user ? userOf(user) : {} };
}

/** What a program in a pod signs in with. */
export function podContext(env: Environment, folder = SERVICE_ACCOUNT): Context {
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '443' } = env;
  return {
    name: 'inClusterContext',
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      'certificate-authority': join(folder, 'ca.crt'),
    },
    user: { tokenFile: join(folder, 'token') },
  };
}

type Fields = Record<string, unknown>;

interface Kubeconfig {
  readonly file: string;
  readonly content: Fields;
}

/** A cluster, user or context, and the file that its relative paths start from. */
interface Entry {
  readonly file: string;
  readonly fields: Fields;
}

function unusable(file: string, cause: string): UmbrellaError {
  return new UmbrellaError(`${file}: not a usable kubeconfig: ${cause}`);
}

function readKubeconfig(file: string): Kubeconfig {
  try {
    const [document] = readYaml(readText(file), { file, asKubectl: true });
    const content = document?.value ?? {};
    if (isRecord(content)) return { file, content };
    throw unusable(file, 'it is not a map of clusters, users and contexts');
  } catch (error) {
    if (!(error instanceof OptionsError)) throw error;
    // The parser's own message may quote the file, credentials included.
    throw unusable(file, `line ${error.findings[0]?.location?.line} is not valid YAML`);
  }
}

/** The first entry of a name wins whole. Entries are not looked into, since a broken one matters only if it is used. */
function merged(configs: readonly Kubeconfig[], kind: 'cluster' | 'user' | 'context'): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const { file, content } of configs) {
    const list = content[`${kind}s`] ?? [];
    if (!Array.isArray(list)) throw unusable(file, `${kind}s must be a list`);
    for (const item of list.filter(isRecord)) {
      const fields = item[kind];
      if (!entries.has(String(item.name)))
        entries.set(String(item.name), { file, fields: isRecord(fields) ? fields : {} });
    }
  }
  return entries;
}

const isListOf = (value: unknown, fits: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(fits);
const isText = (value: unknown): boolean => typeof value === 'string';
const TYPES = {
  text: isText,
  'a path': isText,
  'true or false': (value: unknown) => typeof value === 'boolean',
  'a map': isRecord,
  'a list of text': (value: unknown) => isListOf(value, isText),
  'a list of maps': (value: unknown) => isListOf(value, isRecord),
  'a map of lists': (value: unknown) => isRecord(value) && isListOf(Object.values(value), Array.isArray),
};

/** The fields that are set, each checked for its type. */
function typed<T>({ file, fields }: Entry, types: Record<keyof T & string, keyof typeof TYPES>): T {
  const result: Fields = {};
  for (const [key, type] of Object.entries<keyof typeof TYPES>(types)) {
    const value = fields[key];
    if (value == null || value === '') continue;
    if (!TYPES[type](value)) throw unusable(file, `${key} must be ${type}`);
    result[key] = type === 'a path' ? resolve(dirname(file), value as string) : value;
  }
  return result as T;
}

function clusterOf(entry: Entry): ClusterEntry {
  const cluster = typed<ClusterEntry>(entry, {
    server: 'text',
    'certificate-authority': 'a path',
    'certificate-authority-data': 'text',
    'insecure-skip-tls-verify': 'true or false',
    'tls-server-name': 'text',
    'proxy-url': 'text',
    extensions: 'a list of maps',
  });
  const server = cluster.server.includes('://') ? cluster.server : `http://${cluster.server}`;
  if (!/^https?:/i.test(server) || !URL.canParse(server)) throw unusable(entry.file, 'server must be an HTTP(S) URL');
  return { ...cluster, server };
}

function userOf({ file, fields }: Entry): UserEntry {
  // `token-file` is the JavaScript client's spelling.
  const user = typed<UserEntry>(
    { file, fields: { tokenFile: fields['token-file'], ...fields } },
    {
      token: 'text',
      tokenFile: 'a path',
      username: 'text',
      password: 'text',
      'client-certificate': 'a path',
      'client-certificate-data': 'text',
      'client-key': 'a path',
      'client-key-data': 'text',
      exec: 'a map',
      'auth-provider': 'a map',
      as: 'text',
      'as-uid': 'text',
      'as-groups': 'a list of text',
      'as-user-extra': 'a map of lists',
    },
  );
  const narrowed = user['as-uid'] || user['as-groups']?.length || Object.keys(user['as-user-extra'] ?? {}).length;
  if (narrowed && !user.as) throw unusable(file, 'as-uid, as-groups and as-user-extra need a user name in "as"');
  return user.exec ? { ...user, exec: execOf({ file, fields: { ...user.exec } }) } : user;
}

function execOf(entry: Entry): ExecEntry {
  const exec = typed<ExecEntry>(entry, {
    command: 'text',
    apiVersion: 'text',
    args: 'a list of text',
    env: 'a list of maps',
    installHint: 'text',
    interactiveMode: 'text',
    provideClusterInfo: 'true or false',
  });
  if (!exec.command) throw unusable(entry.file, 'exec has no command');
  // A bare name is looked up on PATH.
  const isPath = exec.command.includes('/') || exec.command.includes(sep);
  return isPath ? { ...exec, command: resolve(dirname(entry.file), exec.command) } : exec;
}
