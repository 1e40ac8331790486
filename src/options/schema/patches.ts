import { anyJson, choice, list, object, string } from '../../apis/schema';

const operation = object(
  'One operation of a JSON patch.',
  {
    op: choice('What to do.', ['add', 'replace', 'remove', 'test']),
    path: string('A JSON pointer, such as `/spec/template/spec/hostAliases`.', {
      pattern: '^/',
      'x-expected': 'a JSON pointer, which starts with /',
    }),
    value: anyJson('The value, for every operation but `remove`.'),
  },
  { title: 'PatchOperation', required: ['op', 'path'] },
);

export const patchesSchema = list(
  "Changes to the components' objects that no option can express.",
  object(
    'A JSON patch for one object.',
    {
      kind: string("The object's kind.", { minLength: 1 }),
      name: string('Its name.', { minLength: 1 }),
      namespace: string('Its namespace.', { 'x-default': 'any' }),
      patch: list('The operations, in order.', operation),
    },
    { title: 'ObjectPatch', required: ['kind', 'name', 'patch'] },
  ),
);
