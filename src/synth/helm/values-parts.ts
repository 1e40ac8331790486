/** What a chart holds that depends only on its values. Charts that take one values file have the same. */
import { fixedFile } from './guards';
import type { Memo } from './memo';
import type { Values } from './model';
import { flatten, isFixed, type Option } from './options';
import { keyOf } from './template/keys';
import { valuesFile, valuesTable } from './values-file';
import { valuesSchema } from './values-schema';

export interface ValuesParts {
  /** The end of the README. */
  readonly readme: string;
  readonly file: string;
  readonly schema: string;
  readonly fixed: string;
  /** The paths of the maps that are sure to exist when a template reads them. */
  readonly sections: readonly string[];
}

const HEADING =
  "These are the stack's options, under the same keys. What is commented out is unset, and takes its default.";

const ids = new WeakMap<Values, number>();
let count = 0;

export function valuesParts(values: Values, escapesText: boolean, memo: Memo): ValuesParts {
  if (!ids.has(values)) ids.set(values, count++);
  return memo.once(`values ${ids.get(values)} ${escapesText}`, () => {
    const { options } = values;
    return {
      readme: readmeOf(values, memo),
      file: valuesFile(values, HEADING, memo),
      schema: memo.once(`schema ${keyOf(options)} ${escapesText}`, () => valuesSchema(options, escapesText)),
      fixed: fixedFile(values),
      sections: flatten(options).flatMap((each) =>
        each.kind === 'section' && !isFixed(each) ? each.path.join('.') : [],
      ),
    };
  });
}

function readmeOf(values: Values, memo: Memo): string {
  const outermost = (option: Option): Option[] => (isFixed(option) ? [option] : option.children.flatMap(outermost));
  const fixed = values.options.children.flatMap(outermost);
  return [
    '## Values',
    "The keys are those of the stack's options. Setting one to null unsets it.",
    valuesTable(values, memo),
    ...(fixed.length > 0
      ? [
          '## Set only at synthesis',
          'The chart refuses any value for these but the one that it was made with.',
          fixed.map(({ path }) => `- \`${path.join('.')}\``).join('\n'),
        ]
      : []),
  ].join('\n\n');
}
