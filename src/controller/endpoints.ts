import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { UmbrellaError } from '../core/finding';
import { messageOf } from './worker';

export interface Address {
  /** @default every address of the machine */
  readonly host?: string;
  readonly port: number;
}

/** Gives the text of a page, or undefined for a 503. */
type Page = () => Promise<string> | string | undefined;

/** Serves plain text until the signal aborts. With no address it does nothing. */
export async function serve(
  address: Address | undefined,
  pages: Readonly<Record<string, Page>>,
  signal: AbortSignal,
  log: (line: string) => void,
): Promise<void> {
  if (!address) return;
  const server = createServer(async ({ url = '' }, response) => {
    const path = url.split('?')[0] ?? '';
    const page = Object.hasOwn(pages, path) ? pages[path] : undefined;
    try {
      const text = await page?.();
      const status = page ? (text === undefined ? 503 : 200) : 404;
      response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4' }).end(text);
    } catch (error) {
      log(`error: Cannot serve ${path}: ${messageOf(error)}`);
      response.writeHead(500).end();
    }
  });
  const paths = Object.keys(pages).join(' and ');
  try {
    await once(server.listen({ ...address, signal }), 'listening', { signal });
  } catch (error) {
    if (signal.aborted) return;
    throw new UmbrellaError(`Cannot serve ${paths}: ${messageOf(error)}\n  Give another address.`);
  }
  signal.addEventListener('abort', () => server.closeAllConnections());
  log(`Serving ${paths} on port ${(server.address() as AddressInfo).port}.`);
}
