import type { ImageTags } from '../../core/releases';

export const TAGS = {
  trustee: 'v0.21.0',
} satisfies ImageTags;
