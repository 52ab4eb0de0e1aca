import { gradle, maven } from '../../../../fixtures/codebases/java/builds';
import { judgeBuild } from '../../../../test-support/java-manifest';
import { NotRun } from '../../../harness/check';

jest.setTimeout(900_000);

const STARTER = 'org.springframework.boot:spring-boot-starter:3.5.6';
const observed = ({ violations }) => violations.map((violation) => violation.observed);

describe.each([
  ['Gradle', gradle, 'build.gradle'],
  ['Maven', maven, 'pom.xml'],
])('%s', (_name, build, file) => {
  test('a build shows what the core declares and resolves, though no class uses it', async () => {
    const { violations } = await judgeBuild(build, {
      domain: ['compile org.ow2.asm:asm:9.7', 'test com.tngtech.archunit:archunit:1.5.1'],
      core: ['compile :domain', 'runtime org.slf4j:slf4j-api:2.0.17', 'test :adapter'],
      adapter: ['compile commons-logging:commons-logging:1.2'],
    });
    expect(violations.map(({ observed, location: at }) => `${at.file}:${at.line} ${observed}`)).toEqual([
      `core/${file}:3 it resolves org.slf4j:slf4j-api for production`,
      `core/${file}:4 it resolves commons-logging:commons-logging for tests through shop:adapter`,
      `domain/${file}:2 it declares org.ow2.asm:asm`,
    ]);
  });

  test('a platform, a build tool, a test library and an allowed library pass', async () => {
    const declared = {
      domain: [
        'import org.springframework.boot:spring-boot-dependencies:3.5.6',
        'compile org.ow2.asm:asm:9.7',
      ],
      core: [
        'compile :domain',
        'provided org.projectlombok:lombok:1.18.38',
        'test org.junit.jupiter:junit-jupiter:5.12.2',
      ],
      boot: ['compile :core', `compile ${STARTER}`],
    };
    const judgement = await judgeBuild(build, declared, { allowedImports: ['org.ow2.asm:asm'] });
    expect(judgement).toEqual({
      violations: [],
      summary: expect.stringMatching(/^2 core modules \(shop:core, shop:domain\) and \d+ resolved/),
    });
  });

  test('an unused starter is one finding, and so is a logger behind an allowed library', async () => {
    const declared = { core: [`provided ${STARTER}`], domain: ['compile com.zaxxer:HikariCP:6.3.0'] };
    expect(observed(await judgeBuild(build, declared, { allowedImports: ['com.zaxxer..'] }))).toEqual([
      'it resolves org.springframework.boot:spring-boot-starter for production',
      'it resolves org.slf4j:slf4j-api for production through com.zaxxer:HikariCP',
    ]);
  });

  test('an exempt tool does not hide a logger that a test library brings too', async () => {
    const declared = { core: ['test com.tngtech.archunit:archunit:1.5.1', 'test com.zaxxer:HikariCP:6.3.0'] };
    expect(observed(await judgeBuild(build, declared))).toEqual([
      'it resolves org.slf4j:slf4j-api for tests through com.zaxxer:HikariCP',
    ]);
  });

  test.each([
    ['a library that cannot be resolved', 'test org.ow2.asm:asm:0.0.0', /org\.ow2\.asm:asm:(jar:)?0\.0\.0/],
    ['a build that fails', `compile a:b:'<`, /dependencies: \S/],
  ])('%s gives its cause and no verdict', async (_what, declared, cause) => {
    const judging = judgeBuild(build, { core: [declared] });
    for (const sign of [NotRun, 'could not list its dependencies', cause])
      await expect(judging).rejects.toThrow(sign);
  });
});
