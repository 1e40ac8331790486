import type { BuiltInCheck } from '../built-in-check';

export const unreadableInput: BuiltInCheck = {
  id: 'unreadable-input',
  severity: 'error',
  summary: 'A file is not YAML or JSON, or a document in it lacks `apiVersion`, `kind` or `metadata.name`.',
  reason: 'kubectl would refuse it, and what it holds could not be checked.',
  remedy: 'Correct the document. Render a Helm chart or a Kustomize tree first, and pass the result.',
  // It has no object to look at: reading the files reports it.
  run: () => undefined,
};
