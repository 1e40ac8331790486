/** Which listeners take a route. The gateway decides that by Gateway API's rules, and Kuadrant by simpler ones. */
import type { Subject } from '../../core/check';
import type { Inventory } from '../inventory';
import { append, type Fields, fields, items, labelsOf, namespaceOf, records, specOf, text } from '../lib/fields';
import { NAMESPACE } from '../lib/kinds';
import { nameOf, parentsOf, type Reference, resolve } from '../lib/references';
import { formatSelector, labelSelector, matches } from '../../core/selector';

const NAME_LABEL = 'kubernetes.io/metadata.name';

/** A route on one listener that its `parentRefs` name. */
export interface Attachment {
  readonly route: Subject;
  readonly parent: Reference;
  /** Undefined when it is not in the input. The listener is then taken to admit the route. */
  readonly gateway?: Subject;
  /** Its name is empty when the Gateway is not in the input and the route names no listener. */
  readonly listener: Fields;
  /** The hostnames that the gateway serves the route on, with `*` for any. */
  readonly hostnames: readonly string[];
  /** The hostnames that Kuadrant configures. It drops a wildcard of the route that is wider than the listener's name. */
  readonly configuredHostnames: readonly string[];
  /** Why the listener does not admit the route. Kuadrant configures such a route all the same. */
  readonly refusal?: string;
  /** Whether the refusal rests on the labels of the route's namespace. */
  readonly byLabels?: boolean;
  /** What was taken for granted in order to admit it. */
  readonly assumption?: string;
}

/** Whether every host that `hostname` stands for is one that `wider` stands for. */
export function isWithin(hostname: string, wider: string): boolean {
  return wider.startsWith('*') ? hostname.endsWith(wider.slice(1)) : hostname === wider;
}

type Admission = Pick<Attachment, 'refusal' | 'byLabels' | 'assumption'>;

function admitsNamespace(input: Inventory, gateway: Subject, listener: Fields, route: Subject): Admission {
  const { from = 'Same', selector } = fields(fields(listener.allowedRoutes).namespaces);
  const [own, theirs] = [namespaceOf(gateway), namespaceOf(route)];
  if (from === 'Same' && own && theirs && own !== theirs) {
    return { refusal: `admits only routes in the namespace ${own}` };
  }
  if (from !== 'Selector') return {};
  const terms = labelSelector(selector);
  if (!terms) return { refusal: 'has no valid selector for namespaces' };
  const namespace = theirs ? input.find(NAMESPACE, undefined, theirs) : undefined;
  const decidable = namespace ? terms : terms.filter(({ key }) => theirs && key === NAME_LABEL);
  if (!matches(decidable, { ...labelsOf(namespace?.manifest), [NAME_LABEL]: theirs })) {
    return { refusal: `admits only namespaces that match ${formatSelector(terms)}`, byLabels: true };
  }
  if (decidable.length === terms.length) return {};
  return { assumption: `the route's Namespace is not in the input, and is taken to match ${formatSelector(terms)}` };
}

function admits(input: Inventory, gateway: Subject, listener: Fields, route: Subject): Admission {
  const kinds = records(fields(listener.allowedRoutes).kinds).map(({ kind }) => String(kind));
  if (['TCP', 'TLS', 'UDP'].includes(String(listener.protocol))) {
    return { refusal: `has the protocol ${String(listener.protocol)}` };
  }
  if (kinds.length > 0 && !kinds.includes(route.manifest.kind)) return { refusal: `admits only ${kinds.join(', ')}` };
  return admitsNamespace(input, gateway, listener, route);
}

function hostnamesOn(listener: Fields, route: Subject): Pick<Attachment, 'hostnames' | 'configuredHostnames'> {
  const own = text(listener.hostname) ?? '*';
  const wanted = [...new Set(items(specOf(route).hostnames).map(String))];
  const configuredHostnames = wanted.length > 0 ? wanted.filter((each) => isWithin(each, own)) : [own];
  const narrowed = !configuredHostnames.includes(own) && wanted.some((each) => isWithin(own, each));
  return { hostnames: narrowed ? [...configuredHostnames, own] : configuredHostnames, configuredHostnames };
}

/** The listeners that a route names, each once, whether or not they admit it. */
export function attachmentsOf(input: Inventory, route: Subject): Attachment[] {
  const named = new Map<Fields | string, Reference[]>();
  for (const parent of parentsOf(route)) {
    if (parent.kind !== 'Gateway' || parent.group !== 'gateway.networking.k8s.io') continue;
    const [gateway, section] = [resolve(input, parent), text(parent.written.sectionName)];
    if (!gateway) append(named, `${nameOf(parent)}#${section}`, parent);
    for (const listener of gateway ? records(specOf(gateway).listeners) : []) {
      if (!section || listener.name === section) append(named, listener, parent);
    }
  }
  return [...named].map(([key, references]) => {
    const listener = typeof key === 'string' ? { name: text(references[0]?.written.sectionName) ?? '' } : key;
    const onPort = references.find(({ written }) => (written.port ?? listener.port) === listener.port);
    const parent = onPort ?? (references[0] as Reference);
    const gateway = resolve(input, parent);
    const { hostnames, configuredHostnames } = hostnamesOn(listener, route);
    const admission = (): Admission => {
      if (!gateway) return {};
      if (!onPort) return { refusal: `is on port ${String(listener.port)}` };
      if (hostnames.length === 0) return { refusal: `serves only ${String(listener.hostname)}` };
      return admits(input, gateway, listener, route);
    };
    return { route, parent, gateway, listener, hostnames, configuredHostnames, ...admission() };
  });
}
