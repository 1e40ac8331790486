/** An update from one value to another, for the rules that read `oldSelf`. */
export class Change {
  constructor(
    readonly before: unknown,
    readonly after: unknown,
  ) {}
}

/** Values of `self` that a rule lets through, and values that it refuses. Required fields are added to them. */
export interface Cases {
  readonly passes: readonly unknown[];
  readonly fails: readonly unknown[];
}

const change = (before: unknown, after: unknown) => new Change(before, after);
const url = 'https://example.com';
const constant = { value: 'x' };

function notBoth(first: object, second: object, ...alsoPasses: object[]): Cases {
  return { passes: [first, second, ...alsoPasses], fails: [{ ...first, ...second }] };
}

function exactlyOne(first: object, second: object): Cases {
  return { passes: [first, second], fails: [{}, { ...first, ...second }] };
}

function notBothFilled(first: string, second: string, rest: object = {}): Cases {
  const pair = (a?: string, b?: string) => ({ [first]: a, [second]: b, ...rest });
  return { passes: [pair(), pair(url), pair(undefined, url), pair(url, ''), pair('', url)], fails: [pair(url, url)] };
}

function kinds(...allowed: string[]): Cases {
  const refused = ['Gateway', 'HTTPRoute', 'GRPCRoute', 'Service', 'gateway'].filter((kind) => !allowed.includes(kind));
  return { passes: allowed.map((kind) => ({ kind })), fails: refused.map((kind) => ({ kind })) };
}

const fixed = (one: unknown, other: unknown): Cases => ({
  passes: [change(one, one), change(other, other)],
  fails: [change(one, other), change(other, one)],
});

export const authRules = { authentication: { all: { anonymous: {} } } };
const item = { name: { plain: constant } };
const filledRules = [
  authRules,
  { metadata: { a: { http: { url } } } },
  { authorization: { a: { opa: { rego: 'allow = true' } } } },
  { callbacks: { a: { http: { url } } } },
  { response: { unauthenticated: {} } },
  { response: { unauthorized: {} } },
  { response: { success: { headers: item } } },
  { response: { success: { filters: item } } },
  { response: { success: { headers: {}, filters: item } } },
  // Upstream's rule reads the missing headers here, and survives only because || absorbs the error.
  { response: { success: {} }, callbacks: { a: { http: { url } } } },
].map((rules) => ({ rules }));
const emptyRules = [
  undefined,
  {},
  { authentication: {}, metadata: {}, authorization: {}, callbacks: {} },
  { response: {} },
  { response: { success: {} } },
  { response: { success: { headers: {} } } },
  { response: { success: { headers: {}, filters: {} } } },
].map((rules) => ({ rules }));

export const limits = { all: { rates: [{ limit: 1, window: '1s' }] } };
const emptyLimits = [{}, { limits: {} }];

const within = (field: string, passes: object[], fails: object[]): Cases => ({
  passes: passes.map((block) => ({ [field]: block })),
  fails: fails.map((block) => ({ [field]: block })),
});

function noAuthBeside(field: string): Cases {
  const block = { [field]: { rules: authRules } };
  const beside = [{ rules: authRules }, { when: [{ predicate: 'true' }] }, { when: [] }, { patterns: {} }];
  return {
    passes: [block, { rules: authRules, when: [], patterns: {} }],
    fails: beside.map((top) => ({ ...block, ...top })),
  };
}

const noDelegateBeside = (provider: object) =>
  notBoth(provider, { delegate: true }, {}, { ...provider, delegate: false });
const endpoints = { authorizationEndpoint: url, tokenEndpoint: url };
const [xfcc, clientCert, expression] = [{ xfccHeader: 'a' }, { clientCertHeader: 'b' }, { expression: 'c' }];
const owner = { ownerID: 'owner-1' };

/** The cases of every CEL rule, by its message. `block` is the least that the kind's `defaults` must hold. */
export function celCases(block: object): Record<string, Cases> {
  return {
    'set minAvailable or maxUnavailable, not both': notBoth({ minAvailable: 1 }, { maxUnavailable: '50%' }, {}),
    'storage.disk works with one replica only: lower replicas, or use Redis': {
      passes: [
        { replicas: 2 },
        { replicas: 2, storage: { redis: {} } },
        { storage: { disk: {} } },
        { replicas: 1, storage: { disk: {} } },
      ],
      fails: [{ replicas: 2, storage: { disk: {} } }],
    },

    'set issuerUrl or jwksUrl, not both': notBothFilled('issuerUrl', 'jwksUrl'),
    'set identitySource or userInfoUrl, not both': notBothFilled('identitySource', 'userInfoUrl'),
    'set at most one of xfccHeader, clientCertHeader and expression': {
      passes: [{}, xfcc, clientCert, expression],
      fails: [
        { ...xfcc, ...clientCert },
        { ...xfcc, ...expression },
        { ...clientCert, ...expression },
        { ...xfcc, ...clientCert, ...expression },
      ],
    },
    'set exactly one of selector and expression': exactlyOne({ selector: 'a' }, expression),
    'set exactly one of url and urlExpression': exactlyOne({ url }, { urlExpression: 'a' }),
    'set body or bodyParameters, not both': notBoth({ url, body: constant }, { url, bodyParameters: {} }, { url }),
    'set exactly one of rego and externalPolicy': exactlyOne({ rego: 'allow = true' }, { externalPolicy: { url } }),
    'set user, authorizationGroups or groups': {
      passes: [{ user: constant }, { groups: ['a'] }, { authorizationGroups: constant }],
      fails: [{}],
    },
    'groups may not be an empty list': { passes: [{ user: constant }, { groups: ['a'] }], fails: [{ groups: [] }] },

    'group must be gateway.networking.k8s.io': { passes: [{}], fails: [{ group: '' }, { group: 'example.com' }] },
    'kind must be Gateway': kinds('Gateway'),
    'kind must be HTTPRoute': kinds('HTTPRoute'),
    'kind must be Gateway or HTTPRoute': kinds('Gateway', 'HTTPRoute'),
    'kind must be Gateway or HTTPRoute or GRPCRoute': kinds('Gateway', 'HTTPRoute', 'GRPCRoute'),
    'set defaults or overrides, not both': notBoth({ defaults: block }, { overrides: block }, block),

    'with defaults, put rules, when and patterns inside it': noAuthBeside('defaults'),
    'with overrides, put rules, when and patterns inside it': noAuthBeside('overrides'),
    'rules must hold at least one rule, unless defaults or overrides is set': {
      passes: filledRules,
      fails: emptyRules,
    },
    'defaults.rules must hold at least one rule': within('defaults', filledRules, emptyRules),
    'overrides.rules must hold at least one rule': within('overrides', filledRules, emptyRules),

    'with defaults, put limits inside it': notBoth({ defaults: { limits } }, { limits }),
    'with overrides, put limits inside it': notBoth({ overrides: { limits } }, { limits }),
    'limits must hold at least one limit, unless defaults or overrides is set': {
      passes: [{ limits }],
      fails: emptyLimits,
    },
    'defaults.limits must hold at least one limit': within('defaults', [{ limits }], emptyLimits),
    'overrides.limits must hold at least one limit': within('overrides', [{ limits }], emptyLimits),

    'port must be 80, 443, or from 1024 to 49151': { passes: [80, 443, 1024, 49151], fails: [0, 81, 444, 1023, 49152] },
    'protocol must be HTTP or HTTPS': { passes: ['HTTP', 'HTTPS'], fails: ['http', 'TCP', ''] },
    'failureThreshold must be 1 or more': { passes: [1, 9], fails: [0, -1] },
    'set providerRefs or turn on delegate, not both': noDelegateBeside({ providerRefs: [{ name: 'aws' }] }),
    'set providerRef or turn on delegate, not both': noDelegateBeside({ providerRef: { name: 'aws' } }),
    'delegate cannot be changed': fixed(true, false),
    'delegate cannot be turned on after creation': {
      passes: [change({}, {}), change({}, { delegate: false }), change({ delegate: true }, { delegate: true })],
      fails: [change({}, { delegate: true })],
    },
    'delegate cannot be removed once it is true': {
      passes: [change({ delegate: false }, {}), change({ delegate: true }, { delegate: true })],
      fails: [change({ delegate: true }, {})],
    },
    'rootHost cannot be changed': fixed('a.example.com', 'b.example.com'),
    'ownerID cannot be changed': fixed('owner-1', 'owner-2'),
    'ownerID cannot be removed': { passes: [change(owner, owner), change({}, {})], fails: [change(owner, {})] },
    'ownerID cannot be added after creation': { passes: [owner, change(owner, owner)], fails: [change({}, owner)] },

    'kind must be Issuer or ClusterIssuer': {
      passes: [{}, { kind: 'Issuer' }, { kind: 'ClusterIssuer' }],
      fails: [{ kind: 'AWSPCAIssuer' }, { kind: '' }],
    },
    'set issuerURL or jwksURL, not both': notBothFilled('issuerURL', 'jwksURL', endpoints),
    'jwksURL needs authorizationEndpoint and tokenEndpoint too': {
      passes: [{}, { jwksURL: '' }, { jwksURL: url, ...endpoints }],
      fails: [
        {},
        { tokenEndpoint: url },
        { authorizationEndpoint: url },
        { ...endpoints, tokenEndpoint: '' },
        { ...endpoints, authorizationEndpoint: '' },
      ].map((rest) => ({ jwksURL: url, ...rest })),
    },

    'prefix cannot be changed': fixed('a_', 'b_'),
    'userSpecificList needs a prefix': {
      passes: [{}, { userSpecificList: 'Disabled' }, { userSpecificList: 'Enabled', prefix: 'a_' }],
      fails: [{ userSpecificList: 'Enabled' }],
    },
    'minVersion may not be above maxVersion': {
      passes: [
        { minVersion: '1.3' },
        { maxVersion: '1.0' },
        { minVersion: '1.2', maxVersion: '1.2' },
        { minVersion: '1.2', maxVersion: '1.3' },
      ],
      fails: [{ minVersion: '1.3', maxVersion: '1.2' }],
    },
  };
}
