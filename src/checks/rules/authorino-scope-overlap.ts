import type { Subject } from '../../core/check';
import { exemption } from '../exemptions';
import type { Inventory } from '../inventory';
import { append, type Fields, items, mention, namespaceOf, records, specOf, text } from '../lib/fields';
import { AUTHORINO, KUADRANT } from '../lib/kinds';
import { intersects, parseSelector, type Selector } from '../../core/selector';
import { distinctPods } from '../lib/workloads';
import type { BuiltInCheck } from '../built-in-check';

const ID = 'authorino-scope-overlap';

/** The AuthConfigs that one Authorino serves. */
interface Scope {
  readonly subject: Subject;
  /** Undefined for the whole cluster. */
  readonly namespace?: string;
  readonly selector: Selector;
}

/** A flag's value, or that of the variable that stands in for it. One that is read from the pod is its namespace. */
function setting(container: Fields, flag: string, namespace: string): string | undefined {
  const args = [...items(container.command), ...items(container.args)].map(String);
  const at = args.findLastIndex((arg) => arg === `--${flag}` || arg.startsWith(`--${flag}=`));
  const given = at < 0 ? undefined : args[at] === `--${flag}` ? args[at + 1] : args[at]?.slice(flag.length + 3);
  const name = given === undefined ? flag.toUpperCase().replaceAll('-', '_') : /^\$\((\w+)\)$/.exec(given)?.[1];
  const variable = name && records(container.env).find((entry) => entry.name === name);
  return variable ? (variable.valueFrom ? namespace : text(variable.value)) : text(given);
}

const isAuthorino = ({ name, image }: Fields): boolean =>
  name === 'authorino' || /(^|\/)authorino([:@][^/]*)?$/.test(String(image));

function scopesOf(input: Inventory): Scope[] {
  const scopes: Scope[] = [];
  const add = (subject: Subject, namespace: string | undefined, written: string | undefined): void => {
    const selector = parseSelector(written ?? '');
    if (selector && !exemption(subject, ID, input.plan)) scopes.push({ subject, namespace, selector });
  };
  for (const kuadrant of input.ofKind(KUADRANT).slice(0, 1)) {
    if (!input.find(AUTHORINO, namespaceOf(kuadrant), 'authorino')) add(kuadrant, undefined, '');
  }
  for (const subject of input.ofKind(AUTHORINO)) {
    const { clusterWide, authConfigLabelSelectors } = specOf(subject);
    add(subject, clusterWide === true ? undefined : namespaceOf(subject), text(authConfigLabelSelectors));
  }
  for (const { subject, spec, namespace, labels } of distinctPods(input)) {
    const container = records(spec.containers).find(isAuthorino);
    // The operator's Deployment is the instance of its resource, and not a second one.
    if (!container || input.find(AUTHORINO, namespace, labels['authorino-resource'] ?? '')) continue;
    add(
      subject,
      setting(container, 'watch-namespace', namespace),
      setting(container, 'auth-config-label-selector', namespace),
    );
  }
  return scopes;
}

/** Scopes filed by one label that they require, so that shards of one key are never compared with each other. */
class Shards {
  readonly #byKey = new Map<string, Map<string, Scope[]>>();

  add(scope: Scope): void {
    const { key = '', values = [''] } = scope.selector.find(({ operator }) => operator === 'In') ?? {};
    const byValue = this.#byKey.get(key) ?? new Map<string, Scope[]>();
    this.#byKey.set(key, byValue);
    for (const value of values) append(byValue, value, scope);
  }

  overlapping({ selector }: Scope): Scope | undefined {
    for (const [key, byValue] of this.#byKey) {
      const required = selector.find((term) => term.key === key && term.operator === 'In');
      for (const scopes of required?.values.map((value) => byValue.get(value) ?? []) ?? byValue.values()) {
        const other = scopes.find((scope) => intersects(scope.selector, selector));
        if (other) return other;
      }
    }
    return undefined;
  }
}

export const authorinoScopeOverlap: BuiltInCheck = {
  id: ID,
  severity: 'warning',
  summary: 'Two Authorino instances, from resources or Deployments, can both pick up the same AuthConfig.',
  reason:
    "Each then serves the other's hosts and overwrites its status. Kuadrant's Authorino watches the whole cluster.",
  remedy:
    'Have them watch different namespaces, or give them `authConfigLabelSelectors` that exclude each other, such as ' +
    '`kuadrant.io/managed=true` for that of Kuadrant and `!kuadrant.io/managed` for the other.',
  run(input, report) {
    const scopes = scopesOf(input).sort(
      (a, b) => Number(a.namespace !== undefined) - Number(b.namespace !== undefined),
    );
    const seen = new Map<string | undefined, Shards>();
    for (const scope of scopes) {
      const shards = seen.get(scope.namespace) ?? new Shards();
      const other = seen.get(undefined)?.overlapping(scope) ?? shards.overlapping(scope);
      if (other) {
        const where = scope.namespace === undefined ? 'every namespace' : scope.namespace || 'their namespace';
        report(scope.subject, {
          message: `it and ${mention(other.subject)} can both pick up an AuthConfig in ${where}`,
        });
      }
      shards.add(scope);
      seen.set(scope.namespace, shards);
    }
  },
};
