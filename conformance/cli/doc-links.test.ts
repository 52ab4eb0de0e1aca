import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import Slugger from 'github-slugger';
import { marked } from 'marked';
import { globSync } from 'tinyglobby';
import { scratchProject } from '../../test-support/scratch-project';
import { packageFile } from '../support/package-file';

function tokensOf(file, types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(file, 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

const shownText = ({ tokens, text }) => tokens?.map(shownText).join('') ?? text;

function anchorsOf(file) {
  const slugger = new Slugger();
  return tokensOf(file, ['heading']).map((heading) => slugger.slug(shownText(heading)));
}

function brokenLinks(file) {
  return tokensOf(file, ['link', 'image'])
    .map(({ href }) => href)
    .filter((href) => {
      if (URL.canParse(href)) return false;
      const [name, anchor] = href.split('#').map(decodeURIComponent);
      const target = name ? path.join(path.dirname(file), name) : file;
      return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
}

test.each(globSync(['README.md', 'CHANGELOG.md', 'docs/**/*.md'], { cwd: packageFile() }))(
  'every relative link and image in %s resolves',
  (page) => expect(brokenLinks(packageFile(page))).toEqual([]),
);

test('a missing page, image or anchor is noticed', () => {
  const directory = scratchProject({
    'a.md': '# The `run` flag\n[a](#the-run-flag) [b](b.md) ![c](c.png) [d](a.md#gone) `[e](e.md)`',
  });
  expect(brokenLinks(path.join(directory, 'a.md'))).toEqual(['b.md', 'c.png', 'a.md#gone']);
});
