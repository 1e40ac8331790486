/** What kuadrant-operator writes for a set of policies, and the same as our explanation predicts it, in one shape. */
import { createHash } from 'node:crypto';
import { gatewayConfigs, kuadrantOrder } from '../../../src/checks/effective/gateway-config';
import { type HostMatch, matchesOf, type RouteMatch } from '../../../src/checks/effective/matches';
import { effectiveModel, type RoutePath } from '../../../src/checks/effective/model';
import {
  type ExplainedPath,
  type ExplainedRule,
  explainPath,
  explainRule,
} from '../../../src/checks/explain/explanation';
import type { Inventory } from '../../../src/checks/inventory';
import { releaseOf } from '../../../src/checks/lib/release';
import { atLeast } from '../../../src/core/releases';

export interface Output {
  /** By name: each rule of the AuthConfig as `group/name`. */
  authConfigs: Record<string, Record<string, unknown>>;
  limits: string[];
  /** By Gateway, then by the name of the action set. */
  gateways: Record<string, Record<string, object>>;
}

const sha = (text: string) => createHash('sha256').update(text).digest('hex');
const pathId = ({ gateway, listener, route, section }: ExplainedPath) =>
  ['istio', gateway, `${gateway}#${listener}`, route, `${route}#${section}`].join('|');
const predicates = (when: any = []): string[] => when.map(({ predicate }: any) => predicate);
const counters = ({ spec }: { spec: any }): string[] => (spec.counters ?? []).map(({ expression }: any) => expression);
const isToken = ({ policy }: ExplainedRule) => policy.startsWith('Token');
const SECONDS: Record<string, number> = { '10s': 10, '2m': 120 };

function limitId(rule: ExplainedRule): string {
  const hash = sha(`${rule.policy.split(' ')[1]}/${rule.name}`).slice(0, 8);
  return `${isToken(rule) ? 'tokenlimit' : 'limit'}.${rule.name.replace(/\W/g, '_')}__${hash}`;
}

/** Without what the CRDs' defaults and Go's zero values add. */
function bare(value: any): unknown {
  if (Array.isArray(value)) return value.map(bare);
  if (typeof value !== 'object') return value;
  const isDefault = ([key, each]: [string, any]) => !each || ['credentials', 'contentType', 'method'].includes(key);
  const entries = Object.entries(value).filter((entry) => !isDefault(entry));
  return Object.fromEntries(entries.map(([key, each]) => [key, bare(each)]));
}

function matchPredicates({ type, path, method, headers, query }: RouteMatch, isGrpc: boolean): string[] {
  const test = {
    Exact: ` == '${path}'`,
    PathPrefix: `.startsWith('${path}')`,
    RegularExpression: `.matches('${path}')`,
  };
  return [
    ...(method ? [`request.method == '${method}'`] : []),
    ...(isGrpc && path === '/' ? [] : [`request.url_path${test[type]}`]),
    ...headers.map(
      ({ name, value }) =>
        `request.headers.exists(h, h.lowerAscii() == '${name.toLowerCase()}' && request.headers[h] == '${value}')`,
    ),
    ...query.map(
      ({ name, value }) =>
        `'${name}' in queryMap(request.query) ? queryMap(request.query)['${name}'] == '${value}' : false`,
    ),
  ];
}

function predictedActions(path: ExplainedPath): string[] {
  const gate = (kind: string) =>
    predicates(path.rules.find(({ group, policy }) => group === 'when' && policy.startsWith(kind))?.spec);
  const limits = path.rules
    .filter(({ group }) => group === 'limits')
    .flatMap((rule) => {
      const when = [...gate(rule.policy.split(' ')[0]!), ...predicates((rule.spec as any).when)];
      const services = isToken(rule) ? ['ratelimit-check-service', 'ratelimit-report-service'] : ['ratelimit-service'];
      return services.map((service) => JSON.stringify([service, path.route, when, [limitId(rule), ...counters(rule)]]));
    });
  const hasAuth = path.rules.some(({ policy }) => policy.startsWith('AuthPolicy'));
  return [
    ...(hasAuth ? [JSON.stringify(['auth-service', sha(pathId(path)), gate('AuthPolicy')])] : []),
    ...limits,
  ].sort();
}

function actionSetName(path: ExplainedPath, entry: HostMatch): string {
  return sha(`${pathId(path)}|${matchesOf(entry.path).indexOf(entry.match) + 1}|${entry.hostname}`);
}

export function predicted(input: Inventory): Output {
  const output: Output = { authConfigs: {}, limits: [], gateways: {} };
  const { paths, refusedPaths } = effectiveModel(input);
  const explained = (path: RoutePath) => explainPath({ input }, path);
  for (const path of [...paths, ...refusedPaths]) {
    // The operator writes AuthConfigs and limits even for a policy that it then keeps out of the gateway.
    // 1.4 also writes the limits of an HTTPRoute whose hostnames miss the listener's. No request is counted against them.
    const inert =
      !atLeast(releaseOf(input), '1.5') && path.route.manifest.kind === 'HTTPRoute' ? path.ignored : undefined;
    const rules = [path.auth, path.rateLimit ?? inert?.rateLimit, path.tokenRateLimit ?? inert?.tokenRateLimit]
      .flatMap((each) => each?.rules ?? [])
      .map(explainRule)
      .filter(({ group }) => group !== 'when');
    const own = rules.filter(({ group }) => group !== 'limits');
    if (path.auth) {
      output.authConfigs[sha(pathId(explained(path)))] = Object.fromEntries(
        own.map(({ group, name, spec }: any) => [`${group}/${name}`, bare(group === 'patterns' ? spec.allOf : spec)]),
      );
    }
    for (const rule of rules.filter(({ group }) => group === 'limits')) {
      for (const { limit, window } of (rule.spec as any).rates) {
        output.limits.push(
          JSON.stringify([explained(path).route, limitId(rule), limit, SECONDS[window], counters(rule)]),
        );
      }
    }
  }
  output.limits = [...new Set(output.limits)].sort();
  for (const [gateway, { entries }] of gatewayConfigs(input)) {
    output.gateways[gateway] = Object.fromEntries(
      entries.map((entry) => {
        const path = explained(entry.path);
        const conditions = matchPredicates(entry.match, path.routeKind === 'GRPCRoute');
        return [
          actionSetName(path, entry),
          { hostnames: [entry.hostname], conditions, actions: predictedActions(path) },
        ];
      }),
    );
  }
  return output;
}

/** The action sets of each Gateway: from its WasmPlugin in 1.4, and from its EnvoyFilter later. */
export function actionSetsOf(objects: readonly any[]): Record<string, any[]> {
  const find = (value: any): any[] | undefined => {
    if (typeof value === 'string' && value.includes('"actionSets"')) return find(JSON.parse(value));
    return typeof value === 'object' && value
      ? (value.actionSets ?? Object.values(value).map(find).find(Boolean))
      : undefined;
  };
  return Object.fromEntries(
    objects.flatMap(({ metadata, spec }) => {
      const sets = find(spec);
      return sets ? [[`${metadata.namespace}/${metadata.name.replace('kuadrant-', '')}`, sets]] : [];
    }),
  );
}

function writtenActions(actions: any[]): string[] {
  const each = actions.flatMap(({ service, scope, predicates: gate = [], conditionalData }) => {
    if (!conditionalData) return JSON.stringify([service, scope, gate]);
    return conditionalData.map(({ predicates: when = [], data }: any) => {
      const keys = data
        .map(({ expression }: any) => expression.key)
        .filter((key: string) => key !== 'ratelimit.hits_addend');
      return JSON.stringify([service, scope, when, keys]);
    });
  });
  return each.sort();
}

export function written(
  authConfigs: readonly any[],
  limits: readonly any[],
  actionSets: Record<string, any[]>,
): Output {
  const rulesOf = ({ hosts: _hosts, response = {}, ...named }: any) => {
    const { success: { headers, dynamicMetadata: filters } = {} as any, ...denials } = response;
    return Object.fromEntries([
      ...Object.entries<any>({ ...named, headers, filters }).flatMap(([group, rules = {}]) =>
        Object.entries(rules).map(([name, spec]) => [`${group}/${name}`, bare(spec)]),
      ),
      ...Object.entries(denials).map(([group, spec]) => [`${group}/`, bare(spec)]),
    ]);
  };
  const key = (descriptor: string) => /"(.*?)"/.exec(descriptor)![1];
  const setsOf = (sets: any[]) =>
    sets.map(({ name, routeRuleConditions: { hostnames, predicates: conditions = [] }, actions }) => [
      name,
      { hostnames, conditions, actions: writtenActions(actions) },
    ]);
  return {
    authConfigs: Object.fromEntries(authConfigs.map(({ metadata, spec }) => [metadata.name, rulesOf(spec)])),
    limits: limits
      .map((each) =>
        JSON.stringify([
          each.namespace,
          key(each.conditions[0]),
          each.max_value,
          each.seconds,
          each.variables.map(key),
        ]),
      )
      .sort(),
    gateways: Object.fromEntries(
      Object.entries(actionSets).map(([gateway, sets]) => [gateway, Object.fromEntries(setsOf(sets))]),
    ),
  };
}

/** The neighbours in the operator's lists that we would have put the other way round. */
export function misordered(input: Inventory, actionSets: Record<string, any[]>): string[] {
  return [...gatewayConfigs(input)].flatMap(([gateway, { entries }]) => {
    const byName = new Map(entries.map((entry) => [actionSetName(explainPath({ input }, entry.path), entry), entry]));
    const order = actionSets[gateway]!.map(({ name }) => byName.get(name)!);
    return order.flatMap((entry, index) => {
      const next = order[index + 1];
      const isWrong = next?.hostname === entry.hostname && kuadrantOrder(entry, next) > 0;
      return isWrong ? `${gateway}: ${JSON.stringify([entry.match, next.match])}` : [];
    });
  });
}
