import { join } from 'node:path';
import { transformSync } from '@swc/core';
import * as cdk8s from 'cdk8s';
import * as library from '../../src';
import { identityOf } from '../../src/core/manifest';
import { type Imported, importStack } from '../../src/import';
import { readFiles } from '../../src/import/from-files';
import { asApp } from '../../src/import/typescript';
import { verify } from '../../src/synth/render';
import { toYamlStream } from '../../src/synth/yaml/emit';

export const imported = (objects: readonly object[], release?: string): Imported =>
  importStack(readFiles([{ file: 'input.yaml', text: toYamlStream(objects) }]), release);

export const noteTexts = ({ notes }: Imported): string => notes.map(({ text }) => text).join('\n');

/** The files of an app, by name. */
export async function appOf(stack: Imported): Promise<Record<string, string>> {
  const { source, files } = await asApp(stack, '');
  return Object.fromEntries([['main.ts', source], ...files]);
}

/** Runs an app in this process, and gives its objects once they have passed the checks. */
export function runApp(files: Record<string, string>): any[] {
  const load = (name: string): any => {
    if (name === 'cdk8s') return cdk8s;
    if (name === 'cdk8s-umbrella') return library;
    const options = {
      jsc: { parser: { syntax: 'typescript' }, target: 'es2022' },
      module: { type: 'commonjs' },
    } as const;
    const exports = {};
    new Function('exports', 'require', transformSync(files[join(name).replace(/js$/, 'ts')]!, options).code)(
      exports,
      load,
    );
    return exports;
  };
  const plans = library.buildPlans(load('main.js').app);
  verify(plans, () => undefined);
  return plans[0]!.objects.map(({ manifest }) => manifest);
}

/** By identity, and as the API server would hold them: in a namespace, and with no null. */
export function byIdentity(objects: readonly any[], namespace = 'kuadrant-system'): Record<string, any> {
  const placed = objects.map(({ status: _, ...object }) => ({
    ...object,
    metadata: { namespace, ...object.metadata },
  }));
  const entries = placed.map((object) => [
    identityOf(object),
    JSON.parse(JSON.stringify(object, (_, it) => it ?? undefined)),
  ]);
  return Object.fromEntries(entries);
}

export const object = (apiVersion: string, kind: string, id: string, body: object) => {
  const [namespace, name] = id.split('/');
  return { apiVersion, kind, metadata: { name, namespace }, ...body };
};

const GROUP = 'gateway.networking.k8s.io';
export const gateway = (id: string) =>
  object(`${GROUP}/v1`, 'Gateway', id, {
    spec: { gatewayClassName: 'istio', listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] },
  });
export const route = (id: string, ...parentRefs: object[]) =>
  object(`${GROUP}/v1`, 'HTTPRoute', id, {
    spec: { parentRefs, rules: [{ name: 'all', backendRefs: [{ name: 'api', port: 80 }] }] },
  });
export const authPolicy = (id: string, target: object, value: unknown = 'denied') =>
  object('kuadrant.io/v1', 'AuthPolicy', id, {
    spec: {
      targetRef: { group: GROUP, kind: 'HTTPRoute', ...target },
      rules: { authentication: { all: { anonymous: {} } }, response: { unauthorized: { body: { value } } } },
    },
  });
