import { dig, displayName } from '../../core/manifest';
import { holdsSettings, isInstaller } from '../ownership/adopt';
import { withoutForeign } from '../rollout/desired';
import { otherWriters } from '../ownership/fields';
import { is, type Live, SECRET } from '../objects';
import { selectorDiffers } from '../preflight/ownership';
import { changes, type Item, type Survey } from '../rollout/survey';
import { bodyOf, fieldsOf, isEmptyMap, isSame, isSetting } from './setting-fields';
import type { Moves } from './workloads';

/** One object's settings that the stack changes, and those that it says nothing of and that stay. */
function compare(item: Item, old: Live, replaced: boolean): { changed: string[]; carried: string[] } {
  const settings = holdsSettings(old);
  const sparing = replaced
    ? []
    : otherWriters(old)
        .filter((entry) => !isInstaller(entry))
        .map(({ fieldsV1 }) => fieldsV1);
  // What an operator writes is no setting, and must not be copied into the stack.
  const before = fieldsOf(bodyOf(withoutForeign(old, item.foreign)), sparing);
  const after = fieldsOf(bodyOf(item.manifest));
  const show = (value: unknown) => (is(old, SECRET) ? '***' : JSON.stringify(value).slice(0, 200));
  const [changed, carried]: [string[], string[]] = [[], []];
  for (const [path, field] of before) {
    const [next, { value, owned: spared }] = [after.get(path), field];
    if (!isSetting(old, field, next !== undefined) || isSame(field, next)) continue;
    if (next) changed.push(`${path}: ${show(value)} becomes ${show(next.value)}`);
    else if (!settings && !spared) changed.push(`${path}: ${show(value)} is removed`);
    else carried.push(path);
  }
  // On a resource, a new field restarts pods as surely as a changed one does.
  for (const [path, { value }] of settings && dig(old, 'spec') ? after : []) {
    if (!before.has(path) && value !== false && !isEmptyMap(value)) changed.push(`${path}: is set to ${show(value)}`);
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
    ...(changed.length + carried.length > 0
      ? ['`umbrella import --from-cluster --out DIR` writes a stack that states them all.']
      : []),
  ];
}
