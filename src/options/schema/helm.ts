import { choice, object, string } from '../../apis/schema';

export const helmSchema = object(
  'How `--format helm` writes its charts.',
  {
    layout: choice(
      'Two charts, for the operators and for their resources, or one for each phase, which upgrade in strict order.',
      ['split', 'phases'],
      { default: 'split' },
    ),
    chartVersion: string("The charts' own version.", {
      pattern: '^(0|[1-9][0-9]*)(\\.(0|[1-9][0-9]*)){2}(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$',
      'x-expected': 'a semantic version, such as 1.0.0',
      'x-default': '`version`',
    }),
  },
  { title: 'HelmOptions' },
);
