#!/usr/bin/env node
import { run } from './run';

// An app that runs as SOURCE gets another process.stdout.
const { stdout, stderr } = process;

// A reader that stops early, as `head` does, is no failure, and must not cut a rollout short.
for (const stream of [stdout, stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    if (stream === stdout) stderr.write(`error: cannot write to standard output: ${error.message}\n`);
    process.exit(2);
  });
}

void run(process.argv.slice(2), {
  // Touching process.stdin opens it, which only some commands need.
  get stdin() {
    return process.stdin;
  },
  stdout,
  stderr,
  cwd: process.cwd(),
  env: process.env,
}).then(async (status) => {
  await Promise.all([stdout, stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))));
  // An app may have left a timer or a connection open.
  process.exit(status);
});
