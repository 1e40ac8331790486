import { STACK_RESOURCE } from '../../apis/stack-resource';
import { OptionsError } from '../../core/finding';
import type { BuiltInCheck } from '../built-in-check';

export const invalidStack: BuiltInCheck = {
  id: 'invalid-stack',
  severity: 'error',
  summary: 'The `spec` of a KuadrantStack resource has options that the controller refuses.',
  reason:
    'The API server stores a misspelt option as it is written, and the controller then leaves the stack as it was.',
  remedy: 'Correct the option. The spec takes what a stack file does, except for the names of files and charts.',
  run(input, report) {
    for (const subject of input.ofKind(STACK_RESOURCE)) {
      const { stackOfSpec } = require('../../stack-file/spec') as typeof import('../../stack-file/spec');
      try {
        stackOfSpec(subject.manifest.spec, 'stack');
      } catch (error) {
        if (!(error instanceof OptionsError)) throw error;
        for (const { field = '', message, remedy } of error.findings) {
          const keys = field.match(/[^.[\]]+/g) ?? [];
          const path = ['spec', ...keys.map((key) => (/^\d+$/.test(key) ? Number(key) : key))];
          report(subject, { field: path, message, ...(remedy && { remedy }) });
        }
      }
    }
  },
};
