import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'reports/outbox-conformance', '**/target'] },
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  {
    languageOptions: { globals: globals.node, parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': [
        'error',
        { allowNumber: true, allowBoolean: true },
      ],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    // These files are outside the compiled program, so rules that need types cannot see them.
    files: [
      '**/*.test.ts',
      '**/*.{js,mjs,cjs}',
      'test-support/**',
      'fixtures/codebases/**',
      'fixtures/consumer/**',
      'templates/**',
      '*.config.ts',
    ],
    extends: [typescript.configs.disableTypeChecked],
  },
  { files: ['**/*.{js,cjs}'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['**/*.test.ts', 'test-support/**'], languageOptions: { globals: globals.jest } },
);
