// The editor sets the `--vscode-` variables. A browser falls back on a light or a dark palette.
export const STYLES = `
:root {
  --page: #fff; --ink: #1f2328; --faint: #59636e; --rule: #d1d9e0; --accent: #0a5dc2; --red: #c4262e; --orange: #b8500a;
}
@media (prefers-color-scheme: dark) {
  :root { --page: #1b1d21; --ink: #e3e6ea; --faint: #9ba3ad; --rule: #3a3f47; --accent: #62a9ff; --red: #ff7b72; --orange: #f0a04b; }
}
body {
  --text: var(--vscode-foreground, var(--ink));
  --muted: var(--vscode-descriptionForeground, var(--faint));
  --border: var(--vscode-contrastBorder, var(--vscode-panel-border, var(--rule)));
  --plain: var(--vscode-charts-blue, var(--accent));
  --error: var(--vscode-charts-red, var(--red));
  --warning: var(--vscode-editorWarning-foreground, var(--orange));
  --wash: color-mix(in srgb, var(--text) 6%, transparent);
  margin: 0; padding: 0;
  color: var(--text); background: var(--vscode-editor-background, var(--page));
  font: var(--vscode-font-size, 14px)/1.5 var(--vscode-font-family, system-ui, sans-serif);
}
main { max-width: 68rem; margin: 0 auto; padding: 1.25rem 1.25rem 3rem; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.6em; font-weight: 600; }
h2 { margin: 2rem 0 0.25rem; font-size: 1.2em; font-weight: 600; }
h3 { margin: 0; font-size: 1.1em; }
p { margin: 0.25rem 0; }
ul { margin: 0; padding: 0; list-style: none; }
code { padding: 0; color: inherit; background: none; font-family: var(--vscode-editor-font-family, ui-monospace, monospace); }
.key { font-weight: 600; unicode-bidi: isolate; }
.command {
  display: block; width: fit-content; margin-top: 0.25rem; padding: 0.15rem 0.5rem; background: var(--wash); user-select: all;
}
.muted, th, dt { color: var(--muted); }
a { color: var(--vscode-textLink-foreground, var(--accent)); text-decoration: underline; text-underline-offset: 2px; }
:focus-visible { outline: 2px solid var(--vscode-focusBorder, var(--accent)); outline-offset: 1px; }
summary { width: fit-content; color: var(--muted); cursor: pointer; }
section > details > summary { margin: 0.5rem 0; }

.totals { display: flex; flex-wrap: wrap; gap: 0.6rem; margin: 1rem 0; white-space: nowrap; }
.totals div { flex: 1; }
.totals div, article { padding: 0.6rem 0.8rem; border: 1px solid var(--border); border-radius: 6px; }
.totals dd { margin: 0; font-size: 1.5em; font-weight: 600; }
.notice { margin: 0.5rem 0; padding: 0.4rem 0.8rem; border-left: 3px solid var(--plain); background: var(--wash); }
.notice.warning { border-color: var(--warning); }
article { margin: 0.6rem 0; }
article dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.35rem 1rem; margin: 0.5rem 0 0; }
article dd { margin: 0; }

table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: 0.4rem 0.4rem; border-bottom: 1px solid var(--border); text-align: left; vertical-align: top; }
th { font-weight: normal; }
tr > :first-child { padding-left: 0; }
tr > :last-child { padding-right: 0; }
.figure, .chart { font-variant-numeric: tabular-nums; }
.figure { width: 5.5em; text-align: right; white-space: nowrap; }
.chart { width: 26%; padding-left: 1.25rem; }
svg { display: block; width: 100%; height: 8px; margin-top: 2px; }
.track { fill: var(--wash); stroke: var(--vscode-contrastBorder, none); }
.fill { fill: var(--plain); }
.fill.error { fill: var(--error); }
.fill.warning { fill: var(--warning); }
.badge { padding: 0 0.45em; border: 1px solid var(--muted); border-radius: 1em; font-size: 0.85em; white-space: nowrap; }
.badge.error { border-color: var(--error); background: color-mix(in srgb, var(--error) 15%, transparent); }
.badge.warning { border-color: var(--warning); background: color-mix(in srgb, var(--warning) 15%, transparent); }
@media (forced-colors: active) { .fill, .fill.error, .fill.warning { fill: CanvasText; } .track { stroke: CanvasText; } }
`;
