import type { Capability } from '../../../driver/relay-protocol';
import { notRunWhen, type Need } from '../../../harness/needs';
import type { DriverHello } from './wire';

export const lists = (hello: DriverHello, capability: Capability): boolean =>
  hello.capabilities?.includes(capability) ?? false;

/** Any one of them is enough. */
export const anyCapability = (...options: [Capability, ...Capability[]]): Need<DriverHello> =>
  notRunWhen(
    (hello) =>
      !options.some((each) => lists(hello, each)) &&
      `The driver does not list the capability "${options[0]}" in hello.`,
  );

export const capabilities = (...all: Capability[]): Need<DriverHello>[] =>
  all.map((each) => anyCapability(each));
