import { CONTROLLER } from '../../apis/stack-resource';
import { OptionsError } from '../../core/finding';
import { displayName } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { documentsText } from '../gitops/files';
import { optionProblem } from '../gitops/settings';
import { writeOlm } from '../olm';
import type { OutputFile, WriterContext } from '../writer';
import { imageFiles } from './image';
import { controllerObjects } from './objects';
import { bundlePlan } from './olm';
import { stackResource } from './resource';

/** The files of `install/`, in apply order, and the kinds in each. */
const INSTALL = {
  '00-crd.yaml': ['CustomResourceDefinition'],
  '10-permissions.yaml': ['Namespace', 'ServiceAccount', 'ClusterRole', 'ClusterRoleBinding'],
  '20-controller.yaml': ['Deployment', 'PodMonitor'],
  '30-stack.yaml': ['KuadrantStack'],
};

/** Removing the controller deletes its namespace, with all that is in it. */
function refuseSharedNamespace(plan: Plan): void {
  const { namespace } = CONTROLLER;
  const message = `${namespace} is the controller's own namespace, and is deleted with it`;
  const problem = optionProblem(plan, 'controller.stateNamespace', message, 'Use another namespace.');
  if (plan.options.controller?.stateNamespace === namespace) throw new OptionsError([problem]);
  const inside = plan.objects.find(
    ({ manifest: { kind, metadata } }) => (kind === 'Namespace' ? metadata.name : metadata.namespace) === namespace,
  );
  if (!inside) return;
  throw new OptionsError([
    { ...problem, field: undefined, location: inside.location, object: displayName(inside.manifest) },
  ]);
}

/** What installs the controller and gives it this stack, its image, and an OLM bundle of the controller alone. */
export function* writeController(plan: Plan, { warn }: WriterContext): Generator<OutputFile> {
  const image = plan.options.controller?.image;
  if (!image) {
    const remedy = 'Set it to where you will push the image, such as registry.example.com/team/umbrella:1.';
    throw new OptionsError([
      optionProblem(plan, 'controller.image', 'is missing, and --format controller needs it', remedy),
    ]);
  }
  refuseSharedNamespace(plan);
  const resource = stackResource(plan);
  const manifests = [...controllerObjects(plan), resource];
  for (const [file, kinds] of Object.entries(INSTALL)) {
    yield [`install/${file}`, documentsText(manifests.filter(({ kind }) => kinds.includes(kind)))];
  }
  yield* imageFiles();
  // Warnings about OLM are for those who have shown that they use it.
  const context = { warn: plan.options.olm ? warn : () => undefined };
  for (const [path, text] of writeOlm(bundlePlan(plan, manifests, image), context)) yield [`olm/${path}`, text];
}
