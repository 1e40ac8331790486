import type { ImageTags } from '../../core/releases';

export const TAGS = {
  authorinoOperator: { '1.5.0': 'v0.25.1', '1.5.1': 'v0.25.2', '1.5.2': 'v0.25.2' },
  authorino: { '1.5.0': 'v0.26.1', '1.5.1': 'v0.26.2', '1.5.2': 'v0.26.2' },
} satisfies ImageTags;
