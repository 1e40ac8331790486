/** Which fields of an installed object are someone's settings. `migrate` reports on these, and `import` keeps them. */
import { isDeepStrictEqual } from 'node:util';
import { dig, isRecord, type Manifest } from '../../core/manifest';
import { holdsSettings } from '../ownership/adopt';
import { aboutItem, below, descend } from '../ownership/fields';
import { DEPLOYMENT, type FieldSet, is, SERVICE, SERVICE_ACCOUNT } from '../objects';

/** A key of a map, or the item of a list that has this name. */
export type Step = string | { readonly name: string };

/** One value that has no fields of its own. A list counts as one, unless its items have names. */
export interface Field {
  readonly steps: readonly Step[];
  readonly value: unknown;
  /** Whether it is in one of the field sets that were asked about. */
  readonly owned: boolean;
}

/** By path, such as `spec.template.spec.containers[manager].image`. */
export type Fields = ReadonlyMap<string, Field>;

/** What people set on an operator, through a Subscription, a post-renderer or kubectl. */
const TUNED = /^spec\.(replicas|strategy|minReadySeconds|progressDeadlineSeconds|template)(\.|$)/;
/** What installers and the API server add to every operator, and what has to agree with the stack's other objects. */
const INJECTED = [
  /OPERATOR_CONDITION_NAME|operatorframework\.io|operators\.(openshift|coreos)/,
  /\.annotations\.(olm|kubectl)\.|\.labels\.(app\.kubernetes\.io|helm\.sh)\/|\.creationTimestamp$|\.serviceAccount(Name)?$/,
  /fieldRef\.apiVersion$|\]\.ports(\[|$)/,
];
/** What the API server fills in, by the name of the field. */
export const SERVER_DEFAULTS = new Map<unknown, unknown>(
  Object.entries({
    defaultMode: 420,
    divisor: '0',
    dnsPolicy: 'ClusterFirst',
    failureThreshold: 3,
    maxSurge: '25%',
    maxUnavailable: '25%',
    periodSeconds: 10,
    progressDeadlineSeconds: 600,
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    scheme: 'HTTP',
    successThreshold: 1,
    terminationGracePeriodSeconds: 30,
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    timeoutSeconds: 1,
  }),
);

export const isNamedList = (value: unknown): value is { name: string }[] =>
  Array.isArray(value) && value.length > 0 && value.every((item) => isRecord(item) && typeof item.name === 'string');

export const isEmptyMap = (value: unknown): boolean => isRecord(value) && Object.keys(value).length === 0;

export const pathOf = (steps: readonly Step[]): string =>
  steps.map((step, index) => (typeof step !== 'string' ? `[${step.name}]` : index ? `.${step}` : step)).join('');

export function valueAt(root: unknown, steps: readonly Step[]): unknown {
  return steps.reduce((value: unknown, step) => {
    if (typeof step === 'string') return dig(value, step);
    return Array.isArray(value) ? value.find((item) => dig(item, 'name') === step.name) : undefined;
  }, root);
}

/** A manifest without what every object has. */
export function bodyOf({ metadata: _, status: _status, apiVersion: _version, kind: _kind, ...rest }: Manifest): object {
  return rest;
}

/** The fields below a value. Empty text and an empty list are as good as unset, but an empty map can be a choice. */
export function fieldsOf(root: object, writers: readonly FieldSet[] = []): Fields {
  const found = new Map<string, Field>();
  const visit = (value: unknown, sets: readonly FieldSet[], steps: readonly Step[]): void => {
    if (isNamedList(value)) {
      const isEnv = steps.at(-1) === 'env';
      for (const item of value) {
        const { name, ...rest } = item;
        // A variable with no value is as good as unset.
        if (isEnv && isEmptyMap(rest)) continue;
        // A variable goes with its installer, even if someone else has changed its value.
        const about = descend(sets, (set) => aboutItem(set, item)).filter((set) => !isEnv || below(set, 'name'));
        visit(isEmptyMap(rest) ? name : rest, about, [...steps, { name }]);
      }
    } else if (isRecord(value) && !isEmptyMap(value)) {
      for (const [key, item] of Object.entries(value)) {
        const about = descend(sets, (set) => below(set, key));
        visit(item, about, [...steps, key]);
      }
    } else if (steps.length > 0 && value != null && value !== '' && !(Array.isArray(value) && value.length === 0)) {
      found.set(pathOf(steps), { steps, value, owned: sets.length > 0 });
    }
  };
  visit(root, writers, []);
  return found;
}

/** @param stated whether the stack sets the field too. If so, even the API server's default is a setting. */
export function isSetting(object: Manifest, { steps, value }: Field, stated: boolean): boolean {
  const path = pathOf(steps);
  if (isEmptyMap(value)) return steps.at(-1) === 'emptyDir';
  if (holdsSettings(object)) return true;
  if (is(object, SERVICE)) return path === 'spec.type' && (stated || value !== 'ClusterIP');
  // OpenShift gives every account a Secret for its own registry.
  if (is(object, SERVICE_ACCOUNT)) return path.startsWith('imagePullSecrets') && !path.includes('-dockercfg-');
  if (!is(object, DEPLOYMENT) || !TUNED.test(path) || INJECTED.some((pattern) => pattern.test(path))) return false;
  // OLM copies all that describes a ClusterServiceVersion onto its pods, under keys with no prefix.
  const isOlms = dig(object, 'spec', 'template', 'metadata', 'annotations', 'olm.targetNamespaces') !== undefined;
  if (isOlms && steps.at(-2) === 'annotations' && !String(steps.at(-1)).includes('/')) return false;
  const isSelector = dig(object, 'spec', 'selector', 'matchLabels', String(steps.at(-1))) !== undefined;
  // The stack has its own selectors, and sets that profile for the whole pod.
  if ((steps.at(-2) === 'labels' && isSelector) || (value === 'RuntimeDefault' && !stated)) return false;
  if (steps.at(-1) === 'imagePullPolicy')
    return stated || value !== defaultPullPolicy(String(valueAt(object, steps.with(-1, 'image'))));
  if (path === 'spec.strategy.type') return stated || value !== 'RollingUpdate';
  return stated || SERVER_DEFAULTS.get(steps.at(-1)) !== value;
}

export function defaultPullPolicy(image: string): string {
  return /(:latest|^[^:]*|\/[^:]*)$/.test(image) ? 'Always' : 'IfNotPresent';
}

/** The flags of a container, if their order does not matter. */
export function flagsOf({ steps, value }: Field): string[] | undefined {
  if (steps.at(-1) !== 'args' || !Array.isArray(value)) return undefined;
  const names = new Set(value.map((arg) => /^--[^=]+/.exec(String(arg))?.[0]));
  return names.size === value.length && !names.has(undefined) ? (value as string[]).toSorted() : undefined;
}

export function isSame(field: Field, other: Field | undefined): boolean {
  return other !== undefined && isDeepStrictEqual(flagsOf(field) ?? field.value, flagsOf(other) ?? other.value);
}
