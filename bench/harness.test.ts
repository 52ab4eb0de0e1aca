import { runBenchmarks } from './harness';

const measuring = (id, ratio, target) => ({
  id,
  run: async () => [{ name: id, figures: '', ratio, target }],
});
const benchmarks = [
  measuring('low', 3, { atMost: 3 }),
  measuring('high', 2.5, { atLeast: 2.5 }),
  measuring('slow', 3.01, { atMost: 3 }),
  measuring('divided-by-zero', Infinity, { atLeast: 2 }),
  { id: 'broken', run: () => Promise.reject(new Error('no server')) },
  { id: 'empty', run: async () => [] },
];

test.each([
  [['low', 'high', '--check'], 0, '2 of 2 targets met'],
  [['slow'], 0, 'MISSED slow: 3.01× (target: at most 3)'],
  [['slow', '--check'], 1, '0 of 1 targets met'],
  [['divided-by-zero', '--check'], 1, 'MISSED'],
  [['broken', 'low'], 2, 'NOT MEASURED: no server'],
  [['empty', '--check'], 2, 'no measurement'],
  [['--check'], 1, '2 of 4 targets met; benchmarks not measured: 2'],
  [['lwo'], 2, 'no benchmark "lwo"'],
  [['--chek'], 2, 'Usage'],
])('%j exits with %i', async (args, code, text) => {
  const lines = [];
  expect(await runBenchmarks(benchmarks, args, (line) => lines.push(line))).toBe(code);
  expect(lines.join('\n')).toContain(text);
});
