import { dig, type Manifest } from '../../core/manifest';
import type { Plan, PlanComponent } from '../../core/plan';
import { sha256 } from '../../core/sha256';
import { prune } from '../../values/operations';
import { type Contents, isCrd } from './contents';
import type { Permissions } from './permissions';
import { bundleName, type OlmSettings, upgradeEdge } from './settings';

/** One served version of a CRD in the bundle. */
export interface OwnedApi {
  readonly name: string;
  readonly group: string;
  readonly kind: string;
  readonly version: string;
  readonly description?: string;
}

interface CrdSpec {
  readonly group: string;
  readonly names: { readonly kind: string };
  readonly versions: readonly { readonly name: string; readonly served: boolean; readonly schema?: unknown }[];
}

interface Container {
  readonly image: string;
  readonly env?: readonly { readonly name: string; readonly value?: string }[];
}

const deploymentsOf = ({ bundled }: Contents): Manifest[] =>
  bundled.map(({ manifest }) => manifest).filter(({ kind }) => kind === 'Deployment');

export function ownedApis({ bundled }: Contents): OwnedApi[] {
  return bundled
    .filter(({ manifest }) => isCrd(manifest))
    .flatMap(({ manifest }) => {
      const { group, names, versions } = manifest.spec as CrdSpec;
      return versions
        .filter(({ served }) => served)
        .map(({ name, schema }) => ({
          name: manifest.metadata.name,
          group,
          kind: names.kind,
          version: name,
          description: dig(schema, 'openAPIV3Schema', 'description') as string | undefined,
        }));
    });
}

/** Every image that the bundle's operators run or start, for mirroring tools. */
export function relatedImages(contents: Contents): { name: string; image: string }[] {
  const containers = deploymentsOf(contents).flatMap((deployment) =>
    ['initContainers', 'containers'].flatMap(
      (key) => (dig(deployment, 'spec', 'template', 'spec', key) ?? []) as Container[],
    ),
  );
  const images = new Set([
    ...containers.flatMap(({ image, env = [] }) => [
      image,
      ...env.flatMap(({ name, value }) => (name.startsWith('RELATED_IMAGE_') && value ? [value] : [])),
    ]),
    ...contents.operators.flatMap((operator) => operator.images ?? []),
  ]);
  const uses = new Map<string, number>();
  return [...images].map((image) => {
    const name = image.slice(image.lastIndexOf('/') + 1).replace(/[:@].*/, '');
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return { name: use === 1 ? name : `${name}-${use}`, image };
  });
}

/**
 * OLM updates a Deployment in place, and a selector is immutable. So one whose selector is not that of upstream's
 * bundle is named after it, and any later change of selector renames it again.
 */
function deploymentName({ metadata: { name }, spec }: Manifest, operators: readonly PlanComponent[]): string {
  if (!operators.some(({ reselected }) => reselected?.includes(name))) return name;
  const selector = JSON.stringify(prune(dig(spec, 'selector')));
  return `${name}-${sha256(selector).slice(0, 6)}`;
}

export function clusterServiceVersion(
  plan: Plan,
  settings: OlmSettings,
  contents: Contents,
  granted: Permissions,
): Manifest {
  const { skipRange, replaces, skips } = upgradeEdge(settings);
  const operators = contents.operators.map(({ name, version }) => `- ${name} ${version}\n`).join('');
  return {
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'ClusterServiceVersion',
    metadata: {
      name: bundleName(settings),
      // OLM copies these to every pod, so there are few.
      annotations: {
        capabilities: 'Basic Install',
        'olm.skipRange': skipRange,
        'operatorframework.io/suggested-namespace': plan.namespace,
      },
    },
    spec: {
      displayName: settings.packageName,
      description: `These operators in one bundle, with no dependencies:\n\n${operators}`,
      provider: { name: 'cdk8s-umbrella' },
      version: settings.version,
      replaces,
      skips,
      minKubeVersion: '1.28.0',
      installModes: ['OwnNamespace', 'SingleNamespace', 'MultiNamespace', 'AllNamespaces'].map((type) => ({
        type,
        supported: type === 'AllNamespaces',
      })),
      customresourcedefinitions: {
        owned: ownedApis(contents).map(({ name, kind, version, description }) => ({
          name,
          kind,
          version,
          displayName: kind,
          description,
        })),
      },
      relatedImages: relatedImages(contents),
      install: {
        strategy: 'deployment',
        spec: {
          clusterPermissions: granted.clusterPermissions,
          permissions: granted.permissions,
          deployments: deploymentsOf(contents).map((deployment) => ({
            name: deploymentName(deployment, contents.operators),
            label: deployment.metadata.labels,
            spec: deployment.spec,
          })),
        },
      },
    },
  };
}
