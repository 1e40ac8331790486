import type { BuiltInCheck } from '../built-in-check';

export const unreadableInput: BuiltInCheck = {
  id: 'unreadable-input',
  severity: 'error',
  severityNote:
    'A warning for a file in a folder that is plainly no manifest, and for a Kustomize folder that was not built because it needs a program, a flag or the network.',
  summary:
    'A file is not YAML or JSON, a document in it repeats a key or lacks `apiVersion`, `kind` or `metadata.name`, or Kustomize cannot build a folder.',
  reason: 'kubectl or Kustomize would refuse it, and what it holds could not be checked.',
  remedy: 'Correct the document. If it is a template, render it first and pass the result.',
  // It has no object to look at: reading the files reports it.
  run: () => undefined,
};
