import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findProgram } from '../../conformance/services/local/find-program';
import { needsPrograms } from '../../test-support/needs';
import { scratchProject } from '../../test-support/scratch-project';
import { AWKWARD_TEXT, awkwardScript, failing, runScripts, trait } from '../../test-support/scripted-run';
import { plainText } from '../plain-text';
import { writeReports } from '../write-reports';

const steps = (kind, length) =>
  Array.from({ length }, (_, step) => ({ lane: `lane ${step % 3}`, kind, text: `step ${step}` }));

needsPrograms('chromium')('index.html in Chromium', () => {
  let browser, page, url;
  const complaints = [];
  const shownIds = () => page.locator('.check:visible').evaluateAll((checks) => checks.map(({ id }) => id));

  beforeAll(async () => {
    const report = await runScripts([
      { id: 'relay/plain', timeline: steps('send', 2) },
      { id: 'relay/survives', timeline: steps('fault', 2) },
      awkwardScript,
      { ...failing('relay/long'), level: 'hardening' },
      trait('r0/ties', 'gated', 'ungated'),
    ]);
    // A run keeps only its latest steps, but a stored report may hold any number.
    report.checks[3].timeline = steps('send', 5000).map((step, atMs) => ({ ...step, atMs }));
    const unproven = [{ id: 'failover', text: 'One node says nothing of failover.' }];
    report.certificates = [
      { adapter: AWKWARD_TEXT, broker: 'kafka', brokerVersion: '4', certified: false, proven: [], unproven },
    ];
    const directory = scratchProject();
    writeReports(report, directory);
    url = pathToFileURL(`${directory}/index.html`).href;
    browser = await chromium.launch({ executablePath: findProgram('chromium') });
    page = await browser.newPage({ offline: true });
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => complaints.push(message.text()));
    page.on('request', (request) => request.url().startsWith(url) || complaints.push(request.url()));
  });
  beforeEach(() => page.goto(url));
  afterEach(() => expect(complaints).toEqual([]));
  afterAll(() => browser?.close());

  test('the verdict comes first, then the causes, traits beside R0, and certificates', async () => {
    expect(await page.locator('body').innerText()).toMatch(
      /^FAILED\s+1 failed, 1 drifted, 1 warned, 2 passed.*3 causes, worst first.*Traits/s,
    );
    expect(await page.locator('#traits td').allInnerTexts()).toEqual([
      'r0/ties',
      'gated',
      'ungated',
      'ungated',
      'drifted',
    ]);
    expect(await page.locator('#certificates').textContent()).toMatch(/not certified.*nothing of failover/s);
  });

  test("a subject's text stays text", async () => {
    expect(await page.locator('[id="relay/awkward"] dd').first().textContent()).toBe(plainText(AWKWARD_TEXT));
    expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 1]);
  });

  test('failures and fault runs have a drawn timeline, and a long one is abridged', async () => {
    const marks = (id) => page.locator(`[id="${id}"] svg .mark`);
    expect(await page.locator('.cause svg .mark').first().isVisible()).toBe(true);
    const counts = ['relay/plain', 'relay/survives', 'relay/long'].map((id) => marks(id).count());
    expect(await Promise.all(counts)).toEqual([0, 2, 200]);
    expect(await page.locator('[id="relay/long"]').textContent()).toContain('4800 steps left out');
  });

  test('the filters combine, and a link opens a check that they hid', async () => {
    await page.getByLabel('passed (2)').uncheck();
    expect(await shownIds()).toEqual(['relay/awkward', 'r0/ties', 'relay/long']);
    await page.getByLabel('Search').fill('RELAY/');
    await page.getByLabel('Level').selectOption('hardening');
    expect(await shownIds()).toEqual(['relay/long']);
    await page.locator('#causes').getByRole('link', { name: 'r0/ties' }).click();
    await page.locator('[id="r0/ties"][open]').waitFor();
    expect(await shownIds()).toHaveLength(5);
  });

  test('it fits a phone, and reads without its script', async () => {
    const plain = await browser.newPage({
      javaScriptEnabled: false,
      viewport: { width: 390, height: 800 },
      offline: true,
    });
    await plain.goto(url);
    expect(await plain.locator('.check:visible').count()).toBe(5);
    expect(await plain.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);
  });
});
