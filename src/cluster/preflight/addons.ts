import { count } from '../../core/count';
import { displayName, identityOf, type Manifest } from '../../core/manifest';
import { groupBy, some } from '../collections';
import { CRD, DEPLOYMENT, is, label, type Live, NAMESPACE, textAt } from '../objects';
import { type Owner, ownerOf } from '../ownership/owners';
import type { Item, Survey } from '../rollout/survey';
import { keyOf } from '../state/inventory';
import { finding, type PreflightCheck, type PreflightFinding } from './check';

/** An add-on's objects that one other installer has put in the cluster. */
interface ForeignAddon {
  readonly name: string;
  readonly owner: Exclude<Owner, { type: 'ours' }>;
  readonly items: readonly Item[];
}

/** Objects of another stack are not among them: `--inventory` moves those, whatever they are part of. */
export function foreignAddons({ items, inventory }: Survey): ForeignAddon[] {
  const found = items.flatMap((item) => {
    const { component, live } = item;
    if (!component?.addon || !live || is(live, NAMESPACE)) return [];
    const owner = ownerOf(live, inventory.name);
    return owner.type === 'ours' || owner.type === 'stack' ? [] : { name: component.name, owner, item };
  });
  return [...groupBy(found, ({ name, owner }) => `${name} ${owner.name}`).values()].map((group) => {
    const { name, owner } = group[0] as (typeof found)[number];
    return { name, owner, items: group.map(({ item }) => item) };
  });
}

export const foreignAddon: PreflightCheck = {
  id: 'foreign-addon',
  run: (_session, survey, mode) =>
    foreignAddons(survey).map(({ name, owner, items }) => {
      const names = items.map(({ manifest }) => displayName(manifest));
      const message = `the cluster already has the add-on ${name} from ${owner.name}: ${count(names.length, 'object')} (${some(names, 3)})`;
      const exclusion = items.every(({ manifest }) => is(manifest, CRD)) ? ', or list these under its exclude' : '';
      const leave = `To go on using that one, remove ${name} from addons${exclusion}.`;
      // These would put their own version back, and `migrate` can stop OLM only for Kuadrant's packages.
      if (owner.type === 'reconciler' || owner.type === 'olm') {
        const remedy = `${leave} To take it over, first have ${owner.name} let go of it without deleting its objects, and remove that tool's labels and annotations from them.`;
        return finding('error', undefined, message, remedy);
      }
      return mode === 'migrate'
        ? finding('warning', undefined, `${message}. This takes it over`, leave)
        : finding('error', undefined, message, `${leave} To take it over, run umbrella migrate.`);
    }),
};

const NAME_LABEL = 'app.kubernetes.io/name';

/** The last segment of its first image, which stays when the registry or the version changes. */
function programOf(workload: Manifest): string | undefined {
  const image = textAt(workload, 'spec', 'template', 'spec', 'containers', 0, 'image');
  return image?.split('/').at(-1)?.split(/[:@]/)[0];
}

/** Under another release name or in another namespace, a second install of a controller shares no object with ours. */
export const secondAddon: PreflightCheck = {
  id: 'second-addon',
  async run({ cluster }, { items, dropped }) {
    const known = new Set([...items.map(({ key }) => key), ...dropped.map(keyOf)]);
    const findings: PreflightFinding[] = [];
    for (const [addon, own] of groupBy(items, ({ component }) => component?.addon && component.name)) {
      if (!addon || !own.some(({ manifest }) => manifest.kind === 'ClusterRoleBinding')) continue;
      const twins: Live[] = [];
      for (const { manifest } of own.filter(({ manifest, live }) => !live && is(manifest, DEPLOYMENT))) {
        const name = label(manifest, NAME_LABEL);
        const namesakes = await cluster.list(DEPLOYMENT, { labelSelector: `${NAME_LABEL}=${name}` });
        twins.push(...namesakes.filter((it) => !known.has(identityOf(it)) && programOf(it) === programOf(manifest)));
      }
      if (twins.length === 0) continue;
      const message = `the cluster already runs what the add-on ${addon} would install, as ${some(twins.map(displayName), 3)}, and two controllers may fight over the same resources`;
      findings.push(finding('warning', undefined, message, `To go on using that one, remove ${addon} from addons.`));
    }
    return findings;
  },
};
