import type { Sweep, SweepCell } from '../model';
import { html, type Markup } from './markup';

const STATUSES: Partial<Record<SweepCell, string>> = {
  passed: 'passed',
  failed: 'failed',
  missed: 'not-run',
};

function cell(result: SweepCell, fault: string, { skipped, left }: Sweep['points'][number]): Markup {
  const status = STATUSES[result];
  if (status)
    return html`<td>
      <span class="badge ${status}">${result === 'missed' ? 'not reached' : result}</span>
    </td>`;
  const word = skipped?.includes(fault)
    ? 'same'
    : left?.includes(fault)
      ? 'left'
      : skipped
        ? ''
        : 'not tried';
  return html`<td class="muted">${word}</td>`;
}

function coverage(depths: NonNullable<Sweep['depths']>): Markup {
  return html`<table class="sweep coverage">
      <tr>
        ${['Steps', 'Covered', 'Played', 'Same', 'Left'].map((title) => html`<th scope="col">${title}</th>`)}
      </tr>
      ${depths.map(
        ({ steps, played, skipped, left }) =>
          html`<tr>
            <th scope="row">${steps}</th>
            <td><meter max="${played + skipped + left}" value="${played + skipped}"></meter></td>
            ${[played, skipped, left].map((count) => html`<td>${count}</td>`)}
          </tr>`,
      )}
    </table>
    <p class="muted">
      "Same" ends as an order that was played does, or cannot come about. "Left" is for
      <code>--explore</code>, and includes a point that was not reached again. An empty cell makes no sense at
      its point.
    </p>`;
}

/** How much was covered at each depth. Then a row for each point, and a column for each fault and move. */
export function sweepGrid({ faults, points, depths }: Sweep): Markup {
  return html`${!!depths && coverage(depths)}
    <div class="sweep-frame">
      <table class="sweep">
        <tr>
          <th scope="col">Point</th>
          ${faults.map((fault) => html`<th scope="col"><span>${fault}</span></th>`)}
        </tr>
        ${points.map(
          (point) =>
            html`<tr>
              <th scope="row"><code>${point.id}</code> ${point.text}</th>
              ${point.cells.map((result, column) => cell(result, faults[column] ?? '', point))}
            </tr>`,
        )}
      </table>
    </div>`;
}
