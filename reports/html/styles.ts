export const STYLES = `
:root {
  color-scheme: light dark;
  --paper: #fff; --ink: #1b1f24; --muted: #59636e; --line: #d5dae0; --wash: #f5f7f9;
  --green: #17732f; --red: #c21f2b; --purple: #7a3ed1; --amber: #8a5d00; --blue: #0b61c9;
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #11151a; --ink: #e4e9ee; --muted: #9aa5b1; --line: #363e48; --wash: #1a2027;
    --green: #56c271; --red: #ff7f79; --purple: #c39bff; --amber: #e2b144; --blue: #6cb2ff;
  }
}
.passed { --tone: var(--green); }
.failed, .fault { --tone: var(--red); }
.drifted, .report { --tone: var(--purple); }
.warned, .not-run { --tone: var(--amber); }
.waived, .send { --tone: var(--blue); }
.action { --tone: var(--muted); }
.state { --tone: var(--green); }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { max-width: 72rem; margin: 0 auto; padding: 1.25rem; background: var(--paper); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
code, pre { font: 0.88em/1.45 ui-monospace, monospace; }
pre { margin: 0.5rem 0; padding: 0.6rem; background: var(--wash); white-space: pre-wrap; }
a { color: var(--blue); }
h2 { margin: 1.5rem 0 0.5rem; font-size: 1.15rem; }
h3 { margin: 0.5rem 0 0; font-size: 1rem; }
.muted { color: var(--muted); }
.scroll { overflow-x: auto; }

header { padding: 0.9rem 1.2rem; border-left: 8px solid var(--tone); border-radius: 6px; background: var(--wash); }
header h1 { margin: 0; color: var(--tone); font-size: 2rem; }
header p { margin: 0.25rem 0; }
.problem { border: 1px solid var(--amber); background: var(--paper); }
.bar { display: flex; gap: 1px; margin: 0.5rem 0; }
.bar i { flex: 1; height: 8px; background: var(--tone); }
.badge { flex: none; display: inline-block; min-width: 4.6rem; padding: 0 0.5rem; border: 1px solid; border-radius: 1rem;
  color: var(--tone); font-size: 0.8rem; font-weight: 600; text-align: center; white-space: nowrap; }
.badge.failed, .badge.drifted { border-color: var(--tone); background: var(--tone); color: var(--paper); }

table { width: 100%; border-collapse: collapse; }
.grid th, .grid td { padding: 0.25rem 0.6rem; border-bottom: 1px solid var(--line); text-align: left; white-space: nowrap; }
th { color: var(--muted); font-size: 0.8rem; }
.sweep :is(th, td) { padding: 0.25rem 0.4rem; border-bottom: 1px solid var(--line); text-align: left; }
.sweep th[scope='row'] { font-weight: normal; overflow-wrap: anywhere; }
.sweep td { white-space: nowrap; }
.sweep-frame { overflow-x: auto; }
.sweep-frame th[scope='row'] { min-width: 18rem; }
.sweep-frame th[scope='col'] { vertical-align: bottom; }
.sweep-frame th span { writing-mode: sideways-lr; white-space: nowrap; }
.sweep-frame td { font-size: 0.75rem; }
.sweep-frame .badge { min-width: 0; padding: 0 0.2rem; font-size: 0.65rem; }
.coverage td:nth-child(2) { width: 40%; }
.coverage meter { width: 100%; }
dl { display: grid; grid-template-columns: 5.5rem 1fr; gap: 0.15rem 0.5rem; margin: 0.5rem 0; }
dt { color: var(--muted); }
dd { margin: 0; white-space: pre-wrap; }

form { display: flex; flex-wrap: wrap; gap: 0.5rem 1rem; align-items: center; margin-bottom: 0.6rem; }
input, select { font: inherit; }
input[type='search'] { flex: 1; min-width: 14rem; }
summary { cursor: pointer; }
.check, .certificate { padding: 0 0.6rem; border-top: 1px solid var(--line); }
.check[open] { padding-bottom: 0.5rem; }
:is(.check, .certificate) > summary { display: flex; flex-wrap: wrap; gap: 0 0.6rem; align-items: baseline; padding: 0.35rem 0; }
:is(.check, .certificate) > summary::before { content: '▸'; color: var(--muted); }
:is(.check, .certificate)[open] > summary::before { content: '▾'; }
summary .muted { font-size: 0.8rem; }
.gist { flex: 1; overflow: hidden; color: var(--muted); text-overflow: ellipsis; white-space: nowrap; }
.check[open] .gist { visibility: hidden; }
.cause { margin: 0.6rem 0; padding: 0.2rem 1rem; border: 1px solid var(--line); border-left: 4px solid var(--tone); border-radius: 6px; }
.cause h3 b { color: var(--tone); }
.cause p { margin: 0.5rem 0 0; }
.cause dd:first-of-type { font-weight: 600; }
.explained { display: flex; flex-wrap: wrap; gap: 0 1.2rem; margin: 0 0 0.5rem; padding: 0; list-style: none; }
.rule { margin: 0.25rem 0; font-weight: 600; }
.finding { margin: 0.4rem 0; padding: 1px 0.7rem; border-radius: 6px; background: var(--wash); }

.timeline { font-size: 0.85rem; }
.timeline td, .timeline th { padding: 0; vertical-align: top; line-height: 24px; }
.timeline td:last-child { width: 100%; min-width: 18rem; }
.timeline .time { padding-right: 0.5rem; color: var(--muted); text-align: right; white-space: nowrap; }
.timeline .fault { background: color-mix(in srgb, var(--red) 10%, transparent); }
.timeline svg { display: block; overflow: visible; }
.names { display: flex; align-items: end; }
.names span { flex: none; width: 76px; font-size: 0.72rem; line-height: 1.2; }
.lanes { background: linear-gradient(90deg, #0000 37px, var(--line) 37px 39px, #0000 39px) 0 0 / 76px; }
.thread { fill: none; stroke: var(--muted); }
.mark { fill: var(--tone); }
.legend { margin: 0.3rem 0; color: var(--muted); font-size: 0.8rem; }
.legend svg { margin-left: 0.6rem; fill: var(--tone); vertical-align: middle; }
`;
