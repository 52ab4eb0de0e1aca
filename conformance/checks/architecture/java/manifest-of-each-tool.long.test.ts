import { gradle, maven } from '../../../../fixtures/codebases/java/builds';
import { judgeBuild } from '../../../../test-support/java-manifest';

test.each([
  ['Gradle', gradle, 'build.gradle'],
  ['Maven', maven, 'pom.xml'],
])(
  'a %s build shows what the core declares and resolves, though no class uses it',
  async (_name, build, file) => {
    const { violations } = await judgeBuild(build, {
      domain: ['compile org.ow2.asm:asm:9.7', 'test com.tngtech.archunit:archunit:1.5.1'],
      core: ['compile :domain', 'runtime org.slf4j:slf4j-api:2.0.17', 'test :adapter'],
      adapter: ['compile commons-logging:commons-logging:1.2'],
    });
    expect(
      violations.map(({ observed, location }) => `${location.file}:${location.line} ${observed}`),
    ).toEqual([
      `core/${file}:3 it resolves org.slf4j:slf4j-api for production`,
      `core/${file}:4 it resolves commons-logging:commons-logging for tests through shop:adapter`,
      `domain/${file}:2 it declares org.ow2.asm:asm`,
    ]);
  },
  900_000,
);
