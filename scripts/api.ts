// Writes API Extractor's report of each entry point of the package to api/. With --check it writes nothing, and exits 1
// when a report is stale.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const ROOT = resolve(__dirname, '..');
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as {
  name: string;
  exports: Record<string, { types?: string }>;
};

/** @param folder holds the declarations, laid out as in the package. */
function reportOf(folder: string, types: string): string {
  const entry = join(folder, types);
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(ROOT, 'package.json'),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: entry,
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { target: 'es2023', module: 'preserve', strict: true, skipLibCheck: true, types: [] },
          files: [entry],
        },
      },
      // A type that is not exported is still part of the signatures that use it.
      apiReport: {
        enabled: true,
        reportFileName: 'report',
        reportFolder: folder,
        reportTempFolder: join(folder, 'temp'),
        includeForgottenExports: true,
      },
      messages: { compilerMessageReporting: { default: { logLevel: ExtractorLogLevel.Error } } },
    },
  });
  const { succeeded } = Extractor.invoke(config, {
    localBuild: true,
    messageCallback: (message) => void (message.handled = message.logLevel !== ExtractorLogLevel.Error),
  });
  if (!succeeded) throw new Error(`API Extractor could not read ${types}.`);
  return readFileSync(join(folder, 'report.api.md'), 'utf8');
}

// Inside the project, where the declarations find its packages.
const folder = mkdtempSync(join(ROOT, '.api-'));
try {
  const flags = ['--noCheck', '--emitDeclarationOnly', '--outDir', join(folder, 'lib')];
  execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '-p', ROOT, ...flags], { stdio: 'inherit' });
  for (const [subpath, { types }] of Object.entries(manifest.exports)) {
    if (!types) continue;
    const name = `api/${posix.basename(posix.join(manifest.name, subpath))}.api.md`;
    const [path, text] = [join(ROOT, name), reportOf(folder, types)];
    if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
    if (check) {
      console.error(
        `${name} is stale: the public API has changed.\nRun \`npm run generate\`, check that the change breaks no user, and commit the result.`,
      );
      process.exitCode = 1;
    } else {
      mkdirSync(join(ROOT, 'api'), { recursive: true });
      writeFileSync(path, text);
      console.error(`Wrote ${name}.`);
    }
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
