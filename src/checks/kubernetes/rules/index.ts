import { CONFIGURATION_RULES } from './configuration';
import type { Validator } from './judge';
import { NETWORK_RULES } from './network';
import { POD_RULES } from './pods';
import { WORKLOAD_RULES } from './workloads';

/**
 * The commonest of the rules that the API server has in code, by the name of the struct. A rule belongs here only if
 * every version from 1.28 on has it, whatever its feature gates.
 */
export const RULES: ReadonlyMap<string, Validator> = new Map(
  Object.entries({ ...POD_RULES, ...WORKLOAD_RULES, ...NETWORK_RULES, ...CONFIGURATION_RULES }),
);
