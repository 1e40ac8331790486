import { namesIn } from '../../checks/lib/gateway-controllers';
import { dig } from '../../core/manifest';
import type { Safeguard } from '../../core/plan';
import { DEPLOYMENT, is, listAt, type Live } from '../objects';
import { containersAfter, containersOf, type Environment, environmentOf, setByUs } from '../ownership/environment';
import { isApplied } from '../ownership/owners';
import { changes, type Item, type Survey } from '../rollout/survey';
import type { Session } from '../session';
import { operatorsElsewhere, selectorDiffers } from './ownership';
import { finding, type PreflightFinding, type PreflightCheck } from './check';

/** The Deployment that an item updates, or else the one in another namespace that it succeeds. */
export async function predecessorOf(session: Session, survey: Survey, item: Item): Promise<Live | undefined> {
  return item.live ?? (await operatorsElsewhere(session, { ...survey, items: [item] })).get(item)?.[0];
}

/** The variables that an item's Deployment has once it is written. */
export function environmentAfter({ cluster }: Session, { inventory }: Survey, item: Item): Promise<Environment> {
  const inPlace = selectorDiffers(item) ? undefined : item.live;
  const containers = containersAfter(item.manifest, inPlace, inventory.name);
  return environmentOf(cluster, containers, item.manifest.metadata.namespace);
}

/** The protecting values that a variable has before and lacks after. Undefined when it loses values that are hidden. */
function lostValues({ variable, list, harmless }: Safeguard, before: Environment, after: Environment) {
  if (!before.has(variable) || (after.has(variable) && !list)) return [];
  const [old, next] = [before.get(variable), after.get(variable)];
  if (after.has(variable) && next === undefined) return [];
  if (old === undefined) return undefined;
  return (list ? namesIn(old) : [old]).filter((value) => value && ![...harmless, ...namesIn(next)].includes(value));
}

function remedyFor({ option, list, harmless }: Safeguard, old: string | undefined): string {
  const name = option.join('.');
  const kept = old === undefined ? 'that value' : JSON.stringify(list ? namesIn(old) : old);
  return `To keep it, set ${name} to ${kept}. To give it up, set it to ${JSON.stringify(list ? [] : harmless[0])}.`;
}

async function weakenings(session: Session, survey: Survey, item: Item): Promise<PreflightFinding[]> {
  const { component, manifest } = item;
  const stated = containersOf(manifest).flatMap((container) => listAt(container, 'env').map(({ name }) => name));
  // A list can be in the manifest for another option's sake, and then says nothing of the names that it lacks.
  const unstated = (component?.safeguards ?? []).filter(
    ({ option, variable, list }) =>
      dig(component?.options, ...option.slice(1)) === undefined && (list || !stated.includes(variable)),
  );
  const old = unstated.length > 0 ? await predecessorOf(session, survey, item) : undefined;
  if (!old) return [];
  const before = await environmentOf(session.cluster, containersOf(old), old.metadata.namespace);
  const after = await environmentAfter(session, survey, item);
  return unstated.flatMap((safeguard) => {
    const { variable, risk } = safeguard;
    const lost = lostValues(safeguard, before, after);
    if (lost?.length === 0) return [];
    // Taking a setting out of the stack that put it there is the stack saying so.
    const meant = old === item.live && isApplied(old) && setByUs(old, variable);
    return finding(
      meant ? 'warning' : 'error',
      item,
      `would lose ${lost ? `${variable}=${lost.join()}` : variable}, which the stack does not state. Without it, ${risk}`,
      remedyFor(safeguard, before.get(variable)),
    );
  });
}

/** Adopting, recreating or moving a Deployment removes the variables that its installer set and the stack lacks. */
export const droppedSafeguard: PreflightCheck = {
  id: 'dropped-safeguard',
  async run(session, survey) {
    const findings: PreflightFinding[] = [];
    for (const item of survey.items) {
      if (item.component?.safeguards && is(item.manifest, DEPLOYMENT) && changes(item))
        findings.push(...(await weakenings(session, survey, item)));
    }
    return findings;
  },
};
