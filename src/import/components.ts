/** Turns the objects of an install into the options, and the patches, of the components that replace them. */
import type { ObjectPatch, StackOptions } from '../../imports/options';
import { bodyOf, fieldsOf, isEmptyMap } from '../cluster/migrate/setting-fields';
import { BINDINGS, CRD, is, label, listAt, type Live, NAMESPACE, ROLES, textAt } from '../cluster/objects';
import { otherWriters } from '../cluster/ownership/fields';
import { withoutForeign } from '../cluster/rollout/desired';
import { isOn } from '../components/stack/idle-options';
import { displayName, identityOf, type Manifest } from '../core/manifest';
import { type Counterpart, foreignOf, operatorTarget, patchFor, settingsOf } from './counterparts';
import { serverHints } from './direct/server-hints';
import { findTenants, fitTenants, onTrial, targetOf } from './direct/tenants';
import { instanceOf, programOf, type Remainder, wholeRemainder, wholeTarget } from './direct/whole-objects';
import { fitOwn, fitShared, type Target } from './fit';
import { HEADINGS, type Note } from './input';
import { additions, findInstalled, type Installed, isVendors, layoutOf } from './install';
import { renderSection } from './rendering';

export interface Components {
  readonly options: StackOptions;
  /** The objects of the input that the components stand for. */
  readonly replaced: ReadonlySet<Manifest>;
  /** The labels on what the operators make with no owner. */
  readonly generatedLabels: readonly string[];
  readonly notes: readonly Note[];
}

/** An object of the input, and the one that a component renders in its place. */
interface Pair {
  readonly part: string;
  readonly theirs: Manifest;
  readonly ours: Manifest;
}

function pairsOf(
  { outline, operator, resource }: Installed,
  objects: readonly Manifest[],
  options: StackOptions,
): Pair[] {
  return [...renderSection(outline.section, options).objects].flatMap(([part, ours]) => {
    const namespaces = [undefined, ours.metadata.namespace, operator?.metadata.namespace];
    const theirs =
      [operator, resource].find((each) => each && is(each, ours)) ??
      objects.find(
        (each) =>
          is(each, ours) && each.metadata.name === ours.metadata.name && namespaces.includes(each.metadata.namespace),
      );
    return theirs ? { part, theirs, ours } : [];
  });
}

const lost = (object: Manifest, text: string): Note => ({
  heading: HEADINGS.lost,
  text: `${displayName(object)}: ${text}`,
});

/** What a role allows, whom a binding names, or the account that a Deployment runs as. */
function grantsOf(manifest: Manifest): string[] {
  const all = (list: unknown, empty: string[] = []): string[] => (Array.isArray(list) ? list.map(String) : empty);
  const account = textAt(manifest, 'spec', 'template', 'spec', 'serviceAccountName');
  return [
    ...(account ? [`the account ${account}`] : []),
    ...listAt(manifest, 'subjects').map(({ kind, name }) => `${String(kind)} ${String(name)}`),
    ...listAt(manifest, 'rules').flatMap(({ apiGroups, resources, nonResourceURLs, verbs }) =>
      all(apiGroups, ['']).flatMap((group) =>
        all(resources ?? nonResourceURLs).flatMap((name) =>
          all(verbs).map((verb) => `${verb} ${name}${group && `.${group}`}`),
        ),
      ),
    ),
  ];
}

/** Permissions are never widened by an import: the user is told, and can add a role of their own. */
function lostGrants({ theirs, ours }: Pair): Note[] {
  const kept = new Set(grantsOf(ours));
  const more = [...new Set(grantsOf(theirs))].filter((grant) => !kept.has(grant));
  return more.length > 0 ? [lost(theirs, `has ${more.join(', ')}`)] : [];
}

/** What people changed by hand on a Deployment or Service that an operator makes, and that no stack can hold. */
function operandEdits(resource: Manifest | undefined, objects: readonly Manifest[]): Note[] {
  const made = (objects as Live[]).filter(({ metadata }) =>
    metadata.ownerReferences?.some(({ uid }) => uid === resource?.metadata.uid),
  );
  return made.flatMap((live) => {
    const edits = otherWriters(live).filter(({ manager }) => /^(kubectl|oc$)/.test(manager));
    const { annotations, labels } = live.metadata;
    const fields = fieldsOf(
      { metadata: { annotations, labels }, spec: live.spec },
      edits.map(({ fieldsV1 }) => fieldsV1),
    );
    return [...fields]
      .filter(([path, { owned }]) => owned && !path.includes('kubectl.kubernetes.io/'))
      .map(([path, { value }]) =>
        lost(live, `${path} is ${JSON.stringify(value)}, set by hand on the operator's object`),
      );
  });
}

/** The patches for what the options left over, and notes on what even a patch must not hold. */
function remainderOf(counterparts: readonly Counterpart[], options: StackOptions): Remainder {
  const [patches, notes]: [ObjectPatch[], Note[]] = [[], []];
  for (const { section, part, wantedOf } of counterparts) {
    const { objects, describe } = renderSection(section, options, [part]);
    const ours = objects.get(part) as Manifest;
    const wanted = wantedOf(ours);
    const foreign = foreignOf(ours, describe().foreignFields);
    const kept = fieldsOf(bodyOf(withoutForeign(wanted, foreign)));
    for (const [path, { value }] of fieldsOf(bodyOf(wanted))) {
      if (kept.has(path) || isEmptyMap(value)) continue;
      notes.push(lost(ours, `${path} is ${JSON.stringify(value)}, but ${foreign[0]?.manager} writes that field`));
    }
    if (ours.metadata.name !== wanted.metadata.name) {
      notes.push(lost(ours, `it was named ${wanted.metadata.name}, which the stack does not allow`));
    }
    const patch = patchFor(wanted, ours, foreign);
    if (patch) patches.push(patch);
  }
  return { replaced: [], patches, notes };
}

function counterpartsOf(installed: Installed, objects: readonly Manifest[], options: StackOptions): Counterpart[] {
  const { section } = installed.outline;
  const { foreignFields } = renderSection(section, options).describe();
  return pairsOf(installed, objects, options)
    .filter(({ ours }) => !is(ours, NAMESPACE, ...ROLES, ...BINDINGS))
    .map(({ part, theirs, ours }) => ({
      section,
      part,
      wantedOf: (now: Manifest | undefined) => settingsOf(theirs, now, foreignOf(ours, foreignFields)),
    }));
}

function serverTarget({ outline: { section } }: Installed, server: Manifest, objects: readonly Manifest[]): Target {
  // One Service has upstream's values in the other labels.
  const own = objects.filter(
    (each) =>
      programOf(each).startsWith(`${label(server, 'app.kubernetes.io/name')},`) &&
      instanceOf(each) === instanceOf(server) &&
      [undefined, server.metadata.namespace].includes(each.metadata.namespace) &&
      !is(each, CRD),
  );
  return wholeTarget(section, own, serverHints(section.definition.name, own));
}

function patchNote({ kind, name, namespace, patch }: ObjectPatch): Note {
  const paths = new Set(patch.map(({ path }) => path));
  return {
    heading: HEADINGS.patched,
    text: `${kind} ${namespace ? `${namespace}/` : ''}${name}: ${[...paths].join(', ')}`,
  };
}

/** @param release the Kuadrant release, if the user names it */
export function componentsOf(objects: readonly Manifest[], release?: string): Components {
  const all = findInstalled(isVendors(objects) ? [] : objects);
  const layout = layoutOf(all, objects, release);
  const installed = all.filter(({ outline }) => isOn(outline.section, layout.options));
  const operated = installed
    .filter(({ server }) => !server)
    .map((each) => ({ ...each, counterparts: counterpartsOf(each, objects, layout.options) }));
  const servers = installed.flatMap((each) => (each.server ? serverTarget(each, each.server, objects) : []));
  const targets = [
    ...operated
      .filter(({ counterparts }) => counterparts.length > 0)
      .map(({ outline, counterparts, operator }) => operatorTarget(outline.section, counterparts, Boolean(operator))),
    ...servers,
  ];

  // The shared options are the same for every tenant, so one tells them. Only a direct one has a pod.
  const found = findTenants(objects, layout.options);
  const sample = found.find(({ start }) => !start.mode) ?? found[0];
  const shared = fitShared(
    onTrial(layout.options, sample?.start),
    sample ? [...targets, targetOf(sample.objects)] : targets,
  );
  const fitted = targets.reduce(fitOwn, onTrial(shared, undefined));
  const input = new Map(objects.map((each) => [identityOf(each), each]));
  const tenants = fitTenants(found, fitted, input);

  const remainders = [
    remainderOf(
      operated.flatMap(({ counterparts }) => counterparts),
      fitted,
    ),
    ...servers.map(({ section }) => wholeRemainder(section, fitted, input)),
    ...tenants.remainders,
  ];
  const patches = remainders.flatMap((each) => each.patches);
  // Again, since an option may have brought another object.
  const pairs = operated.flatMap((each) => pairsOf(each, objects, fitted));
  // The Kuadrant resource owns the servers' resources, whose edits have become options.
  const paired = new Set(pairs.map(({ theirs }) => theirs));
  const unpaired = objects.filter((each) => !paired.has(each));
  const crds = installed.flatMap(({ outline }) => renderSection(outline.section, fitted).describe().crds ?? []);
  return {
    options: { ...tenants.options, ...(patches.length > 0 && { patches }) },
    replaced: new Set([
      ...paired,
      ...[...installed, ...remainders].flatMap(({ replaced }) => replaced),
      ...objects.filter((each) => is(each, CRD) && crds.includes(each.metadata.name)),
    ]),
    generatedLabels: all.flatMap(({ outline }) => outline.traits.generatedLabel ?? []),
    notes: [
      ...layout.notes,
      ...additions(all, tenants.options),
      ...remainders.flatMap(({ notes }) => notes),
      ...patches.map(patchNote),
      ...pairs.flatMap(lostGrants),
      ...installed.flatMap(({ resource }) => operandEdits(resource, unpaired)),
    ],
  };
}
