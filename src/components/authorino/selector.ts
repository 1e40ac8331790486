import { and, matches, not, type Opt, type Val } from '../../values';

// Patterns and not a parser, so that a Helm chart can make the same decision. Go's have no lookahead.
const KUADRANT_KEY = String.raw`kuadrant\.io/(managed|auth)`;
const KEY = '[A-Za-z0-9_./-]+';
const SET_WITH_TRUE = String.raw`\(([^()]*,)? *true *(,[^()]*)?\)`;

/** A term that Kuadrant's labels meet, or one that only rules something out. */
const HARMLESS = [
  `${KUADRANT_KEY}( *==? *true| +in *${SET_WITH_TRUE})?`,
  `! *${KEY}`,
  `${KEY} *!= *[A-Za-z0-9_.-]*`,
  String.raw`${KEY} +notin *\([^()]*\)`,
].join('|');
const RULES_OUT_KUADRANT = `! *${KUADRANT_KEY}|${KUADRANT_KEY}( *!= *true| +notin *${SET_WITH_TRUE})`;

/** Whether a label selector matches the AuthConfigs that kuadrant-operator writes. An unset one does. */
export function admitsKuadrant(selector: Opt<string>): Val<boolean> {
  return and(
    matches(selector, `^ *((${HARMLESS}) *(, *(${HARMLESS}) *)*)?$`),
    not(matches(selector, `(^|,) *(${RULES_OUT_KUADRANT}) *(,|$)`)),
  );
}
