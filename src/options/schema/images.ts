import { map, string } from '../../apis/schema';
import { DIGEST } from '../../images/lock';

export const imageLock = string(
  'The lock file that `umbrella images --lock` writes. One that is named here must exist, and stacks can share it.',
  {
    'x-outside-charts': true,
    minLength: 1,
    format: 'output-path',
    'x-default':
      "`NAME.images.lock`, if it exists: beside the stack file `NAME.yaml`, or for an app's stack `NAME` in the working folder",
  },
);

export const imageDigests = map(
  'What a lock file holds, for where there are no files: a digest for each image. An empty map turns the lock off.',
  string(undefined, { pattern: DIGEST.source, 'x-expected': 'sha256: and 64 hex digits' }),
  { 'x-outside-charts': true },
);
