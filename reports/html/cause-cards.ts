import { BRIEF } from '../abridged';
import { causesOf, HARM_SENTENCES } from '../causes';
import { alsoText, remedyBeside, struckText } from '../failure-text';
import type { Cause, CheckResult } from '../model';
import { place } from '../wording';
import { badge, facts, logDetails, storyBlock } from './check-card';
import { html, type Markup } from './markup';
import { timelineFigure } from './timeline';

function causeCard(cause: Cause, checks: readonly CheckResult[]): Markup | false {
  const { harm, status, evidence } = cause;
  const explained = checks.filter(({ id }) => cause.checks.includes(id));
  const check = explained.find(({ id }) => id === evidence.check);
  if (!check) return false;
  const finding = check.findings.find(({ observed }) => observed === evidence.observed);
  const link = (one: CheckResult): Markup =>
    html`<li>
      <a href="#${encodeURI(one.id)}"><code>${one.id}</code></a
      >${alsoText(cause, one)}
    </li>`;
  return html`<article class="cause ${status}">
    <h3>
      ${badge(status)}
      ${harm ? html`<b>${harm.toUpperCase()}</b> ${HARM_SENTENCES[harm]}.` : html`Not met: ${check.rule}`}
    </h3>
    ${storyBlock(check)}
    ${facts([
      ['Fix', cause.fix],
      ['Remedy', remedyBeside(cause, check)],
      ['Expected', evidence.expected],
      ['Observed', evidence.observed],
      ['At', evidence.location && place(evidence.location)],
      ['Stack', finding?.exception?.stack],
      [status === 'waived' ? 'Waived' : 'Reason', status === 'waived' ? finding?.waived : check.reason],
      ['Struck', struckText(check)],
      ['Rerun', evidence.rerun],
    ])}
    ${check.timeline.length > 0 && timelineFigure(check.timeline, BRIEF)} ${logDetails(check)}
    <p class="muted">
      It explains ${explained.length > 1 ? `${explained.length} checks` : 'one check'} of ${cause.subject}:
    </p>
    <ul class="explained">
      ${explained.map(link)}
    </ul>
  </article>`;
}

export function causesSection(checks: readonly CheckResult[]): Markup | false {
  const causes = causesOf(checks);
  return (
    causes.length > 0 &&
    html`<section id="causes">
      <h2>${causes.length > 1 ? `${causes.length} causes, worst first` : 'One cause'}</h2>
      ${causes.map((cause) => causeCard(cause, checks))}
    </section>`
  );
}
