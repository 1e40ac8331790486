import { anyJson, boolean, integer, list, map, object, type Schema, string } from '../../apis/schema';
import { addonsSchema } from '../../options/schema/addons';
import { releaseSchema, vendorDir } from '../../options/schema/charts';
import { checksSchema } from '../../options/schema/checks';
import { controllerSchema } from '../../options/schema/controller';
import { extraObjectsSchema } from '../../options/schema/extra-objects';
import { gitopsSchema, olmSchema } from '../../options/schema/gitops';
import { helmSchema } from '../../options/schema/helm';
import { imageDigests, imageLock } from '../../options/schema/images';
import { patchesSchema } from '../../options/schema/patches';
import { shared } from '../../options/schema/shared';
import { trusteeSchema } from '../trustee/options';
import { SECTIONS } from '../registry';

/** The schemas of the registered components whose options are directly below a key, or at the top. */
function sectionsIn(...parent: string[]): Record<string, Schema> {
  const found = SECTIONS.filter(({ path }) => path.slice(0, -1).join() === parent.join());
  return Object.fromEntries(found.map(({ path, definition }) => [path.at(-1), definition.schema]));
}

/** The one schema of construct props, stack files and Helm values. */
export const stackSchema = object(
  'A stack. Everything is optional.',
  {
    formatVersion: integer('The version of this format.', { enum: [1], default: 1 }),
    ...shared,
    createNamespace: boolean('Emit the namespace, marked to be kept. Turn this off for one that exists.', {
      default: true,
    }),
    installCRDs: boolean('Emit the CRDs.', { 'x-lifecycle': { replacedBy: 'crds.enabled' } }),
    include: list(
      'Files, folders or Kustomize folders of your own manifests, to order and check with the rest. The annotation `cdk8s-umbrella/phase` names a phase.',
      string(undefined, { minLength: 1, format: 'path' }),
    ),
    extraObjects: extraObjectsSchema,
    release: releaseSchema,
    addons: addonsSchema,
    vendorDir,
    imageLock,
    imageDigests,
    ...sectionsIn(),
    trustee: trusteeSchema(sectionsIn('trustee')),
    patches: patchesSchema,
    checks: checksSchema,
    custom: map('Settings of your own objects, which an app declares with `exposeValue`.', anyJson()),
    gitops: gitopsSchema,
    helm: helmSchema,
    olm: olmSchema,
    controller: controllerSchema,
  },
  { title: 'StackOptions' },
);
