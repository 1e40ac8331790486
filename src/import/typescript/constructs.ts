/** Which construct an object can be written with, and which of its references can be written as objects. */
import { App, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { CRDS, loadCrd } from '../../../imports/crds';
import { GATEWAY_SPECS } from '../../apis/gateway-api';
import type { Schema } from '../../apis/schema';
import { listAt } from '../../cluster/objects';
import * as mcpGateway from '../../components/mcp-gateway/resources';
import * as trustee from '../../components/trustee-operator/resources';
import { UmbrellaError } from '../../core/finding';
import { dig, groupOf, isKind, type Manifest } from '../../core/manifest';
import { normalize } from '../../options/normalize';
import * as policies from '../../policies';
import type { Resource } from '../../tree/resource';
import { isEqual } from '../values';

interface TypedClass {
  new (scope: Construct, id: string, props: never): Resource;
  readonly GVK: { readonly apiVersion: string; readonly kind: string };
  readonly fromName?: unknown;
}

/** By the name that the package exports. */
const CLASSES = Object.entries<unknown>({ ...policies, ...mcpGateway, ...trustee }).filter(
  (entry): entry is [string, TypedClass] => typeof entry[1] === 'function' && 'GVK' in entry[1],
);

/** The typed construct of a kind, with its name. */
export function classOf(group: unknown, kind: unknown): [string, TypedClass] | undefined {
  return CLASSES.find(([, { GVK }]) => GVK.kind === kind && groupOf(GVK.apiVersion) === group);
}

/** The schema that the construct's types are generated from. */
function specSchemaOf(manifest: Manifest, { GVK }: TypedClass): Schema | undefined {
  const crd = CRDS.find((entry) => isKind(manifest, entry));
  if (!crd) return GATEWAY_SPECS[manifest.kind];
  const version = listAt(loadCrd(crd.name), 'spec', 'versions').find(({ name }) => GVK.apiVersion.endsWith(`/${name}`));
  return dig(version, 'schema', 'openAPIV3Schema', 'properties', 'spec') as Schema | undefined;
}

/** The props of an object's typed construct. */
export function propsOf({ apiVersion, metadata }: Manifest, type: TypedClass, spec: unknown): object {
  return { ...(apiVersion !== type.GVK.apiVersion && { apiVersion }), metadata, spec };
}

/** Whether a typed construct, given this spec, comes to exactly the object. The construct itself is asked. */
export function givesBack(manifest: Manifest, type: TypedClass, spec: unknown): boolean {
  try {
    const made = new type(new Chart(new App(), 'trial'), 'trial', propsOf(manifest, type, spec) as never);
    return isEqual(made.toJson(), manifest);
  } catch (error) {
    if (error instanceof UmbrellaError) return false;
    throw error;
  }
}

/** An object's typed construct, unless it has none or its spec would not compile. Then it is a plain `Resource`. */
export function typedConstructOf(manifest: Manifest): [string, TypedClass] | undefined {
  const found = classOf(groupOf(manifest.apiVersion), manifest.kind);
  const schema = found && specSchemaOf(manifest, found[1]);
  if (!found || !schema || manifest.spec === undefined) return undefined;
  const { value, findings } = normalize(schema, manifest.spec, { locate: () => ({}) });
  const fits = findings.every(({ severity }) => severity !== 'error') && isEqual(value, manifest.spec);
  return fits && givesBack(manifest, found[1], manifest.spec) ? found : undefined;
}
