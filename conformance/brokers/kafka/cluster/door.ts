import type { Socket } from 'node:net';
import { FaultProxy, type Address, type Tap } from '../../../faults/fault-proxy';
import { kafkaFrames } from '../../../faults/kafka/frames';
import { clientIdOf } from '../../../faults/kafka/requests';
import type { ProxyLink } from '../../../faults/proxy-link';

type Behind = () => Address | undefined;

/** An address that stays the same while what is behind it changes. */
export class Door extends FaultProxy {
  static open(behind: Behind): Promise<Door> {
    return new Door(behind).listen({ host: 'anywhere', port: 0 });
  }

  protected constructor(private readonly behind: Behind) {
    super();
  }

  protected override dial(client: Socket): Socket | Promise<Socket> {
    const target = this.behind();
    if (!target) throw new Error('Nothing is behind this door now.');
    return super.dial(client, target);
  }
}

/** The door for the other nodes. On loopback only a request's client id, such as `broker-2-fetcher-0`, tells who calls. */
export class PeerDoor extends Door {
  private readonly callers = new WeakMap<ProxyLink, number>();

  static guarded(behind: Behind, admits: (caller?: number) => boolean): Promise<PeerDoor> {
    return new PeerDoor(behind, admits).listen({ host: 'anywhere', port: 0 });
  }

  private constructor(
    behind: Behind,
    private readonly admits: (caller?: number) => boolean,
  ) {
    super(behind);
  }

  /** Closes the connections of those who are no longer admitted. */
  expel(): void {
    for (const link of this.links) if (!this.admits(this.callers.get(link))) link.destroy();
  }

  protected override createTap(link: ProxyLink): Tap {
    const requests = kafkaFrames();
    return {
      requests: (chunk) => {
        const frames = requests.push(chunk);
        if (frames[0]) this.callers.set(link, Number(/\d+/.exec(clientIdOf(frames[0]))));
        if (this.admits(this.callers.get(link))) return frames;
        link.destroy();
        return [];
      },
      replies: (chunk) => [chunk],
    };
  }
}
