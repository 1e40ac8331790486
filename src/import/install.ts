/** Recognizes the components in what was read, and works out their release and namespaces. */
import type { StackOptions } from '../../imports/options';
import { OPENSHIFT_GATEWAY_CONTROLLER } from '../apis/gateway-controllers';
import { DEPLOYMENT, is, isCustom, label, type Live, textAt } from '../cluster/objects';
import { containersOf } from '../cluster/ownership/environment';
import { ownerOf } from '../cluster/ownership/owners';
import type { Section } from '../components/base/section';
import { SECTIONS } from '../components/registry';
import { isOn } from '../components/stack/idle-options';
import { displayName, identityOf, type Manifest } from '../core/manifest';
import { DEFAULT_VERSION, nearestRelease, VERSIONS } from '../core/releases';
import { DEFAULT_NAMESPACE } from '../options/schema/shared';
import type { ComponentDescription } from '../tree/definition';
import { instanceOf, programOf } from './direct/whole-objects';
import { HEADINGS, isStored, type Note } from './input';
import { configured, deploymentIn, sketchOf, subscribesTo, VENDOR_PACKAGE } from './olm';
import { renderSection } from './rendering';
import { withValue } from './values';

/** A component as it is by default, with the two objects by which an install of it is known. */
export interface Outline {
  readonly section: Section;
  readonly objects: ReadonlyMap<string, Manifest>;
  readonly traits: ComponentDescription;
  readonly operator?: Manifest;
  readonly resource?: Manifest;
}

/** What the input has of one component. */
export interface Installed {
  readonly outline: Outline;
  readonly operator?: Manifest;
  readonly resource?: Manifest;
  /** Its Deployment in direct mode, where it has no operator. */
  readonly server?: Manifest;
  /** The objects of OLM that the operator was read from, which the component replaces. */
  readonly replaced: readonly Manifest[];
}

export function outlines(): Outline[] {
  return SECTIONS.map((section) => {
    const { objects, describe } = renderSection(section, withValue({}, [...section.path, 'enabled'], true));
    const all = [...objects.values()];
    const operator = all.find((each) => is(each, DEPLOYMENT));
    return { section, objects, traits: describe(), operator, resource: all.find(isCustom) };
  });
}

/** The objects of a component in direct mode, if it has that mode. */
export function directObjects({ section }: Outline, own: object = {}, shared: StackOptions = {}): Manifest[] {
  if (!section.definition.schema.properties?.mode) return [];
  return [...renderSection(section, withValue(shared, section.path, { ...own, mode: 'direct' })).objects.values()];
}

const isDeployment = (manifest: Manifest): boolean => is(manifest, DEPLOYMENT);

/** A Deployment that a stack wrote for a server. It is known by its labels, and by the name that they imply. */
function serverOf(outline: Outline, objects: readonly Manifest[], namespace: string | undefined): Manifest | undefined {
  const sample = directObjects(outline).find(isDeployment);
  const candidates = objects.filter((each) => sample && isDeployment(each) && programOf(each) === programOf(sample));
  return candidates.find((each) => {
    const shared = { namespace: namespace ?? each.metadata.namespace };
    return directObjects(outline, { name: instanceOf(each) }, shared)
      .map(identityOf)
      .includes(identityOf(each));
  });
}

/** The one that drives the others. */
const isKuadrant = ({ outline }: Installed): boolean => outline.traits.singleton !== undefined;
const note = (text: string): Note => ({ heading: HEADINGS.review, text });

function operatorOf({ operator: ours, traits }: Outline, objects: readonly Manifest[]) {
  if (!ours) return { replaced: [] };
  const { name } = ours.metadata;
  const running = objects.find((each) => is(each, DEPLOYMENT) && each.metadata.name === name);
  const csv = objects.find((each) => deploymentIn(each, name));
  const subscription = objects.find((each) => subscribesTo(each, traits.olmPackage));
  const base = (csv && deploymentIn(csv, name)) ?? (subscription && sketchOf(ours, subscription));
  return {
    operator: running ?? (base && subscription ? configured(base, subscription) : base),
    replaced: [csv ?? [], subscription ?? []].flat(),
  };
}

/** Every component, with what there is of it. Any further resource of its kind stays an object of the user's. */
export function findInstalled(objects: readonly Manifest[]): Installed[] {
  const age = (manifest: Manifest) => textAt(manifest, 'metadata', 'creationTimestamp') ?? '';
  const ofKind = ({ resource }: Outline) =>
    objects.filter((each) => resource && is(each, resource)).sort((a, b) => age(a).localeCompare(age(b)));
  const all = outlines();
  const [kuadrant] = all.filter(({ traits }) => traits.singleton).flatMap(ofKind);
  const found = all.map((outline): Installed => ({ outline, ...operatorOf(outline, objects) }));
  const isDriven = kuadrant !== undefined || found.some((each) => isKuadrant(each) && each.operator);
  let namespace = kuadrant?.metadata.namespace;
  return found.map((each) => {
    // Kuadrant finds its servers by name, and a stack has one namespace for all three resources.
    const resource = ofKind(each.outline).find(
      ({ metadata }) =>
        (isKuadrant(each) || !isDriven || metadata.name === each.outline.resource?.metadata.name) &&
        (metadata.namespace ?? namespace) === (namespace ?? metadata.namespace),
    );
    const direct = each.operator || (resource && !isDriven) ? undefined : serverOf(each.outline, objects, namespace);
    const server =
      direct && (!isDriven || instanceOf(direct) === each.outline.resource?.metadata.name) ? direct : undefined;
    namespace ??= (resource ?? server)?.metadata.namespace;
    return { ...each, resource, server };
  });
}

/** The release that an operator's image, or the name of its ClusterServiceVersion, states. */
function statedRelease({ operator, outline }: Installed): string | undefined {
  if (!operator) return undefined;
  const owner = label(operator, 'olm.owner') ?? '';
  // A vendor's numbers are not upstream's.
  if (owner && !owner.startsWith(`${outline.traits.olmPackage}.v`)) return undefined;
  const texts = [String(containersOf(operator)[0]?.image), owner];
  return texts.map((text) => /[:.]v(\d+\.\d+\.\d+)(@|$)/.exec(text)?.[1]).find(Boolean);
}

/** The latest of the releases that have the most image tags in common with the operators and servers. */
function likeliestRelease(installed: readonly Installed[]): string {
  const score = (version: string): number =>
    installed.flatMap(({ outline, operator, server }) => {
      if (server) {
        // The label names the release's tag even where the image is the user's own.
        const [ours, key] = [directObjects(outline, {}, { version } as StackOptions), 'app.kubernetes.io/version'];
        return label(ours.find(isDeployment), key) === label(server, key) ? version : [];
      }
      const text = JSON.stringify(operator ?? '');
      const { images = [] } = renderSection(outline.section, { version } as StackOptions).describe();
      return images.filter((image) => text.includes(`${image.slice(image.lastIndexOf('/'))}"`));
    }).length;
  const scores = new Map(VERSIONS.map((version) => [version, score(version)]));
  const best = Math.max(...scores.values());
  return best === 0 ? DEFAULT_VERSION : (VERSIONS.findLast((version) => scores.get(version) === best) as string);
}

function releaseOf(installed: readonly Installed[], notes: Note[]): string {
  const kuadrant = installed.find(isKuadrant) as Installed;
  const stated = statedRelease(kuadrant);
  const version = stated === undefined ? likeliestRelease(installed) : nearestRelease(stated);
  if (stated !== undefined && stated !== version) {
    notes.push(
      note(
        `Kuadrant ${stated} is not built in, so the stack has the CRDs and roles of ${version}. To stay on ${stated}, put its chart under \`release\` in place of \`version\`.`,
      ),
    );
  } else if (stated === undefined && (kuadrant.operator ?? kuadrant.resource)) {
    notes.push(note(`The input does not say which release of Kuadrant it is for, so ${version} is a guess.`));
  }
  return version;
}

/** The options that say which components there are, of which release, and where. */
export function layoutOf(
  installed: readonly Installed[],
  objects: readonly Manifest[],
  release?: string,
): { options: StackOptions; notes: Note[] } {
  const notes: Note[] = [];
  const inStack = installed.filter(({ outline }) => !outline.section.ownNamespace);
  const namespaceOf = (key: 'operator' | 'resource' | 'server') =>
    inStack.map((each) => each[key]?.metadata.namespace).find(Boolean);
  const namespace = namespaceOf('operator') ?? namespaceOf('resource') ?? namespaceOf('server') ?? DEFAULT_NAMESPACE;
  const resourceNamespace = namespaceOf('resource') ?? namespaceOf('server') ?? namespace;
  const names = objects.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name);
  const isOpenShift = objects.some((each) => textAt(each, 'spec', 'controllerName') === OPENSHIFT_GATEWAY_CONTROLLER);
  let options = {
    version: release ?? releaseOf(installed, notes),
    namespace,
    ...(resourceNamespace !== namespace && { resourceNamespace }),
    // The user's own Namespace may have labels that matter.
    ...([namespace, resourceNamespace].some((name) => names.includes(name)) && { createNamespace: false }),
    ...(isOpenShift && { openshift: true }),
  } as StackOptions;

  // Only where the operators' Deployments are in the input does a missing one mean anything.
  const isComplete = installed.some((each) => isKuadrant(each) && objects.includes(each.operator as Manifest));
  for (const { outline, operator, resource, server, replaced } of installed) {
    const { section } = outline;
    const isNeeded = !outline.traits.singleton && isOn(section, options) && (outline.resource || !isComplete);
    const enabled = Boolean(operator ?? resource ?? server ?? isNeeded);
    if (enabled !== isOn(section, options)) options = withValue(options, [...section.path, 'enabled'], enabled);
    if (!enabled) continue;
    if (server) {
      options = withValue(options, [...section.path, 'mode'], 'direct');
      options = withValue(options, [...section.path, 'name'], instanceOf(server));
      if (installed.some((each) => isKuadrant(each) && isOn(each.outline.section, options))) {
        options = { ...options, controller: {} };
        const text = `${displayName(server)} runs under Kuadrant with no operator, which needs \`umbrella controller\`.`;
        notes.push(note(`${text} Set \`controller.image\`, and synthesize with \`--format controller\`.`));
      }
    }

    const home = operator?.metadata.namespace;
    if (section.ownNamespace) {
      if (home && home !== outline.traits.namespace) options = withValue(options, [...section.path, 'namespace'], home);
      const isGiven = names.includes(home ?? outline.traits.namespace);
      if (isGiven) options = withValue(options, [...section.path, 'createNamespace'], false);
    } else if (operator && home && home !== namespace) {
      notes.push(note(`${displayName(operator)} moves to ${namespace}, since a stack's operators share a namespace.`));
    }
    if (replaced.length > 0) {
      const text = `The stack installs ${outline.traits.olmPackage} itself, in place of ${replaced.map(displayName).join(' and ')}.`;
      notes.push(note(`${text} \`umbrella migrate\` takes it over from OLM.`));
    }
  }
  if (
    installed.some(({ operator }) => operator && isStored(operator) && ownerOf(operator as Live, '').type === 'stack')
  ) {
    notes.push(
      note(
        'This cluster already runs a stack, whose own source says more: the network policies, disruption budgets and monitors of its operators are not read from a cluster.',
      ),
    );
  }
  return { options, notes };
}

/** What the stack will have and the input lacks. */
export function additions(installed: readonly Installed[], options: StackOptions): Note[] {
  const on = installed.filter(({ outline }) => isOn(outline.section, options));
  if (on.length === 0 && !options.trustee?.tenants) {
    return [
      note(
        'The stack holds only your own objects, and does not install Kuadrant: `kuadrantOperator.enabled` is false.',
      ),
    ];
  }
  const missing = on
    .filter(({ server }) => !server)
    .flatMap(({ outline, operator, resource }) => [
      ...(outline.operator && !operator ? [outline.traits.olmPackage] : []),
      ...(outline.resource && !resource ? [`the ${outline.resource.kind} resource`] : []),
    ]);
  if (missing.length === 0) return [];
  return [note(`The input lacks these, so the stack has them with their default settings: ${missing.join(', ')}.`)];
}

/** Whether files install a vendor's Kuadrant, in which case its resources stay the user's own objects. */
export const isVendors = (objects: readonly Manifest[]): boolean =>
  objects.some((each) => subscribesTo(each, VENDOR_PACKAGE));
