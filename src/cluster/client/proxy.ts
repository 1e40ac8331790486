/** Chooses the proxy for a cluster by kubectl's rules, and makes the agent that goes through it. */
import * as http from 'node:http';
import * as https from 'node:https';
import { BlockList, isIP } from 'node:net';
import { UmbrellaError } from '../../core/finding';
import type { ClusterEntry, Environment } from './kubeconfig';

/** Undefined for a direct connection. */
export function proxyFor(cluster: ClusterEntry, env: Environment): URL | undefined {
  if (cluster['proxy-url']) return proxyUrl(cluster['proxy-url'], "The kubeconfig's proxy-url");
  const server = new URL(cluster.server);
  const setting = (name: string) => env[name] || env[name.toLowerCase()] || '';
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  if (!setting(variable) || hostOf(server) === 'localhost') return undefined;
  const exempt = ['127.0.0.0/8', '::1', ...setting('NO_PROXY').toLowerCase().split(',')];
  return exempt.some((entry) => covers(entry.trim(), server)) ? undefined : proxyUrl(setting(variable), variable);
}

/** Without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

function proxyUrl(text: string, source: string): URL {
  const spelled = text.includes('://') ? text : `http://${text}`;
  // With kubectl it is always the proxy that resolves names, which the library spells socks5h.
  if (/^(https?|socks\w*):/i.test(spelled) && URL.canParse(spelled))
    return new URL(spelled.replace(/^socks5:/i, 'socks5h:'));
  // The text is left out, since it may hold a password.
  throw new UmbrellaError(
    `${source} is not the URL of a proxy.\n  Give one that starts with http://, https:// or socks5://.`,
  );
}

/** Whether one entry of NO_PROXY applies: `*`, a network, or an address or domain with an optional port. */
function covers(entry: string, server: URL): boolean {
  const host = hostOf(server);
  if (entry === '*') return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inNetwork(host, network, Number(bits));
  const [, name = entry, port] = /^\[(.+)\]:(\d+)$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (!name || (port && port !== (server.port || (server.protocol === 'https:' ? '443' : '80')))) return false;
  if (isIP(name) || isIP(host)) return inNetwork(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inNetwork(host: string, network: string, bits?: number): boolean {
  const [family, most] = isIP(network) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  if (!isIP(host) || isIP(host) !== isIP(network) || (bits ?? most) > most) return false;
  const list = new BlockList();
  list.addSubnet(network, bits ?? most, family);
  return list.check(host, family);
}

/**
 * An agent that keeps its connections, since a run makes thousands of requests.
 * @param toProxy how to connect to an HTTP or HTTPS proxy.
 */
export async function agentFor(
  server: URL,
  proxy: URL | undefined,
  toProxy: https.AgentOptions & { signal: AbortSignal },
): Promise<http.Agent> {
  const secure = server.protocol === 'https:';
  if (!proxy) return new (secure ? https : http).Agent({ keepAlive: true });
  if (proxy.protocol.startsWith('socks')) {
    return new (await import('socks-proxy-agent')).SocksProxyAgent(proxy, { keepAlive: true });
  }
  const options = { ...toProxy, keepAlive: true };
  if (secure) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
}
