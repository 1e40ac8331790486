/** A small add-on with an object in every step, for the tests of each format. */
import { join } from 'node:path';
import { stubCrd } from '../cluster/support/rig';
import { readTree, scratch, umbrella, writeTree } from '../support/cli';
import { GITOPS, workload } from '../support/gitops';

const hook = (name: string, events: string) => ({
  name,
  annotations: { 'helm.sh/hook': events, 'helm.sh/hook-delete-policy': 'hook-succeeded' },
});
const job = (name: string, events: string, image: string) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: hook(name, events),
  spec: { template: { spec: { restartPolicy: 'Never', serviceAccountName: 'hooks', containers: [{ name, image }] } } },
});

/** What a template, a YAML parser or a tool's variables could take for their own. */
export const TEXTS = {
  braces: '{{ .Values.x }} {{{',
  missing: '<no value>',
  variable: '${HOME}',
  end: 'a\n---\nb\n\n',
};

export const widgets = (image = 'registry.example.com/hooks:1'): object[] => [
  stubCrd('Widget', 'example.com'),
  { apiVersion: 'v1', kind: 'ServiceAccount', metadata: hook('hooks', 'pre-install,pre-upgrade') },
  job('prepare', 'pre-install, pre-upgrade', image),
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'widgets', annotations: { 'argocd.argoproj.io/sync-wave': '99' } },
    ...workload('widgets'),
  },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'odd' }, data: TEXTS },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'plain' }, data: { a: TEXTS.braces, z: TEXTS.end } },
  {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'widgets' },
  },
  { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'first' } },
  job('verify', 'post-install', image),
];

export const list = (items: readonly object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

export const ADDONS = [
  { name: 'gadgets', manifests: 'gadgets.json' },
  { name: 'widgets', manifests: 'widgets.json', namespace: 'widgets' },
];

/** A user's folder, with the add-ons `gadgets`, which is one CRD, and `widgets`. */
export class Project {
  readonly dir = scratch({ 'gadgets.json': list([stubCrd('Gadget', 'example.org')]), 'widgets.json': list(widgets()) });

  /** Synthesizes into a folder that is named after the format. */
  async synth(format: string, options: object = {}, files: Record<string, string> = {}) {
    const stack = { crds: { enabled: false }, gitops: { ...GITOPS, path: format }, addons: ADDONS, ...options };
    writeTree(this.dir, { 'umbrella.json': JSON.stringify(stack), ...files });
    const outcome = await umbrella(['synth', '--format', format, '--out', format], { cwd: this.dir });
    const out = join(this.dir, format);
    return { ...outcome, out, files: outcome.status === 0 ? readTree(out) : {} };
  }
}
