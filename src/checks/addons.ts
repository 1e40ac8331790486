/** Someone else's chart is mended by its values and not line by line, so what is found in it is summed up. */
import { count } from '../core/count';
import type { Finding } from '../core/finding';
import type { Plan } from '../core/plan';
import { append } from './lib/fields';

/** Leaves one finding for each add-on, check and severity: the first, with a count of the rest. */
export function summedByAddon(findings: Finding[], { objects, components }: Plan): Finding[] {
  const names = new Map(components.flatMap(({ id, name, addon }) => (addon ? [[id, name]] : [])));
  if (names.size === 0) return findings;
  const addons = new Map(objects.map(({ location, component = '' }) => [location.path, names.get(component)]));
  const addonOf = ({ location: { path } }: Finding): string | undefined => path && addons.get(path);
  const keyOf = (finding: Finding): string => `${addonOf(finding)} ${finding.check} ${finding.severity}`;
  const groups = new Map<string, Finding[]>();
  for (const finding of findings.filter(addonOf)) append(groups, keyOf(finding), finding);

  return findings.flatMap((finding) => {
    const [first, ...rest] = groups.get(keyOf(finding)) ?? [];
    if (!first) return finding;
    if (finding !== first) return [];
    const more = rest.length > 0 ? ` (and ${count(rest.length, 'more finding')} of this check)` : '';
    const all = rest.length > 0 ? ' `umbrella check` on its files lists them all.' : '';
    const ways = `An add-on is changed by its values, its exclude or the stack's patches, and exempted in checks.exemptions.${all}`;
    return {
      ...finding,
      message: `in the add-on ${addonOf(finding)}, ${finding.message}${more}`,
      remedy: [finding.remedy, ways].filter(Boolean).join(' '),
    };
  });
}
