import { createHash } from 'node:crypto';
import type { RunReport } from '../model';
import { plainCopy } from '../plain-text';
import { evidence, headline, limitLines, STANDING_LIMITS } from '../wording';
import { causesSection } from './cause-cards';
import { facts } from './check-card';
import { FILTER_SCRIPT } from './filter-script';
import { html, Markup } from './markup';
import { certificatesSection, checksSection, traitsSection, verdictBanner } from './sections';
import { STYLES } from './styles';

const digest = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** The page may load nothing, and run only its own script. */
const POLICY = `default-src 'none'; style-src ${digest(STYLES)}; script-src ${digest(FILTER_SCRIPT)}`;

/** `index.html`: one file that reads in full without its script. */
export function htmlPage(raw: RunReport): string {
  const report = plainCopy(raw);
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <title>${headline(report)} · ${report.suite.name}</title>
        ${new Markup(`<style>${STYLES}</style>`)}
      </head>
      <body>
        ${verdictBanner(report)}
        <main>
          ${causesSection(report.checks)} ${traitsSection(report.checks)}
          ${certificatesSection(report.certificates)} ${checksSection(report.checks)}
          <section id="unsupported">
            <h2>Limits of this result</h2>
            <ul>
              ${[...limitLines(report), STANDING_LIMITS].map((text) => html`<li>${text}</li>`)}
            </ul>
          </section>
          <section id="evidence">
            <h2>Evidence</h2>
            ${facts(evidence(report))}
          </section>
        </main>
        ${new Markup(`<script>${FILTER_SCRIPT}</script>`)}
      </body>
    </html>`.source;
}
