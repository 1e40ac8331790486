/** Seeded Gateways, routes and policies that an API server accepts. Names start with the seed, so that many fit one cluster. */
import fc from 'fast-check';
import type { Manifest } from '../../../src/core/manifest';

const GATEWAY_API = 'gateway.networking.k8s.io';

export const NAMESPACES: Manifest[] = ['blue', 'green'].map((name) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels: { team: name } },
}));

class Dice {
  readonly #rolls: number[];

  constructor(seed: number) {
    this.#rolls = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed, numRuns: 600 });
  }

  below(limit: number): number {
    const roll = this.#rolls.shift()!;
    this.#rolls.push(roll + 1);
    return roll % limit;
  }

  pick<T>(...choices: T[]): T {
    return choices[this.below(choices.length)]!;
  }

  /** Undefined, but for once in so many times. */
  rarely<T>(odds: number, make: () => T): T | undefined {
    return this.below(odds) === 0 ? make() : undefined;
  }

  several<T>(most: number, make: (index: number) => T): T[] {
    return Array.from({ length: 1 + this.below(most) }, (_item, index) => make(index));
  }

  /** A map with few possible keys, so that those of different policies collide. */
  named<T>(make: () => T): Record<string, T> {
    return Object.fromEntries(this.several(2, () => [this.pick('a', 'b', 'c-1'), make()]));
  }
}

function gatewaySpec(dice: Dice) {
  const selector = { matchLabels: { team: dice.pick('blue', 'green') } };
  return {
    gatewayClassName: 'istio',
    listeners: dice.several(2, (index) => ({
      name: `listener-${index}`,
      port: 80 + index,
      protocol: 'HTTP',
      hostname: dice.pick(
        undefined,
        undefined,
        '*.example.com',
        '*.example.com',
        'api.example.com',
        '*.eu.example.com',
      ),
      allowedRoutes: dice.pick(
        undefined,
        { namespaces: { from: 'All' } },
        { namespaces: { from: 'All' } },
        { namespaces: { from: 'Selector', selector } },
      ),
    })),
  };
}

function match(dice: Dice, kind: string) {
  const headers = dice.rarely(5, () => [{ name: 'X-Tier', value: 'gold' }]);
  if (kind === 'GRPCRoute') {
    const names = dice.pick({ service: 'shop.Cart', method: 'Add' }, { service: 'shop.Cart' }, { method: 'Add' });
    return { headers, method: { ...names, type: dice.rarely(4, () => 'RegularExpression') } };
  }
  return {
    headers,
    path: dice.pick(
      undefined,
      { value: '/orders' },
      { value: '/orders/new' },
      { type: 'Exact', value: '/health' },
      { type: 'RegularExpression', value: '/v[0-9]/.*' },
    ),
    method: dice.rarely(3, () => dice.pick('GET', 'POST')),
    queryParams: dice.rarely(6, () => [{ name: 'page', value: '1' }]),
  };
}

function routeSpec(dice: Dice, kind: string, gateways: Manifest[]) {
  const hostnames = ['api.example.com', 'api.example.com', 'shop.eu.example.com', '*.example.com', 'example.org'];
  return {
    parentRefs: gateways
      .filter((_gateway, index) => index === 0 || dice.below(2) === 0)
      .map(({ metadata: { name, namespace } }) => ({
        name,
        namespace,
        sectionName: dice.rarely(3, () => dice.pick('listener-0', 'listener-0', 'listener-1')),
        port: dice.rarely(8, () => dice.pick(80, 81)),
      })),
    hostnames: dice.pick(undefined, [...new Set(dice.several(2, () => dice.pick(...hostnames)))]),
    rules: dice.pick(true, true, true, false)
      ? dice.several(3, (index) => ({
          name: dice.pick(undefined, `named-${index}`),
          matches: dice.pick(
            undefined,
            dice.several(2, () => match(dice, kind)),
          ),
        }))
      : undefined,
  };
}

function when(dice: Dice) {
  const predicates = ["request.method != 'OPTIONS'", "request.url_path != '/health'", "request.host != 'internal'"];
  // The operator refuses a misspelt name.
  return dice.rarely(4, () => [{ predicate: dice.rarely(8, () => "reqest.path == '/'") ?? dice.pick(...predicates) }]);
}

/** Each rule holds a number of its own, so that the operator's output shows which policy it came from. */
function authBody(dice: Dice, mark: () => number) {
  const key = () => ({ apiKey: { selector: { matchLabels: { key: `k${mark()}` } } } });
  const value = () => ({ plain: { value: `v${mark()}` } });
  const rules = {
    authentication: dice.pick(
      undefined,
      ...Array(3).fill(dice.named(() => dice.pick<object>(key(), key(), { anonymous: {}, priority: mark() }))),
    ),
    authorization: dice.rarely(2, () =>
      dice.named(() => ({ patternMatching: { patterns: [{ predicate: `${mark()} > 0` }] } })),
    ),
    metadata: dice.rarely(6, () => dice.named(() => ({ http: { url: `http://metadata.example.com/${mark()}` } }))),
    callbacks: dice.rarely(8, () => dice.named(() => ({ http: { url: `http://audit.example.com/${mark()}` } }))),
    response: dice.rarely(3, () => ({
      unauthenticated: dice.rarely(2, () => ({ message: { value: `m${mark()}` } })),
      unauthorized: dice.rarely(2, () => ({ message: { value: `m${mark()}` } })),
      success: { headers: dice.rarely(2, () => dice.named(value)), filters: dice.named(value) },
    })),
  };
  if (Object.values(rules).every((group) => !group)) rules.authentication = dice.named(key);
  const patterns = dice.rarely(5, () =>
    dice.named(() => ({ allOf: [{ selector: 'request.host', operator: 'eq', value: `h${mark()}` }] })),
  );
  return { when: when(dice), patterns, rules };
}

function limitsBody(dice: Dice, mark: () => number) {
  const limit = () => ({
    rates: dice.several(2, (index) => ({ limit: mark(), window: ['10s', '2m'][index] })),
    counters: dice.rarely(3, () => [{ expression: dice.pick('request.host', 'auth.identity.sub') }]),
    when: dice.rarely(12, () => [{ predicate: "auth.identity.tier == 'free'" }]) ?? when(dice),
  });
  return { when: when(dice), limits: dice.named(limit) };
}

/** @param grpcTargets whether a policy may target a GRPCRoute, which the CRDs of 1.4 refuse */
export function topology(seed: number, grpcTargets = true): Manifest[] {
  const dice = new Dice(seed);
  let marks = 0;
  const mark = () => ++marks;
  const object = (apiVersion: string, kind: string, name: string, namespace: string, spec: object): Manifest => ({
    apiVersion,
    kind,
    metadata: { name: `t${seed}-${name}`, namespace },
    spec,
  });
  const namespace = () => dice.pick('blue', 'blue', 'blue', 'green');
  const gateways = dice
    .pick([0], [0], [0, 1])
    .map((index) => object(`${GATEWAY_API}/v1`, 'Gateway', `gateway-${index}`, namespace(), gatewaySpec(dice)));
  const routes = dice.several(3, (index) => {
    const kind = dice.rarely(5, () => 'GRPCRoute') ?? 'HTTPRoute';
    return object(`${GATEWAY_API}/v1`, kind, `route-${index}`, namespace(), routeSpec(dice, kind, gateways));
  });
  const kinds = [
    'AuthPolicy',
    'AuthPolicy',
    'RateLimitPolicy',
    dice.pick('AuthPolicy', 'RateLimitPolicy', 'TokenRateLimitPolicy'),
  ];
  const policies = Array.from({ length: 3 + dice.below(4) }, (_item, index) => {
    const kind = dice.pick(...kinds);
    const isToken = kind === 'TokenRateLimitPolicy';
    const possible = routes.filter((route) => route.kind === 'HTTPRoute' || (grpcTargets && !isToken));
    const target = dice.pick(gateways[0]!, ...gateways, ...possible, ...possible.slice(0, 1));
    const sections =
      target.kind === 'Gateway' ? ['listener-0', 'listener-1'] : ['named-0', 'named-1', 'rule-1', 'rule-2'];
    const body = (kind === 'AuthPolicy' ? authBody : limitsBody)(dice, mark);
    const block = dice.pick(undefined, 'defaults', 'overrides');
    const sectionName = dice.rarely(3, () => dice.pick(...sections));
    return object(`kuadrant.io/${isToken ? 'v1alpha1' : 'v1'}`, kind, `policy-${index}`, target.metadata.namespace!, {
      targetRef: { group: GATEWAY_API, kind: target.kind, name: target.metadata.name, sectionName },
      ...(block ? { [block]: { strategy: dice.pick(undefined, 'atomic', 'merge', 'merge'), ...body } } : body),
    });
  });
  return JSON.parse(JSON.stringify([...gateways, ...routes, ...policies]));
}
