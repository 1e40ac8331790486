import type { ImageTags } from '../../core/releases';

export const TAGS = {
  dnsOperator: { '1.5.0': 'v0.17.0', '1.5.1': 'v0.17.1', '1.5.2': 'v0.17.1' },
} satisfies ImageTags;
