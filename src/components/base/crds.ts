import { isDeepStrictEqual } from 'node:util';
import { loadCrd } from '../../../imports/crds';
import type { CrdOptions } from '../../../imports/options';
import type { Part } from '../../tree/definition';
import { KEEP_ANNOTATIONS } from '../../core/keep';
import { type Identity, standardLabels } from '../../values/labels';
import { Phase } from '../../core/phase';
import { isPlain, type Manifest } from '../../core/manifest';
import { patchesOf } from '../../core/releases';
import { share } from '../../serializer/shared';
import { type Condition, includes, merge, named, orElse, unlessEmpty, when } from '../../values';
import { type Context, patchOf, releaseOf } from './context';
import { crdsAt } from './files';

/** Helm would refuse to adopt, and `kubectl get` output would carry, what these say. */
const FOREIGN_ANNOTATION = /^(meta\.helm\.sh\/|kubectl\.kubernetes\.io\/last-applied-configuration$)/;

/** One of two trees, with the choice made only at the places where they differ, so that a chart holds the rest once. */
function either(condition: Condition, first: unknown, second: unknown): unknown {
  if (isDeepStrictEqual(first, second)) return second;
  if (Array.isArray(first) && Array.isArray(second) && first.length === second.length) {
    return second.map((item, index) => either(condition, first[index], item));
  }
  if (!isPlain(first) || !isPlain(second)) return when(condition, first, second);
  const keys = Object.keys({ ...second, ...first });
  return Object.fromEntries(keys.map((key) => [key, either(condition, first[key], second[key])]));
}

/** Our CRD as the chosen release has it. A few changed between the patches of a line. */
function builtInCrd({ stack }: Pick<Context<unknown>, 'stack'>, name: string): Manifest {
  const [version, patches] = [patchOf(stack), patchesOf(releaseOf(stack))];
  if (typeof version === 'string' && patches.includes(version)) {
    const crd = loadCrd(name, version);
    // It is stored serialized, and is most of a stack's bulk.
    share(crd.spec as object);
    return crd;
  }
  const [newest, ...older] = new Set(patches.map((patch) => loadCrd(name, patch)).reverse());
  const holds = (crd: Manifest): Condition =>
    includes(
      patches.filter((patch) => loadCrd(name, patch) === crd),
      version,
    );
  return older.reduce<unknown>((rest, crd) => either(holds(crd), crd, rest), newest) as Manifest;
}

/** A component's CRDs by name, each only if no other component of the cluster has brought it. */
export function crdParts(
  context: Context<{ crds?: CrdOptions }>,
  identity: Identity,
  names: readonly string[],
): Part[] {
  const { options, stack, claim } = context;
  const [own, shared] = [options.section('crds'), stack.section('crds')];
  const byDefault = orElse(shared.value('enabled'), orElse(stack.value('installCRDs'), true));
  const enabled = named(`${identity.name}.crds.enabled`, orElse(own.value('enabled'), byDefault));
  if (enabled === false) return [];
  const keep = named(`${identity.name}.crds.keep`, orElse(own.value('keep'), orElse(shared.value('keep'), true)));

  const from = own.fixed('from') ?? shared.fixed('from');
  const official = from === undefined ? undefined : new Map(crdsAt(from).map((crd) => [crd.metadata.name, crd]));
  const missing = names.filter((name) => official && !official.has(name));
  (own.fixed('from') ? own : shared).refuse(
    missing.length > 0 && enabled,
    'from',
    `holds no CRD named ${missing.join(', ')}, which ${identity.name} needs`,
    'Add the missing files, or remove this and set crds.from on each component that you have files for.',
  );

  const labels = named(
    `${identity.name}.crds.labels`,
    merge(stack.value('commonLabels'), standardLabels({ ...identity, component: 'crd' })),
  );
  const [common, marks] = [stack.value('commonAnnotations'), when(keep, KEEP_ANNOTATIONS)];
  const usual = named(`${identity.name}.crds.annotations`, merge(common, marks));
  return names
    .filter((name) => !missing.includes(name) && claim(name))
    .map((name) => {
      const { apiVersion, kind, metadata, spec } = official?.get(name) ?? builtInCrd(context, name);
      const given = Object.entries(metadata.annotations ?? {}).filter(([key]) => !FOREIGN_ANNOTATION.test(key));
      const annotations = unlessEmpty(given.length > 0 ? merge(common, Object.fromEntries(given), marks) : usual);
      const manifest = { apiVersion, kind, metadata: { name, labels, annotations }, spec };
      return { id: `crd-${name}`, phase: Phase.CRDS, when: enabled, manifest };
    });
}
