import type { ImageTags } from '../../core/releases';

export const TAGS = {
  kuadrantOperator: { '1.5.0': 'v1.5.0', '1.5.1': 'v1.5.1', '1.5.2': 'v1.5.2' },
  wasmShim: { '1.5.0': 'v0.14.1', '1.5.1': 'v0.14.1', '1.5.2': 'v0.14.1' },
  developerPortal: { '1.5.0': 'v0.2.0', '1.5.1': 'v0.2.1', '1.5.2': 'v0.2.1' },
  consolePlugin: { '1.5.0': 'v0.4.0', '1.5.1': 'v0.4.1', '1.5.2': 'v0.4.1' },
  consolePluginPf5: { '1.5.0': 'v0.1.5-2', '1.5.1': 'v0.1.5-2', '1.5.2': 'v0.1.5-2' },
} satisfies ImageTags;
