/** The Dockerfile of the controller, and the files that it copies. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UmbrellaError } from '../../core/finding';
import { packageInfo } from '../../core/package-info';
import type { OutputFile } from '../writer';
import { GENERATED_HEADER } from '../yaml';

/** Where the build puts the controller as one file with all its dependencies, from the package's `lib`. */
export const PROGRAM = 'image/umbrella.js';

// It installs nothing: this package is in no registry, and the image gets exactly the code that wrote the manifests.
const DOCKERFILE = `ARG NODE_IMAGE=docker.io/library/node:22-slim
FROM \${NODE_IMAGE}
COPY image/ /app/
USER 65532:65532
ENTRYPOINT ["node", "/app/umbrella.js"]
CMD ["controller"]
`;

export function* imageFiles(): Generator<OutputFile> {
  const { root, name, version } = packageInfo();
  const program = join(root, 'lib', PROGRAM);
  if (!existsSync(program)) {
    throw new UmbrellaError(`${root}: is not built, so it has no controller to copy\n  Run \`npm run build\` there.`);
  }
  yield ['Dockerfile', GENERATED_HEADER + DOCKERFILE];
  yield [PROGRAM, readFileSync(program, 'utf8')];
  yield ['image/LICENSES.txt', readFileSync(`${program}.LICENSES.txt`, 'utf8')];
  yield ['image/package.json', `${JSON.stringify({ name, version, private: true, type: 'commonjs' }, null, 2)}\n`];
}
