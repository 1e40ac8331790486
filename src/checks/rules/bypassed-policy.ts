import { bypassesOf, HOSTNAME_REMEDY } from '../effective/bypasses';
import { byRoute, effectiveModel } from '../effective/model';
import type { BuiltInCheck } from '../built-in-check';

export const bypassedPolicy: BuiltInCheck = {
  id: 'bypassed-policy',
  severity: 'warning',
  summary: "The gateway sends requests to a route rule, and Kuadrant does not apply that rule's policies to them.",
  reason:
    'Kuadrant matches each request again, by rules that differ from those of Gateway API. Where the two disagree, a ' +
    "request gets another rule's policies or none, while its own policies report that they are enforced.",
  remedy: 'Change the route as the finding says. `umbrella explain --request` shows what one request gets.',
  run(input, report) {
    const model = effectiveModel(input);
    if (model.targets.size === 0) return;
    for (const [route, paths] of byRoute(model.paths)) {
      const reported = new Set<string>();
      for (const path of paths) {
        const found = [...bypassesOf(input, path)];
        if (path.ignored) {
          const remedy = path.configuredHostnames.length === 0 ? HOSTNAME_REMEDY : 'Serve it with an HTTPRoute.';
          found.push({ remedy, reason: `${path.ignored.reason}, so the route is served without those policies` });
        }
        for (const { reason, remedy } of found.filter((each) => !reported.has(each.reason))) {
          reported.add(reason);
          report(route, { field: ['spec', 'rules', path.rule], message: reason, remedy });
        }
      }
    }
  },
};
