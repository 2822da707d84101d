const BASE = `
:root { color-scheme: light dark; --page: #f3f5f7; --card: #fff; --soft: #f6f8fa; --text: #1b2128; --dim: #5d6773; --line: #e2e6eb;
  --link: #1763c2; --pass: #137a45; --fail: #c42b33; --inconclusive: #96620a; --band: #c42b331c }
@media (prefers-color-scheme: dark) {
  :root { --page: #0e1116; --card: #171b22; --soft: #1e242d; --text: #e4e8ed; --dim: #97a1ad; --line: #2c333d;
    --link: #6cb0ff; --pass: #4cc583; --fail: #ff7b7f; --inconclusive: #e6b04a; --band: #ff7b7f26 }
}
* { box-sizing: border-box }
body { max-width: 1080px; margin: 0 auto; padding: 24px 16px 48px; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere }
h1, h2, h3, p, ul, ol, dl, dd { margin: 0; padding: 0 }
h1 { font-size: 32px; color: var(--tone); text-transform: uppercase; letter-spacing: .02em }
h2 { display: inline; font-size: 17px; margin: 0 8px 0 2px }
h3 { font-size: 16px; margin-bottom: 8px }
a { color: var(--link); text-decoration: none }
a:hover { text-decoration: underline }
code, pre { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap }
pre, .command { background: var(--soft); border-radius: 6px; padding: 6px 10px; margin: 4px 0 }
summary { cursor: pointer }
summary::marker { color: var(--dim) }
section, dl { margin-top: 26px }
.card > section:first-child { margin-top: 0 }
.pass { --tone: var(--pass) } .fail { --tone: var(--fail) } .inconclusive { --tone: var(--inconclusive) } .skipped { --tone: var(--dim) }
.dim { color: var(--dim) }
.note { margin: -8px 0 8px; font-size: 13px }
.scroll { overflow-x: auto }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 20px 24px; margin-bottom: 12px }
header.card { border-left: 6px solid var(--tone) }
.gist { font-size: 19px }
.run { padding-block: 12px }
.run[open] { padding-bottom: 20px }
.mark { display: inline-block; min-width: 1em; text-align: center; font-weight: 700; color: var(--tone) }
.verdict { color: var(--tone); white-space: nowrap }
section > p + p { margin-top: 6px }
.description { margin-bottom: 12px }
table { width: 100%; border-collapse: collapse; font-size: 14px; overflow-wrap: normal }
th { color: var(--dim); font-weight: 500; white-space: nowrap }
th, td { padding: 5px 10px; text-align: left; vertical-align: top; border-bottom: 1px solid var(--line) }
tr > :first-child { padding-left: 0 }
.figure { text-align: right; white-space: nowrap }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 16px; align-items: baseline; padding-top: 16px;
  border-top: 1px solid var(--line); font-size: 13px }
dt { color: var(--dim) }
.command { display: inline-block; margin: 0; user-select: all }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(122px, 1fr)); gap: 8px; margin-top: 4px }
.tiles div { padding: 10px 12px; border-radius: 8px; background: var(--soft); font-size: 13px }
.tiles b { display: block; font-size: 19px; white-space: nowrap }
.tiles .fail { color: var(--fail); background: var(--band) }
.checks { list-style: none }
.checks li { display: grid; grid-template-columns: 24px 1fr; justify-items: start }
.finding { margin-top: 8px; padding: 10px 14px; border-left: 3px solid var(--tone); border-radius: 0 8px 8px 0; background: var(--soft) }
.finding code { font-weight: 700; color: var(--tone) }
@media (max-width: 600px) { body { padding: 8px } .card { padding-inline: 12px } }
`;

const CHARTS = `
.chart { overflow: hidden }
.uplot { font-family: inherit }
.u-legend { width: 100%; font-size: 13px }
.u-legend th, .u-legend td { border: 0; padding: 2px 4px; color: var(--text); font-weight: 400 }
.u-legend td { min-width: 3.5em; font-weight: 600 }
.u-legend.u-inline.u-live th::after { content: none }
.u-legend .u-series:first-child:has(td:empty) { visibility: hidden }
.u-select { background: #8882 }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(360px, 100%), 1fr)); column-gap: 24px }
.pair > * { min-width: 0; margin-top: 16px }
.bars { display: grid; grid-template-columns: fit-content(40%) 1fr max-content; gap: 6px 12px; align-items: center; font-size: 14px }
.bars i { display: block; min-width: 2px; height: 20px; border-radius: 0 4px 4px 0 }
.bars b { text-align: right }
`;

const SEQUENCES = `
.story { padding: 6px 0; border-top: 1px solid var(--line); font-size: 13px }
.more > summary { padding: 6px 0; border-top: 1px solid var(--line); color: var(--link); font-size: 13px }
.story summary code { font-weight: 700; margin-right: 6px }
.sequence { --times: 68px; min-width: calc(var(--times) + var(--actors) * 150px); margin: 10px 0 }
.actors { display: grid; grid-template-columns: repeat(var(--actors), 1fr); margin-left: var(--times); align-items: end }
.actors b { justify-self: center; max-width: 94%; padding: 4px 18px; border: 1px solid var(--dim); border-radius: 6px; background: var(--soft) }
.sequence ol { position: relative; isolation: isolate; list-style: none; padding-top: 6px }
.sequence ol::before { content: ''; position: absolute; z-index: -1; inset: 0 0 8px var(--times); opacity: .45;
  background: linear-gradient(90deg, #0000 calc(50% - 1px), var(--dim) 0 calc(50% + 1px), #0000 0) 0 0 / calc(100% / var(--actors)) }
.sequence li { display: grid; grid-template-columns: var(--times) repeat(calc(2 * var(--actors)), minmax(0, 1fr)); padding: 4px 0 }
.sequence time { align-self: end; color: var(--dim); font-size: 12px }
.sequence p { position: relative; grid-column: 2 / -1; padding: 2px 14px; text-align: center }
.sequence .left, .sequence .right { border-bottom: 2px solid var(--dim); margin-bottom: 6px }
.left::after, .right::after { content: ''; position: absolute; bottom: -6px; border: 5px solid #0000 }
.right::after { right: -1px; border-left: 10px solid var(--dim); border-right: 0 }
.left::after { left: -1px; border-right: 10px solid var(--dim); border-left: 0 }
.own, .aside, .ending, .strike { border: 1px solid var(--line); border-radius: 6px; background: var(--soft) }
.own { justify-self: center; border-color: var(--inconclusive) }
.strike { border-color: var(--fail); color: var(--fail); background: linear-gradient(var(--band) 0 0), var(--card) }
.ending { font-weight: 700 }
`;

export const STYLE = BASE + CHARTS + SEQUENCES;
