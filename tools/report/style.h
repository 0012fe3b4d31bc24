// SPDX-License-Identifier: GPL-2.0-only
#pragma once

namespace kcmping::report {

inline constexpr const char* style_sheet = R"(
:root {
  --ink: #1c2028; --soft: #565e6d; --rule: #dde1e7; --wash: #f5f6f8;
  --good: #0b6b3a; --warning: #8a4b00; --bad: #b3261e;
  color-scheme: light; print-color-adjust: exact; -webkit-print-color-adjust: exact;
}
* { box-sizing: border-box; }
body {
  margin: 0 auto; padding: 1.5rem 1rem 2rem; max-width: 68rem; background: #fff; color: var(--ink);
  font: 15px/1.45 system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif;
  overflow-wrap: break-word;
}
h1 { margin: 0; font-size: 1.7rem; }
h2 { margin: 2.2rem 0 .7rem; padding-bottom: .3rem; font-size: 1.25rem; border-bottom: 2px solid; }
h3 { margin: 0; font-size: 1rem; }
p { margin: .4rem 0; }
header p, footer, small, .note, dt { color: var(--soft); }
small, .note, footer { font-size: .87rem; font-weight: 400; }
footer { margin-top: 2.5rem; }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.1rem; }
a { color: #0a5ea8; }
details { margin: .9rem 0; }
details details { margin-left: 1rem; }
summary { margin-bottom: .4rem; font-weight: 600; cursor: pointer; }
summary small { margin-left: .4rem; }

.good, header .good { color: var(--good); }
.warning, header .warning { color: var(--warning); }
.bad, header .bad { color: var(--bad); }
.verdict {
  margin: .9rem 0; padding: .6rem .9rem; border-left: 5px solid; background: var(--wash);
  font-size: 1.1rem; font-weight: 600;
}
.problem { margin: .7rem 0; padding: .2rem .9rem; border-left: 3px solid var(--bad); }
.problem p { margin: .1rem 0; }
dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0 .8rem; margin: 0; }
dl, .legend, table { font-size: .9rem; }
dd { margin: 0; }

.panel { margin: 1.2rem 0 1.8rem; break-inside: avoid; }
.plots { display: grid; gap: .8rem 2rem; }
figure { margin: 0; max-width: 32rem; }
figure svg { display: block; width: 100%; height: auto; }
figure text { font-family: system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif; }
figcaption { color: var(--soft); font-size: .9rem; font-weight: 600; }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.3rem; margin: .3rem 0 .6rem; padding: 0; }
.legend li { display: flex; align-items: center; gap: .45rem; overflow-wrap: anywhere; }
.legend svg { flex: none; }

.scroll {
  overflow-x: auto;
  background: linear-gradient(to left, #fff 60%, #fff0) right / 2rem 100% no-repeat local,
    linear-gradient(to left, #0003, #0000) right / .7rem 100% no-repeat;
}
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th { color: var(--soft); font-weight: 600; }
.list th, .list td { padding: .25rem 1rem .25rem 0; text-align: left; white-space: nowrap; }
.list th { border-bottom: 1px solid var(--soft); }
.list td { border-top: 1px solid var(--rule); }
.list .number { text-align: right; }
.stacked tr:has(td:first-child:empty) td { padding-top: 0; border-top: 0; }
td.good, td.warning, td.bad { font-weight: 600; }

.matrix { border-collapse: separate; border-spacing: 3px; }
.matrix th, .matrix td { padding: .35rem .7rem; text-align: center; white-space: nowrap; }
.matrix tbody th, .corner { position: sticky; left: 0; background: #fff; }
.matrix tbody th, .matrix .corner { padding-left: 0; text-align: right; }
.corner { font-weight: 400; vertical-align: bottom; }
.matrix td span { display: block; }
.dense td[colspan] { padding-left: .3rem; text-align: left; }
.fine { background: #edf1f5; }
.slow {
  outline: 2px solid #8a4b00; outline-offset: -2px;
  background: repeating-linear-gradient(135deg, #ffe3a1 0 6px, #fff3d1 6px 12px);
}
.failed { background: #9c1c15; color: #fff; }
.dense { border-spacing: 1px; font-size: .72rem; line-height: 1; }
.dense td { min-width: 1.15rem; height: 1.15rem; padding: 0; }
.dense th { padding: 0 .3rem 0 0; font-weight: 400; }
.dense thead th:not(.corner) { padding: 0 0 .3rem; vertical-align: bottom; }
.dense thead span { writing-mode: vertical-rl; transform: rotate(180deg); }

@media (min-width: 48rem) { .plots { grid-template-columns: 1fr 1fr; } }
@media (max-width: 36rem) {
  table { font-size: .75rem; }
  summary small { display: block; margin-left: 0; }
  .list th, .list td { padding-right: .6rem; }
  .stacked, .stacked thead, .stacked tbody { display: block; }
  .stacked th { font-weight: 400; }
  .stacked tr { display: flex; flex-wrap: wrap; }
  .stacked tr > * {
    flex: 1 1 0; min-width: 0; padding: 0 .2rem .25rem 0; border: 0; white-space: normal;
  }
  .stacked tr > :first-child { flex-basis: 100%; padding: .25rem 0 0; font-weight: 600; }
  .stacked tr > :nth-child(2):nth-last-child(4) { flex-grow: 1.15; }
  .stacked td:first-child { border-top: 1px solid var(--rule); }
  .stacked tr > :first-child:empty { display: none; }
  .stacked tr > :last-child { padding: 0 0 .25rem .3rem; }
  .stacked tr > :last-child:nth-child(4) { flex-grow: 1.5; }
  .matrix:not(.dense) :is(th, td) { padding: .25rem; white-space: normal; }
  .matrix td span { display: none; }
  .matrix thead span { writing-mode: vertical-rl; transform: rotate(180deg); }
  .matrix thead th { vertical-align: bottom; }
}
)";

} // namespace kcmping::report
