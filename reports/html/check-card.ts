import type { CheckResult, Finding, Status } from '../model';
import { oneLine } from '../plain-text';
import { duration, gist, grounds, place, statusWord, worstFirst } from '../wording';
import { html, type Markup } from './markup';
import { sweepGrid } from './sweep-grid';
import { timelineFigure } from './timeline';

const MAX_FINDINGS = 500;

export function badge(status: Status, text = statusWord(status)): Markup {
  return html`<span class="badge ${status}">${text}</span>`;
}

export function facts(rows: [string, string | undefined][]): Markup {
  return html`<dl>
    ${rows.map(
      ([label, text]) =>
        text &&
        html`<dt>${label}</dt>
          <dd>${text}</dd>`,
    )}
  </dl>`;
}

function findingCard(finding: Finding): Markup {
  return html`<div class="finding">
    ${facts([
      ['Harm', finding.harm],
      ['Expected', finding.expected],
      ['Observed', finding.observed],
      ['At', finding.location && place(finding.location)],
      ['Stack', finding.exception?.stack],
      ['Chain', finding.chain?.join('\n→ ')],
      ['Fix', finding.fix],
      ['Key', finding.key],
      ['Waived', finding.waived],
    ])}
  </div>`;
}

export function storyBlock({ story }: CheckResult): Markup | false {
  return !!story && html`<pre class="story">${story.join('\n')}</pre>`;
}

export function logDetails({ logTail }: CheckResult): Markup | false {
  return (
    !!logTail &&
    html`<details>
      <summary>From the subject's log</summary>
      <pre>${logTail}</pre>
    </details>`
  );
}

export function checkCard(check: CheckResult): Markup {
  const { id, status, level, timeline } = check;
  const faulted = timeline.some(({ kind }) => kind === 'fault');
  const findings = worstFirst(check.findings).toSorted((a, b) => Number(!!a.waived) - Number(!!b.waived));
  return html`<details class="check" id="${id}" data-status="${status}" data-level="${level}">
    <summary>
      ${badge(status)} <code>${id}</code> <span class="gist">${oneLine(gist(check), 200)}</span>
      <span class="muted">${faulted && 'fault run · '}${level} · ${duration(check.durationMs)}</span>
    </summary>
    <p class="rule">${check.rule}</p>
    ${storyBlock(check)} ${findings.slice(0, MAX_FINDINGS).map(findingCard)}
    ${findings.length > MAX_FINDINGS && html`<p>${findings.length - MAX_FINDINGS} more are in report.json.</p>`}
    ${check.sweep && sweepGrid(check.sweep)}
    ${timeline.length > 0 && (faulted || status !== 'passed') && timelineFigure(timeline)}
    ${facts([
      ['Examined', check.summary],
      ...grounds(check),
      ['Reason', check.reason],
      ['Fix', findings.length > 0 ? check.remedy : undefined],
      ['Subject', check.subject],
      ['Rerun', check.rerun],
    ])}
    ${logDetails(check)}
  </details>`;
}
