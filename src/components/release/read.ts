/** Works out which release some objects are, and whose each of them is. */
import type { ReleaseOptions } from '../../../imports/options';
import { dig, displayName, type Manifest } from '../../core/manifest';
import { isCsv, objectsOfCsv } from './bundle';
import { objectsNamedBy } from './files';
import { managerOf, mapsAt, type Note, type UpstreamRelease, releaseError, tagOfImage, variableOf } from './model';
import { CHILDREN, DEPENDENCIES, isCrd, KUADRANT, owns, PORTAL, type Program, startsWithAny } from './programs';

const CONTROL_PLANES = 'kuadrantcontrolplanes';
const SEMVER = /^v?([1-9]\d*\.\d+\.\d+(?:-[\w.-]+)?)$/;

/** By upstream's name, or in a downstream build by its image. */
function deploymentOf(program: Program, objects: readonly Manifest[]): Manifest | undefined {
  const deployments = objects.filter(({ kind }) => kind === 'Deployment');
  const image = new RegExp(`/${program.name.replace('-', '-(rhel\\d+-)?').replace('kuadrant', '(kuadrant|rhcl)')}[:@]`);
  const named = deployments.filter(({ metadata }) => metadata.name === program.deployment);
  const found = named.length > 0 ? named : deployments.filter((each) => image.test(String(managerOf(each).image)));
  if (found.length > 1)
    throw releaseError(`holds ${program.name} more than once`, 'Keep the files of one release only.');
  return found[0];
}

/** The CRDs' names and the resources that a release's roles mention. */
function mentionsIn(objects: readonly Manifest[], key: 'resources' | 'resourceNames'): string[] {
  return objects.flatMap((each) => mapsAt(each, 'rules')).flatMap((rule) => (rule[key] ?? []) as string[]);
}

/** A development commit may deploy only some of them, so each child is recognized by itself. */
function controlPlaneOf(operator: Manifest, objects: readonly Manifest[]): UpstreamRelease['controlPlane'] {
  const hasCrd = objects.some((each) => isCrd(each) && each.metadata.name === `${CONTROL_PLANES}.kuadrant.io`);
  if (!hasCrd && !mentionsIn(objects, 'resources').includes(CONTROL_PLANES)) return undefined;
  const written = mentionsIn(objects, 'resourceNames');
  const children = CHILDREN.filter(
    (child) =>
      variableOf(operator, child.imageVariable) !== undefined ||
      written.some((name) => startsWithAny(name, child.crds)) ||
      (DEPENDENCIES.includes(child) && !deploymentOf(child, objects)),
  );
  return { children, deploysPortal: written.includes(PORTAL.crd) };
}

/** For a build that carries no number: the first release that has what it has. */
function lineByContent(objects: readonly Manifest[], hasControlPlane: boolean): string {
  if (hasControlPlane) return '1.6';
  const resources = mentionsIn(objects, 'resources');
  return resources.includes('apikeyrequests') ? '1.5' : resources.includes('apiproducts') ? '1.4' : '1.3';
}

function versionOf(
  operator: Manifest,
  csv: Manifest | undefined,
  chartVersion: string | undefined,
  line: string,
): [string, Note?] {
  const { image } = managerOf(operator);
  const stated = [tagOfImage(image), dig(csv, 'spec', 'version'), chartVersion];
  const number = stated.map((each) => SEMVER.exec(String(each))?.[1]).find(Boolean);
  const remedy = 'Nothing to do. The number orders CRD upgrades, and is the version of generated charts.';
  if (!number)
    return [`${line}.0-dev`, { message: `states no version, and by its content is taken for ${line}.0-dev`, remedy }];
  if (!/\brhcl\b/.test(`${String(image)} ${csv?.metadata.name}`)) return [number];
  // Connectivity Link's patch numbers do not correspond to Kuadrant's.
  const version = `${number.replace(/^(\d+)\.(\d+).*/, (_, major, minor) => `${major}.${Number(minor) + 1}`)}.0-rhcl.${number}`;
  return [
    version,
    {
      message: `is Connectivity Link ${number}, whose minor number is one below Kuadrant's, and is taken for ${version}`,
      remedy,
    },
  ];
}

export function readRelease(options: ReleaseOptions, vendorDir?: string): UpstreamRelease {
  const { objects: given, chartVersion } = objectsNamedBy(options, vendorDir);
  const plain = given.filter((each) => !isCsv(each));
  const bundles = given.filter(isCsv).map((csv) => ({ csv, objects: objectsOfCsv(csv, plain) }));
  const all = [...plain, ...bundles.flatMap(({ objects }) => objects)];
  const operator = deploymentOf(KUADRANT, all);
  if (!operator) {
    throw releaseError(
      `holds no Deployment ${KUADRANT.deployment}, so it is no release of Kuadrant`,
      "Name upstream's chart kuadrant-operator, all that it renders to, or the folder of its OLM bundle.",
    );
  }

  const { namespace } = operator.metadata;
  const controlPlane = controlPlaneOf(operator, all);
  const children = controlPlane?.children ?? [];
  const csv = bundles.find(({ objects }) => objects.includes(operator))?.csv;
  const [version, guess] = versionOf(operator, csv, chartVersion, lineByContent(all, controlPlane !== undefined));
  const notes = guess ? [guess] : [];

  const deployed = all.filter(
    (each) =>
      children.some((child) => owns(child, each)) ||
      (controlPlane?.deploysPortal && isCrd(each) && each.metadata.name.endsWith('.devportal.kuadrant.io')),
  );
  if (deployed.length > 0) {
    const message = `holds objects that its operator applies itself, which are left out: ${deployed.map(displayName).join(', ')}`;
    notes.push({ message, remedy: 'Remove them from the files.' });
  }
  const isOwnNamespace = ({ kind, metadata }: Manifest): boolean => kind === 'Namespace' && metadata.name === namespace;
  if (all.some(isOwnNamespace)) {
    const message = `holds the Namespace ${namespace}, which is left out, since the stack makes its own`;
    notes.push({
      message,
      remedy: 'Remove it from the files. To label the namespace, include your own, with createNamespace: false.',
    });
  }

  let rest = all.filter((each) => !deployed.includes(each) && !isOwnNamespace(each));
  const take = (program: Program, deployment: Manifest, isOwn: (manifest: Manifest) => boolean) => {
    const own = rest.filter((each) => each !== deployment && isOwn(each));
    rest = rest.filter((each) => each !== deployment && !own.includes(each));
    return { program, deployment, crds: own.filter(isCrd), objects: own.filter((each) => !isCrd(each)) };
  };
  const dependencies = DEPENDENCIES.filter((each) => !children.includes(each)).flatMap((program) => {
    const deployment = deploymentOf(program, rest);
    if (deployment) return take(program, deployment, (each) => owns(program, each));
    const stray = rest.find((each) => owns(program, each));
    if (!stray) return [];
    throw releaseError(
      `holds ${displayName(stray)}, but no Deployment ${program.deployment}`,
      `Add the rest of ${program.name}, or remove all of it from the files.`,
    );
  });
  const operators = [take(KUADRANT, operator, () => true), ...dependencies];
  return { version, namespace, operators, controlPlane, notes };
}
