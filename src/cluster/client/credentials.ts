/** Turns a kubeconfig's user into what a request presents. */
import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import { fileOrData } from './certificates';
import { runExecPlugin } from './exec-plugin';
import type { Context, UserEntry } from './kubeconfig';
import type { Credentials, SignInOptions } from './sign-in';

/** Tokens and certificates in files are rotated under a running program. */
const REREAD_AFTER = 60_000;

/** As in kubectl, a plugin runs only for a user who has no credentials of another kind. */
export async function credentialsOf({ cluster, user }: Context, options: SignInOptions): Promise<Credentials> {
  const cert = fileOrData(user['client-certificate'], user['client-certificate-data'])?.toString();
  const key = fileOrData(user['client-key'], user['client-key-data'])?.toString();
  if (cert && !key) throw new Error('its user has a client certificate, but no client-key');
  const authorization = await authorizationOf(user);
  if (user.exec && !authorization && !cert) return runExecPlugin(user.exec, cluster, options);
  return { authorization, cert, key, expires: Date.now() + REREAD_AFTER };
}

async function authorizationOf(user: UserEntry): Promise<string | undefined> {
  const token = tokenOf(user);
  if (token) return `Bearer ${token}`;
  if (user.username) return `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`;
  return user['auth-provider'] && fromAuthProvider(user['auth-provider']);
}

/** The file wins, and the token stands in when the file cannot be read. */
function tokenOf({ token, tokenFile }: UserEntry): string | undefined {
  if (!tokenFile) return token;
  try {
    const text = readFileSync(tokenFile, 'utf8').trim();
    if (text) return text;
    throw new Error(`the token file ${tokenFile} is empty`);
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

/** The `oidc`, `gcp` and `azure` providers, which exec plugins have replaced, are left to the official client. */
async function fromAuthProvider(authProvider: NonNullable<UserEntry['auth-provider']>): Promise<string> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: [],
    users: [{ name: 'user', authProvider }],
    contexts: [{ name: 'context', user: 'user' }],
    currentContext: 'context',
  });
  const request: { headers: Record<string, string> } = { headers: {} };
  const remedy = 'Run any kubectl command to renew it, or use an exec plugin.';
  await config.applyToHTTPSOptions(request).catch((error: unknown) => {
    throw new Error(`its auth-provider "${authProvider.name}" failed: ${(error as Error).message}\n  ${remedy}`);
  });
  if (request.headers.Authorization) return request.headers.Authorization;
  throw new Error(`its auth-provider "${authProvider.name}" has no valid token.\n  ${remedy}`);
}

/** The headers by which a request acts as someone else. */
export function impersonationHeaders(user: UserEntry): OutgoingHttpHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  const headers: (readonly [string, readonly (string | undefined)[] | undefined])[] = [
    ['Impersonate-User', [user.as]],
    ['Impersonate-Uid', [user['as-uid']]],
    ['Impersonate-Group', user['as-groups']],
    ...extras.map(([key, values]) => [`Impersonate-Extra-${inHeaderName(key)}`, values] as const),
  ];
  // Node writes each character of a header as one byte, and the API server reads UTF-8.
  const asBytes = (value: string | undefined) =>
    value === undefined ? [] : Buffer.from(String(value)).toString('latin1');
  const encoded = headers.map(([name, values = []]) => [name, values.flatMap(asBytes)] as const);
  return Object.fromEntries(encoded.filter(([, values]) => values.length > 0));
}

function inHeaderName(key: string): string {
  return key.replace(/[^\w!#$&'*+.^`|~-]+/g, (text) => Buffer.from(text).toString('hex').replace(/../g, '%$&'));
}
