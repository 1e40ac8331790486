import { isDeepStrictEqual } from 'node:util';
import { dig, displayName, isRecord, type Manifest } from '../../core/manifest';
import { holdsSettings, isInstaller } from '../ownership/adopt';
import { withoutForeign } from '../rollout/desired';
import { aboutItem, below, descend, otherWriters } from '../ownership/fields';
import { DEPLOYMENT, type FieldSet, is, type Live, SECRET, SERVICE, SERVICE_ACCOUNT } from '../objects';
import { selectorDiffers } from '../preflight/ownership';
import { changes, type Item, type Survey } from '../rollout/survey';
import type { Moves } from './workloads';

/** What people set on an operator, through a Subscription, a post-renderer or kubectl. */
const TUNED =
  /^spec\.(replicas|template\.metadata\.annotations\.(?!olm\.|kubectl\.)[^.]+\..*\/|template\.spec\.(nodeSelector|tolerations|affinity|topologySpreadConstraints|priorityClassName|imagePullSecrets|volumes|containers\[[^\]]*\]\.(image$|args|env|resources|volumeMounts)))/;
/** What OLM and the API server add to every operator. */
const INJECTED =
  /OPERATOR_CONDITION_NAME|operatorframework\.io|operators\.(openshift|coreos)|fieldRef\.apiVersion$|\.defaultMode$/;

interface Leaf {
  readonly value: unknown;
  /** Whether a writer other than the installer owns it, so that our apply leaves it. */
  readonly spared: boolean;
}

const isNamedList = (value: unknown): value is { name: string }[] =>
  Array.isArray(value) && value.length > 0 && value.every((item) => isRecord(item) && typeof item.name === 'string');

function leaves(
  value: unknown,
  sets: readonly FieldSet[],
  path: string,
  found = new Map<string, Leaf>(),
): Map<string, Leaf> {
  if (isNamedList(value)) {
    for (const item of value) {
      const { name, ...rest } = item;
      leaves(
        // A variable with no value is as good as unset.
        Object.keys(rest).length > 0 || path.endsWith('.env') ? rest : name,
        // A variable goes with its installer, even if someone else has changed its value.
        descend(sets, (set) => aboutItem(set, item)).filter((set) => !path.endsWith('.env') || below(set, 'name')),
        `${path}[${name}]`,
        found,
      );
    }
  } else if (isRecord(value)) {
    for (const [key, item] of Object.entries(value))
      leaves(
        item,
        descend(sets, (set) => below(set, key)),
        path ? `${path}.${key}` : key,
        found,
      );
  } else if (value !== '' && !(Array.isArray(value) && value.length === 0))
    found.set(path, { value, spared: sets.length > 0 });
  return found;
}

const body = ({ metadata: _metadata, status: _status, apiVersion: _version, kind: _kind, ...rest }: Manifest): object =>
  rest;

/** One object's settings that the stack changes, and those that it says nothing of and that stay. */
function compare(item: Item, old: Live, replaced: boolean): { changed: string[]; carried: string[] } {
  const settings = holdsSettings(old);
  const sparing = replaced
    ? []
    : otherWriters(old)
        .filter((entry) => !isInstaller(entry))
        .map(({ fieldsV1 }) => fieldsV1);
  // What an operator writes is no setting, and must not be copied into the stack.
  const before = leaves(body(withoutForeign(old, item.foreign)), sparing, '');
  const after = leaves(body(item.manifest), [], '');
  const counts = (path: string) =>
    settings ||
    (is(old, DEPLOYMENT) && TUNED.test(path) && !INJECTED.test(path)) ||
    (is(old, SERVICE) && path === 'spec.type') ||
    (is(old, SERVICE_ACCOUNT) && path.startsWith('imagePullSecrets'));
  const show = (value: unknown) => (is(old, SECRET) ? '***' : JSON.stringify(value).slice(0, 200));
  const [changed, carried]: [string[], string[]] = [[], []];
  for (const [path, { value, spared }] of before) {
    const next = after.get(path);
    if (
      !counts(path) ||
      isDeepStrictEqual(next?.value, value) ||
      (path === 'spec.type' && !next && value === 'ClusterIP')
    )
      continue;
    if (next) changed.push(`${path}: ${show(value)} becomes ${show(next.value)}`);
    else if (!settings && !spared) changed.push(`${path}: ${show(value)} is removed`);
    else carried.push(path);
  }
  // On a resource, a new field restarts pods as surely as a changed one does.
  for (const [path, { value }] of settings && dig(old, 'spec') ? after : []) {
    if (!before.has(path) && value !== false) changed.push(`${path}: is set to ${show(value)}`);
  }
  return { changed, carried };
}

/** Lines that tell the user what happens to their settings. */
export function settingsReport(survey: Survey, moves: Moves, movedSettings: ReadonlyMap<string, Live>): string[] {
  const [changed, carried]: [string[], string[]] = [[], []];
  for (const item of survey.items.filter(changes)) {
    const old = item.live ?? moves.get(item.key)?.[0] ?? movedSettings.get(item.key);
    if (!old) continue;
    const result = compare(item, old, old !== item.live || selectorDiffers(item));
    if (old !== item.live)
      result.changed.push(
        ...result.carried.splice(0).map((path) => `${path}: is left behind in ${old.metadata.namespace}`),
      );
    changed.push(...result.changed.map((line) => `  ${displayName(item.manifest)}: ${line}`));
    if (result.carried.length > 0) carried.push(`  ${displayName(item.manifest)}: ${result.carried.join(', ')}`);
  }
  return [
    ...(changed.length > 0
      ? ['The stack changes these settings. To keep one, state it in the stack first:', ...changed]
      : ['The stack changes none of your settings.']),
    ...(carried.length > 0 ? ['These settings are not in the stack, and stay as they are:', ...carried] : []),
  ];
}
