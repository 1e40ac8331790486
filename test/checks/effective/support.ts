import type { Manifest } from '../../../src/core/manifest';

const GATEWAY_API = 'gateway.networking.k8s.io';

export const object = (
  apiVersion: string,
  kind: string,
  name: string,
  spec?: object,
  namespace = 'shop',
): Manifest => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  spec,
});

export const HTTPS = { name: 'https', port: 443, protocol: 'HTTPS', hostname: '*.example.com' };

export const gateway = (...listeners: object[]) =>
  object(`${GATEWAY_API}/v1`, 'Gateway', 'edge', {
    gatewayClassName: 'istio',
    listeners: listeners.length > 0 ? listeners : [HTTPS],
  });

/** @param rules each a path prefix, or a match. */
export function route(
  name: string,
  rules: (string | object)[] = ['/'],
  spec: object = {},
  namespace = 'shop',
): Manifest {
  const matches = rules.map((each) => ({ matches: [typeof each === 'string' ? { path: { value: each } } : each] }));
  const parentRefs = [{ name: 'edge', namespace: 'shop' }];
  return object(
    `${GATEWAY_API}/v1`,
    'HTTPRoute',
    name,
    { parentRefs, hostnames: ['api.example.com'], rules: matches, ...spec },
    namespace,
  );
}

/** @param target such as `Gateway edge`, and then a section. */
export function policy(kind: string, name: string, target: string, spec: object): Manifest {
  const [targetKind, targetName, sectionName] = target.split(' ');
  const targetRef = { group: GATEWAY_API, kind: targetKind, name: targetName, ...(sectionName && { sectionName }) };
  const apiVersion = /^(OIDC|Plan)/.test(kind)
    ? 'extensions.kuadrant.io/v1alpha1'
    : `kuadrant.io/v1${kind.startsWith('Token') ? 'alpha1' : ''}`;
  return object(apiVersion, kind, name, { targetRef, ...spec });
}

export const when = (...predicates: string[]) => ({ when: predicates.map((predicate) => ({ predicate })) });
export const KEY = { apiKey: { selector: { matchLabels: { app: 'api' } } } };
export const keyed = (name = 'key') => ({ rules: { authentication: { [name]: KEY } } });
export const ANONYMOUS = { rules: { authentication: { anyone: { anonymous: {} } } } };
export const limited = (name = 'all', more: object = {}) => ({
  limits: { [name]: { rates: [{ limit: 5, window: '1m' }], ...more } },
});

export const auth = (name: string, target: string, spec: object = keyed()) => policy('AuthPolicy', name, target, spec);
export const limits = (name: string, target: string, spec: object = limited()) =>
  policy('RateLimitPolicy', name, target, spec);
