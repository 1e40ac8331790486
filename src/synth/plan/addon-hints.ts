/** Points at add-ons where an operator's objects have come into a stack in another way. */
import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Finding } from '../../core/finding';
import { HOOK_ANNOTATION, hookEventsOf } from '../../core/helm-hooks';
import { isWebhookConfiguration } from '../../core/kinds';
import { definedKind, displayName, isCrd, isKind } from '../../core/manifest';
import { Phase } from '../../core/phase';
import { PHASE_ANNOTATION } from '../../core/phase-annotation';
import type { PlanObject } from '../../core/plan';

/**
 * Warns of cdk8s's `Helm` construct where its chart extends the API. That construct is known by its shape, since an app
 * may have its own copy of cdk8s.
 */
export function helmConstructWarning(construct: IConstruct): Finding | undefined {
  if (!('releaseName' in construct && 'apiObjects' in construct)) return undefined;
  const found = (construct.apiObjects as ApiObject[]).find((it) => isCrd(it) || isWebhookConfiguration(it));
  return (
    found && {
      check: 'options',
      severity: 'warning',
      location: { path: construct.node.path },
      message: `this chart brings ${found.kind} ${found.name}, and its objects are spread over the phases by kind, so resources may come before the controller or webhook that serves them`,
      remedy: 'Replace the Helm construct with an Addon, or an entry of `addons`, and run `umbrella vendor`.',
    }
  );
}

/** Warns, once for a stack, of the Helm hooks among the user's own objects that name no phase. */
function hookWarnings(objects: readonly PlanObject[]): Finding[] {
  const [first, ...others] = objects.filter(({ manifest }) => {
    const { annotations } = manifest.metadata;
    return annotations?.[HOOK_ANNOTATION] !== undefined && annotations[PHASE_ANNOTATION] === undefined;
  });
  if (!first) return [];
  const more = others.length > 0 ? ` (one of ${others.length + 1})` : '';
  return [
    {
      check: 'options',
      severity: 'warning',
      location: first.location,
      object: displayName(first.manifest),
      message: `is a Helm hook for ${hookEventsOf(first.manifest).join(' and ')}${more}, but is applied in the phase of its kind, where it may come before what it waits for`,
      remedy: `List its chart or its manifests under \`addons\`, which honours hooks. Or say when it is applied, with the annotation ${PHASE_ANNOTATION}.`,
    },
  ];
}

/** Warns of a resource, such as an Issuer, that comes before any workload, where its operator is among the user's objects. */
function earlyResourceWarnings(own: readonly PlanObject[]): Finding[] {
  if (!own.some(({ manifest }) => isWebhookConfiguration(manifest))) return [];
  const kinds = own.filter(({ manifest }) => isCrd(manifest)).map(({ manifest }) => definedKind(manifest));
  const early = own.find(({ phase, manifest }) => phase < Phase.WORKLOADS && kinds.some((it) => isKind(manifest, it)));
  if (!early) return [];
  return [
    {
      check: 'options',
      severity: 'warning',
      location: early.location,
      object: displayName(early.manifest),
      message: 'comes before the controller and the webhook that your own objects bring with its CRD',
      remedy: `List that operator's chart or manifests under \`addons\`, which come first. Or put this in a later phase, with the annotation ${PHASE_ANNOTATION}: policies.`,
    },
  ];
}

/** What the user's own objects would do better as an add-on. */
export function addonHints(objects: readonly PlanObject[]): Finding[] {
  const own = objects.filter(({ component }) => !component);
  return [...hookWarnings(own), ...earlyResourceWarnings(own)];
}
