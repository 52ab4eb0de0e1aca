import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../conformance/support/package-file';

/** The one fault in the project. A tool that does not name it has not done the work. */
export const PLANTED = 'src/core/feature-0/impure.ts';

/**
 * The base fixture, grown to `total` files: two fifths core, two fifths adapters and one fifth wiring. Every feature
 * holds the report port, so no rule can skip a file as unrelated.
 */
export function generateProject(directory: string, total: number): void {
  cpSync(packageFile('fixtures', 'codebases', 'base'), directory, { recursive: true });
  const write = (file: string, text: string): void => {
    mkdirSync(path.dirname(path.join(directory, file)), { recursive: true });
    writeFileSync(path.join(directory, file), text);
  };
  write(
    'node_modules/pino/index.d.ts',
    'export default function pino(): { error(fields: object, message: string): void };',
  );
  write(
    'node_modules/kafkajs/index.d.ts',
    `export interface Producer { send(record: object): Promise<unknown> }
export class Kafka { constructor(config: object); producer(): Producer }`,
  );
  write(PLANTED, `import type pino from 'pino';\nexport type Logger = ReturnType<typeof pino>;\n`);
  const present = readdirSync(path.join(directory, 'src'), { recursive: true }).filter((file) =>
    String(file).endsWith('.ts'),
  );
  const kinds = [model, service, store, view, wiring];
  for (let index = 0; index < total - present.length; index++) {
    const kind = kinds[index % kinds.length] ?? model;
    write(...kind(Math.floor(index / kinds.length)));
  }
}

type File = [name: string, text: string];

function model(n: number): File {
  const parent = Math.floor(n / 2);
  return [
    `src/core/feature-${n}/model.ts`,
    `${n > 0 ? `import type { Order${parent} } from '../feature-${parent}/model';` : ''}

export type Status${n} = 'open' | 'paid' | 'shipped';

export interface Order${n} {
  readonly id: string;
  readonly status: Status${n};
  readonly lines: readonly { readonly sku: string; readonly cents: number; readonly quantity: number }[];
  readonly parent?: ${n > 0 ? `Order${parent}` : 'never'};
}

export interface Store${n} {
  find(id: string): Promise<Order${n} | undefined>;
  save(order: Order${n}): Promise<void>;
}

export function total${n}(order: Order${n}): number {
  return order.lines.filter((line) => line.quantity > 0).reduce((sum, line) => sum + line.cents * line.quantity, 0);
}
`,
  ];
}

function service(n: number): File {
  return [
    `src/core/feature-${n}/service.ts`,
    `import type { ReportPort } from '@core/ports';
import { total${n}, type Order${n}, type Store${n} } from './model';

export class Service${n} {
  constructor(
    private readonly store: Store${n},
    private readonly reporter: ReportPort,
  ) {}

  async pay(id: string, cents: number): Promise<Order${n}> {
    const order = await this.store.find(id);
    if (!order || total${n}(order) !== cents) throw new Error(\`Order \${id} cannot be paid\`);
    const paid: Order${n} = { ...order, status: 'paid' };
    await this.store.save(paid).catch((cause: Error) => {
      const ids = { eventId: id, eventType: 'paid', aggregateId: id, correlationId: id };
      this.reporter.report({ ...ids, code: 'OUTBOX_DEAD_LETTER', attemptCount: 1, nextAttemptAt: null, cause });
    });
    return paid;
  }
}
`,
  ];
}

function store(n: number): File {
  return [
    `src/adapters/feature-${n}/store.ts`,
    `import type { Order${n}, Store${n} } from '@core/feature-${n}/model';
import type { KafkaBroker } from '../kafka/kafka-broker';

export class MemoryStore${n} implements Store${n} {
  private readonly orders = new Map<string, Order${n}>();

  constructor(private readonly broker: KafkaBroker) {}

  async find(id: string): Promise<Order${n} | undefined> {
    return this.orders.get(id);
  }

  async save(order: Order${n}): Promise<void> {
    this.orders.set(order.id, order);
    await this.broker.send(JSON.stringify({ id: order.id, skus: order.lines.map(({ sku }) => sku) }));
  }
}
`,
  ];
}

function view(n: number): File {
  return [
    `src/adapters/feature-${n}/controller.ts`,
    `import { total${n} } from '@core/feature-${n}/model';
import type { Service${n} } from '@core/feature-${n}/service';

export function controller${n}(service: Service${n}) {
  return {
    async post(body: Record<string, string>) {
      const order = await service.pay(body.id.trim(), Number(body.cents));
      const lines = Object.fromEntries(order.lines.map((line) => [line.sku, line.quantity] as const));
      return { status: 200, json: { id: order.id, total: total${n}(order), lines } };
    },
  };
}
`,
  ];
}

function wiring(n: number): File {
  return [
    `src/bootstrap/feature-${n}.ts`,
    `import { controller${n} } from '@adapters/feature-${n}/controller';
import { MemoryStore${n} } from '@adapters/feature-${n}/store';
import { KafkaBroker } from '@adapters/kafka/kafka-broker';
import { LogReporter } from '@adapters/log/log-reporter';
import { Service${n} } from '@core/feature-${n}/service';
import pino from 'pino';

const service = new Service${n}(new MemoryStore${n}(new KafkaBroker()), new LogReporter(pino()));
export const routes${n} = { '/orders/${n}': controller${n}(service) };
`,
  ];
}
