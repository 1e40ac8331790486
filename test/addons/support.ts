/** Small add-ons of our own, shaped like the charts that people install. */
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Plan } from '../../src';
import { displayName } from '../../src/core/manifest';
import { stagesOf } from '../../src/core/stages';
import { scratch } from '../support/cli';

export const ALONE = { kuadrantOperator: { enabled: false } };

export const stream = (objects: readonly object[]): string => objects.map((each) => stringify(each)).join('---\n');

/** An entry of `addons` whose manifests are these. */
export function addon(name: string, objects: readonly object[], more: object = {}) {
  return { name, manifests: join(scratch({ 'all.yaml': stream(objects) }), 'all.yaml'), ...more };
}

export function object(apiVersion: string, kind: string, name: string, body: any = {}): any {
  return { apiVersion, kind, ...body, metadata: { name, ...body.metadata } };
}

export const core = (kind: string, name: string, body: object = {}) => object('v1', kind, name, body);

function pod(name: string, { image = `example.com/tools/${name}:1.0`, container = {}, ...spec }: any) {
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  return {
    metadata: { labels: { app: name } },
    spec: { containers: [{ name: 'main', image, securityContext, ...container }], ...spec },
  };
}

/** @param spec of its pod, with `image` and `container` for its one container. */
export const deployment = (name: string, spec: object = {}) =>
  object('apps/v1', 'Deployment', name, {
    spec: { selector: { matchLabels: { app: name } }, template: pod(name, spec) },
  });

/** A Job that deletes itself as soon as it has ended. */
export const job = (name: string, spec: object = {}) =>
  object('batch/v1', 'Job', name, {
    spec: { backoffLimit: 0, ttlSecondsAfterFinished: 0, template: pod(name, { restartPolicy: 'Never', ...spec }) },
  });

export function annotated(manifest: any, annotations: object) {
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}

export const hook = (manifest: object, events: string, weight?: number) =>
  annotated(manifest, { 'helm.sh/hook': events, ...(weight !== undefined && { 'helm.sh/hook-weight': `${weight}` }) });

export function crd(kind: string, group: string, scope = 'Namespaced') {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = {
    type: 'object',
    properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
  };
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }];
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.${group}`, {
    spec: { group, scope, names: { kind, plural }, versions },
  });
}

/** It guards every kind of a group. Its Service is never made, so no API server dials anything for it. */
export const webhook = (name: string, group: string) =>
  object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', name, {
    metadata: { annotations: { 'cdk8s-umbrella/external': 'Service/default/absent' } },
    webhooks: [
      {
        name: `check.${group}`,
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: { caBundle: '', service: { name: 'absent', namespace: 'default' } },
        rules: [{ apiGroups: [group], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'], resources: ['*'] }],
      },
    ],
  });

/** The add-ons' objects by step, such as `{ 'a 50-main': ['Deployment ns/a'] }`, in apply order. */
export function stepsOf({ objects }: Plan): [string, string[]][] {
  return stagesOf(objects).flatMap(({ addon, objects }) =>
    addon ? [[`${addon.name} ${addon.step}`, objects.map(({ manifest }) => displayName(manifest))]] : [],
  );
}
