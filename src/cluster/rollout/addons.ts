/** What the state of the add-ons as a whole means for single objects. */
import { isWebhookConfiguration } from '../../core/kinds';
import { groupOf, identityOf, type Manifest } from '../../core/manifest';
import type { PlanObject } from '../../core/plan';
import { listAt, type Live } from '../objects';
import { healthOf, isWorkload } from './health';

export class AddonsInCluster {
  private readonly lacking = new Set<string | undefined>();
  /** The rules of the webhooks that refuse requests while their server is down, as it is. */
  private readonly unanswered: readonly Record<string, unknown>[];

  constructor(objects: readonly PlanObject[], lives: ReadonlyMap<string, Live>) {
    const own = objects.filter(({ addon, component }) => addon && component);
    const down = new Set<string | undefined>();
    for (const { component, manifest } of own.filter(({ manifest }) => isWorkload(manifest))) {
      const live = lives.get(identityOf(manifest));
      if (!live) this.lacking.add(component);
      if (healthOf(live, []).state !== 'healthy') down.add(component);
    }
    this.unanswered = own
      .filter(({ component, manifest }) => down.has(component) && isWebhookConfiguration(manifest))
      .flatMap(({ manifest }) => listAt(lives.get(identityOf(manifest)), 'webhooks'))
      .filter(({ failurePolicy }) => failurePolicy !== 'Ignore')
      .flatMap((webhook) => listAt(webhook, 'rules'));
  }

  /** Whether a workload of the object's add-on is not there. What its Jobs once made may then be gone too. */
  isIncomplete({ component }: PlanObject): boolean {
    return this.lacking.has(component);
  }

  /** Whether a dry run of it may wait on a webhook that only the rollout can bring back. */
  wouldRefuse({ apiVersion, kind }: Manifest): boolean {
    // What a kind has in common with its plural, also where that ends in -ies.
    const stem = kind.toLowerCase().slice(0, -1);
    const lists = (names: unknown, fits: (name: string) => boolean): boolean =>
      [names].flat().some((name) => String(name).startsWith('*') || fits(String(name)));
    return this.unanswered.some(
      ({ apiGroups, resources }) =>
        lists(apiGroups, (group) => group === groupOf(apiVersion)) && lists(resources, (name) => name.startsWith(stem)),
    );
  }
}
