/** Where an operator's pods run: what the release says, with the stack's scheduling options added to it. */
import type { WorkloadOptions } from '../../../imports/options';
import { dig, type StringMap } from '../../core/manifest';
import * as v from '../../values';
import type { Settings } from '../../values/settings';
import { type Fields, mapsAt } from './model';

/** @param ours the built-in pod's spec, in which only options fill these fields. */
export function placementWith(pod: Fields, ours: unknown, options: Settings<WorkloadOptions>): Fields {
  const warnOf = (field: string, given: unknown, released: unknown, what = field): void =>
    options.warn(
      released !== undefined && v.and(v.isSet(given), v.not(v.eq(v.json(given), v.json(released)))),
      field,
      `the stack's setting replaces the release's own ${what}, ${JSON.stringify(released)}`,
      "Check that the operator can do without it. To keep the release's, remove the setting, which may be under scheduling.",
    );
  const map = (field: string): unknown => {
    const [given, released] = [dig(ours, field) as v.Opt<StringMap>, pod[field] as Fields | undefined];
    if (!released) return given;
    for (const [key, value] of Object.entries(released)) warnOf(field, v.get(given, key), value, `${field} ${key}`);
    return v.merge(released, given);
  };
  /** @param idOf what two entries must not share. */
  const list = (field: string, idOf: (entry: v.Val<StringMap>) => v.Val<string>): unknown => {
    const given = dig(ours, field) as v.Opt<StringMap[]>;
    const released = mapsAt(pod, field) as StringMap[];
    if (released.length === 0) return given;
    const rest = released.map((entry) => {
      const twins = v.concat<StringMap>(v.each(given, (each) => v.when(v.eq(idOf(each), idOf(entry)), each)));
      const twin = v.get(twins, 0);
      warnOf(field, twin, entry, `entry of ${field}`);
      return v.when(v.not(v.isSet(twin)), entry);
    });
    return v.concat(rest, given);
  };
  warnOf('priorityClassName', dig(ours, 'priorityClassName'), pod.priorityClassName);
  return {
    nodeSelector: map('nodeSelector'),
    affinity: map('affinity'),
    tolerations: list('tolerations', v.json),
    topologySpreadConstraints: list(
      'topologySpreadConstraints',
      (each) => v.text`${v.get(each, 'topologyKey')} ${v.get(each, 'whenUnsatisfiable')}`,
    ),
    priorityClassName: v.orElse(dig(ours, 'priorityClassName'), pod.priorityClassName),
  };
}
