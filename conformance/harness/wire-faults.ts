import type { Fault, FaultProxy, Trigger } from '../faults/fault-proxy';
import type { ArmedFault, FaultOptions } from './fault-ledger';
import type { Scope } from './scope';

const METHODS = {
  cut: 'cut',
  'hold-replies': 'holdReplies',
  'drop-replies': 'dropReplies',
  'black-hole': 'blackHole',
} as const;

export type WireFault = ArmedFault & { readonly effect: Readonly<Fault> };

/** Puts a fault on a proxy, and in the ledger. It has struck once it has caught a byte or a connection. */
export function impose(
  scope: Scope,
  proxy: FaultProxy,
  kind: Fault['kind'],
  text: string,
  { trigger, ...options }: FaultOptions & { trigger?: Trigger } = {},
): WireFault {
  const effect = proxy[METHODS[kind]](trigger);
  const evidence = (): number => effect.bytes + effect.connections;
  return Object.assign(scope.faults.arm(kind, text, { evidence, ...options }), { effect });
}
