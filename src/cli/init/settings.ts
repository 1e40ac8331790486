import { DEFAULT_VERSION } from '../../core/releases';
import { stackSchema } from '../../components/stack/schema';

/** The files of a new project, and the commands to run next. */
export interface Project {
  readonly files: readonly (readonly [name: string, content: string | Buffer])[];
  readonly next: readonly string[];
}

/** A setting of a new project. One that is not `active` is written as a comment, with an example value. */
export interface Setting {
  readonly key: string;
  readonly description: string;
  readonly value: unknown;
  readonly active: boolean;
}

/** The release is pinned, so that upgrading this package does not upgrade the cluster. */
const ACTIVE = { version: DEFAULT_VERSION, namespace: stackSchema.properties?.namespace?.default };
const EXAMPLES = {
  createNamespace: false,
  containerRegistry: 'registry.example.com/team',
  imagePullPolicy: 'IfNotPresent',
  imagePullSecrets: ['pull-secret'],
  crds: { enabled: true, keep: true },
};

/** Only settings that all components share, and only while they are stable. */
export function startingSettings(): Setting[] {
  return Object.entries({ ...ACTIVE, ...EXAMPLES }).flatMap(([key, value]) => {
    const schema = stackSchema.properties?.[key];
    if (!schema || schema['x-lifecycle']) return [];
    return [{ key, description: schema.description ?? '', value, active: key in ACTIVE }];
  });
}
