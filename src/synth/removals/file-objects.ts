/** Which of a stack's objects a file of its output holds, in any format: the folder may have had another before. */
import { type StackObject, stackObjectsOf } from '../../checks/removal';
import { OptionsError } from '../../core/finding';
import { isKept, KEEP_ANNOTATIONS } from '../../core/keep';
import { groupOf, type Manifest } from '../../core/manifest';
import type { Plan } from '../../core/plan';
import { VERSIONS } from '../../core/releases';
import { ADDON_LABEL } from '../../core/stages';
import { readManifests } from '../../readers/manifests';
import type { ComponentTemplate } from '../../tree/definition';
import { MANAGED_BY } from '../../values/labels';
import type { Change } from '../output/folder';
import { type ScannedObject, scanObjects } from '../output/scan';

/** An object as a file has it. */
export interface FileObject extends StackObject {
  /** Its whole manifest, as far as that can be read. Most objects never need theirs. */
  readonly read: () => Manifest;
  /** Whether the tools leave it in the cluster when it leaves the output. */
  readonly kept: boolean;
  /** The version of the program that it belongs to, if it is ours. */
  readonly version?: string;
}

/** The stack that the file is now part of. */
export interface Surroundings {
  readonly plan: Plan;
  readonly templates: () => readonly ComponentTemplate[];
}

const TENANT_FILE =
  /(?:^|\/)(?:71-tenant-([^/]+)|tenants\/([^/]+)\/manifests|tenants\/(?:[^/]+\/)?([^/.]+)(?:\.tenant)?)\.yaml$/;
const HELM_CHART = /^[^/]+\/Chart\.yaml$/;
const HELM_TENANT = /^tenants\/[^/]+\.yaml$/;
const HELM_VALUES = /^(?!tenants\/)[^/]+\/values\.yaml$/;
const HELM_TEMPLATE = /^(?!tenants\/)[^/]+\/templates\//;
const HELM_TOP_TEMPLATE = /^[^/]+\/templates\/[^/]+$/;
const HELM_TENANT_EXTRA = /^[^/]+\/templates\/extra\//;
const STACK_RESOURCE_FILE = 'install/30-stack.yaml';
/** What a writer adds for its tool. It comes and goes with the format and the version, and is no part of the stack. */
const DELIVERY_GROUPS = /^(?:operators\.coreos\.com|olm\.operatorframework\.io)$/;

const helm = () => require('../helm/read-back') as typeof import('../helm/read-back');

/** The tenant whose own file this is. @param path below the stack's folder. */
export function tenantOfFile(path: string): string | undefined {
  return path.endsWith('/kustomization.yaml') ? undefined : TENANT_FILE.exec(path)?.slice(1).find(Boolean);
}

/** @param path below the stack's folder. */
export function objectsOfFile(path: string, text: string | undefined, { plan, templates }: Surroundings): FileObject[] {
  if (text === undefined || !path.endsWith('.yaml') || path.startsWith('health/')) return [];
  const tenant = tenantOfFile(path);
  const known = (object: StackObject): FileObject => ({ ...object, kept: false, read: () => object.manifest });
  if (path === STACK_RESOURCE_FILE) {
    return objectsOfResource(text).map((it) => ({ ...known(it), kept: isKept(it.manifest), version: versionOf(it) }));
  }
  if (tenant && HELM_TENANT.test(path)) {
    const manifest = { apiVersion: 'helm.sh/v1', kind: 'Release', metadata: { name: tenant } };
    return [known({ manifest, component: 'tenant', tenant })];
  }
  const isTenantChart = () => templates().some(({ perTenant, name }) => perTenant && path.startsWith(name));
  if (HELM_VALUES.test(path)) return isTenantChart() ? [] : helm().switchedOn(text, plan, templates()).map(known);
  if (HELM_TEMPLATE.test(path)) {
    // The components' templates stand for no object until the values say so.
    const isUsers = HELM_TENANT_EXTRA.test(path) || (HELM_TOP_TEMPLATE.test(path) && !isTenantChart());
    if (!isUsers) return [];
  }
  return scanObjects(HELM_TEMPLATE.test(path) ? helm().withoutActions(text, plan.namespace) : text).flatMap(
    (object) => {
      const label = (key: string) => entryOf(object, `app.kubernetes.io/${key}`);
      const isOurs = label('managed-by') === MANAGED_BY;
      if ((isOurs && label('component') === 'delivery') || DELIVERY_GROUPS.test(groupOf(object.identity.apiVersion))) {
        return [];
      }
      const annotations = Object.fromEntries(
        Object.keys(KEEP_ANNOTATIONS).map((key) => [key, entryOf(object, key) ?? '']),
      );
      const kept = isKept({ ...object.identity, metadata: { name: '', annotations } });
      const addon = entryOf(object, ADDON_LABEL);
      return {
        manifest: object.identity,
        component: addon ?? (isOurs ? label('name') : undefined),
        ofAddon: addon !== undefined,
        version: isOurs ? label('version') : undefined,
        tenant,
        kept,
        read: () => read(object),
      };
    },
  );
}

const versionOf = ({ component, manifest }: StackObject): string | undefined =>
  component && manifest.metadata.labels?.['app.kubernetes.io/version'];

/** What the controller makes of a KuadrantStack resource. */
function objectsOfResource(text: string): StackObject[] {
  const { planOfSpec } = require('../controller/spec') as typeof import('../controller/spec');
  try {
    return readManifests(text, '').flatMap(({ manifest }) =>
      stackObjectsOf(planOfSpec(manifest.spec, manifest.metadata.name)),
    );
  } catch (error) {
    // It was edited by hand into something that the controller refuses too.
    if (error instanceof OptionsError) return [];
    throw error;
  }
}

/** The release of Kuadrant that a chart was made for. A chart of another program has that program's version there. */
export function releaseOfChart({ path, before, after }: Change, plan: Plan): string | undefined {
  if (!HELM_CHART.test(path)) return undefined;
  const [was, is] = [before, after].map((text) => /^appVersion: ["']?([^"'\s]+)/m.exec(text ?? '')?.[1]);
  return is === plan.version || VERSIONS.includes(was ?? '') ? was : undefined;
}

/** The value of a label or an annotation. */
function entryOf({ metadata }: ScannedObject, key: string): string | undefined {
  const start = metadata.indexOf(`\n    ${key}: `);
  return start < 0 ? undefined : /: "?(.*?)"?$/m.exec(metadata.slice(start))?.[1];
}

function read({ identity, document }: ScannedObject): Manifest {
  try {
    const whole = readManifests(`${document}\n`, '')[0]?.manifest;
    return { ...whole, ...identity, metadata: { ...whole?.metadata, ...identity.metadata } };
  } catch (error) {
    // It was edited by hand, or is a template with an exposed value in it.
    if (error instanceof OptionsError) return identity;
    throw error;
  }
}
