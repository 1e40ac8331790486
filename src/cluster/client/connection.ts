import { setMaxListeners } from 'node:events';
import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions, createSecureContext, type SecureContextOptions } from 'node:tls';
import { UmbrellaError } from '../../core/finding';
import { certificateAuthority, systemAuthorities } from './certificates';
import { credentialsOf, impersonationHeaders } from './credentials';
import type { Context } from './kubeconfig';
import { agentFor, hostOf, proxyFor } from './proxy';
import type { Credentials, SignInOptions } from './sign-in';

/** A failed sign-in stands for this many milliseconds, so that retries do not run a plugin over and over. */
const FAILURE_STANDS = 5000;

/** Where a cluster is, and how to sign in. */
export interface Connection {
  readonly server: string;
  readonly context: string;
  /** The proxy's address, without any password. */
  readonly proxy?: string;
  /** Options for one request. `renew` signs in again, after a 401. */
  credentials(renew?: boolean): Promise<RequestOptions>;
  close(): void;
}

/** Prepares a connection. Nothing is sent, and no plugin runs, before the first request. */
export function connect(context: Context, given: Partial<Omit<SignInOptions, 'signal'>> = {}): Connection {
  const { name, cluster, user } = context;
  const closed = new AbortController();
  // Each connection to a proxy listens to it.
  setMaxListeners(0, closed.signal);
  const options = { env: {}, terminal: false, print: () => undefined, ...given, signal: closed.signal };
  const server = new URL(cluster.server);
  const secure = server.protocol === 'https:';
  const proxy = proxyFor(cluster, options.env);
  const agents: Agent[] = [];
  let channel: { readonly cert?: string; readonly options: RequestOptions } | undefined;

  /** Open connections are kept for as long as the client certificate stays the same. */
  async function channelFor({ cert, key }: Credentials): Promise<RequestOptions> {
    if (channel && channel.cert === cert) return channel.options;
    const trusted = () => certificateAuthority(cluster) ?? systemAuthorities(options.env);
    const toProxy = proxy?.protocol === 'https:' && { ca: [trusted(), systemAuthorities(options.env)].flat() };
    const agent = await agentFor(server, proxy, { ...toProxy, signal: closed.signal });
    agents.push(agent);
    channel = { cert, options: { agent, ...(secure && tlsOptions(context, { ca: trusted(), cert, key })) } };
    return channel.options;
  }

  let current: Promise<RequestOptions> | undefined;
  /** Unset while a sign-in is under way, so that requests which fail together share one. */
  let expires: number | undefined;

  async function signIn(): Promise<RequestOptions> {
    try {
      // Credentials cross plain HTTP only where the kubeconfig gives up on security in so many words.
      const withheld = !secure && !cluster['insecure-skip-tls-verify'];
      const credentials = withheld ? { expires: Infinity } : await credentialsOf(context, options);
      const { authorization, cert }: Credentials = credentials;
      if (!authorization && !cert && !channel) {
        const cause = withheld ? 'its server is plain HTTP' : 'its user has none';
        options.print(`Warning: no credentials are sent for context "${name}", since ${cause}.\n`);
      }
      const headers = { ...impersonationHeaders(user), ...(authorization && { authorization }) };
      const request = { ...(await channelFor(credentials)), headers };
      expires = credentials.expires;
      return request;
    } catch (error) {
      expires = Date.now() + FAILURE_STANDS;
      const cause = (error instanceof Error ? error.message : String(error)).trim();
      throw new UmbrellaError(`Cannot sign in to context "${name}": ${cause}\n  Check that kubectl can.`, 1);
    }
  }

  return {
    server: cluster.server.replace(/\/*([?#].*)?$/, ''),
    context: name,
    proxy: proxy && `${proxy.protocol}//${proxy.host}`,
    credentials(renew) {
      if (!current || (expires !== undefined && (renew || expires <= Date.now()))) {
        expires = undefined;
        current = signIn();
      }
      return current;
    },
    close() {
      closed.abort();
      for (const agent of agents) agent.destroy();
    },
  };
}

function tlsOptions({ cluster }: Context, keys: SecureContextOptions): ConnectionOptions {
  const name = cluster['tls-server-name'] ?? hostOf(new URL(cluster.server));
  return {
    // kubectl trusts an intermediate authority without its root.
    secureContext: createSecureContext({ ...keys, allowPartialTrustChain: true }),
    servername: isIP(name) ? '' : name,
    // Through a proxy, Node would check a server that has only an address against the proxy's name.
    checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate),
    ...(cluster['insecure-skip-tls-verify'] && { rejectUnauthorized: false }),
  };
}
