import { describeMatch, matchesOf } from '../effective/matches';
import { byRoute, effectiveModel, gatewayNameOf, type RoutePath } from '../effective/model';
import { doubtfulGatewayOf } from '../effective/in-force';
import { isOpen, isOpenByPolicy, spillingPrefix } from '../effective/open-routes';
import { opennessOn } from '../effective/bypasses';
import { annotationsOf } from '../lib/fields';
import { namesIn, remedyForSkipped, SKIPPED_GATEWAY } from '../lib/gateway-controllers';
import type { BuiltInCheck } from '../built-in-check';

/** On a Gateway, it lists the only URL paths that may be open, with commas. */
const ANNOTATION = 'cdk8s-umbrella/open-paths';

function allowedByGateway({ gateway }: RoutePath): string[] | undefined {
  const listed = gateway && annotationsOf(gateway)[ANNOTATION];
  return listed === undefined ? undefined : namesIn(String(listed));
}

export const openRoute: BuiltInCheck = {
  id: 'open-route',
  severity: 'error',
  severityNote: `It runs only in a stack that sets \`checks.requireAuthentication\`, and on a Gateway with the annotation \`${ANNOTATION}\`.`,
  summary: 'A route rule may let in requests with no credentials, and its stack or its Gateway demands that none does.',
  reason: 'Anyone can call it.',
  remedy:
    'Give the route or its Gateway an AuthPolicy, or add the path to those that may be open. ' +
    '`umbrella explain` shows why it is open.',
  run(input, report) {
    const demand = input.plan?.options.checks?.requireAuthentication;
    const unmet = (path: RoutePath) =>
      [demand && (demand.except ?? []), allowedByGateway(path)].find((except) => except && isOpen(input, path, except));
    const open = effectiveModel(input).paths.filter(unmet);
    for (const [route, paths] of byRoute(open)) {
      for (const path of new Map(paths.map((each) => [each.rule, each])).values()) {
        const field = ['spec', 'rules', path.rule];
        const prefix = spillingPrefix(input, path, unmet(path) || []);
        if (prefix) {
          report(route, {
            field,
            message: `Kuadrant takes the prefix ${prefix} to the letter, so a request for ${prefix}x gets into another rule with no credentials`,
            remedy: `Match ${prefix} with type: Exact, and what is below it with the prefix ${prefix}/.`,
          });
          continue;
        }
        const matches = matchesOf(path).map(describeMatch).join(' or ');
        const doubtful = doubtfulGatewayOf(input, path);
        if (doubtful && !isOpenByPolicy(input, path, unmet(path) || [])) {
          report(route, {
            field,
            message: `requests for ${matches} get in with no credentials, unless kuadrant-operator is told of ${doubtful.controller}`,
            remedy: `${remedyForSkipped(doubtful.controller, doubtful.component)} If the operator knows it already, exempt the Gateway from ${SKIPPED_GATEWAY}.`,
          });
          continue;
        }
        const amount = opennessOn(input, path).access === 'open' ? 'requests' : 'some requests';
        const unseen = path.gateway ? '' : `, unless the Gateway ${gatewayNameOf(path)} has a policy outside the stack`;
        report(route, {
          field,
          message: `${amount} for ${matches} get in with no credentials${unseen}`,
        });
      }
    }
  },
};
