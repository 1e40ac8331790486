import type { Manifest } from '../core/manifest';

/** An object that was read, with all that the API server wrote on it. */
export interface Found {
  readonly manifest: Manifest;
  /** Its file and line. Absent for an object of a cluster. */
  readonly place?: string;
  /** Set when it was read only to learn about the install, and is never copied. */
  readonly background?: boolean;
}

/** What the user has to know, under a heading that all notes of its sort share. */
export interface Note {
  readonly heading: string;
  readonly text: string;
}

/** What there is to import. */
export interface Input {
  readonly objects: readonly Found[];
  readonly notes: readonly Note[];
}

/** Whether an API server has stored the object, as opposed to a person having written it. */
export const isStored = ({ metadata }: Manifest): boolean => 'uid' in metadata || 'resourceVersion' in metadata;

export const HEADINGS = {
  review: 'Check these before you apply the stack',
  errors: 'These errors were in the input. Each has an exemption, so that the stack synthesizes. Mend them',
  lost: 'These settings are not in the stack',
  secrets: 'These were left out, since they hold the values of Secrets. Keep making them as you do today',
  external: 'These are referred to but are not in the input, so they are declared to be made elsewhere',
  patched: 'No option expresses these settings, so they are under `patches`',
  generated: 'These were left out, since a controller makes them',
  skipped: 'These files hold something other than Kubernetes objects, which was passed over',
} as const;
