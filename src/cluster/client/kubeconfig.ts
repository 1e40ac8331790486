import { existsSync } from 'node:fs';
import type { Agent, RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { UmbrellaError } from '../../core/finding';

/** Where a cluster is, and how to sign in. */
export interface Connection {
  readonly server: string;
  readonly context: string;
  /** Options for one request. `renew` signs in again, after a 401. */
  credentials(renew?: boolean): Promise<RequestOptions>;
  close(): void;
}

/** An exec plugin that states no expiry would otherwise run for every request. */
const CREDENTIALS_LIFE = 60_000;
const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error)).trim();

/** Reads the kubeconfig as kubectl does: the given files, else ~/.kube/config, else the pod's own ServiceAccount. */
export async function connect(
  given: readonly string[],
  wantedContext?: string,
  env: Readonly<Record<string, string | undefined>> = {},
): Promise<Connection> {
  const wanted = given.length > 0 ? given : [join(env.HOME ?? homedir(), '.kube', 'config')];
  const files = wanted.filter((file) => existsSync(file));
  const inPod = given.length === 0 && !wantedContext && env.KUBERNETES_SERVICE_HOST;
  // The client's own default is localhost:8080, which is never what the user meant.
  if (files.length === 0 && !inPod) {
    throw new UmbrellaError(
      `There is no kubeconfig at ${wanted.join(', ')}.\n  Name one with --kubeconfig or KUBECONFIG.`,
    );
  }

  const { KubeConfig } = await import('@kubernetes/client-node');
  const parts = files.map((file) => {
    const part = new KubeConfig();
    try {
      part.loadFromFile(file);
    } catch (error) {
      // A YAML error goes on to quote the file, credentials included.
      throw new UmbrellaError(`${file}: not a usable kubeconfig: ${causeOf(error).split('\n')[0]}`);
    }
    return part;
  });
  // Look-ups take the first of a name, which is kubectl's rule. The client's own merge refuses a repeated name.
  const load = () => {
    const config = new KubeConfig();
    if (parts.length === 0) config.loadFromCluster();
    else {
      config.loadFromOptions({
        clusters: parts.flatMap((part) => part.clusters),
        users: parts.flatMap((part) => part.users),
        contexts: parts.flatMap((part) => part.contexts),
        currentContext: wantedContext ?? parts.find((part) => part.currentContext)?.currentContext ?? '',
      });
    }
    return config;
  };

  let config = load();
  const context = config.currentContext;
  const cluster = config.getCurrentCluster();
  if (!cluster) {
    const known = config.contexts.map(({ name }) => name).join(', ') || 'none';
    const fault = context ? `has no context "${context}" with a cluster` : 'has no current context';
    throw new UmbrellaError(`${files.join(', ')}: ${fault}.\n  Choose one with --context. It has: ${known}.`);
  }

  const agents: Agent[] = [];
  let cached: { until: number; options: Promise<RequestOptions> } | undefined;
  async function signIn(): Promise<RequestOptions> {
    const request: RequestOptions = {};
    try {
      await config.applyToHTTPSOptions(request);
    } catch (error) {
      throw new UmbrellaError(
        `Cannot sign in to context "${context}": ${causeOf(error)}\n  Check that kubectl can.`,
        1,
      );
    }
    // The client makes an agent for one request. Ours serves thousands, and a handshake for each would dominate.
    agents.push(Object.assign(request.agent as Agent, { keepAlive: true }));
    return request;
  }

  return {
    server: cluster.server.replace(/\/+$/, ''),
    context,
    credentials(renew) {
      if (renew) config = load();
      if (renew || !cached || cached.until < Date.now())
        cached = { until: Date.now() + CREDENTIALS_LIFE, options: signIn() };
      return cached.options;
    },
    close: () => agents.forEach((agent) => agent.destroy()),
  };
}
