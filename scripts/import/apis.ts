import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Api } from '../../src/apis/api';
import { SECTIONS } from '../../src/components/registry';

/**
 * Every API whose CRD we ship: the `APIS` of `apis.ts` or `apis/` in the folder of each registered component.
 * They are found by their place and not through the definition, so that no synthesis has to load them.
 */
export const APIS: readonly Api[] = SECTIONS.flatMap(({ definition }) => {
  const module = resolve(__dirname, '../../src/components', definition.name, 'apis');
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return existsSync(module) || existsSync(`${module}.ts`) ? (require(module) as { APIS: readonly Api[] }).APIS : [];
});
