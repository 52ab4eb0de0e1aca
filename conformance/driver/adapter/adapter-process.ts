import { workerOptions, type DriverConfig } from '../driver-config';
import { shape } from '../shape';
import { Worker, type WorkerOptions } from '../worker';
import type { Project } from '../../support/project';
import { packageFile } from '../../support/package-file';
import {
  ADAPTER_PROTOCOL_VERSION,
  CLOSERS,
  type AdapterMessage,
  type AdapterSettings,
  type Closer,
} from './adapter-contract';

const ADAPTER_HOST = packageFile('dist', 'conformance', 'driver', 'adapter', 'adapter-host.js');
/** For the way to the adapter and back, on a busy machine. */
const TRANSIT_MS = 2_000;

const readStart = shape<{ brokerId: string; closes?: Closer | null }>('the result of start', {
  type: 'object',
  required: ['brokerId'],
  properties: { brokerId: { type: 'string', pattern: '\\S' }, closes: { enum: [...CLOSERS, null] } },
});

/** How to run an adapter's `module` or `command`. `key` names its config entry in errors. */
export function adapterOptions(config: DriverConfig, project: Project, key: string): WorkerOptions {
  return workerOptions(config, project, key, ADAPTER_HOST);
}

/** How long a send or a close may take before it counts as a hang. */
export function settleLimitMs(timeoutMs: number): number {
  return 10 * timeoutMs + TRANSIT_MS;
}

/**
 * One adapter in a process of its own. Each method rejects with `ErrorReply` when the adapter
 * rejected, and with `DriverFault` when it crashed, hung or broke the protocol.
 */
export class AdapterProcess {
  brokerId = '';
  closes: Closer = 'sender';
  private limitMs?: number;

  static async launch(options: WorkerOptions): Promise<AdapterProcess> {
    return new AdapterProcess(await Worker.launch(options));
  }

  /** Launches and starts an adapter, and leaves no process behind when that fails. */
  static async open(options: WorkerOptions, settings: AdapterSettings): Promise<AdapterProcess> {
    const adapter = await AdapterProcess.launch(options);
    try {
      await adapter.start(settings);
      return adapter;
    } catch (error) {
      await adapter.worker.kill();
      throw error;
    }
  }

  private constructor(readonly worker: Worker) {}

  /** Proves that the process is alive and has read every earlier request. */
  async ping(): Promise<void> {
    await this.worker.request('hello', { protocol: ADAPTER_PROTOCOL_VERSION });
  }

  async start(settings: AdapterSettings, limitMs = this.worker.startTimeoutMs): Promise<void> {
    await this.ping();
    this.limitMs = settleLimitMs(settings.timeoutMs);
    const { brokerId, closes } = readStart(await this.worker.request('start', settings, limitMs));
    this.brokerId = brokerId;
    this.closes = closes ?? 'sender';
  }

  /** Several sends may be open at once. */
  async send({ topic, key, value, headers }: AdapterMessage, limitMs = this.limitMs): Promise<void> {
    const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');
    const params = { topic, key: key && base64(key), value: base64(value), headers };
    await this.worker.request('send', params, limitMs);
  }

  /** Calls the adapter's `close`. The process stays. */
  async close(limitMs = this.limitMs): Promise<void> {
    await this.worker.request('close', {}, limitMs);
  }

  /** Closes the adapter if it can, and ends the process. Never rejects. */
  async dispose(): Promise<void> {
    await this.close().catch(() => undefined);
    await this.worker.close();
  }
}
