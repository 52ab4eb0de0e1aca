import { docPage } from '../../test-support/doc-blocks';
import { resolveSettings } from './settings';

test.each(Object.entries(resolveSettings()))('the manual gives the default of %s', (name, value) => {
  expect(docPage('reference-relay.md')).toMatch(new RegExp(`\\| \`${name}\` +\\| \`${value}\` `));
});
