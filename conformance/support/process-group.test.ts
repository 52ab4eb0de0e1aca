import { ProcessGroup } from './process-group';

test.each([
  ['no-such-program', /ENOENT\)$/],
  ['node driver.js', /ENOENT\. If that holds arguments, give each its own string\)$/],
])('says why "%s" could not be started', async (program, message) => {
  const group = new ProcessGroup([program]);
  expect(await group.ended).toMatch(message);
  await group.kill();
});
