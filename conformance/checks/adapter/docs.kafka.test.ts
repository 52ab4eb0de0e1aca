import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { CERTIFICATION_TIMEOUT_MS, complaints, fixture } from '../../../test-support/adapter-runs';
import { docBlocks, docPage } from '../../../test-support/doc-blocks';
import { installedProject } from '../../../test-support/scratch-project';
import { cli } from '../../../test-support/skeleton';
import { BUILT_IN_BROKERS, loadBroker } from '../../brokers/find-broker';
import { ErrorReply } from '../../driver/driver-fault';
import { Worker } from '../../driver/worker';
import { packageFile } from '../../support/package-file';
import { ADAPTER_CHECKS } from './catalogue';
import { adapterOptions } from '../../driver/adapter/adapter-process';

const PAGE = 'certify-an-adapter.md';

test(
  'the page leads from a sender to a certificate, in under 30 lines of glue',
  () => {
    const [sender, glue] = docBlocks(PAGE, 'ts');
    const [config] = docBlocks(PAGE, 'json');
    expect((glue + config).trim().split('\n').length).toBeLessThan(30);
    const project = installedProject({
      'src/event-sender.ts': sender,
      'adapter.ts': glue,
      'outbox-conformance.config.json': config,
    });
    symlinkSync(packageFile('node_modules/kafkajs'), path.join(project, 'node_modules/kafkajs'));

    const { status, stdout } = cli(['run'], project);

    const report = readFileSync(path.join(project, 'reports/outbox-conformance/report.json'), 'utf8');
    const warned = (id) => expect.stringContaining(`${id} warned`);
    const warnings = ['cut-during-refusal', 'silent-link'].map(warned);
    expect([complaints(JSON.parse(report)), status]).toEqual([warnings, 0]);
    // A broker that is given by URL does not tell its version.
    const versionless = (text) => text.replace(/ on kafka.*/, '');
    expect(versionless(stdout)).toContain(versionless(docBlocks(PAGE, 'text')[0]));
  },
  CERTIFICATION_TIMEOUT_MS,
);

test('the exchange in protocol.md is one that the reference adapter has', async () => {
  const messages = docBlocks('protocol.md#Adapters', 'text')[0]
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line.slice(1)));
  const options = adapterOptions({ module: fixture('reference/kafka') }, { directory: '.' });
  const worker = await Worker.launch(options);
  try {
    for (const { id, method, params } of messages.filter((message) => message.method)) {
      const { result, error } = messages.findLast((message) => message.id === id);
      const reply = await worker
        .request(method, params)
        .catch((thrown) => (thrown instanceof ErrorReply ? thrown.message : thrown));
      expect(reply).toEqual(result ?? error.message);
    }
  } finally {
    await worker.close();
  }
});

test('the pages name real checks and the real images', async () => {
  const text = [PAGE, 'protocol.md', 'brokers.md', 'config.md'].map(docPage).join('');
  const named = text.match(/(?<=`)adapter\/[a-z-]+(?=`)/g);
  expect(ADAPTER_CHECKS.map(({ id }) => id)).toEqual(expect.arrayContaining(named));
  for (const name of BUILT_IN_BROKERS)
    expect(text).toContain((await loadBroker(name)).service.container.image);
});
