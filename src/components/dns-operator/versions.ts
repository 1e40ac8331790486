import type { ImageTags } from '../../core/releases';

export const TAGS = {
  dnsOperator: {
    '1.4.2': 'v0.16.0',
    '1.4.3': 'v0.16.0',
    '1.4.4': 'v0.16.2',
    '1.4.5': 'v0.16.2',
    '1.4.6': 'v0.16.3',
    '1.5.0': 'v0.17.0',
    '1.5.1': 'v0.17.1',
    '1.5.2': 'v0.17.1',
  },
} satisfies ImageTags;
