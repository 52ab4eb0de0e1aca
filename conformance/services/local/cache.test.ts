import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scratchProject } from '../../../test-support/scratch-project';
import { NotRun } from '../../support/errors';
import { cached } from './cache';

let root;
beforeEach(() => void (process.env.OUTBOX_CACHE_DIR = root = scratchProject()));

const filling = () => jest.fn(async (directory) => mkdirSync(directory));

test('concurrent users fill an entry once', async () => {
  const fill = filling();
  const directories = await Promise.all([cached('x', fill), cached('x', fill), cached('x', fill)]);
  expect(fill).toHaveBeenCalledTimes(1);
  expect(new Set(directories).size).toBe(1);
});

test('a failed fill leaves nothing', async () => {
  const fail = async (directory) => {
    mkdirSync(directory);
    throw new Error('offline');
  };
  await expect(cached('x', fail)).rejects.toThrow('offline');
  expect(readdirSync(path.join(root, 'v1'))).toEqual([]);
});

test('what a killed run left half filled is not used', async () => {
  mkdirSync(path.join(root, 'v1/x/half'), { recursive: true });
  expect(existsSync(path.join(await cached('x', filling()), 'half'))).toBe(false);
});

test('a cache that cannot be written names the setting', async () => {
  writeFileSync(path.join(root, 'v1'), '');
  await expect(cached('x', filling())).rejects.toBeInstanceOf(NotRun);
  await expect(cached('x', filling())).rejects.toThrow('OUTBOX_CACHE_DIR');
});
