#include "portbench/render/markup.hpp"

namespace portbench::render {
namespace {

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1f23; background: #fff; max-width: 1180px;
  margin: 0 auto; padding: 16px 20px 48px; overflow-wrap: anywhere; }
h1 { font-size: 1.6em; line-height: 1.25; margin: .2em 0 .5em; }
h2 { font-size: 1.25em; margin: 1.8em 0 .2em; padding-top: .8em; border-top: 1px solid #d7dbdf; }
p, li { max-width: 85ch; }
.note, small, .kicker { color: #555d66; }
.note, .kicker { margin: 0 0 .8em; }
.status { border-left: 5px solid #009e73; background: #eef8f4; padding: 1px 14px; margin: 1em 0; }
.status.bad { border-color: #d55e00; background: #fdf1e9; }
.status p, .status ul { margin: .5em 0; }
.wide { overflow-x: auto; margin: 1em 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: 3px 10px; text-align: left; vertical-align: top; border-bottom: 1px solid #e6e9ec; }
tbody th { font-weight: normal; }
.figures td, .figures thead th + th { text-align: right; }
.figures td { white-space: nowrap; }
.shares small { display: inline-block; width: 46px; }
.aside { display: block; font-size: .8em; color: #555d66; }
.shares .aside { padding-right: 46px; }
.aside.unlike { color: #a34700; }
.shares thead th:nth-child(n+3) { padding-right: 56px; }
.spread td:not(:last-child) { white-space: nowrap; }
.spread td:last-child { min-width: 16em; }
.facts { font-size: .9em; }
.facts td { min-width: 11em; }
.gallery { display: grid; gap: 22px 30px; align-items: start;
  grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)); }
figure { margin: 0; max-width: 520px; }
figcaption { font-weight: 600; margin-bottom: 4px; }
figure > svg { display: block; width: 100%; font-size: 12px; }
text { fill: #1b1f23; }
.middle { text-anchor: middle; }
.end { text-anchor: end; }
.tick { fill: #555d66; }
.light { fill: #fff; }
.heading { font-weight: 600; }
.grid { stroke: #e0e4e8; }
.mark { stroke: #555d66; stroke-dasharray: 3 3; }
.error { stroke: #1b1f23; stroke-width: 1.3; }
.line { fill: none; stroke-width: 2; }
.runs { fill: none; stroke: #7fb3d5; stroke-width: 1; stroke-linejoin: round; }
.series { content-visibility: auto; contain-intrinsic-size: auto 330px; }
.series ul { margin: 2px 0; padding-left: 1.2em; font-size: .85em; }
.legend { list-style: none; display: flex; flex-wrap: wrap; gap: 0 14px; margin: 2px 0; padding: 0;
  font-size: .85em; }
.legend svg { width: 30px; height: 12px; margin-right: 5px; }
@media (max-width: 480px) { body { padding: 10px 10px 32px; } th, td { padding: 3px 6px; } }
@media print {
  body { font-size: 9.5pt; padding: 0; }
  .gallery { grid-template-columns: 1fr 1fr; }
  .wide { overflow: visible; }
  .facts td { min-width: 0; }
  figure, tr, .note { break-inside: avoid; }
  h2, .note { break-after: avoid; }
}
</style>
)";

}  // namespace

std::string document_with(const std::string& title, const Html& body) {
  return head + element("title", text(title)).source + "\n</head>\n" +
         element("body", element("main", body)).source + "\n</html>\n";
}

}  // namespace portbench::render
