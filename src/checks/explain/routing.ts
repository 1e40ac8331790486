/** Where one request goes: by Gateway API's rules for the gateway, and by Kuadrant's own for the policies. */
import { isWithin } from '../effective/attachment';
import { byPath, type GatewayConfig, kuadrantOrder } from '../effective/gateway-config';
import { type HostMatch, hostMatchesOf, type RouteMatch, type ValueMatch } from '../effective/matches';
import { byAge, type RoutePath } from '../effective/model';
import { type Fields, records, specOf, text } from '../lib/fields';
import { LibraryError } from '../lib/library';
import { goRegex } from '../lib/regex';
import { hostOf, type HttpRequest } from './http-request';

function finds(pattern: string, value: string): boolean {
  try {
    return goRegex(pattern).matcher(value).find();
  } catch (error) {
    if (error instanceof LibraryError) throw error;
    return false;
  }
}

/** What the gateway and Kuadrant do differently when they match. */
interface Matcher {
  prefix(prefix: string, path: string): boolean;
  regex(pattern: string, path: string): boolean;
  value(match: ValueMatch, value: string): boolean;
}

const GATEWAY: Matcher = {
  prefix: (prefix, path) => `${path}/`.startsWith(prefix.replace(/\/?$/, '/')),
  regex: (pattern, path) => finds(`^(?:${pattern})$`, path),
  value: (match, value) => (match.isRegex ? GATEWAY.regex(match.value, value) : match.value === value),
};

const KUADRANT: Matcher = {
  prefix: (prefix, path) => path.startsWith(prefix),
  regex: finds,
  value: (match, value) => match.value === value,
};

function takes(matcher: Matcher, match: RouteMatch, { method, url, headers }: HttpRequest): boolean {
  const holds = (each: ValueMatch, value: string | null | undefined) => value != null && matcher.value(each, value);
  const path = url.pathname;
  return (
    (match.method ?? method) === method &&
    (match.type === 'Exact'
      ? match.path === path
      : matcher[match.type === 'PathPrefix' ? 'prefix' : 'regex'](match.path, path)) &&
    match.headers.every((each) => holds(each, headers.get(each.name.toLowerCase()))) &&
    match.query.every((each) => holds(each, url.searchParams.get(each.name)))
  );
}

const narrowness = (hostname: string): number => (hostname.startsWith('*') ? hostname.length : Number.MAX_SAFE_INTEGER);
const hostnameOf = (listener: Fields): string => text(listener.hostname) ?? '*';

/** The listeners with the narrowest hostname. A URL with no port of its own may reach another through a load balancer. */
function listenersFor(listeners: readonly Fields[], request: HttpRequest): Fields[] {
  const { protocol, port } = request.url;
  const scheme = protocol === 'https:' ? 'HTTPS' : 'HTTP';
  const possible = listeners.filter(
    (listener) => (listener.protocol ?? scheme) === scheme && isWithin(hostOf(request), hostnameOf(listener)),
  );
  const onPort = possible.filter((listener) => listener.port === Number(port || (scheme === 'HTTPS' ? 443 : 80)));
  const reached = onPort.length > 0 || port ? onPort : possible;
  const narrowest = Math.max(...reached.map((listener) => narrowness(hostnameOf(listener))));
  return reached.filter((listener) => narrowness(hostnameOf(listener)) === narrowest);
}

function gatewayOrder(a: HostMatch, b: HostMatch): number {
  return (
    narrowness(b.hostname) - narrowness(a.hostname) ||
    byPath(a.match, b.match) ||
    Number(b.match.method !== undefined) - Number(a.match.method !== undefined) ||
    b.match.headers.length - a.match.headers.length ||
    b.match.query.length - a.match.query.length ||
    byAge(a.path.route, b.path.route) ||
    a.path.rule - b.path.rule
  );
}

/** The one of a Gateway's paths that serves a request. */
export function routeRequest(paths: readonly RoutePath[], request: HttpRequest): RoutePath | undefined {
  const gateway = paths[0]?.gateway;
  const listeners = gateway && listenersFor(records(specOf(gateway).listeners), request);
  return paths
    .filter(({ listener }) => listeners?.includes(listener) ?? true)
    .flatMap((path) => hostMatchesOf(path))
    .filter(({ hostname, match }) => isWithin(hostOf(request), hostname) && takes(GATEWAY, match, request))
    .sort(gatewayOrder)[0]?.path;
}

/** The paths whose policies Kuadrant may apply to a request. There are several when it leaves their order open. */
export function policyPathsFor(config: GatewayConfig, request: HttpRequest): RoutePath[] {
  const hostname = config.hostnameFor(hostOf(request));
  const taking = config.entries.filter((each) => each.hostname === hostname && takes(KUADRANT, each.match, request));
  const first = taking.filter((each) => kuadrantOrder(taking[0] as HostMatch, each) === 0);
  return [...new Set(first.map(({ path }) => path))];
}
