import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { fieldName } from '../core/finding';
import { isRecord } from '../core/manifest';
import type { Plan } from '../core/plan';
import { Expr, isDeferred, not, orElse } from '../values';
import type { OptionRule } from '../values/settings';
import { type CustomOption, replaceTokens, type Token, withStandIns } from '../values/token';
import { refsOf } from './helm/template/tree';

/** Where an app's exposed values land. */
export interface Exposure {
  readonly options: readonly CustomOption[];
  /** The objects that hold any, with those left open, by construct path. */
  readonly manifests: ReadonlyMap<string, unknown>;
  /** What the constructs that take them ask of them. */
  readonly rules: readonly OptionRule[];
}

/** Serializes the objects again, with a marker for each token. Only a text gets through every library unchanged. */
export function exposureOf(apps: readonly IConstruct[], plan: Plan): Exposure {
  const options = new Set<CustomOption>();
  const manifests = new Map<string, unknown>();
  const markers = new Map<unknown, unknown>();
  const rules = new Map<Token, OptionRule>();

  const exprOf = (token: Token): unknown => {
    const { source } = token;
    if ('path' in source) {
      options.add(source);
      return orElse(new Expr('ref', source.path), source.schema.default);
    }
    if (!('compute' in source)) {
      const parts = source.filter((part) => part !== '');
      return new Expr('text', replaceTokens(parts, exprOf) as unknown[]);
    }
    // An input that was itself serialized just now holds markers.
    const input = open(replaceTokens(source.input, exprOf)) as never;
    if (source.requirement) {
      const { holds, message, remedy } = source.requirement;
      const [path = [], ...others] = refsOf(input);
      const alongside = others.length > 0 ? `together with ${others.map(fieldName).join(' and ')}, ` : '';
      rules.set(token, { severity: 'error', condition: not(holds(input)), path, message: alongside + message, remedy });
    }
    return source.compute(input);
  };
  const mark = (token: Token): string => {
    const marker = `\0exposed-${markers.size}`;
    markers.set(marker, exprOf(token));
    return marker;
  };
  const open = (value: unknown): unknown => {
    if (value instanceof Expr) return value;
    if (Array.isArray(value)) return value.map(open);
    if (!isRecord(value)) return markers.get(value) ?? value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, open(field)]));
  };

  withStandIns(mark, () => {
    const wanted = new Set(plan.objects.map(({ location }) => location.path));
    for (const construct of apps.flatMap(({ node }) => node.findAll())) {
      if (!ApiObject.isApiObject(construct) || !wanted.has(construct.node.path)) continue;
      const before = markers.size;
      const json: unknown = (construct as ApiObject).toJson();
      if (markers.size === before) continue;
      const manifest = open(json);
      // A patch may have replaced the field. A marker that a library took apart is for the writer to report.
      if (isDeferred(manifest) || JSON.stringify(json).includes('\\u0000'))
        manifests.set(construct.node.path, manifest);
    }
  });
  return { options: [...options], manifests, rules: [...rules.values()] };
}
