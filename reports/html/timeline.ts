import { abridged } from '../abridged';
import type { TimelineEntry } from '../model';
import { oneLine } from '../plain-text';
import { html, type Markup } from './markup';

const AT_LENGTH = { first: 50, last: 150, faults: 200 };
const LANE_WIDTH = 76;

const SHAPES: Record<TimelineEntry['kind'], string> = {
  action: 'M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0',
  send: 'M-5-6 7 0-5 6z',
  report: 'M0-7 7 0 0 7-7 0z',
  state: 'M-5-5h10v10h-10z',
  fault: 'M-7-4-4-7 0-3 4-7 7-4 3 0 7 4 4 7 0 3-4 7-7 4-3 0z',
};

function legend(kind: TimelineEntry['kind']): Markup {
  return html`<svg class="${kind}" width="16" height="16" viewBox="-8 -8 16 16" aria-hidden="true">
      <path d="${SHAPES[kind]}" />
    </svg>
    ${kind}`;
}

/** Time runs down, each actor has a line, and a thread joins each step to the one before. */
export function timelineFigure(timeline: readonly TimelineEntry[], room = AT_LENGTH): Markup {
  const rows = abridged(timeline, room);
  const lanes = [...new Set(rows.flatMap((row) => (typeof row === 'number' ? [] : [row.lane])))];
  const width = lanes.length * LANE_WIDTH;
  const x = (lane: string): number => (lanes.indexOf(lane) + 0.5) * LANE_WIDTH;

  const step = (row: TimelineEntry | number, index: number): Markup => {
    if (typeof row === 'number')
      return html`<tr>
        <td></td>
        <td></td>
        <td class="muted">${row} steps left out; see report.json</td>
      </tr>`;
    const previous = rows[index - 1];
    const to = x(row.lane);
    const from = typeof previous === 'object' ? x(previous.lane) : to;
    return html`<tr class="${row.kind}">
      <td class="time">${row.atMs} ms</td>
      <td class="lanes">
        <svg width="${width}" height="24" role="img" aria-label="${row.lane}: ${row.kind}">
          <path class="thread" d="M${from} ${from === to ? 12 : -6}Q${from} 12 ${to} 12" />
          <path class="mark" transform="translate(${to} 12)" d="${SHAPES[row.kind]}" />
        </svg>
      </td>
      <td>${oneLine(row.text, 500)}</td>
    </tr>`;
  };

  return html`<div class="scroll">
    <table class="timeline" aria-label="Timeline">
      <tr>
        <th></th>
        <th><div class="names">${lanes.map((lane) => html`<span title="${lane}">${lane}</span>`)}</div></th>
        <th></th>
      </tr>
      ${rows.map(step)}
    </table>
    <p class="legend">${[...new Set(timeline.map(({ kind }) => kind))].map(legend)}</p>
  </div>`;
}
