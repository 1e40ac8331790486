import type { StackOptions } from '../../../imports/options';
import { KEEP_ANNOTATIONS } from '../../core/keep';
import type { Manifest, StringMap } from '../../core/manifest';
import { standardLabels } from '../../values/labels';

/**
 * A Namespace that the stack creates, or none for one that every cluster has and that is not ours to label. It has no
 * Pod Security label: the pods that Authorino's and Limitador's operators make would fail `restricted`.
 */
export function namespaceManifest(name: string, options: StackOptions): Manifest | undefined {
  if (name === 'default' || name.startsWith('kube-')) return undefined;
  const identity = { name: 'kuadrant', instance: 'kuadrant', component: 'namespace', partOf: 'kuadrant' };
  const labels = { ...options.commonLabels, ...standardLabels(identity) } as StringMap;
  const annotations = { ...options.commonAnnotations, ...KEEP_ANNOTATIONS };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels, annotations } };
}
