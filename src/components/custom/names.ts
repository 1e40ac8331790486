import { SECTIONS } from '../registry';
import { trusteeTenant } from '../trustee/definition';

/** Whether a built-in component has this name, and so selects pods by it. */
export function isBuiltInName(name: string): boolean {
  return [...SECTIONS.map(({ definition }) => definition), trusteeTenant].some((each) => each.name === name);
}
