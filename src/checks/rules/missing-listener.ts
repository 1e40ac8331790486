import { sectionsOfRoute } from '../effective/model';
import { type Fields, mention, records, specOf, text } from '../lib/fields';
import { parents, resolve, targets } from '../lib/references';
import type { BuiltInCheck } from '../built-in-check';

export const missingListener: BuiltInCheck = {
  id: 'missing-listener',
  severity: 'error',
  severityNote: 'A warning under `umbrella check`.',
  summary: 'A policy or route names a listener that its Gateway lacks, or a rule that its route lacks.',
  reason:
    'It attaches to nothing. Kuadrant calls a rule with no name `rule-1`, `rule-2` and so on, by its place in the ' +
    'route. Before 1.5 it calls every rule so, whatever its name.',
  remedy: 'Name one that exists, or leave the field out to attach to the whole object.',
  run(input, report) {
    const severity = input.plan ? 'error' : 'warning';
    for (const reference of [...targets(input).values(), ...parents(input)]) {
      const { sectionName, port } = reference.written;
      const target = (sectionName ?? port) && reference.kind !== 'Service' ? resolve(input, reference) : undefined;
      if (!target) continue;
      const noun = reference.kind.endsWith('Route') ? 'rule' : 'listener';
      const sections: readonly Fields[] =
        noun === 'rule' ? sectionsOfRoute(input, target).map((name) => ({ name })) : records(specOf(target).listeners);
      const named = sections.filter(({ name }) => !sectionName || name === sectionName);
      if (sectionName && named.length === 0) {
        const names = sections.flatMap(({ name }) => text(name) ?? []).join(', ');
        const message = `${mention(target)} has no ${noun} named ${String(sectionName)}${names && `, only ${names}`}`;
        report(reference.from, { field: [...reference.field, 'sectionName'], severity, message });
      } else if (port && !named.some((section) => section.port === port)) {
        const message = `${mention(target)} has no such listener on port ${String(port)}`;
        report(reference.from, { field: [...reference.field, 'port'], severity, message });
      }
    }
  },
};
