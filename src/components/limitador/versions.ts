import type { ImageTags } from '../../core/releases';

export const TAGS = {
  limitadorOperator: { '1.5.0': 'v0.18.2', '1.5.1': 'v0.18.3', '1.5.2': 'v0.18.3' },
  limitador: { '1.5.0': 'v2.4.1', '1.5.1': 'v2.4.2', '1.5.2': 'v2.4.2' },
} satisfies ImageTags;
