/** The controller as a Plan of its own, so that the OLM writer can bundle it. */
import { CONTROLLER } from '../../apis/stack-resource';
import { phaseOfKind } from '../../core/kinds';
import type { Manifest } from '../../core/manifest';
import { packageInfo } from '../../core/package-info';
import { Phase } from '../../core/phase';
import type { Plan } from '../../core/plan';
import { DEFAULT_PACKAGE } from '../olm/settings';

/** @param image the controller's. The bundle's and the catalog's go beside it unless the options say otherwise. */
export function bundlePlan(stack: Plan, manifests: readonly Manifest[], image: string): Plan {
  const { name, namespace } = CONTROLLER;
  const { version } = packageInfo();
  const { olm, imagePullSecrets, containerRegistry } = stack.options;
  // Never the package of `--format olm`: as an upgrade of that, OLM v1 would delete Kuadrant's CRDs.
  const packageName = `${olm?.packageName ?? DEFAULT_PACKAGE}-controller`;
  return {
    name: stack.name,
    namespace,
    version,
    options: {
      olm: { ...olm, packageName },
      imagePullSecrets,
      containerRegistry: image.includes('/') ? image.slice(0, image.lastIndexOf('/')) : containerRegistry,
    },
    objects: manifests.map((manifest) => ({
      manifest,
      phase: manifest.kind === 'Deployment' ? Phase.OPERATORS : phaseOfKind(manifest),
      location: { path: stack.name },
      component: name,
    })),
    components: [{ id: name, name, namespace, version, options: {} }],
    warnings: [],
  };
}
