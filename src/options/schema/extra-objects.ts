import { list, object, string } from '../../apis/schema';
import { annotations, labels } from './names';

const OPEN = { 'x-kubernetes-preserve-unknown-fields': true };
const text = (description: string) => string(description, { minLength: 1 });

const metadata = object(
  'Its metadata.',
  {
    name: text('Its name.'),
    namespace: string('Its namespace.', { minLength: 1, 'x-default': "the stack's" }),
    labels: labels('Its labels.'),
    annotations: annotations('Its annotations.'),
  },
  { ...OPEN, title: 'ExtraObjectMetadata', required: ['name'] },
);

export const extraObjectsSchema = list(
  'Whole manifests of your own. They are data: a chart expands no template in them.',
  object(
    'A manifest.',
    { apiVersion: text('Its API version.'), kind: text('Its kind.'), metadata },
    { ...OPEN, title: 'ExtraObject', required: ['apiVersion', 'kind', 'metadata'] },
  ),
);
