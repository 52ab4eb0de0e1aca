import type { Sweep, SweepCell } from '../model';
import { html, type Markup } from './markup';

const LOOKS: Record<SweepCell, { status: string; word: string }> = {
  passed: { status: 'passed', word: 'passed' },
  failed: { status: 'failed', word: 'failed' },
  missed: { status: 'not-run', word: 'missed' },
  none: { status: '', word: 'not tried' },
};

function cell(result: SweepCell): Markup {
  const { status, word } = LOOKS[result];
  return html`<td><span class="${status ? `badge ${status}` : 'muted'}">${word}</span></td>`;
}

/** A row for each point of the journey, and a column for each fault. */
export function sweepGrid({ faults, points }: Sweep): Markup {
  return html`<table class="sweep">
    <tr>
      <th scope="col">Point</th>
      ${faults.map((fault) => html`<th scope="col">${fault}</th>`)}
    </tr>
    ${points.map(
      ({ id, text, cells }) =>
        html`<tr>
          <th scope="row"><code>${id}</code> ${text}</th>
          ${cells.map(cell)}
        </tr>`,
    )}
  </table>`;
}
