// The first process of a pod's network namespace, which has nothing but loopback. It starts the containers, and
// carries connections in and out over two Unix sockets. Each connection starts with the port that it is for.
const { spawn } = require('node:child_process');
const { chmodSync, openSync, readFileSync, writeFileSync } = require('node:fs');
const { connect, createServer } = require('node:net');
const { createInterface } = require('node:readline');

// Not 127.0.0.1, so that a port bound only to that address is as unreachable from outside as it is in a real pod.
const POD_IP = '127.0.0.2';

function splice(a, b) {
  a.on('error', () => b.destroy()).pipe(b);
  b.on('error', () => a.destroy()).pipe(a);
}

/** Listens on a local port, and hands each connection to the other side as one for `target`. */
function forward(socket, port, target) {
  const header = Buffer.from(String(target).padStart(5));
  return createServer((client) => {
    const relay = connect(socket);
    relay.write(header);
    splice(client, relay);
  }).listen(port, '127.0.0.1');
}

/** Takes the other side's connections, and makes them to `host`. */
function receive(socket, host) {
  const server = createServer((relay) =>
    relay
      .on('error', () => undefined)
      .once('readable', () => {
        const port = Number(relay.read(5));
        if (port) splice(relay, connect(port, host));
      }),
  );
  return server.listen(socket, () => chmodSync(socket, 0o777));
}

async function main(dir) {
  const { reach, initContainers, containers } = JSON.parse(readFileSync(`${dir}/pod.json`, 'utf8'));
  // The test's end of this pipe closes when it ends, however it ends, and the containers die with us.
  process.stdin.on('close', () => process.exit()).resume();
  receive(`${dir}/in.sock`, POD_IP);
  for (const port of reach) forward(`${dir}/out.sock`, port, port);
  const running = new Map();
  const run = ({ name, args, env }) =>
    new Promise((resolve) => {
      const log = openSync(`${dir}/${name}.log`, 'a');
      running.set(name, spawn(args[0], args.slice(1), { env, stdio: ['ignore', log, log] }));
      running.get(name).on('exit', (code, signal) => {
        writeFileSync(`${dir}/${name}.exits`, `${code ?? signal}\n`, { flag: 'a' });
        resolve(code);
      });
    });
  const keepRunning = async (container) => {
    for (;;) await run(container).then(() => new Promise((resolve) => setTimeout(resolve, 1000)));
  };
  for (const container of initContainers) if ((await run(container)) !== 0) return;
  createInterface({ input: process.stdin }).on('line', (line) => {
    const { kill, exec } = JSON.parse(line);
    if (kill) running.get(kill).kill('SIGKILL');
    else run(exec);
  });
  for (const container of containers) {
    keepRunning(container);
    // The kubelet, too, goes on to the next container only after this hook.
    if (container.postStart) await run(container.postStart);
  }
}

if (require.main === module) main(process.argv[2]);
module.exports = { forward, receive };
