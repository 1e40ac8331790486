import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { toYaml } from '../../synth/yaml/emit';
import { STACK_FILES } from '../command';
import { API_FILE, apiManifests } from './api-manifests';
import { addonsSetting, type GatewayName } from './gateway';
import { type Project, startingSettings } from './settings';

const SCHEMA = 'node_modules/cdk8s-umbrella/stack.schema.json';

export function stackFileProject(root: string, gateway?: GatewayName): Project {
  const schema = installedSchema(root);
  const head = [
    ...(schema ? [`# yaml-language-server: $schema=${schema}`] : []),
    '# A Kuadrant stack. Every key is optional. Components have options of their own: see docs/reference/options.md.',
    'formatVersion: 1\n',
  ];
  const include = { key: 'include', description: 'Your own objects.', value: [API_FILE], active: true };
  const settings = [...startingSettings(), ...(gateway ? [addonsSetting(gateway), include] : [])].map(
    ({ key, description, value, active }) => {
      const text = toYaml({ [key]: value });
      return `# ${description}\n${active ? text : text.replace(/^(?=.)/gm, '# ')}`;
    },
  );
  const stackFile = [STACK_FILES[0], [...head, ...settings].join('\n')] as const;
  if (!gateway) return { files: [stackFile], next: ['umbrella synth'] };
  return { files: [stackFile, [API_FILE, apiManifests(gateway)]], next: ['umbrella vendor', 'umbrella apply'] };
}

/** The schema for editors, by a path that holds on every checkout. A global install has none. */
function installedSchema(folder: string, prefix = './'): string | undefined {
  if (existsSync(join(folder, SCHEMA))) return prefix + SCHEMA;
  if (dirname(folder) === folder) return undefined;
  return installedSchema(dirname(folder), prefix === './' ? '../' : `${prefix}../`);
}
