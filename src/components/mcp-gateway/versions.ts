import type { ImageTags } from '../../core/releases';

export const TAGS = {
  mcpGateway: 'v0.9.0',
} satisfies ImageTags;
