import type { Certificate, CheckResult, Claim, RunReport } from '../model';
import { certifiedOn, duration, headline, STATUSES, statusWord, tally, tallyText, tone } from '../wording';
import { badge, checkCard } from './check-card';
import { html, type Markup } from './markup';

export function verdictBanner(report: RunReport): Markup {
  const subjects = report.subjects.map(({ name }) => name).join(', ');
  return html`<header class="${tone(report)}">
    <h1>${headline(report)}</h1>
    <p>${tallyText(report.checks)}${subjects && ` · ${subjects}`}</p>
    <div class="bar" aria-hidden="true">
      ${report.checks.map(({ status }) => html`<i class="${status}"></i>`)}
    </div>
    <p class="muted">
      ${report.suite.name} · profile ${report.profile} · exit code ${report.exitCode} ·
      ${duration(report.durationMs)} · ${report.startedAt}
    </p>
    ${report.problems.map((problem) => html`<pre class="problem">${problem}</pre>`)}
  </header>`;
}

export function traitsSection(checks: readonly CheckResult[]): Markup | false {
  const traits = checks.filter(({ level }) => level === 'trait');
  const row = ({ id, trait, status }: CheckResult): Markup =>
    html`<tr>
      <td>
        <a href="#${encodeURI(id)}"><code>${id}</code></a>
      </td>
      <td><b>${trait?.observed ?? 'not observed'}</b></td>
      <td>${trait && (trait.r0 ?? html`<span class="muted">left open</span>`)}</td>
      <td>${trait && (trait.pinned ?? html`<span class="muted">none</span>`)}</td>
      <td>${badge(status)}</td>
    </tr>`;
  return (
    traits.length > 0 &&
    html`<section id="traits">
      <h2>Traits</h2>
      <div class="scroll">
        <table class="grid">
          <tr>
            <th>Trait</th>
            <th>Observed</th>
            <th>R0</th>
            <th>Pinned</th>
            <th>Status</th>
          </tr>
          ${traits.map(row)}
        </table>
      </div>
    </section>`
  );
}

function claimList(claims: readonly Claim[]): Markup {
  return html`<ul>
    ${claims.map(({ id, text }) => html`<li>${text} <code class="muted">${id}</code></li>`)}
  </ul>`;
}

export function certificatesSection(certificates: readonly Certificate[]): Markup | false {
  const card = ({ adapter, certified, proven, unproven, ...on }: Certificate): Markup =>
    html`<details class="certificate">
      <summary>
        ${certified ? badge('passed', 'certified') : badge('failed', 'not certified')} <b>${adapter}</b>
        <span class="gist">on ${certifiedOn(on)}</span>
        <span class="muted">${proven.length} proven · ${unproven.length} unproven</span>
      </summary>
      <h3>Proven</h3>
      ${claimList(proven)}
      <h3>Unproven</h3>
      ${claimList(unproven)}
    </details>`;
  return (
    certificates.length > 0 &&
    html`<section id="certificates">
      <h2>Certificates</h2>
      ${certificates.map(card)}
    </section>`
  );
}

export function checksSection(checks: readonly CheckResult[]): Markup | false {
  const levels = [...new Set(checks.map(({ level }) => level))];
  const urgentFirst = STATUSES.flatMap((status) => checks.filter((check) => check.status === status));
  const toggle = ([status, count]: ReturnType<typeof tally>[number]): Markup =>
    html`<label
      ><input type="checkbox" name="status" value="${status}" checked /> ${statusWord(status)}
      (${count})</label
    >`;
  return (
    checks.length > 0 &&
    html`<section id="checks">
      <h2>Checks</h2>
      <form id="filters" hidden>
        ${tally(checks).map(toggle)}
        <select name="level" aria-label="Level">
          <option value="">every level</option>
          ${levels.map((level) => html`<option>${level}</option>`)}
        </select>
        <input type="search" name="text" aria-label="Search" placeholder="Search ids, rules and findings" />
        <output id="shown" class="muted"></output>
      </form>
      ${urgentFirst.map(checkCard)}
    </section>`
  );
}
