#!/usr/bin/env node
import { run } from './run';

// A reader that stops early, as `head` does, is no failure, and must not cut a rollout short.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    if (stream === process.stdout) process.stderr.write(`error: cannot write to standard output: ${error.message}\n`);
    process.exit(2);
  });
}

void run(process.argv.slice(2), {
  // Touching process.stdin opens it, which only some commands need.
  get stdin() {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  cwd: process.cwd(),
  env: process.env,
}).then((status) => {
  process.exitCode = status;
});
